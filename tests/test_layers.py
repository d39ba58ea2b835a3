"""The imports run one way, and the commands reach the models only through `fewlabel.api`."""

import ast
import collections
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import fewlabel

ROOT = Path(fewlabel.__file__).parent
LAYERS = [
    {"errors", "limits", "progress", "garbage"},
    {"kernels"},
    {"numerics"},
    {"text"},
    {"io"},
    {"metrics", "modelfile"},
    {"corpus"},
    {"chain", "active_learning"},
    {"tagger", "classifier", "crf", "scorers"},
    {"api", "loading"},
    {"reporting"},
    {"cli"},
    {"__init__", "__main__"},
]
LEVELS = {name: level for level, names in enumerate(LAYERS) for name in names}
MODULES = {path.relative_to(ROOT): path.read_text(encoding="utf-8") for path in ROOT.rglob("*.py")}


def imported(path, source):
    """The top-level names of fewlabel that a module imports, in any form and at any depth."""
    package = ".".join(("fewlabel", *path.parts[:-1]))
    for node in ast.walk(ast.parse(source)):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names = [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
            names = [part.value for part in node.args[:1] if isinstance(part, ast.Constant)]
        for first, *rest in (name.split(".") for name in names):
            if first == "fewlabel":
                yield rest[0] if rest and rest[0] in LEVELS else "__init__"


def upward_imports(path, source):
    own = path.parts[0].removesuffix(".py")
    return {other for other in imported(path, source) if other != own and LEVELS[other] >= LEVELS[own]}


def test_a_package_imports_only_from_lower_layers():
    assert {path.parts[0].removesuffix(".py") for path in MODULES} == LEVELS.keys()
    assert not {str(path): found for path, source in MODULES.items() if (found := upward_imports(path, source))}


@pytest.mark.parametrize(
    "line",
    [
        "import fewlabel.cli",
        "import os, fewlabel.cli.output as output",
        "import fewlabel",
        "from . import cli",
        "from .cli import main",
        "from fewlabel import errors as e, cli",
        "from fewlabel import Tagger",
        "def later():\n    from fewlabel.cli import main",
        "importlib.import_module('fewlabel.cli')",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert upward_imports(Path("limits.py"), line)


def test_the_commands_do_not_reach_into_the_models():
    used = {name for path, source in MODULES.items() if path.parts[0] == "cli" for name in imported(path, source)}
    assert "api" in used
    assert used.isdisjoint({"tagger", "classifier", "crf", "chain", "kernels", "modelfile", "loading"})


def test_no_two_public_classes_share_a_name():
    nodes = (node for source in MODULES.values() for node in ast.parse(source).body if isinstance(node, ast.ClassDef))
    counts = collections.Counter(node.name for node in nodes if not node.name.startswith("_"))
    assert not [name for name, n in counts.items() if n > 1]


@pytest.mark.parametrize("name", ["tagger", "classifier"])
def test_predicting_imports_neither_scikit_learn_nor_scipy(name):
    model = Path(__file__).parent / "released" / "format-2" / f"{name}.fewlabel"
    code = (
        "import sys\n"
        "from fewlabel.cli import main\n"
        f"assert main(['predict', {str(model)!r}]) == 0\n"
        "assert not {'sklearn', 'scipy.sparse'} & sys.modules.keys()"
    )
    result = subprocess.run([sys.executable, "-c", code], input="We met Ada.", capture_output=True, text=True)
    assert (result.returncode, result.stdout[:22]) == (0, '{"text": "We met Ada."'), result.stderr

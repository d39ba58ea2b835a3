import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The wheel and the source archive of a checkout in which a user's file lies."""
    folder = tmp_path_factory.mktemp("checkout")
    shutil.copytree(ROOT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    (folder / "tickets.csv").write_text("text,label\n")
    subprocess.run([sys.executable, "-m", "hatchling", "build"], cwd=folder, check=True, capture_output=True)
    return [next(folder.glob(f"dist/*.{ending}")) for ending in ("whl", "tar.gz")]


def test_the_wheel_holds_every_file_of_the_package(built):
    files = (path for path in (ROOT / "src").rglob("*.*") if "__pycache__" not in path.parts)
    packed = {name for name in zipfile.ZipFile(built[0]).namelist() if name.startswith("fewlabel/")}
    assert packed == {path.relative_to(ROOT / "src").as_posix() for path in files}
    assert "fewlabel/io/markup/page.html.j2" in packed


def test_the_source_archive_leaves_a_users_files_out(built):
    with tarfile.open(built[1]) as archive:
        assert {Path(name).parts[1] for name in archive.getnames()} == {
            "src",
            "pyproject.toml",
            "README.md",
            "PKG-INFO",
        }


def test_no_module_needs_an_extra_to_be_imported():
    code = (
        "import importlib, pkgutil, sys, fewlabel\n"
        "sys.modules.update(dict.fromkeys(['dask', 'distributed', 'fugashi', 'unidic_lite', 'sklearn_crfsuite']))\n"
        "for module in pkgutil.walk_packages(fewlabel.__path__, 'fewlabel.'):\n"
        "    module.name.endswith('__main__') or importlib.import_module(module.name)"
    )
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

"""The manual is true: its examples run and give what they say, and what it names exists.

In a page's Python, a comment at the end of an expression states its value, or what `print` prints. So does any
other comment that is a Python literal. `...` stands for any text. Put remarks on their own line, or on an assignment.
"""

import ast
import doctest
import gzip
import importlib
import io
import json
import pkgutil
import re
import shlex
import sys
import tokenize
from pathlib import Path

import pytest

import fewlabel
from fewlabel.cli import app, commands, main
from tests.language import NAMES, as_columns, sample
from tests.tagger.test_unknown_tags import hidden

ROOT = Path(__file__).parents[1]
PACKAGE = Path(fewlabel.__file__).parent
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}
SOURCES = {path: path.read_text(encoding="utf-8") for path in sorted(PACKAGE.rglob("*.py"))}
COMMANDS = [module.name for module in pkgutil.iter_modules(commands.__path__)]
DATA_FOLDERS = {"unsup/", "classification/", "splits/"}  # the pages name these, and they are no part of the project

SENTENCES, TAGS = sample(40, seed=0)
TEXTS, LABELS = [" ".join(row) for row in SENTENCES], ["long" if len(row) > 8 else "short" for row in SENTENCES]
RAW = "".join(" ".join(row) + "\n" for row in sample(200, seed=1)[0])
TABLE = "text,label\n" + "".join(f"{text},{label}\n" for text, label in zip(TEXTS, LABELS, strict=True))
SPANS = "\n".join(json.dumps({"text": text, "label": [[0, text.index(" "), "FIRST"]]}) for text in TEXTS)
FILES = {
    **dict.fromkeys(["train.conll", "more.conll"], as_columns(SENTENCES, TAGS)),
    "test.conll": as_columns(*sample(20, seed=2)),
    "train.txt": as_columns([[f"{word} {word.istitle()}" for word in row] for row in SENTENCES], TAGS),
    "partial.txt": as_columns(SENTENCES, [[tag or "_" for tag in row] for row in hidden(TAGS, 0.5)]),
    "template": "U00:%x[0,1]\nB\n",
    "cities.txt": "\n".join(NAMES["LOC"]),
    **dict.fromkeys(["tickets.csv", "new.csv", "checked.csv", "test.csv", "inbox.csv", "customers.csv"], TABLE),
    **dict.fromkeys(["inbox.txt", "raw.txt", "notes.txt", "notes/a.txt"], RAW),
    **dict.fromkeys(["labelled.jsonl", "test.jsonl"], SPANS),
    "export.jsonl": "\n".join(json.dumps({"text": t, "label": y}) for t, y in zip(TEXTS, LABELS, strict=True)),
}


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.S)


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.S)


def is_literal(comment):
    try:
        ast.literal_eval(comment)
    except (ValueError, SyntaxError):
        return False
    return True


def check_value(value, stated):
    plain = value.tolist() if hasattr(value, "tolist") else value
    if is_literal(stated) and "..." not in stated:
        assert plain == ast.literal_eval(stated), f"The page says {stated}, but the value is {plain!r}."
    else:
        check_text(repr(plain), stated)


def check_text(text, stated):
    matches = doctest.OutputChecker().check_output(stated, text, doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    assert matches, f"The page says {stated}, but the example gives {text}. A remark goes on a line of its own."


def run_example(example, names):
    """Run the code, with a check added to each statement whose value a comment states."""
    tree = ast.parse(example)
    statements = {node.end_lineno: node for node in ast.walk(tree) if isinstance(node, ast.Expr | ast.Assign)}
    for token in tokenize.generate_tokens(io.StringIO(example).readline):
        if token.type != tokenize.COMMENT:
            continue
        stated, stands_alone = token.string.removeprefix("#").strip(), token.line.lstrip().startswith("#")
        statement = statements.get(token.start[0] - stands_alone)
        if not is_literal(stated) and (stands_alone or not isinstance(statement, ast.Expr)):
            continue
        assert statement, f"No expression belongs to the value {stated}."
        value = statement.value
        if isinstance(value, ast.Call) and ast.unparse(value.func) == "print":
            value.func = ast.parse(f"_checked_print({stated!r})", mode="eval").body
        else:
            statement.value = ast.Call(ast.Name("_checked", ast.Load()), [value, ast.Constant(stated)], [])

    def checked_print(stated):
        def printing(*values, **options):
            print(*values, **options, file=(printed := io.StringIO()))
            check_text(printed.getvalue().strip(), stated)

        return printing

    names |= {"_checked": lambda value, stated: check_value(value, stated) or value, "_checked_print": checked_print}
    exec(compile(ast.fix_missing_locations(tree), "example", "exec"), names)


def links(page, text):
    """Each link within the project, as a path and an anchor."""
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(text))):
        yield ((ROOT / page).parent / target if target else ROOT / page).resolve(), anchor


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path.read_text(encoding="utf-8")), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def dead_links(page, text):
    return [
        f"{path.name}#{anchor}"
        for path, anchor in links(page, text)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def missing_code(text):
    """What does not exist, of `chain/`, `chain/hmm.py`, `chain/hmm.py:name`, `fewlabel.name` and scripts to run."""
    paths = re.findall(r"`([\w/]+(?:/|\.py))(?::(\w+))?`", text) + re.findall(r"python ([\w/]+\.py)()", text)
    for path, name in paths:
        found = [base / path for base in (PACKAGE, ROOT) if (base / path).exists()]
        if path not in DATA_FOLDERS and not (found and (not name or name in defined_in(found[0]))):
            yield f"{path}:{name}" if name else path
    for dotted in re.findall(r"(?:`|python -m )((?:fewlabel|benchmarks)(?:\.\w+)+)", text):
        if dotted.startswith("benchmarks"):  # importing them would need the peers
            if not any((ROOT / (dotted.replace(".", "/") + end)).exists() for end in (".py", "/__main__.py")):
                yield dotted
            continue
        try:
            pkgutil.resolve_name(dotted)
        except (ImportError, AttributeError):
            yield dotted


def defined_in(path):
    return re.findall(r"^\s*(?:def|class) (\w+)", path.read_text(encoding="utf-8"), re.M)


def options_of(command):
    arguments = app[command].assemble_argument_collection(default_parameter=app.default_parameter)
    return {name for argument in arguments if not argument.children for name in argument.names if name.startswith("-")}


def options_described(text, command):
    """Those in the command's own section, and the shared reading options."""
    sections = dict(section.split("\n", 1) for section in re.split(r"^## ", text, flags=re.M)[1:])
    described = sections.get(f"`{command}`", "") + sections["Reading options"]
    return set(re.findall(r"`(--?[a-z][\w-]*)", described))


@pytest.fixture(scope="module")
def models():
    return fewlabel.Tagger().fit(SENTENCES, TAGS), fewlabel.Classifier().fit(TEXTS, LABELS)


@pytest.fixture
def users_files(models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    Path("news").mkdir()
    Path("news/a.txt.gz").write_bytes(gzip.compress(RAW.encode()))
    tagger, classifier = models
    tagger.save("ner.fewlabel")
    tagger.save("addresses.fewlabel")
    classifier.save("tickets.fewlabel")


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if blocks(text, "python")])
def test_python_examples_give_what_their_comments_say(page, users_files):
    names = {"sentences": SENTENCES, "tags": TAGS, "texts": TEXTS, "labels": LABELS, "more_texts": RAW.splitlines()}
    for example in blocks(PAGES[page], "python"):
        run_example(example, names)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "fewlabel " in "".join(blocks(text, "sh"))])
def test_commands_succeed(page, users_files, monkeypatch, capsys):
    for line in "".join(blocks(PAGES[page], "sh")).splitlines():
        words = shlex.split(line, comments=True)
        if "fewlabel" in words and "--scheduler" not in words:  # tests/corpus starts a cluster of its own
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(words[1].encode()))))
            assert main(words[words.index("fewlabel") + 1 :]) == 0, f"{line}\n{capsys.readouterr().err}"


@pytest.mark.parametrize("path", [path for path, text in SOURCES.items() if ">>> " in text], ids=lambda p: p.parts[-2])
def test_docstring_examples(path):
    module = importlib.import_module(".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts))
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_links_lead_somewhere():
    assert not {page: dead for page, text in PAGES.items() if (dead := dead_links(page, text))}


def test_every_page_has_a_link_to_it():
    linked = {path for page, text in PAGES.items() for path, _ in links(page, text) if path != (ROOT / page).resolve()}
    assert [page for page in PAGES if (ROOT / page).resolve() not in linked] == ["README.md"]


def test_the_code_that_pages_name_exists():
    assert not {page: missing for page, text in PAGES.items() if (missing := list(missing_code(text)))}


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option_and_no_other(command):
    described = options_described(PAGES["docs/reference/commands.md"], command)
    assert f"\n## `{command}`\n" in PAGES["docs/reference/commands.md"]
    assert not options_of(command) - described
    assert described <= set().union(*map(options_of, COMMANDS))


@pytest.mark.parametrize(
    "example",
    [
        "np.array(['{}'])  # ['bug']",
        "np.array(['{}'])\n# ['bug']",
        "answer = ['{}']  # ['bug']",
        "print('{}')  # bug",
        "print('bug')\nprint('{}')  # bug",
        "for word in ['bug', '{}']:\n    print(word)  # bug",
        "sorted(\n    ['{}', 'z'],\n)  # ['bug', ...]",
    ],
)
def test_a_false_value_in_a_comment_fails(example):
    run_example("import numpy as np\n" + example.format("bug"), {})
    for wrong in ("billing", "bugs"):
        with pytest.raises(AssertionError, match="The page says"):
            run_example("import numpy as np\n" + example.format(wrong), {})


def test_dead_links_and_missing_code_and_options_are_found():
    text = "[a](tutorial.md) [b](gone.md) [c](tutorial.md#gone) [d](#glossary) [e](#gone)"
    assert dead_links("docs/architecture.md", text) == ["gone.md#", "tutorial.md#gone", "architecture.md#gone"]

    gone = ["gone/", "chain/gone.py", "api.py:gone", "fewlabel.gone", "fewlabel.api.gone", "benchmarks.gone"]
    present = ["chain/", "api.py:fit", "tests/test_docs.py", "fewlabel.api.fit", "benchmarks.speed"]
    assert list(missing_code(" ".join(f"`{name}`" for name in present + gone))) == gone

    without = PAGES["docs/reference/commands.md"].replace("`--json`", "").replace("`--sheet`", "")
    assert options_of("evaluate") - options_described(without, "evaluate") == {"--json", "--sheet"}

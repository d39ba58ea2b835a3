import gzip
import io
import json
import re
import shlex
import sys
from pathlib import Path

import pytest

import fewlabel
from fewlabel.cli import main
from tests.language import NAMES, as_columns, sample
from tests.tagger.test_unknown_tags import hidden

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

SENTENCES, TAGS = sample(40, seed=0)
TEXTS, LABELS = [" ".join(row) for row in SENTENCES], ["long" if len(row) > 8 else "short" for row in SENTENCES]
RAW = "".join(" ".join(row) + "\n" for row in sample(200, seed=1)[0])
TABLE = "text,label\n" + "".join(f"{text},{label}\n" for text, label in zip(TEXTS, LABELS, strict=True))
FILES = {
    **dict.fromkeys(["train.conll", "more.conll"], as_columns(SENTENCES, TAGS)),
    "test.conll": as_columns(*sample(20, seed=2)),
    "train.txt": as_columns([[f"{word} {word.istitle()}" for word in row] for row in SENTENCES], TAGS),
    "partial.txt": as_columns(SENTENCES, [[tag or "_" for tag in row] for row in hidden(TAGS, 0.5)]),
    "template": "U00:%x[0,1]\nB\n",
    "cities.txt": "\n".join(NAMES["LOC"]),
    **dict.fromkeys(["tickets.csv", "new.csv", "checked.csv", "test.csv"], TABLE),
    "inbox.txt": RAW,
    "export.jsonl": "\n".join(json.dumps({"text": t, "label": y}) for t, y in zip(TEXTS, LABELS, strict=True)),
}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


@pytest.fixture
def users_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)
    Path("news").mkdir()
    Path("news/a.txt.gz").write_bytes(gzip.compress(RAW.encode()))
    fewlabel.Tagger().fit(SENTENCES, TAGS).save("ner.fewlabel")
    fewlabel.Classifier().fit(TEXTS, LABELS).save("tickets.fewlabel")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run_and_print_what_their_comments_say(page, users_files, capsys):
    names = {"sentences": SENTENCES, "tags": TAGS, "texts": TEXTS, "labels": LABELS, "more_texts": RAW.splitlines()}
    for example in blocks(page, "python"):
        if "distributed" in example:  # which tests/engines does on a real cluster
            continue
        exec(example, names)
        printed = capsys.readouterr().out
        assert all(expected in printed for expected in re.findall(r"print\(.*# (.*)", example))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")], ids=lambda page: page.name)
def test_commands_succeed(page, users_files, monkeypatch, capsys):
    for line in "".join(blocks(page, "sh")).splitlines():
        words = shlex.split(line, comments=True)
        if "fewlabel" in words and "--scheduler" not in words:
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(words[1].encode()))))
            assert main(words[words.index("fewlabel") + 1 :]) == 0, f"{line}\n{capsys.readouterr().err}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

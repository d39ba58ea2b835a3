import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.readers.files import as_jsonl, saved

LABELS = ["a\x1b[2Jb", "c\x9b\u202ed\re\x07", "A\x1b[2Jb"]
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
NAME = "in\x1b]0;x\x07.jsonl"


@pytest.fixture(params=["classes", "spans"])
def trained(command, tmp_path, request):
    pairs = list(zip(["cat", "dog", "owl"], LABELS, strict=True)) * 4
    rows = (
        {"text": f"{word} number {i} here", "label": label if request.param == "classes" else [[0, 3, label]]}
        for i, (word, label) in enumerate(pairs)
    )
    saved(tmp_path, as_jsonl(rows), NAME)
    return command(f"train {NAME} -o model")


def test_what_is_printed_for_people_has_no_control_character(command, trained):
    method = "nb" if "classes" in trained.err else "crf"
    lines = [
        f"evaluate model {NAME}",
        f"report model {NAME} -o \x1b.html",
        f"compare {NAME} --no-curves --methods {method}",
    ]
    results = [trained, *map(command, lines), command("evaluate model gone\x1b\x9b", 1)]
    assert not any(CONTROLS.search(done.out.decode() + done.err) for done in results)
    assert "a\\u001b[2Jb" in trained.err and b"a\\u001b[2Jb" in results[1].out


def test_files_and_pipes_keep_the_true_labels(command, trained):
    scores = json.loads(command(f"evaluate model {NAME} --json").out)
    assert set(scores.get("types") or scores["classes"]) == set(LABELS)
    command(f"predict model {NAME} -o out.jsonl")
    assert Path("out.jsonl").read_bytes() == command(f"predict model {NAME}").out
    assert "\x9b\u202e" in Path("out.jsonl").read_text(encoding="utf-8")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_answers_on_a_terminal_are_escaped(trained):
    Path("new.csv").write_text("text,\x1b[31mnote\r\ncat number 1 here,x\r\ndog number 2 here,y\r\n")
    screen, terminal = os.openpty()
    subprocess.run([sys.executable, "-m", "fewlabel", "predict", "model", "new.csv"], stdout=terminal, check=True)
    shown = os.read(screen, 1 << 16).decode().replace("\r\n", "\n")
    os.close(screen), os.close(terminal)
    assert "\\u001b[31mnote" in shown and "\\u009b\\u202e" in shown and not CONTROLS.search(shown)


@pytest.mark.parametrize("are_spans", [False, True])
def test_a_line_feed_in_a_label_forges_no_line(command, tmp_path, are_spans):
    pairs = [("cat", "a\nforged"), ("dog", "b\tc")] * 4
    rows = ({"text": f"{w} number {i}", "label": [[0, 3, y]] if are_spans else y} for i, (w, y) in enumerate(pairs))
    saved(tmp_path, as_jsonl(rows))
    for said in (command("train data -o model").err, command("evaluate model data").out.decode()):
        assert "a\\nforged" in said and "\nforged" not in said and "\t" not in said
    if are_spans:
        saved(tmp_path, "cat\nnumber\n", "in.conll")
        assert command("predict model in.conll").out == b"cat B-a_forged\nnumber O\n"
        assert command("predict model in.conll --to redacted").out.count(b"\n") == 1

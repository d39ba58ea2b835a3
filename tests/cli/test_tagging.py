import gzip
import io
import json
import os
import re
import subprocess
import sys
import time

import pytest

import fewlabel
from fewlabel import progress
from fewlabel.cli import display, main
from tests.language import NAMES, as_columns, sample

TEST = sample(100, seed=3)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, tagger):
    """Runs a command line in a folder with data and a model."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "train.txt").write_text(as_columns(*sample(80, seed=1)))
    (tmp_path / "test.txt").write_text(as_columns(*TEST))
    (tmp_path / "ragged.txt").write_text("a O\nb O\nc\n")
    tagger.save("model")

    def run(command, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(command.split()), *capsys.readouterr()

    return run


def test_train_gives_pythons_model_and_both_scores(run, tmp_path, tagger):
    lines = [" ".join(tokens) + "\n" for tokens in sample(6000, seed=2)[0]]
    (tmp_path / "raw-1.gz").write_bytes(gzip.compress("".join(lines[:100]).encode()))
    (tmp_path / "raw-2").write_text("".join(lines[100:]))
    status, out, _ = run("train train.txt --raw raw-* --tokenized -o new --threads 1")
    assert status == 0 and (tmp_path / "new").read_bytes() == (tmp_path / "model").read_bytes()
    assert re.search(rf"without raw text +{100 * tagger.summary_.without_raw:.1f}\n", out)
    assert re.search(rf"with raw text +{100 * tagger.summary_.with_raw:.1f} ", out)


def test_train_without_raw_text_scores_the_dev_set(run):
    status, out, _ = run("train train.txt --dev test.txt -o new --seed 3")
    assert status == 0 and f"{100 * fewlabel.load('new').score(*TEST):.1f}" in out and "with raw" not in out


def test_text_gets_one_json_object_a_line(run):
    name = NAMES["LOC"][0]
    status, out, _ = run("predict model", f"we flew to {name}.\r\n\nnobody remembers 😀")
    first, empty, last = map(json.loads, out.splitlines())
    assert status == 0 and empty == {"text": "", "spans": []} and last["text"] == "nobody remembers 😀"
    assert first["spans"] == [
        {"start": 11, "end": 17, "text": name, "label": "LOC", "confidence": pytest.approx(1, abs=0.1)}
    ]


def test_a_column_file_gets_one_more_column(run, tmp_path, tagger):
    (tmp_path / "a").write_text("# id = 1\n" + as_columns(*TEST).replace(" ", "\t").strip())
    assert run("predict model a a -o out")[:2] == (0, "")
    assert fewlabel.read_columns("out") == (TEST[0] * 2, tagger.predict(TEST[0]) * 2)
    kept = [line.rpartition("\t")[0] or line for line in (tmp_path / "out").read_text().splitlines()]
    assert [*kept, ""] == [*(tmp_path / "a").read_text().splitlines(), ""] * 2
    assert run("predict model - --format columns", "today")[1] == "today O\n"


def test_evaluate_prints_a_table_or_json(run, tagger):
    result = json.loads(run("evaluate model test.txt --json")[1])
    assert result["f1"] == tagger.score(*TEST) and set(result["types"]) == set(NAMES) and result["sentences"] == 100
    assert re.search(
        rf"all spans .* {100 * result['f1']:.2f} .*token accuracy.*sentence accuracy",
        run("evaluate model test.txt")[1],
        re.S,
    )


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train ragged.txt -o nowhere/model", "the folder nowhere does not exist"),
        ("train ragged.txt -o new", "ragged.txt, line 3"),
        ("train train.txt -o train.txt", "would be overwritten"),
        ("train train.txt --raw test.* -o test.txt", "would be overwritten"),
        ("train train.txt --raw gone* -o new", "no raw text file matches"),
        ("train train.txt --method x -o new", "no method 'x'"),
        ("train train.txt --encoding x -o new", "Unknown encoding"),
        ("train gone.txt -o new", "gone.txt: cannot be read"),
        ("train train.txt", "--output"),
        ("predict train.txt", "train.txt: is damaged"),
        ("predict gone", "gone: no such model file"),
        ("predict model test.txt ragged.txt -o new", "ragged.txt, line 3"),
        ("evaluate model model", "model: is a fewlabel model, not text"),
    ],
)
def test_a_mistake_gets_one_line_and_writes_nothing(run, tmp_path, command, message):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    status, out, err = run(command)
    assert status != 0 and out == "" and message in err and err.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("command", "unwanted"), [("--help", "numba"), ("predict model test.txt", "sklearn")])
def test_commands_import_only_what_they_need(run, command, unwanted):
    arguments = [sys.executable, "-X", "importtime", "-m", "fewlabel", *command.split()]
    result = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "cyclopts" in result.stderr and unwanted not in result.stderr


@pytest.mark.parametrize("terminal", [False, True])
def test_long_work_shows_its_rate_and_the_time_left(capsys, monkeypatch, terminal):
    monkeypatch.setattr(display, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0.01)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    shown, pattern = "", r"Reading.*25%, [\d.]+[kMG]? words/s, \d+:\d\d left"
    with fewlabel.show_progress(), progress.task("Reading", 4000, "words") as advance:
        advance(1000)
        for _ in range(1000):
            time.sleep(0.01)
            if re.search(pattern, shown := shown + capsys.readouterr().err):
                break
    assert re.search(pattern, shown)


@pytest.mark.parametrize("done", [0, 4000])
def test_a_log_gets_no_line_for_work_that_has_not_begun_or_is_done(capsys, monkeypatch, done):
    monkeypatch.setattr(display, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(display, "_SECONDS_BETWEEN_LINES", 0.01)
    with fewlabel.show_progress(), progress.task("Reading", 4000, "words") as advance:
        advance(done)
        time.sleep(0.1)
    assert not capsys.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_terminated_command_leaves_no_draft(run, tmp_path):
    arguments = [sys.executable, "-m", "fewlabel", "predict", "model", "-o", "answers"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE) as process:
        while not list(tmp_path.glob(".*.part")):
            assert process.poll() is None
            time.sleep(0.02)
        time.sleep(0.1)
        process.terminate()
        assert process.wait(30) == 143
    assert not list(tmp_path.glob(".*.part")) and not (tmp_path / "answers").exists()

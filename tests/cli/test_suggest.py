import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fewlabel
from fewlabel.cli import main
from tests.classifier.synthetic import documents
from tests.language import as_columns, sample

TEXTS, LABELS = documents([10, 10, 10], 0)
INBOX = documents([60, 60, 60], 1)[0]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys, tagger):
    monkeypatch.chdir(tmp_path)
    tagger.save("tagger")
    fewlabel.Classifier().fit(TEXTS, LABELS, raw=INBOX).save("classifier", compact=True)
    Path("prose.txt").write_text("".join(" ".join(tokens) + "\n" for tokens in sample(500, seed=5)[0]))
    Path("inbox.txt").write_text("\n".join(INBOX))

    def run(command):
        return main(command.split()), *capsys.readouterr()

    return run


def objects(lines):
    return [json.loads(line) for line in lines.splitlines()]


def test_a_classifiers_suggestions_are_pythons_and_can_be_trained_on(run):
    assert run("suggest classifier inbox.txt -n 20 -o next.jsonl")[:2] == (0, "")
    classifier, data = fewlabel.load("classifier"), fewlabel.read("next.jsonl")
    assert classifier.suggest(INBOX, 20) == data.X and classifier.predict(data.X).tolist() == data.y
    assert run("train next.jsonl -o new")[0] == 0


@pytest.mark.parametrize("flag", ["", "--tokenized"])
def test_a_taggers_suggestions_hold_its_answers_and_can_be_trained_on(run, tagger, flag):
    assert run(f"suggest tagger prose.txt -o next.jsonl {flag}")[0] == 0
    data = fewlabel.read("next.jsonl")
    assert len(data.X) == 50 and tagger.predict(data.X) == data.y
    assert run("train next.jsonl -o new")[0] == 0


def test_an_earlier_list_is_excluded_in_either_format(run):
    run("suggest tagger prose.txt -n 10 --to label-studio -o first.json")
    run("suggest tagger prose.txt -n 10 --exclude first.json -o second.jsonl")
    third = objects(run("suggest tagger prose.txt -n 10 --exclude first.json --exclude second.jsonl")[1])
    tasks = json.loads(Path("first.json").read_text())
    rows = [task["data"] for task in tasks] + objects(Path("second.jsonl").read_text()) + third
    assert len({row["text"] for row in rows}) == 30 and all(task["predictions"][0]["result"] for task in tasks)


def test_a_column_file_serves_as_raw_text_and_as_what_is_labelled(run):
    sentences, tags = sample(6, seed=5)
    Path("all.conll").write_text(as_columns(sentences, tags))
    Path("done.conll").write_text(as_columns(sentences[:4], tags[:4]))
    _, out, err = run("suggest tagger all.conll --exclude done.conll")
    assert sorted(row["text"].split() for row in objects(out)) == sorted(sentences[4:]) and "only 2" in err


def test_a_models_feature_columns_are_read(run):
    """The words say nothing here, so only the middle column can give the right answers."""
    for name, first in (("train.conll", 0), ("pool.conll", 100)):
        rows = (f"w{i} N B-X\nv{i} V O" if i % 2 else f"w{i} V O\nv{i} N B-X" for i in range(first, first + 30))
        Path(name).write_text("\n\n".join(rows) + "\n")
    assert run("train train.conll --feature-columns 2 -o columns")[0] == 0
    rows = objects(run("suggest columns pool.conll -n 10")[1])
    assert len(rows) == 10
    assert all(row["label"] == [[0, 4, "X"] if int(row["text"][-1]) % 2 else [5, 9, "X"]] for row in rows)


def test_a_partly_labelled_table_gives_its_unlabelled_rows(run):
    rows = [*map("{},c{}\n".format, TEXTS, LABELS), *(f"{text},\n" for text in INBOX[:5])]
    Path("all.csv").write_text("text,label\n" + "".join(rows))
    assert {row["text"] for row in objects(run("suggest classifier all.csv --exclude all.csv")[1])} == set(INBOX[:5])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("missing.txt", "missing.txt"), ("*.txt -o inbox.txt", "also an input"), ("inbox.txt -n -3", "whole number")],
)
def test_mistakes_are_named(run, arguments, message):
    status, out, err = run(f"suggest classifier {arguments}")
    assert status == 1 and not out and message in err


@pytest.mark.parametrize("model", ["tagger", "classifier"])
def test_standard_input_is_read_without_scikit_learn(run, model):
    code = (
        f"import sys, fewlabel.cli as c; c.main(['suggest', '{model}', '-n', '3']); assert 'sklearn' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", code], input="\n".join(INBOX), capture_output=True, text=True)
    assert done.returncode == 0 and len(objects(done.stdout)) == 3


def test_suggestions_are_trained_on_with_the_earlier_labels(run):
    Path("first.csv").write_text("text,label\n" + "".join(f"{t},{y}\n" for t, y in zip(TEXTS, LABELS, strict=True)))
    run("suggest classifier inbox.txt -n 20 -o next.jsonl")
    assert "Trained on 50 labelled texts (3 classes)" in run("train first.csv next.jsonl -o new")[1]
    assert "is also an input" in run("train first.csv next.jsonl -o next.jsonl")[2]


def test_suggestions_with_plain_tags_come_back_as_plain_tags(run):
    sentences, tags = sample(40, seed=2)
    Path("first.txt").write_text(as_columns(sentences, [[tag[2:] or "other" for tag in row] for row in tags]))
    run("train first.txt -o plain")
    run("suggest plain prose.txt --tokenized -n 10 -o next.jsonl")
    for command in ("train first.txt next.jsonl -o new", "train next.jsonl --from plain -o new"):
        assert run(command)[0] == 0
        assert list(fewlabel.load("new").classes_) == list(fewlabel.load("plain").classes_)


def test_a_corrected_file_is_not_overwritten(run):
    for _ in range(2):
        run("suggest classifier inbox.txt -n 3 -o next.jsonl")
    assert not Path("next.1.jsonl").exists()
    for number in (1, 2):
        Path("next.jsonl").write_text(f"corrected {number}")
        assert f"next.{number}.jsonl" in run("suggest classifier inbox.txt -n 3 -o next.jsonl")[2]
    assert [Path(f"next.{number}.jsonl").read_text() for number in (1, 2)] == ["corrected 1", "corrected 2"]


def test_several_files_follow_one_exclude(run):
    Path("a.txt").write_text("\n".join(INBOX[:90]))
    Path("b.txt").write_text("\n".join(INBOX[90:-2]))
    chosen = objects(run("suggest classifier inbox.txt --exclude a.txt b.txt")[1])
    assert {row["text"] for row in chosen} == set(INBOX[-2:])
    assert "before --exclude" in run("suggest classifier --exclude a.txt inbox.txt")[2]


def test_a_partly_labelled_table_is_read_by_its_named_columns(run):
    rows = [f"{i},{text},{'x' * (i > 1)},open" for i, text in enumerate(INBOX)]
    Path("all.csv").write_text("\n".join(["id,body,team,state", *rows]))
    chosen = objects(run("suggest classifier all.csv --exclude all.csv --text-column body --label-column team")[1])
    assert {row["text"] for row in chosen} == set(INBOX[:2])


def test_labelled_data_is_excluded_in_the_forms_that_fit_and_read_use(run, tagger):
    classifier, (sentences, tags) = fewlabel.load("classifier"), sample(30, seed=4)
    assert classifier.suggest(TEXTS, exclude=(TEXTS, LABELS)) == []
    assert classifier.suggest(TEXTS, exclude=(TEXTS, list(map(str, LABELS)))) == []
    Path("train.txt").write_text(as_columns(sentences, tags))
    for exclude in ((sentences, tags), fewlabel.read("train.txt")):
        assert tagger.suggest(sentences, exclude=exclude) == []
    assert tagger.suggest([["a", "b"], ["c", "d"]], exclude=(["a", "b"], ["c", "d"])) == []
    with_cells = [[("a", "X"), ("b", "X")], [("c", "X"), ("d", "X")]]
    assert tagger.suggest(["a b", "c d"], exclude=with_cells) == []
    assert classifier.suggest(TEXTS, exclude=[np.array(TEXTS), np.array(LABELS).astype(str)]) == []
    with pytest.raises(fewlabel.InputError, match=r"items\[0\]"):
        tagger.suggest([5])

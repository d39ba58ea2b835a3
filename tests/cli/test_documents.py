"""Real documents through the commands: what `train` learns, `predict` finds, and `evaluate` counts."""

import json
import textwrap
from pathlib import Path

import pytest

import fewlabel
from tests.language import as_columns, documents, sample

FOLDERS = sorted(path for path in (Path(__file__).parents[1] / "inputs" / "documents").iterdir() if path.is_dir())


def objects(out):
    return [json.loads(line) for line in out.splitlines()]


def triples(spans):
    return [[span["start"], span["end"], span["label"]] for span in spans]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_each_kind_of_document_is_learnt_and_scored_as_it_is_predicted(command, folder):
    command(f"train {next(folder.glob('train.*'))} -o model")
    expected = objects((folder / "expected.jsonl").read_bytes())
    answers = objects(command(f"predict model {folder / 'expected.jsonl'}").out)
    assert [triples(row["prediction"]) for row in answers] == [row["label"] for row in expected]
    scores = json.loads(command(f"evaluate model {folder / 'expected.jsonl'} --json").out)
    assert scores["correct"] == scores["predicted"] == scores["gold"] == sum(len(row["label"]) for row in expected)

    # A model that cannot find these spans is told so.
    answers = objects(command(f"predict tagger {folder / 'expected.jsonl'}").out)
    found = [(span, row["label"]) for row in answers for span in triples(row["prediction"])]
    scores = json.loads(command(f"evaluate tagger {folder / 'expected.jsonl'} --json").out)
    assert (scores["correct"], scores["predicted"]) == (sum(span in gold for span, gold in found), len(found))


def test_several_files_of_texts_train_as_one(command):
    rows = [json.dumps({"text": text, "label": spans}) for text, spans in zip(*documents(20, seed=1), strict=True)]
    for name, part in (("a.jsonl", rows[:3]), ("b.jsonl", rows[3:]), ("all.jsonl", rows)):
        Path(name).write_text("\n".join(part))
    command("train a.jsonl b.jsonl -o two")
    command("train all.jsonl -o one")
    assert Path("one").read_bytes() == Path("two").read_bytes()


def test_whole_takes_each_file_as_one_text(command, tagger):
    texts = [text.replace("\n", "\r\n") for text in documents(2, seed=3)[0]] + ["a,b\n1,2\n", ""]
    for i, text in enumerate(texts):
        Path(f"{i}.txt").write_bytes(text.encode())
    answers = objects(command("predict tagger --whole 0.txt 1.txt 2.txt 3.txt").out)
    assert [(row["file"], row["text"]) for row in answers] == [(f"{i}.txt", text) for i, text in enumerate(texts)]
    assert [row["spans"] for row in answers] == [[s._asdict() for s in spans] for spans in tagger.predict_spans(texts)]
    assert len(objects(command("predict pets --whole 0.txt").out)) == 1
    assert "--whole is for text files" in command("predict tagger --whole --format csv 2.txt", status=1).err


def test_a_column_file_is_tagged_and_scored_by_document(command, tagger):
    X, y = sample(200, seed=5)
    X = [[f"{word[:2]}qu" if word.istitle() else word for word in row] for row in X]  # new names, which recur
    parts = (as_columns(X[i : i + 20], y[i : i + 20]) for i in range(0, 200, 20))
    Path("test.conll").write_text("".join(f"-DOCSTART- O\n\n{part}" for part in parts))
    data, lines = fewlabel.read("test.conll"), command("predict tagger test.conll").out.decode().splitlines()
    tags = [line.split()[-1] for line in lines if line and not line.startswith("-DOCSTART-")]
    assert tags == [tag for row in tagger.predict(data.X) for tag in row]
    assert tagger.predict(data.X) != tagger.predict(X)
    assert json.loads(command("evaluate tagger test.conll --json").out)["f1"] == tagger.score(data)


def test_suggest_shows_whole_items_and_not_wrapped_lines(command):
    items = [" ".join(word for row in sample(6, seed)[0] for word in row[:-1]).capitalize() + "." for seed in range(30)]
    Path("pool.txt").write_text("\n\n".join(textwrap.fill(item, 60) for item in items))
    chosen = objects(command("suggest tagger pool.txt -n 5").out)
    assert len(chosen) == 5
    assert all(" ".join(row["text"].split()) in items for row in chosen)

"""Several labels, several columns, abstaining and explaining, through the commands."""

import json
import shutil
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

from fewlabel import Classifier, load, read
from tests.classifier.tickets import with_columns, with_label_sets, with_noise

INPUTS = Path(__file__).parents[1] / "inputs" / "classes"
X, Y = with_label_sets(80, 0)
TEXTS, ANSWERS = ["costly parcel baov", "baov duix", "flimsy duix"], [{"price", "delivery"}, set(), {"quality"}]


def objects(done):
    return list(map(json.loads, done.out.splitlines()))


@pytest.fixture(scope="module")
def several():
    return Classifier().fit(X, Y)


@pytest.fixture
def run(command, several):
    several.save("several")
    Path("new.txt").write_text("\n".join(TEXTS))
    pd.DataFrame({"text": TEXTS}).to_csv("new.csv", index=False)
    return command


def test_train_and_evaluate_with_joined_cells(run):
    pd.DataFrame({"text": X, "label": [";".join(labels) or "[]" for labels in Y]}).to_csv("train.csv", index=False)
    Path("raw.txt").write_text("\n".join(with_label_sets(100, 1)[0]))
    done = run("train train.csv --raw raw.txt -o model")
    assert f"price {sum('price' in labels for labels in Y)}" in done.err
    assert b"micro-F1" in done.out
    assert list(map(set, load("model").predict(TEXTS))) == ANSWERS
    # The model's own labels show how to split a file in which no label occurs alone.
    Path("test.csv").write_text("text,label\ncostly parcel,price;delivery\n")
    assert objects(run("evaluate model test.csv --json"))[0]["micro_f1"] == 1
    assert b"Precision against coverage" in run("evaluate model test.csv").out
    run("train train.csv --dev test.csv -o model")
    assert "'mhle' is as published" in run("train train.csv --method mhle -o model", status=1).err
    Path("two.jsonl").write_text('{"text": "cat", "label": ["00501", "=dog()"]}')
    assert "one label a text" in run("evaluate pets two.jsonl", status=1).err


@pytest.mark.parametrize("name", ["joined-labels.csv", "doccano-joined-labels.csv"])
def test_a_model_of_joined_labels_has_the_parts_as_classes(run, name):
    run(f"train {shutil.copy(INPUTS / name, '.')} -o model")
    data = read(name)
    assert len(load("model").classes_) == 2
    assert list(map(set, load("model").predict(data.X))) == list(map(set, data.y))


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "jsonl", "json"])
@pytest.mark.parametrize("source", ["new.txt", "new.csv"])
def test_every_output_can_be_read_back(run, source, ending):
    run(f"predict several {source} --confidence --explain -o out.{ending}")
    column = "label" if source == "new.txt" and "json" in ending else "prediction"
    assert list(map(set, read(f"out.{ending}", label_column=column).y)) == ANSWERS
    run(f"predict several {source} --to doccano -o tool.{ending}")
    assert list(map(set, read(f"tool.{ending}").y)) == ANSWERS


def test_label_studio_and_suggestions(run):
    run("predict several new.txt --to label-studio -o out.json")
    assert list(map(set, read("out.json", label_column="predictions").y)) == ANSWERS
    suggested = objects(run("suggest several new.txt -n 3"))
    assert {row["text"]: set(row["label"]) for row in suggested} == dict(zip(TEXTS, ANSWERS, strict=True))


def test_abstaining_and_explaining(run):
    Classifier().fit(*with_noise(200, 0)).save("model")
    pd.DataFrame({"text": ["baov courier", "baov duix"]}).to_csv("in.csv", index=False)
    Path("in.txt").write_text("baov courier\nbaov duix")
    for option in ("--precision 0.95", "--min-confidence 0.7"):
        sure, unsure = objects(run(f"predict model in.txt {option} --explain"))
        assert (sure["label"], sure["explanation"][0]) == ("delivery", "courier")
        assert (unsure["label"], unsure["explanation"]) == (None, [])
        assert (
            run(f"predict model in.csv {option}").out.split()
            == b"text,prediction baov courier,delivery baov duix,".split()
        )
    run("predict model in.csv --precision 0.95 -o out.parquet")
    assert pl.read_parquet("out.parquet")["prediction"].to_list() == ["delivery", None]
    assert [row["label"] for row in objects(run("predict model in.txt --precision 0.95 --to doccano"))] == [
        ["delivery"],
        [],
    ]
    assert objects(run("predict several new.txt --explain"))[2]["explanation"] == [
        {"label": "quality", "words": ["flimsy"]}
    ]
    assert "such as 0.95" in run("predict model in.txt --precision 95", status=1).err
    assert "--explain is for classifiers" in run("predict tagger in.txt --explain", status=1).err


def test_class_weights(run):
    Path("train.csv").write_text("text,label\na cat,1\nthe cat,1\na dog,2\nthe dog,2\n")
    for option, expected in (("balanced", "balanced"), ("1=2.5,2=1", {1: 2.5, 2: 1})):
        run(f"train train.csv --class-weight {option} -o model")
        assert load("model").class_weight == expected
    assert "urgent=5" in run("train train.csv --class-weight heavy -o model", status=1).err
    assert "'3', which is not a label" in run("train train.csv --class-weight 3=2 -o model", status=1).err


def test_train_says_which_columns_it_left_out(run):
    shutil.copy(INPUTS / "subject-and-body.csv", "train.csv")
    assert "not read, unless --text-column names them: 'subject'" in run("train train.csv -o model").err
    done = run("train train.csv --text-column subject,body -o model")
    assert "not read" not in done.err
    Path("new.jsonl").write_text("\n".join(json.dumps({"Body": "Hi", "subject": s}) for s in ("Refund", "Crash")))
    assert [row["prediction"] for row in objects(run("predict model new.jsonl"))] == ["billing", "bug"]
    assert "without 'subject'" in run("predict model new.txt", status=1).err


def test_columns_go_through_a_round_of_labelling(run):
    (frame, y), (pool, gold) = with_columns(60, 0, "channel"), with_columns(60, 1, "channel")
    frame, pool = (part.rename(columns={"body": "text"}) for part in (frame, pool))
    frame.assign(team=y).to_csv("train.csv", index=False)
    pool.assign(team=gold).iloc[:, ::-1].to_csv("pool.csv", index=False)
    done = run("train train.csv --text-column subject,text,channel,amount --raw pool.csv -o model")
    assert "'channel' as a category, 'amount' as a number" in done.out.decode()
    assert objects(run("evaluate model pool.csv --json"))[0]["accuracy"] == 1
    run("predict model pool.csv -o out.csv")
    assert pd.read_csv("out.csv")["prediction"].tolist() == load("model").predict(pool).tolist()
    run("suggest model pool.csv train.csv --exclude train.csv -n 5 -o more.jsonl")
    more = read("more.jsonl", text_column="subject,text,channel,amount")
    assert {row.cells["text"] for row in more.X} < set(pool["text"])
    assert b"65 labelled" in run("train train.csv more.jsonl --text-column subject,text,channel,amount -o model").out

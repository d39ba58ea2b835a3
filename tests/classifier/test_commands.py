import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from fewlabel import Classifier, load, read, report
from fewlabel.cli import main
from tests.classifier.synthetic import documents

NAMES = ["billing", "=1+1", "-1"]
TEXTS, Y = documents([15] * 3, 0)
LABELS = [NAMES[k] for k in Y]
RAW = documents([200] * 3, 1)[0]


def write_table(path, rows, **dialect):
    with Path(path).open("w", newline="") as file:
        csv.writer(file, **dialect).writerows([("text", "label"), *rows])


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder with `train.csv` and `raw.txt`, and return what it printed."""
    monkeypatch.chdir(tmp_path)
    write_table("train.csv", zip(TEXTS, LABELS, strict=True))
    Path("raw.txt").write_text("\n".join(RAW))

    def run(command, status=0):
        assert main(command.split()) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


def test_train_reports_the_gain_and_makes_the_librarys_model(run):
    report = run("train train.csv --raw raw.txt -o model")
    assert "45 labelled texts (3 classes) and 600 raw texts" in report
    assert "without raw text" in report
    assert "The raw text helped." in report
    Classifier().fit(TEXTS, LABELS, raw=RAW, cross_validate=True).save("expected")
    assert Path("model").read_bytes() == Path("expected").read_bytes()


def test_every_format_and_rows_with_no_label_train_the_same_model(run):
    rows = [*zip(TEXTS, LABELS, strict=True), *((text, "") for text in RAW)]
    write_table("all.txt", rows, delimiter="\t")
    Path("all.jsonl").write_text("\n".join(json.dumps({"text": text, "label": label}) for text, label in rows))
    for index, source in enumerate(["train.csv --raw raw.txt", "all.txt", "all.jsonl"]):
        run(f"train {source} -o {index}")
    assert Path("0").read_bytes() == Path("1").read_bytes() == Path("2").read_bytes()


def test_train_says_what_its_scores_can_and_cannot_show(run):
    assert "the labels' domain only" in run("train train.csv --raw raw.txt --shift -o model")
    assert load("model").shift
    texts, y = documents([15] * 3, 9)
    write_table("dev.csv", zip(texts, [NAMES[k] for k in y], strict=True))
    with_dev = run("train train.csv --raw raw.txt --shift --dev dev.csv -o model")
    assert "45 dev texts" in with_dev
    assert "domain only" not in with_dev
    for n in (3, 12):
        write_table("few.csv", zip(TEXTS[:n], NAMES * 4, strict=False))
        assert "too few labels to tell" in run("train few.csv --raw raw.txt -o model")
    Path("skewed.txt").write_text("\n".join(documents([800, 100, 100], 2)[0]))
    assert "class mix, which seems to differ from the labels' (billing" in run("train train.csv --raw skewed.txt -o m")
    assert "Chose xi=" in run("train train.csv --method nb --search --binary -o model")


def test_predict_answers_in_the_format_that_it_was_given(run):
    run("train train.csv --raw raw.txt -o model")
    model = load("model")
    Path("lines.txt").write_text(f"{RAW[0]}\n\nunseen\n")
    answers = [json.loads(line) for line in run("predict model lines.txt").splitlines()]
    assert [answer["label"] for answer in answers] == model.predict([RAW[0], "", "unseen"]).tolist()
    assert answers[0]["confidence"] == pytest.approx(model.predict_proba(RAW[:1]).max(), abs=1e-4)

    header, *rows = csv.reader(io.StringIO(run("predict model train.csv train.csv")))
    assert header == ["text", "label", "prediction", "file"]
    shown = [label.replace("=", "'=") for label in model.predict(TEXTS)]
    assert rows == [[*row, "train.csv"] for row in zip(TEXTS, LABELS, shown, strict=True)] * 2

    Path("new.jsonl").write_text(json.dumps({"text": RAW[0], "prediction": "mine"}))
    record = json.loads(run("predict model new.jsonl --confidence"))
    assert list(record.items())[1:3] == [("prediction", "mine"), ("prediction_2", answers[0]["label"])]
    assert record["confidence_2"] == answers[0]["confidence"]


def test_evaluate_matches_labels_however_they_are_typed(run):
    Classifier().fit(["cat", "dog"], [0, 1]).save("model")
    write_table("test.csv", [("cat", 0), ("dog", 1), ("cat", 1), ("dog", "new"), ("skipped", "")])
    result = json.loads(run("evaluate model test.csv --json"))
    assert (result["accuracy"], result["macro_f1"]) == pytest.approx((0.5, (2 / 3 + 1 / 2) / 3))
    assert result["confusions"] == {"0": {"0": 1}, "1": {"0": 1, "1": 1}, "new": {"1": 1}}
    table = run("evaluate model test.csv")
    assert "1 -> 0" in table
    assert "not a class of the model" in table
    assert "none of the model's" in run("evaluate model train.csv", status=1)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("text,label\na,x\nb,x\n", "", "only one class, 'x'"),
        ("text,mood,weather\na,good,dry\nb,bad,wet\n", "", "Choose it with --label-column"),
        ("text,label\na,x\nb,y\n", "--method crf", "no classifier method 'crf'"),
        ("text\tlabel\nAda\tB-PER\n\nflew\tO\n", "--shift", "--shift is for classifiers"),
    ],
)
def test_train_names_what_is_wrong_and_writes_nothing(run, content, options, message):
    Path("data").write_text(content)
    assert message in run(f"train data -o model {options}", status=1)
    assert not Path("model").exists()


def test_predict_reads_standard_input_without_scikit_learn(tmp_path):
    Classifier().fit(["cat", "dog"], ["c", "d"]).save(tmp_path / "model")
    code = "import sys; from fewlabel.cli import main; main(); sys.exit('sklearn' in sys.modules)"
    command = [sys.executable, "-c", code, "predict", tmp_path / "model"]
    assert json.loads(subprocess.run(command, input=b"a dog", capture_output=True, check=True).stdout)["label"] == "d"


def test_a_dev_set_of_training_texts_is_not_scored(run):
    assert run("train train.csv --raw raw.txt --dev train.csv -o model") == run(
        "train train.csv --raw raw.txt -o model"
    )
    texts, y = documents([15] * 3, 9)
    write_table("dev.csv", zip(TEXTS + texts, LABELS + [NAMES[k] for k in y], strict=True))
    assert "45 dev texts" in run("train train.csv --raw raw.txt --dev dev.csv -o model")


@pytest.mark.parametrize("n", [8, 11, 15])
def test_train_and_the_report_give_one_verdict(run, n):
    texts, y = documents([n] * 3, n)
    write_table("few.csv", zip(texts, y, strict=True))
    Path("little.txt").write_text("\n".join(RAW[::8]))
    said = run("train few.csv --raw little.txt -o model")
    assert str(report(load("model"))).partition(" Held-out")[0] in said.splitlines()


def test_guarded_answers_read_back_as_the_labels(run):
    run("train train.csv -o model")
    run("predict model train.csv -o answers.csv")
    assert "'=1+1" in Path("answers.csv").read_text()
    assert set(read("answers.csv", label_column="prediction").y) == set(NAMES)


def test_tables_with_other_separators_are_joined_under_one_header(run):
    run("train train.csv -o model")
    write_table("other.csv", zip(TEXTS, LABELS, strict=True), delimiter=";")
    assert run("predict model train.csv train.csv").count("prediction") == 1
    assert run("predict model train.csv other.csv").count("prediction") == 1

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from fewlabel import Classifier, InputError, load, report, vocabulary_overlap
from fewlabel.classifier.options import METHODS
from fewlabel.cli import main
from tests.classifier.synthetic import documents, topic_words
from tests.classifier.test_commands import write_table
from tests.pages import HOSTILE, Parsed

LABELLED, TEST, RAW = documents([15] * 3, 0), documents([60] * 3, 2, on_topic=0.1), documents([200] * 3, 1)[0]


@pytest.fixture(scope="module")
def model():
    return Classifier().fit(*LABELLED, raw=RAW)


def page(*arguments, **options):
    return Parsed(report(*arguments, **options).html())


def test_a_fit_in_python_gets_a_verdict_near_that_of_whole_new_fits(model):
    found, validation = report(model).as_dict(), Classifier().validate(*LABELLED, raw=RAW)
    assert found["verdict"] == "The raw text helped."
    assert found["held_out"]["with_raw"]["value"] == pytest.approx(validation.with_raw.mean(), abs=0.07)
    assert found["held_out"]["without_raw"]["value"] == pytest.approx(validation.without_raw.mean(), abs=0.07)
    assert "optimistic" in page(model).section("Did the raw text help?")
    assert Parsed(validation._repr_html_()).within("strong")[2] == f"{100 * validation.gain()[0]:+.1f}"


def test_random_labels_get_no_good_verdict_even_with_copies_among_the_raw_texts():
    texts, labels = documents([30] * 3, 2)[0], np.random.default_rng(3).integers(3, size=90).tolist()
    found = report(Classifier().fit(texts * 3, labels * 3, raw=RAW + texts)).as_dict()
    assert found["verdict"] == "The raw text made no clear difference."
    assert found["held_out"]["n"] == 90
    assert found["held_out"]["with_raw"]["value"] < 0.5


def test_the_command_shows_the_scores_that_train_printed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_table("train.csv", zip(*LABELLED, strict=True))
    write_table("test.csv", zip(*TEST, strict=True))
    Path("raw.txt").write_text("\n".join(RAW))
    assert main(["train", "train.csv", "--raw", "raw.txt", "--method", "mhle", "-o", "model"]) == 0
    printed = capsys.readouterr().out
    assert main(["report", "model", str(tmp_path / "test.csv"), "-o", "page.html"]) == 0
    shown = Parsed(Path("page.html").read_text(encoding="utf-8"))
    without, with_raw = shown.within("strong")[:2]
    assert f"without raw text  {without:>5}\n  with raw text     {with_raw:>5}" in printed
    assert "discriminative half generative half" in shown.section("Training curve")
    assert "test.csv, line" in shown.section("Worst mistakes")
    assert str(tmp_path) not in shown.text
    assert main(["report", "model", "-o", "model"]) == 1
    assert "is also an input" in capsys.readouterr().err


def test_the_test_datas_numbers_match_scikit_learn(model):
    shown, answers, confidences = page(model, TEST), model.predict(TEST[0]), model.predict_proba(TEST[0]).max(axis=1)
    assert report(model, TEST).as_dict()["test"]["score"]["value"] == pytest.approx(model.score(*TEST))
    for label, row in enumerate(np.transpose(metrics.precision_recall_fscore_support(TEST[1], answers))):
        assert f"{label} 60 {' '.join(f'{100 * x:.1f}' for x in row[:3])}" in shown.section("Scores per label")
    for label, row in enumerate(metrics.confusion_matrix(TEST[1], answers)):
        assert " ".join(map(str, [label, *row[row > 0]])) in shown.section("Confusions")
    assert f"{100 * confidences.mean():.1f} % sure" in shown.section("Calibration")
    worst = np.argmax(confidences * (answers != TEST[1]))
    assert shown.section("Worst mistakes").split(" · item ")[1].startswith(f"{worst} {TEST[0][worst]}")
    overlaps = vocabulary_overlap(LABELLED[0], RAW)
    assert all(f" {100 * share:.1f} " in shown.section("Vocabulary overlap") for share in overlaps)


def test_the_listed_words_are_each_classes_own_and_come_from_the_given_text(model):
    shown, labelled = page(model, raw=RAW), set(" ".join(LABELLED[0]).split())
    for label in "012":
        strongest, new = (shown.listed(title)[label] for title in ("Strongest features", "Words known only"))
        assert len(strongest) == len(new) == 10
        assert topic_words(label) >= {*strongest, *new}
        assert labelled.isdisjoint(new)
    few = page(model, (TEST[0][:2], TEST[1][:2])).listed("Strongest features")
    assert set() < {word for words in few.values() for word in words} <= set(" ".join(TEST[0][:2]).split())
    assert "--raw TEXT" in page(model).section("Strongest features")


def test_training_and_dev_data_are_recognised(model):
    assert report(model, TEST).as_dict()["test"]["warnings"] == []
    assert "All of these texts seem to be ones that the model was trained on" in str(report(model, LABELLED))
    assert "Held-out labels" in page(model, LABELLED).section("Scores per label")[:40]
    assert "dev set" in str(report(Classifier().fit(*LABELLED, dev=TEST), TEST))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("raw", [None, RAW[::6]], ids=["no raw", "raw"])
def test_every_method_says_what_it_has_and_lacks(method, raw):
    shown = page(Classifier(method).fit(*LABELLED, raw=raw))
    verdict = shown.section("Did the raw text help?")
    assert ("cross_validate=True" in verdict) == (method != "auto")
    assert ("learnt from no raw text" in verdict) == (raw is None or method in ("nb", "mlr", "svm"))
    assert "fewlabel report MODEL FILE" in shown.section("Worst mistakes")
    with_dev = Classifier(method).fit(*LABELLED, raw=raw, dev=TEST)
    held_out = report(with_dev).as_dict()["held_out"]
    assert (held_out["with_raw"] or held_out["without_raw"])["value"] == pytest.approx(with_dev.score(*TEST))


def test_a_file_without_evidence_shows_what_it_can(model, tmp_path):
    model.save(tmp_path / "compact", compact=True)
    assert b"evidence" not in (tmp_path / "compact").read_bytes()
    early = replace(model.model_, diagnostics={}, training=model.model_.training | {"history": [{}] * 7})
    for bare in (load(tmp_path / "compact"), early):
        for title in ("Did the raw text help?", "Words known only", "Vocabulary overlap"):
            assert "without --compact" in page(bare).section(title)
        assert topic_words(0) & set(page(bare, TEST).section("Strongest features").split())
        assert "Precision" in page(bare, TEST).section("Scores per label")


def test_any_text_and_200_labels_stay_text():
    names = [*HOSTILE, "x" * 3000, *map(str, range(192))]
    texts, labels = [f"w{i} {extra}" for i in range(200) for extra in ("a", "b")], np.repeat(names, 2)
    shown = page(Classifier().fit(texts, labels), ([f"w{i + 1} {name}" for i, name in enumerate(names)], names))
    assert set(HOSTILE) <= set(shown.within("bdi"))
    assert max(map(len, shown.text.split())) < 500


def test_a_matrix_and_two_examples_get_a_page():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    X = rng.normal(size=(60, 5)) + np.outer(y, [0, 0, 3, 0, 0])
    shown = page(Classifier().fit(X[:30], y[:30], raw=X[30:]), (X[30:], 1 - y[30:]))
    assert "0 low column 2" in shown.section("Strongest features")
    assert "too few labels" in page(Classifier().fit(["cat", "dog"], [0, 1], raw=["cat"])).text


@pytest.mark.parametrize(
    ("test", "message"),
    [
        ("test.csv", r"fewlabel\.read"),
        ((["a"], [0, 1]), "1 documents and 2 labels"),
        ((["a"], ["other"]), "none of the model's"),
        ((np.ones((1, 2)), [0]), "trained on texts"),
    ],
)
def test_bad_arguments_are_named(model, test, message):
    with pytest.raises(InputError, match=message):
        report(model, test)
    with pytest.raises(InputError, match="Fit one first"):
        report(Classifier())

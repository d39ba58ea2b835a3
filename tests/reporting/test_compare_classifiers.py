import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import balanced_accuracy_score

from fewlabel import Classifier, InputError, compare
from fewlabel.classifier.options import METHODS
from fewlabel.cli import main
from fewlabel.metrics.bootstrap import score
from fewlabel.reporting.compare.advice import advise, recommend
from fewlabel.reporting.compare.experiment import Resampling, Result, Setting
from tests.classifier.synthetic import documents
from tests.classifier.test_commands import write_table
from tests.pages import Parsed

LABELLED, TEST, RAW = documents([16] * 3, 0), documents([60] * 3, 2), documents([150] * 3, 1)[0]


def test_each_score_is_that_of_a_plain_fit():
    found = compare(*LABELLED, RAW, test=TEST)
    assert {point.method for point in found.methods} == set(METHODS)
    for point in found.methods:
        expected = Classifier(point.method).fit(*LABELLED, raw=RAW if point.n_raw else None).score(*TEST)
        assert point.score.low <= point.score.value == pytest.approx(expected)
        assert point.seconds > 0
    assert [point.n_labelled for point in found.label_curve] == [6, 12, 24, 48]
    assert [point.n_raw for point in found.raw_curve] == [0, 28, 112, 450]
    assert found.raw_curve[-1] == found.label_curve[-1] in found.methods


@pytest.mark.parametrize("with_test", [False, True])
def test_no_held_out_label_reaches_training(with_test):
    texts = documents([40] * 3, 3)[0]
    labels = np.random.default_rng(4).integers(3, size=120).tolist()
    copies = [f"{text.upper()}!" for text in texts]
    test = (texts[:80], labels[:80]) if with_test else None
    found = compare(texts + copies, labels * 2, RAW + copies, test=test, methods=["auto", "svm"], curves=False)
    assert max(point.score.value for point in found.methods) < 0.5
    assert found.n_held_out == (80 if with_test else 120)
    assert f"{found.n_held_out} raw texts" in found.notes[-1]


def test_the_command_gives_a_table_json_and_a_page(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_table("train.csv", [*zip(*LABELLED, strict=True), *((text, "") for text in RAW[:50])])
    Path("raw.txt").write_text("\n".join(RAW[50:]))
    command = ["compare", "train.csv", "--raw", "raw.txt", "--methods", "auto,nb", "--folds", "4"]
    assert main([*command, "--json", "-o", "page.html"]) == 0
    printed = capsys.readouterr()
    assert "44 fits on 4 folds" in printed.err
    found, shown = json.loads(printed.out), Parsed(Path("page.html").read_text(encoding="utf-8"))
    assert main(command) == 0
    table = " ".join(capsys.readouterr().out.split())
    assert (found["raw_curve"][-1]["n_raw"], shown.tags.count("figure")) == (450, 2)
    for text in (table, shown.text):
        assert found["advice"]["headline"] in text
        assert found["recommendation"]["headline"] in text
        for point in found["methods"] + found["raw_curve"] + found["label_curve"]:
            assert "{:.1f} {:.1f} to {:.1f}".format(*(100 * value for value in point["score"].values())) in text


def test_without_raw_text_only_the_labels_are_compared():
    found = compare(*LABELLED, folds=1)
    assert {point.method for point in found.methods} == {"auto", "nb", "mlr", "svm"}
    assert (found.raw_curve, found.label_curve) == ([], [])
    assert "were not run: mhle" in str(found)
    assert Parsed(found._repr_html_()).tags.count("figure") == 1


def test_a_class_that_only_the_test_data_has_counts_as_mistakes():
    texts, labels = ["a b", "a c", "x y", "x z", "q r"], ["a", "a", "x", "x", "q"]
    found = compare(texts, labels, test=(["a", "x", "q r", "new"], ["a", "x", "q", "n"]), methods=["auto"])
    assert found.methods[0].score.value == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["crf"]}, "no method 'crf'"),
        ({"folds": 0}, "from 1 up"),
        ({"test": LABELLED}, "in the test data too"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(InputError, match=message):
        compare(*LABELLED, **options)


RESAMPLING = Resampling(np.arange(1000))


def result(n_right, n_labelled=1, n_raw=1):
    counts = np.column_stack([RESAMPLING.groups < n_right, np.ones((1000, 2), int)])
    return Result(n_labelled, n_raw, 0, counts, score(counts, RESAMPLING.groups))


def advice(by_labels, by_raw):
    """Each curve maps a size to how many of 1,000 texts are right."""
    by_raw = [result(n_right, n_raw=size) for size, n_right in by_raw.items()]
    return advise(
        [result(n_right, size) for size, n_right in by_labels.items()], by_raw[:1], by_raw, RESAMPLING, "a", "b"
    )


@pytest.mark.parametrize(
    ("fewer_labels", "less_raw", "choice"),
    [(600, 800, "labels"), (600, 750, "labels"), (800, 600, "raw text"), (700, 701, "either"), (799, 800, "unclear")],
)
def test_the_advice_follows_the_steeper_curve(fewer_labels, less_raw, choice):
    assert advice({25: fewer_labels, 50: 800, 100: 800}, {0: 500, 250: less_raw, 1000: 800}).choice == choice


def test_recovery_from_a_dip_is_no_gain():
    found = advice({25: 750, 100: 800}, {0: 799, 60: 500, 250: 600, 1000: 800})
    assert (found.choice, found.from_raw.value) == ("labels", pytest.approx(0.001))
    assert "climbs out of a dip" in found.reasons[2]
    assert "does harm" in advice({25: 750, 100: 800}, {0: 900, 250: 600, 1000: 800}).headline


def test_a_small_step_in_labels_is_weighed_by_its_size():
    by_raw = {0: 500, 250: 700, 1000: 800}  # 5 points a doubling
    assert advice({31: 730, 125: 800}, by_raw).choice == "raw text"
    assert advice({70: 730, 125: 800}, by_raw).choice == "labels"  # 8 points a doubling
    assert advice({70: 799, 125: 800}, by_raw).choice == "labels"  # too small a step to rule them out
    assert "the curve can even fall" in advice({77: 850, 123: 800}, by_raw).reasons[-1]


@pytest.mark.parametrize(
    ("alone", "svm", "headline"),
    [(700, 750, "auto with"), (700, 803, "auto with"), (700, 850, "svm without"), (870, 850, "auto without")],
)
def test_another_method_is_recommended_only_if_it_clearly_beats_the_default(alone, svm, headline):
    scores = {Setting("svm", raw=0): svm, Setting("auto"): 800, Setting("auto", raw=0): alone}
    found = recommend({setting: result(n_right) for setting, n_right in scores.items()}, RESAMPLING)
    assert found.headline == f"Use {headline} raw text."
    assert ("may be chance" in found.reason) == (svm == 803)


def test_uneven_classes_are_compared_by_balanced_accuracy():
    labelled, test = documents([90, 10], 0), documents([190, 10], 2)
    found = compare(*labelled, test=test, methods=["nb"], curves=False)
    expected = balanced_accuracy_score(test[1], Classifier("nb").fit(*labelled).predict(test[0]))
    assert (found.measure, found.majority_baseline) == ("balanced accuracy", 0.5)
    assert found.methods[0].score.value == pytest.approx(expected)
    assert "majority class no 50.0" in " ".join(str(found).split())


def test_classes_with_one_example_count_as_in_a_models_own_scores():
    labelled = documents([5] * 6 + [1] * 10, 0)
    found, validation = compare(*labelled, methods=["nb"], curves=False), Classifier("nb").validate(*labelled)
    assert found.n_held_out == len(validation.y) == 40
    assert max(found.methods[0].score.value, validation.without_raw.mean()) <= 0.75
    assert "(10 texts). They count as mistakes" in str(found)


def test_the_seed_may_be_none():
    assert compare(*documents([8] * 3, 0), methods=["nb"], curves=False, random_state=None).methods

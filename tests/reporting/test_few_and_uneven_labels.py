"""Every figure agrees with its headline, also when classes have one example or are very uneven."""

import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from fewlabel import Classifier, report
from fewlabel.classifier.validation import validate
from fewlabel.io.labelled.data import LabelledData
from fewlabel.metrics.diagnostics import Diagnostics
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.reporting.training_log import outcome
from tests.classifier.synthetic import documents
from tests.pages import Parsed

EVEN, RAW = documents([15] * 3, 0), documents([200] * 3, 1)[0]


def printed(model, labelled):
    return " ".join(" ".join(outcome(model, LabelledData.of(labelled, "X"), False)).split())


def page(*arguments):
    return Parsed(report(*arguments).html())


@pytest.fixture(scope="module")
def model():
    return Classifier().fit(*EVEN, raw=RAW, cross_validate=True).model_


@pytest.mark.parametrize("keeps_strata", [True, False], ids=["today's file", "an earlier file"])
def test_a_model_that_finds_the_rare_class_beats_one_that_never_does(model, keeps_strata):
    gold, items = np.repeat([1, 0], [88, 3000]), np.arange(3088)
    never, often = np.zeros(3088, int), ((items < 70) | (items >= 2788)).astype(int)
    paired = PairedOutcomes(*(Outcomes.of_classes("012", gold, np.eye(3)[side]) for side in (never, often)), items)
    assert paired.gain.high < 0  # by plain accuracy
    model = replace(model, diagnostics=Diagnostics(3088, paired.judged_for(gold) if keeps_strata else paired).packed())

    expected = f"{100 * metrics.balanced_accuracy_score(gold, often):.1f}"
    log = printed(model, EVEN)
    assert "balanced accuracy on 3,088 labelled texts majority class 50.0 without raw text 50.0" in log
    assert f"with raw text {expected}" in log
    assert "The raw text helped." in log
    assert "finds 70 of 88 texts and wrongly adds 300" in log
    assert page(model).within("strong") == ["50.0", expected, "+34.8", "50.0"]
    assert "always answering the majority class would score 97.2" in page(model).text


def test_uneven_test_data_gets_the_baseline_and_average_precision(model):
    texts, labels = test = documents([200, 180, 12], 2, on_topic=0.05)
    found, shown = report(model, test).as_dict()["test"], page(model, test)
    probabilities = model.probabilities(model.text_scores(texts, 1))
    assert (found["measure"], found["majority_baseline"]) == ("balanced accuracy", 1 / 3)
    assert found["score"]["value"] == pytest.approx(metrics.balanced_accuracy_score(labels, probabilities.argmax(1)))
    expected = metrics.average_precision_score(np.equal(labels, 2), probabilities[:, 2])
    assert found["average_precision"] == {"2": pytest.approx(expected)}
    assert f"of 12 {100 * expected:.1f} 3.1" in shown.section("Rare classes")

    surer_half = np.argsort(-probabilities.max(axis=1))[:196]
    precision = np.equal(labels, probabilities.argmax(axis=1))[surer_half].mean()
    assert f" 50.0 {100 * precision:.1f} " in shown.section("Precision against coverage")


def test_validate_judges_uneven_classes_by_balanced_accuracy():
    found = Classifier().validate(*documents([100, 12], 0, on_topic=0.1), raw=documents([400, 50], 1)[0])
    without, with_raw = (np.mean([s[found.y == c].mean() for c in (0, 1)]) for s in (found.without_raw, found.with_raw))
    assert (found.measure, found.gain()[0]) == ("balanced accuracy", pytest.approx(with_raw - without))
    assert "Majority class" in Parsed(found._repr_html_()).text


def test_classes_with_one_example_do_not_inflate_the_score():

    labelled = documents([4] * 10 + [1] * 40, 0, on_topic=0.6)
    model = Classifier().fit(*labelled, cross_validate=True)
    held_out = report(model).as_dict()["held_out"]
    assert held_out["n"] == 80
    assert 0.3 < held_out["without_raw"]["value"] <= 0.5
    others = f"On the others, accuracy is {200 * held_out['without_raw']['value']:.1f}."
    assert others in printed(model.model_, labelled)
    assert others in page(model).section("Did the raw text help?")
    assert "leaves out 40 texts" in page(model).section("Calibration")


def test_a_curve_is_drawn_only_if_it_agrees_with_the_headline(model):
    score = report(model).as_dict()["held_out"]["with_raw"]

    def curve_section(accuracy):
        return page(replace(model, training=model.training | {"history": [{"accuracy": accuracy}] * 3}))

    assert f"held-out accuracy, {100 * score['value']:.1f}" in curve_section(score["value"]).section("Training curve")
    too_high = curve_section(score["high"] + 0.01).section("Training curve")
    assert "is not drawn" in too_high
    assert "Held-out accuracy per round" not in too_high


def test_a_test_score_far_from_the_headline_is_explained(model):
    texts, labels = documents([60] * 3, 2)
    section = page(model, (texts, [(label + 1) % 3 for label in labels])).section("Score on the test data")
    assert "That is below the held-out score" in section
    json.dumps(report(model, (texts, labels)).as_dict(), allow_nan=False)


def test_the_weakest_class_comes_first_with_its_confusions_and_an_example(model):
    texts, labels = documents([30] * 3, 2, on_topic=0.9)
    of_class = [[text for text, label in zip(texts, labels, strict=True) if label == c] for c in range(3)]
    test = of_class[0] + of_class[1] + of_class[2][:5], [0] * 30 + [2] * 20 + [1] * 10 + [2] * 5
    section = page(model, test).section("Weakest classes")
    start = "2 F1 33.3 · found 5 of 25 · given wrongly 0 times Mistaken for 1 20 Gold: 2 · Answer: 1"
    assert section.index(start) < section.index(
        "1 F1 50.0 · found 10 of 10 · given wrongly 20 times Wrongly given to 2 20"
    )
    assert any(text in section for text in of_class[1][:20])
    assert " 0 F1" not in section.split("The same for")[0]


def test_a_model_that_cross_validation_finds_worse_is_replaced_by_the_labels_only_one(monkeypatch):
    def against_raw_text(data, options):
        found = validate(data, options)
        sides = {"without_raw": found.paired.with_raw, "with_raw": found.paired.without_raw}
        return replace(found, paired=replace(found.paired, **sides))

    monkeypatch.setattr("fewlabel.classifier.validation.validate", against_raw_text)
    labelled = documents([12] * 5, 0)
    raw = documents([150] * 5, 1)[0]
    kept, shifted = (Classifier(shift=shift).fit(*labelled, raw=raw, cross_validate=True) for shift in (False, True))
    assert kept.predict_proba(raw) == pytest.approx(Classifier().fit(*labelled).predict_proba(raw))
    for model, words in ((kept, "learnt from the labels alone"), (shifted, "still uses the raw text")):
        for text in (printed(model.model_, labelled), page(model).text):
            assert "The model did better without the raw text." in text
            assert f"The model that was kept {words}" in text
    assert [report(model).as_dict()["uses_raw"] for model in (kept, shifted)] == [False, True]

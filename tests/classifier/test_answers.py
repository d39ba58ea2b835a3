"""Abstaining, and the words that explain an answer."""

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from fewlabel import Classifier, load
from fewlabel.classifier import explaining
from fewlabel.errors import InputError
from tests.classifier.tickets import KEYWORDS, with_columns, with_label_sets, with_noise

TEST, GOLD = with_noise(1000, 1)


@pytest.fixture(scope="module")
def fitted():
    return Classifier().fit(*with_noise(300, 0))


def test_min_confidence_gives_none_exactly_below_it(fitted):
    answers, best = fitted.predict(TEST, min_confidence=0.8), fitted.predict_proba(TEST).max(axis=1)
    assert answers.tolist() == np.where(best >= 0.8, fitted.predict(TEST), None).tolist()
    assert 0.2 < (best >= 0.8).mean() < 0.8


def test_precision_is_kept_and_survives_a_compact_file(fitted, tmp_path):
    fitted.save(tmp_path / "model", compact=True)
    for classifier in (fitted, load(tmp_path / "model")):
        pairs = [(a, b) for a, b in zip(classifier.predict(TEST, precision=0.95), GOLD, strict=True) if a is not None]
        assert len(pairs) > 550
        assert np.mean([a == b for a, b in pairs]) > 0.93 > fitted.score(TEST, GOLD)


def test_it_says_when_it_cannot_vouch_for_a_precision(caplog):
    texts, y = with_noise(60, 0)
    with pytest.raises(InputError, match="too few to vouch for a precision of 95 %"):
        Classifier().fit(texts[:15], y[:15]).predict(TEST, precision=0.95)
    assert set(Classifier().fit(texts, y[::-1]).predict(TEST, precision=0.95)) == {None}
    assert "answers nothing" in caplog.text
    with pytest.raises(InputError, match="dev set"):
        Classifier("nb").fit(texts, y).predict(TEST, precision=0.9)
    assert {None} < set(Classifier("nb").fit(*with_noise(300, 0), dev=with_noise(200, 3)).predict(TEST, precision=0.9))


@pytest.mark.parametrize("bad", [{"precision": 95}, {"precision": 0}, {"min_confidence": 80}, {"min_confidence": "a"}])
def test_shares_are_checked(fitted, bad):
    with pytest.raises(InputError, match="such as 0"):
        fitted.predict(TEST, **bad)


def test_with_several_labels_only_the_sure_ones_stay():
    classifier = Classifier().fit(*with_label_sets(80, 0))
    texts = ["costly parcel baov", "baov duix"]
    middle = np.sort(classifier.predict_proba(texts)[0])[1:].mean()
    assert classifier.predict(texts, min_confidence=middle) == [classifier.predict(texts)[0][:1], []]
    assert classifier.predict(texts, min_confidence=1) == [None, []]


def test_evaluate_has_coverage_and_average_precision(fitted):
    gold = np.array([label if label == "price" and i % 5 == 0 else "quality" for i, label in enumerate(GOLD)])
    scores = fitted.evaluate(TEST, gold)
    expected = average_precision_score(gold == "price", fitted.predict_proba(TEST)[:, 1])
    assert scores.as_dict()["average_precision"] == {"price": pytest.approx(expected)}
    assert "average precision for price" in str(scores)
    for row in scores.as_dict()["precision_coverage"]:
        answers = fitted.predict(TEST, min_confidence=row["min_confidence"])
        is_given = np.array([answer is not None for answer in answers])
        assert (is_given.mean(), (answers == gold)[is_given].mean()) == pytest.approx(
            (row["coverage"], row["precision"])
        )


def test_the_key_word_comes_first_as_it_is_written(fitted):
    explained = fitted.explain(["baov COURIER duix", "Très expensiv baov", ""])
    assert [words[0][0] for words in explained[:2]] == ["COURIER", "expensiv"]
    assert explained[2] == []
    for text, label, words in zip(TEST[:50], GOLD, fitted.explain(TEST[:50], n=2), strict=False):
        assert len(words) <= 2
        assert {word for word, _ in words} <= set(text.split())
        assert set(KEYWORDS[label]).isdisjoint(text.split()) or words[0][0] in KEYWORDS[label]


def test_the_words_share_out_the_whole_score(fitted):
    frame, y = with_columns(60, 0, "subject")
    for model, text in (
        (fitted.model_, "baov, late late parcell! 東京"),
        ((table := Classifier().fit(frame, y)).model_, table._texts(frame)[0]),
    ):
        total = sum(push for _, push in explaining._pushes(model, text, np.eye(3)))
        assert total + model.bias == pytest.approx(model.text_scores([text], 1)[0], abs=1e-4)


def test_each_label_and_column_is_explained():
    (explained,) = Classifier().fit(*with_label_sets(80, 0)).explain(["costly baov parcel"])
    assert {label: words[0][0] for label, words in explained.items()} == {"price": "costly", "delivery": "parcel"}
    frame, y = with_columns(60, 0, "channel")
    assert Classifier().fit(frame, y).explain(frame[:1])[0][0][0] == f"channel={frame.channel[0]}"
    with pytest.raises(InputError, match="feature matrix"):
        Classifier().fit(np.eye(2), [0, 1]).explain(np.eye(2))

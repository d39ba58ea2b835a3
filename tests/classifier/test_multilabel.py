import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import optimize, sparse
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import MultiLabelBinarizer

from fewlabel import Classifier, load
from fewlabel.classifier import training
from fewlabel.classifier.dataset import gather
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.stacking import log_loss
from fewlabel.errors import InputError
from tests.classifier.tickets import KEYWORDS, with_label_sets

X, Y = with_label_sets(80, 0)
TEST, GOLD = with_label_sets(200, 1)
RAW = with_label_sets(300, 2)[0]
NAMES = sorted(KEYWORDS)
one_hot = MultiLabelBinarizer(classes=NAMES).fit([]).transform


@pytest.fixture(scope="module")
def fitted():
    return Classifier().fit(X, Y, raw=RAW)


def test_lists_go_in_and_come_out(fitted):
    assert list(map(set, fitted.predict(["costly parcel baov", "baov duix", "flimsy duix"]))) == [
        {"price", "delivery"},
        set(),
        {"quality"},
    ]
    assert fitted.predict_proba(TEST).shape == (200, 3)
    assert fitted.score(TEST, GOLD) > 0.97
    assert fitted.predict([]) == []


def test_three_texts_are_enough_to_fit():
    texts, y = ["late and dear", "thanks a lot", "far too dear"], [["price", "delivery"], [], ["price"]]
    assert list(map(set, Classifier().fit(texts, y).predict(texts))) == list(map(set, y))


def test_scores_agree_with_scikit_learn(fitted):
    gold = GOLD[:120] + GOLD[:119:-1]
    scores, true, given = fitted.evaluate(TEST, gold).as_dict(), one_hot(gold), one_hot(fitted.predict(TEST))
    for average in ("micro", "macro"):
        assert scores[f"{average}_f1"] == pytest.approx(metrics.f1_score(true, given, average=average))
    assert scores["exact_match"] == pytest.approx(metrics.accuracy_score(true, given))
    assert "other" in str(fitted.evaluate(TEST[:2], [["price", "other"], []]))


def test_every_form_of_y_gives_the_same_model(fitted):
    matrix, expected = one_hot(Y), fitted.predict_proba(TEST)
    frames = pd.DataFrame(matrix, columns=NAMES), pl.DataFrame(matrix.astype(bool), NAMES)
    for y in (*frames, pd.Series(Y), pl.Series(Y), map(set, Y)):
        assert np.array_equal(Classifier().fit(X, y, raw=RAW).predict_proba(TEST), expected)
    for y in (matrix, sparse.csr_array(matrix), matrix.tolist()):
        assert (Classifier().fit(X, y).predict(TEST) == one_hot(GOLD)).mean() > 0.97
    assert cross_val_score(Classifier(), X, matrix, scoring="f1_micro", cv=2).min() > 0.8


def test_a_feature_matrix():
    vectoriser = CountVectorizer().fit(X)
    train, test, raw = map(vectoriser.transform, (X, TEST, RAW))
    assert Classifier().fit(train, Y, raw=raw).score(test, GOLD) > 0.95
    rotation = np.linalg.qr(np.random.default_rng(0).normal(size=(train.shape[1],) * 2))[0]
    assert Classifier().fit(test @ rotation, GOLD).score(train @ rotation, Y) > 0.7


def test_saving_changes_no_answer(fitted, tmp_path):
    fitted.save(tmp_path / "whole")
    fitted.save(tmp_path / "compact", compact=True)
    for other in (load(tmp_path / "whole"), pickle.loads(pickle.dumps(fitted))):
        assert other.predict(TEST, precision=0.9) == fitted.predict(TEST, precision=0.9)
        assert np.array_equal(other.predict_proba(TEST), fitted.predict_proba(TEST))
    assert np.allclose(load(tmp_path / "compact").predict_proba(TEST), fitted.predict_proba(TEST), atol=0.03)


def test_a_text_gets_no_label_only_if_some_training_text_had_none():
    texts, y = zip(*((text, labels) for text, labels in zip(X, Y, strict=True) if labels), strict=True)
    assert all(Classifier().fit(texts, y).predict(TEST))


def test_a_labels_name_counts_as_evidence(fitted):
    named = Classifier().fit(X, Y, raw=[*RAW, "the price", "a price"]).predict_proba(["price baov", "the baov"])
    assert named[0, 1] > 2 * named[1, 1]


def test_a_dev_set_weights_and_validation(fitted):
    assert Classifier().fit(X, Y, dev=(TEST[:60], [[*y, "other"] for y in GOLD[:60]])).score(TEST, GOLD) > 0.95
    costly = Classifier(class_weight={"price": 5}).fit(X, Y, raw=RAW).predict_proba(TEST)
    assert (costly > fitted.predict_proba(TEST) + 1e-9).mean(axis=0).round().tolist() == [0, 1, 0]
    assert Classifier().validate(X, Y, raw=RAW).with_raw.mean() > 0.8


def test_raw_text_can_be_dropped():
    dropped = training.fit(gather(X, Y, RAW), ClassifierOptions()).without_raw_text().model
    alone = Classifier().fit(X, Y)
    assert dropped.multilabel == alone.model_.multilabel
    assert np.array_equal(dropped.probabilities(dropped.text_scores(TEST, 1)), alone.predict_proba(TEST))


def test_raw_text_relates_words_that_no_label_does():
    rng = np.random.default_rng(0)
    topics = ["".join(word) for word in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (900, 7))]

    def data(n):
        y = [rng.choice(3, rng.integers(1, 3), replace=False).tolist() for _ in range(n)]
        return [" ".join(topics[300 * k + i] for k in labels for i in rng.integers(300, size=8)) for labels in y], y

    labelled, test = data(30), data(200)
    assert Classifier().fit(*labelled, raw=data(1000)[0]).score(*test) > Classifier().fit(*labelled).score(*test) + 0.1


def test_probabilities_allow_for_careless_labels():
    texts, y = with_label_sets(500, 3)
    forgetful = [labels * (i % 4 > 0) for i, labels in enumerate(y)]
    found = Classifier().fit(texts, forgetful).predict_proba(TEST)
    assert 0.6 < found[one_hot(GOLD) > 0].mean() < 0.8
    assert found.max() < 0.9


def test_suggestions_are_the_uncertain_texts(fitted):
    unsure = [f"{word} baov" for word in ("costlier", "couriers", "scratch")]
    assert set(fitted.suggest([*TEST[:30], *unsure], 8)) & set(unsure)


@pytest.mark.parametrize(
    ("parameters", "y", "message"),
    [
        ({"method": "mhle"}, Y, "'mhle' .* several labels"),
        ({"shift": True}, Y, "shift is for one label"),
        ({}, [None, *Y[1:]], r"y\[0\] is None.*raw="),
        ({}, [[]] * 80, "No text has a label"),
        ({}, [["a"]] * 80, "the same labels"),
        ({}, [[(0, 3, "PER")], *Y[1:]], "A label is a string"),
        ({}, Y[1:], "80 documents, but 79"),
        ({}, np.full((80, 3), 0.5), "not of zeros and ones"),
    ],
)
def test_faults_are_named(parameters, y, message):
    with pytest.raises(InputError, match=message):
        Classifier(**parameters).fit(X, y)


@pytest.mark.parametrize("y", [np.array([0, 2]), np.array([[1, 0, 1], [0, 0, 0]], bool)])
def test_the_gradient_of_the_loss(y):
    def loss(flat):
        return log_loss(flat.reshape(2, 3), y, np.array([1.0, 3.0]))

    point = np.random.default_rng(0).normal(size=6)
    assert optimize.check_grad(lambda flat: loss(flat)[0], lambda flat: loss(flat)[1].ravel(), point) < 1e-5

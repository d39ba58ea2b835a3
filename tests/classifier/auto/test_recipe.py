"""The default on invented data with each of the troubles that real data brings."""

import numpy as np
import pytest

from fewlabel import Classifier
from fewlabel.classifier.problem import CLEAR_DISTANCE
from fewlabel.metrics.classes import calibration_error
from tests.classifier.synthetic import documents


def fit_both(labelled, raw, **parameters):
    return Classifier(**parameters).fit(*labelled, raw=raw), Classifier().fit(*labelled)


def test_raw_text_helps():
    model, alone = fit_both(documents([20] * 4, 0, on_topic=0.1), documents([400] * 4, 1, on_topic=0.1)[0])
    texts, labels = documents([300] * 4, 2, on_topic=0.1)
    assert model.score(texts, labels) > alone.score(texts, labels) + 0.2
    assert model.findings_["n_off_topic"] == 0
    assert model.findings_["domain_distance"] < 0.01


@pytest.mark.parametrize("wrong", [0, 0.3])
def test_confidence_follows_how_often_the_held_out_labels_agree(wrong):
    def noisy(n, seed):
        (texts, labels), random = documents([n] * 4, seed), np.random.default_rng(seed + 100)
        return texts, np.where(random.random(4 * n) < wrong, random.integers(4, size=4 * n), labels)

    model, (texts, labels) = Classifier().fit(*noisy(60, 0), raw=noisy(400, 1)[0]), noisy(400, 2)
    assert calibration_error(model.predict_proba(texts).max(axis=1), model.predict(texts) == labels) < 0.08


@pytest.mark.parametrize("commonest", range(4))
def test_skewed_raw_text_with_balanced_labels(commonest):
    sizes = np.roll([1400, 400, 140, 60], commonest)
    model, alone = fit_both(documents([15] * 4, 3), documents(sizes, 4)[0])
    test = documents(sizes // 2, 5)
    assert model.findings_["class_shares"] == pytest.approx(sizes / sizes.sum(), abs=0.15)
    assert model.score(*test) > max(alone.score(*test) + 0.1, 0.9)


def test_off_topic_raw_text_is_set_aside():
    raw = documents([150] * 3, 6)[0] + documents([300] * 5, 7, first_topic=10, on_topic=0.6)[0]
    model, alone = fit_both(documents([20] * 3, 8), raw)
    test = documents([200] * 3, 9)
    assert 1200 < model.findings_["n_off_topic"] < 1700
    assert model.score(*test) > alone.score(*test)


def test_clusters_that_are_not_the_classes_do_no_harm():
    def reviews(n, seed):
        return documents([n, n], seed, style="ab", on_topic=0.15)

    test = reviews(300, 10)
    pairs = [fit_both(reviews(15, 11 + seed), reviews(600, 20)[0]) for seed in range(3)]
    assert np.mean([model.score(*test) - alone.score(*test) for model, alone in pairs]) > -0.02


@pytest.mark.parametrize("how", ["noticed", "declared", "dev"])
def test_labels_from_another_domain(how):
    labelled, test = documents([12, 6, 3], 12, style="a"), documents([200] * 3, 13, style="b")
    dev = documents([10] * 3, 14, style="b") if how == "dev" else None
    model = Classifier(shift=how == "declared").fit(*labelled, raw=documents([400] * 3, 15, style="b")[0], dev=dev)
    assert model.findings_["domain_distance"] > 0.1
    assert model.score(*test) > 0.9 > Classifier().fit(*labelled).score(*test)


def test_a_handful_of_raw_documents_changes_little():
    model, alone = fit_both(documents([10] * 3, 16), documents([3, 0, 0], 17)[0])
    texts = documents([100] * 3, 18)[0]
    assert np.mean(model.predict(texts) == alone.predict(texts)) > 0.85


@pytest.mark.parametrize("n_raw", [0, 1000])
def test_a_rare_class_gets_honest_probabilities(n_raw):
    def screened(n, seed):
        return documents([97 * n // 100, 3 * n // 100], seed, on_topic=0.15)

    model, (texts, labels) = Classifier().fit(*screened(400, 0), raw=screened(n_raw, 1)[0] or None), screened(2000, 2)
    found = model.predict_proba(texts)[:, 1]
    assert found.mean() == pytest.approx(0.03, abs=0.015)
    assert np.mean((found - labels) ** 2) < labels.var()


@pytest.mark.parametrize("seed", range(3))
def test_unrelated_raw_text_gives_the_labels_only_model(seed):
    raw = [text[::-1] for text in documents([600], seed, on_topic=0)[0]]  # as if in another language
    model, alone = fit_both(documents([15] * 3, seed), raw)
    assert model.findings_["raw_dropped"] and "n_raw_sampled" not in model.findings_
    assert np.array_equal(model.model_.weights, alone.model_.weights)
    assert Classifier(shift=True).fit(*documents([15] * 3, seed), raw=raw).findings_["trust"] > 0.9


@pytest.mark.parametrize("factor", [1e-3, 300])
def test_raw_rows_that_skipped_the_scaler_do_no_harm(factor):
    y = np.arange(1500) % 3
    X = np.random.default_rng(0).normal(size=(len(y), 30)) + 2 * np.eye(3, 30)[y]
    model, alone = fit_both((X[:60], y[:60]), factor * X[60:900] + 5)
    assert model.score(X[900:], y[900:]) > alone.score(X[900:], y[900:]) - 0.01


@pytest.mark.parametrize("seed", range(2))
def test_about_one_label_a_class(seed):
    def short(sizes, seed):
        return documents(sizes, seed, on_topic=0.5, length=16)

    model, alone = fit_both(short([1] * 20 + [2] * 8 + [4] * 2, seed), short([50] * 30, 5)[0])
    assert max(model.findings_["class_shares"]) < 0.12
    assert model.score(*short([20] * 30, 6)) > alone.score(*short([20] * 30, 6))


def test_few_labels_of_the_same_collection_are_not_taken_for_another_domain():
    raw = documents([400, 100], 0, style="abcd")[0]
    models = [Classifier().fit(*documents([4, 4], seed, style="abcd"), raw=raw) for seed in range(1, 7)]
    assert max(model.findings_["domain_distance"] for model in models) < CLEAR_DISTANCE

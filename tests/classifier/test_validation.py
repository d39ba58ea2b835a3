import warnings

import numpy as np
import pytest

from fewlabel import Classifier
from fewlabel.classifier.problem import Problem
from fewlabel.classifier.sampling import max_fits_at_once
from fewlabel.numerics.csr import CSRMatrix
from tests.classifier.synthetic import documents

RAW = documents([200] * 3, 1)[0]


def test_a_real_gain_is_seen():
    validation = Classifier().validate(*documents([15] * 3, 0), raw=RAW)
    gain, margin = validation.gain()
    assert len(validation.y) == 45
    assert gain == pytest.approx(validation.with_raw.mean() - validation.without_raw.mean())
    assert gain > margin > 0


@pytest.mark.parametrize("raw", [RAW[:3], RAW])
def test_the_margin_is_that_of_the_normal_approximation_for_paired_proportions(raw):
    validation = Classifier().validate(*documents([25] * 3, 0), raw=raw)
    changes = validation.with_raw.astype(int) - validation.without_raw
    n = len(changes) + 2  # Agresti and Min (2005) add half an item to each of the four outcomes
    expected = 1.96 * np.sqrt(np.abs(changes).sum() + 1 - changes.sum() ** 2 / n) / n
    assert validation.gain()[1] == pytest.approx(expected, rel=0.15)


def test_no_label_reaches_its_own_answer_even_through_copies():
    texts = documents([30] * 3, 2)[0]
    labels = np.random.default_rng(3).integers(3, size=90).tolist()
    validation = Classifier().validate(texts * 3, labels * 3, raw=RAW + texts)
    assert len(validation.y) == 90
    assert max(validation.with_raw.mean(), validation.without_raw.mean()) < 0.5


@pytest.mark.parametrize("method", ["auto", "mhle"])
def test_a_dev_set_is_scored_in_place_of_the_labels(method):
    labelled, dev = documents([5] * 3, 4), documents([20] * 3, 5)
    validation = Classifier(method).validate(*labelled, raw=RAW, dev=dev)
    assert validation.on_dev
    expected = Classifier(method).fit(*labelled, raw=RAW, dev=dev).score(*dev)
    assert validation.with_raw.mean() == pytest.approx(expected, abs=0.05 if method == "auto" else 1e-9)


def test_nothing_can_be_held_out_of_one_example_a_class():
    validation = Classifier("svm").validate(["cat", "dog"], [0, 1], raw=["cat"])
    assert (len(validation.y), validation.with_raw) == (0, None)


def test_folds_side_by_side_give_the_scores_of_folds_in_turn():
    labelled = documents([6] * 3, 6)
    alone, together = (Classifier(n_jobs=n).validate(*labelled, raw=RAW) for n in (1, 4))
    assert np.array_equal(alone.with_raw, together.with_raw)
    assert np.array_equal(alone.without_raw, together.without_raw)


def test_large_folds_take_turns():
    def rows(n_documents):
        counts = np.broadcast_to(np.int32(1), 100 * n_documents)
        return CSRMatrix(100 * np.arange(n_documents + 1), counts, counts, 30_000)

    assert max_fits_at_once(rows(400), rows(5000), 20) >= 5
    assert max_fits_at_once(rows(400), rows(100_000), 20) == 1


def test_a_search_on_threads_lets_no_warning_out_and_leaves_no_filter():
    texts, labels = documents([2] * 12, 7)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        before = list(warnings.filters)
        Classifier("svm", search=True, n_jobs=4).fit(texts, labels)
        assert warnings.filters == before


def test_a_text_with_two_labels_is_held_out_whole():
    """Both get one answer then, of which one is right. Apart, each would be given the other's label."""
    texts = documents([30], 8)[0]
    validation = Classifier("nb").validate(texts * 2, [0] * 30 + [1] * 30)
    assert len(validation.y) == 60
    assert validation.without_raw.mean() == 0.5


def test_a_fits_own_folds_keep_a_text_with_two_labels_together(monkeypatch):
    seen, folds = [], Problem.folds
    monkeypatch.setattr(Problem, "folds", lambda self: seen.append(self) or folds(self))
    texts = documents([30], 8)[0]
    Classifier().fit(texts * 2, [0] * 30 + [1] * 30, raw=RAW)
    rows = [row.tobytes() for row in seen[0].labelled.rows.to_scipy().toarray()]
    assert len(rows) == 60
    assert len(set(zip(rows, folds(seen[0]), strict=True))) == 30
    assert len(set(folds(seen[0]))) == 5

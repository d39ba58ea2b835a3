import numpy as np
import pytest
from sklearn import metrics

from fewlabel.metrics import bootstrap
from fewlabel.metrics.classes import Confusions
from fewlabel.metrics.imbalance import is_uneven, rare_classes
from fewlabel.metrics.outcomes import Outcomes
from fewlabel.metrics.ranking import at_tenths, average_precision, precision_coverage


def counts_of(right):
    return np.column_stack([right, np.ones((len(right), 2), int)])


@pytest.mark.parametrize("seed", range(4))
def test_rankings_with_ties_match_scikit_learn_and_a_plain_count(seed):
    rng = np.random.default_rng(seed)
    scores = rng.random(200).round(1 + seed)
    right = rng.random(200) < scores
    assert average_precision(scores, right) == pytest.approx(metrics.average_precision_score(right, scores))
    for threshold, coverage, precision in (curve := precision_coverage(scores, right)):
        assert (coverage, precision) == pytest.approx((np.mean(scores >= threshold), right[scores >= threshold].mean()))
    assert at_tenths(curve)[-1].tolist() == [scores.min(), 1, right.mean()]


def test_a_small_sample_of_even_classes_is_not_uneven():
    rng = np.random.default_rng(0)
    assert not any(is_uneven(rng.integers(k, size=n)) for k, n in [(2, 40), (20, 100), (77, 600)] for _ in range(20))
    assert rare_classes(np.repeat([0, 1, 2, 3], [100, 12, 90, 5])) == [3, 1]
    assert rare_classes(np.repeat([0, 1], [70, 25])) == [1]
    assert is_uneven(np.repeat(np.arange(51), [100] + [2] * 50))


def test_balanced_accuracy_matches_scikit_learn_and_its_interval_covers_the_truth():
    rng, gold, n_covered = np.random.default_rng(0), np.repeat([0, 1], [380, 20]), 0
    for _ in range(100):
        right = rng.random(400) < np.where(gold, 0.6, 0.9)
        found = bootstrap.score(counts_of(right), np.arange(400), gold)
        n_covered += found.low <= 0.75 <= found.high
    assert 89 <= n_covered <= 99
    scores = Confusions(gold.tolist(), (answers := np.where(right, gold, 1 - gold)).tolist())
    assert [found.value, scores.balanced_accuracy] == pytest.approx(
        [metrics.balanced_accuracy_score(gold, answers)] * 2
    )
    assert "Always answering 0 would have an accuracy of 95.00, and a balanced accuracy of 50.00" in str(scores)


def test_a_few_changed_answers_never_give_an_interval_that_excludes_zero():
    items, gold = np.arange(400), np.repeat([1, 0], [3, 397])
    assert bootstrap.difference(counts_of(items >= 5), counts_of(items >= 0), items).high == 0
    assert bootstrap.difference(counts_of(items >= 6), counts_of(items >= 0), items).high < 0
    assert bootstrap.difference(counts_of(items < 390), counts_of(items >= 3), items, gold).low == 0


def test_label_sets_are_scored_by_micro_f1():
    rng = np.random.default_rng(0)
    gold, probabilities = rng.random((50, 3)) < 0.3, rng.random((50, 3))
    outcomes = Outcomes.of_label_sets("abc", gold, answers := probabilities > 0.6, probabilities)
    assert bootstrap.f1(outcomes.counts.sum(axis=0)) == pytest.approx(metrics.f1_score(gold, answers, average="micro"))
    assert [c.f1 for c in outcomes.per_label().values()] == pytest.approx(metrics.f1_score(gold, answers, average=None))

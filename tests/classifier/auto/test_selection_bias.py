import numpy as np
import pytest

from fewlabel.classifier.auto.class_priors import estimate_log_priors
from fewlabel.classifier.auto.domain_shift import Shift
from fewlabel.classifier.auto.selection_bias import chosen_by_uncertainty, error_ratio
from fewlabel.classifier.softmax import softmax


def scored(n, shares, seed):
    """Honest scores and the classes. The first two classes are often confused."""
    random, means = np.random.default_rng(seed), np.array([[0, 0], [2.5, 0], [0, 3.5]])
    y = random.choice(3, n, p=shares)
    points = means[y] + random.normal(size=(n, 2))
    return (-np.square(points[:, None] - means).sum(axis=2) / 2).astype(np.float32), y


@pytest.mark.parametrize("seed", range(3))
def test_another_class_mix_or_equal_scores_are_not_hardness(seed):
    assert chosen_by_uncertainty(scored(100, [0.3, 0.3, 0.4], seed)[0], scored(3000, [0.2, 0.2, 0.6], 9)[0]) < 0.2
    assert chosen_by_uncertainty(np.zeros((100, 3)), np.zeros((500, 3))) == 0


@pytest.mark.parametrize("seed", range(3))
def test_the_shares_survive_labels_that_were_chosen_by_uncertainty(seed):
    shares, bias = np.array([0.5, 0.25, 0.25]), np.zeros(3, np.float32)
    raw, y = scored(6000, shares, seed)
    hard = np.argsort(softmax(raw).max(axis=1))[:1200:2]
    assert chosen_by_uncertainty(raw[hard], raw) == 1
    given = softmax(raw[hard]), y[hard], softmax(raw).mean(axis=0), len(raw), np.bincount(y[hard]), Shift(0, 0, 0)
    assert softmax(estimate_log_priors(*given, error_ratio(raw[hard], raw, bias))) == pytest.approx(shares, abs=0.06)
    assert softmax(estimate_log_priors(*given)) != pytest.approx(shares, abs=0.06)

"""Each loss against its formula in float64, and each gradient against finite differences of that formula."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax

from fewlabel.classifier.published import objectives
from tests.classifier.synthetic import random_problem

SIGMA2 = 7.0


def check(objective, formula, size, seed):
    point = np.random.default_rng(seed).normal(0, 2, size).astype(np.float32)

    def with_prior(flat):
        return formula(flat) + flat @ flat / (2 * SIGMA2)

    loss, gradient = objective(point)
    assert loss == pytest.approx(with_prior(point.astype(float)), rel=1e-5)
    assert gradient == pytest.approx(approx_fprime(point.astype(float), with_prior, 1e-6), abs=1e-3)


@pytest.mark.parametrize("n_classes", [2, 3, 17])
def test_soft_label_loss(n_classes):
    problem, dense = random_problem(1, n_classes, n_labelled=20)
    targets = np.random.default_rng(2).random((len(dense), n_classes), np.float32)

    def formula(flat):
        return -(targets * log_softmax(dense @ flat.reshape(-1, n_classes), axis=1)).sum()

    check(objectives.soft_label_loss(problem.rows, targets, SIGMA2), formula, 15 * n_classes, 3)


def test_jess_labelled_loss():
    problem, dense = random_problem(4)
    generative = np.random.default_rng(5).standard_normal((12, 3), np.float32)

    def formula(flat):
        scores = dense[:12] @ flat[:-1].reshape(-1, 3) + flat[-1] * generative
        return -(problem.targets * log_softmax(scores, axis=1)).sum()

    check(objectives.jess_labelled_loss(problem.labelled.rows, problem.targets, generative, SIGMA2), formula, 46, 6)


def test_minimum_entropy_loss():
    problem, dense = random_problem(7)

    def formula(flat):
        labelled, raw = np.split(log_softmax(dense @ flat.reshape(-1, 3), axis=1), [12])
        return -(problem.targets * labelled).sum() - 0.6 * (np.exp(raw) * raw).sum()

    check(objectives.minimum_entropy_loss(problem.rows, problem.targets, 0.6, SIGMA2), formula, 45, 8)

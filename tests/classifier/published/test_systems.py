import dataclasses
import itertools

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, logsumexp, softmax
from sklearn.naive_bayes import MultinomialNB

from fewlabel.classifier.published import mhle as mhle_module
from fewlabel.classifier.published.jess_cm import jess_cm
from fewlabel.classifier.published.mhle import mhle
from fewlabel.classifier.published.nb_em import nb_em
from fewlabel.classifier.published.objectives import soft_label_loss
from fewlabel.classifier.published.supervised import bias_feature, mlr, nb
from fewlabel.classifier.published.systems import SYSTEMS, System, solve
from fewlabel.classifier.published.tsvm import tsvm
from tests.classifier.synthetic import random_problem, without_raw


@pytest.mark.parametrize(("seed", "beta", "xi"), list(itertools.product(range(3), (0.5, 50), (1e-4, 0.1))))
def test_equation_5_never_falls(seed, beta, xi):
    problem, _ = random_problem(seed, n_classes=2 + seed, n_raw=100, n_features=40)
    values = np.array([record["objective"] for record in mhle(problem, 100, xi, beta).history])
    assert np.diff(values).min() >= -1e-6 * abs(values[0])  # float32's rounding
    assert values[-1] > values[0] + 1


def test_mhle_follows_the_papers_equations(monkeypatch):
    problem, dense = random_problem(0)
    sigma2, xi, beta, n_rounds = 10, 0.01, 2.0, 3
    monkeypatch.setattr(mhle_module, "_MAX_ROUNDS", n_rounds)
    monkeypatch.setattr(mhle_module, "_STEPS_A_ROUND", 100)

    def equation_9(rows, targets):
        def loss(flat):
            return flat @ flat / (2 * sigma2) - (targets * log_softmax(rows @ flat.reshape(-1, 3), axis=1)).sum()

        return minimize(loss, np.zeros(45)).x.reshape(-1, 3)

    weights, log_theta = equation_9(dense[:12], problem.targets), np.zeros((15, 3))
    for _ in range(n_rounds):
        targets = np.vstack([problem.targets, softmax(dense[12:] @ (weights + beta * log_theta), axis=1)])
        weights, log_theta = equation_9(dense, targets), log_softmax(np.log(dense.T @ targets + xi), axis=0)
    joint = log_softmax(dense @ weights, axis=1) + beta * dense @ log_theta
    priors = beta * xi * log_theta.sum() - np.square(weights).sum() / (2 * sigma2)
    equation_5 = priors + (problem.targets * joint[:12]).sum() + logsumexp(joint[12:], axis=1).sum()

    found = mhle(problem, sigma2, xi, beta)
    assert found.weights == pytest.approx(weights + beta * log_theta, abs=0.02)
    assert found.history[-1]["objective"] == pytest.approx(equation_5, rel=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_mlr_is_the_optimum_under_the_papers_prior(n_classes):
    problem, _ = random_problem(1, n_classes)
    _, gradient = soft_label_loss(problem.labelled.rows, problem.targets, 50)(mlr(problem, 50).weights.ravel())
    assert np.abs(gradient).max() < 1e-3


def test_jess_cm_without_raw_documents_is_mlr():
    problem = without_raw(random_problem(2)[0])
    assert jess_cm(problem, 50, 0.01).weights == pytest.approx(mlr(problem, 50).weights, abs=0.01)


def test_nb_em_ends_at_a_fixed_point_of_weighted_naive_bayes():
    problem, dense = random_problem(3)
    found = nb_em(problem, 0.05, 0.3)
    targets = np.vstack([problem.targets, 0.3 * softmax(dense[12:] @ found.weights + found.bias, axis=1)])
    oracle = MultinomialNB(alpha=0.05).fit(np.repeat(dense, 3, axis=0), [0, 1, 2] * len(dense), targets.ravel())
    assert found.weights == pytest.approx(oracle.feature_log_prob_.T, abs=0.01)
    assert nb_em(without_raw(problem), 0.05, 0.3).weights == pytest.approx(nb(problem, 0.05).weights, abs=1e-5)


def test_nb_ems_class_priors_count_the_raw_documents_too():
    problem, dense = random_problem(3)
    found = nb_em(dataclasses.replace(problem, raw=problem.raw[::3]), 0.05, 1.0)  # all of class 0
    sizes = 1 + problem.targets.sum(axis=0) + softmax(dense[12::3] @ found.weights + found.bias, axis=1).sum(axis=0)
    assert softmax(found.bias) == pytest.approx(sizes / sizes.sum(), abs=0.01)
    assert softmax(found.bias)[0] > 0.35  # the labels alone would give a third


def test_tsvm_is_a_balanced_local_minimum_of_its_objective():
    problem, dense = random_problem(4, n_classes=2, n_labelled=7)
    c, raw_weight, s = 2.0, 0.5, -0.3
    found, signs = tsvm(problem, c, raw_weight, s), 1 - 2 * problem.labelled.y

    def loss(weights):
        bias = signs.mean() - dense[7:].mean(axis=0) @ weights  # the balancing constraint
        scores = dense @ weights + bias
        ramps = np.clip(1 - np.concatenate([scores[7:], -scores[7:]]), 0, 1 - s).sum()
        norm = weights @ weights + (bias / bias_feature(problem)) ** 2
        return norm / 2 + c * np.maximum(1 - signs * scores[:7], 0).sum() + c * raw_weight * ramps

    best = found.weights[:, 0].astype(float)
    assert (dense[7:] @ best + found.bias[0]).mean() == pytest.approx(signs.mean(), abs=1e-4)
    assert -found.history[-1]["objective"] == pytest.approx(2 * loss(best), rel=0.01)
    assert minimize(loss, best, method="Powell").fun > 0.98 * loss(best)


def test_search_picks_the_best_setting_and_keeps_fixed_ones():
    def reversible(problem, sign, sigma2):
        fitted = mlr(problem, sigma2)
        return type(fitted)(fitted.weights * (1 if sign == 3 else -1), fitted.bias)

    system = System(reversible, {"sign": (1, [1, 2, 3, 4]), "sigma2": (1, [1, 10])})
    found = solve(random_problem(5)[0], system, {"sigma2": 5}, search=True)
    assert found.findings == {"settings": {"sign": 3, "sigma2": 5}}


def test_grids_have_the_papers_sizes():
    sizes = {name: [len(grid) for _, grid in system.settings.values()] for name, system in SYSTEMS.items()}
    assert sizes == {
        **{"mhle": [8, 4, 4], "jess-cm": [8, 4], "nb-em": [10, 15], "mlr-mer": [8, 18]},
        **{"tsvm": [8, 6, 4], "nb": [10], "mlr": [8], "svm": [8]},
    }

"""JESS-CM as a classifier (section 3.3): W and β from the labels alone, Θ from the raw documents alone."""

import numpy as np

from fewlabel.classifier.em import Hybrid, alternate, log_theta
from fewlabel.classifier.problem import Problem, Solution
from fewlabel.classifier.published.objectives import jess_labelled_loss
from fewlabel.classifier.published.supervised import mlr
from fewlabel.numerics.lbfgs import minimize

_MAX_ROUNDS = 20
_STEPS_A_ROUND = 30


def jess_cm(problem: Problem, sigma2: float, xi: float) -> Solution:
    labelled, raw = problem.labelled.rows, problem.raw
    bias = np.zeros(problem.n_classes, np.float32)
    narrow, used = labelled.without_empty_columns()  # W stays 0 for every other term

    def maximise(model: Hybrid, posteriors: np.ndarray) -> Hybrid:
        # The counts of L² carry the factor β. At β ≤ 0 it has no maximum but the prior's: a uniform Θ.
        generative = log_theta(max(model.beta, 0) * (raw.T @ posteriors), xi)
        generative -= generative.mean(axis=1, keepdims=True)
        loss = jess_labelled_loss(narrow, problem.targets, labelled @ generative, sigma2)
        start = np.append(model.discriminative[used].ravel(), np.float32(model.beta))
        found = minimize(loss, start, _STEPS_A_ROUND, 1e-4).weights
        weights, beta = np.zeros_like(generative), float(found[-1])
        weights[used] = found[:-1].reshape(len(used), problem.n_classes)
        return Hybrid(weights, generative, beta, bias, raw @ (weights + beta * generative))

    # While Θ is uniform the labels say nothing about β, and at the prior's β = 0 nothing would ever move.
    weights = mlr(problem, sigma2).weights
    start = Hybrid(weights, np.zeros_like(weights), 1.0, bias, raw @ weights)
    return alternate(problem, start, maximise, _MAX_ROUNDS)[1]

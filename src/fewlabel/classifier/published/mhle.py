"""MHLE: logistic regression and naive Bayes, both trained on the labelled and the raw documents."""

import numpy as np

from fewlabel.classifier.em import Hybrid, alternate, log_theta
from fewlabel.classifier.problem import Problem, Solution
from fewlabel.classifier.published.objectives import gaussian_penalty, soft_label_loss, total
from fewlabel.classifier.published.supervised import mlr
from fewlabel.classifier.softmax import softmax_and_log_total
from fewlabel.numerics.lbfgs import minimize

_MAX_ROUNDS = 50
# Eq. 9 is warm-started, so later rounds finish what these steps leave. Any gain in eq. 6 is a gain in eq. 5.
_STEPS_A_ROUND = 8


def mhle(problem: Problem, sigma2: float, xi: float, beta: float) -> Solution:
    rows, n_labelled = problem.rows, len(problem.targets)
    bias = np.zeros(problem.n_classes, np.float32)

    def hybrid(weights: np.ndarray, generative: np.ndarray) -> Hybrid:
        """The model with its value of eq. 5, less the constant of the class priors 1/K."""
        first = rows @ weights
        scores = first - softmax_and_log_total(first)[1][:, None] + beta * (rows @ generative)
        objective = (
            beta * xi * total(generative)
            - gaussian_penalty(weights, sigma2)
            + total(problem.targets * scores[:n_labelled])
            + total(softmax_and_log_total(scores[n_labelled:])[1])
        )
        return Hybrid(weights, generative, beta, bias, scores[n_labelled:], objective)

    def maximise(model: Hybrid, posteriors: np.ndarray) -> Hybrid:
        targets = np.concatenate([problem.targets, posteriors])
        loss = soft_label_loss(rows, targets, sigma2)
        weights = minimize(loss, model.discriminative.ravel(), _STEPS_A_ROUND, 0).weights
        return hybrid(weights.reshape(model.discriminative.shape), log_theta(rows.T @ targets, xi))

    corpus_counts = rows.T @ np.ones((len(rows), problem.n_classes), np.float32)
    start = hybrid(mlr(problem, sigma2).weights, log_theta(corpus_counts, xi))
    return alternate(problem, start, maximise, _MAX_ROUNDS)[1]

"""NB/EM-λ (Nigam et al., 2000): naive Bayes by EM, with the raw documents weighted by λ."""

import numpy as np

from fewlabel.classifier.em import Hybrid, alternate, log_theta
from fewlabel.classifier.problem import Problem, Solution

_MAX_ROUNDS = 50


def nb_em(problem: Problem, xi: float, raw_weight: float) -> Solution:
    def maximise(model: Hybrid | None, posteriors: np.ndarray) -> Hybrid:
        targets = np.concatenate([problem.targets, raw_weight * posteriors])
        generative = log_theta(problem.rows.T @ targets, xi)
        log_priors = log_theta(targets.sum(axis=0), 1)
        return Hybrid(np.zeros_like(generative), generative, 1.0, log_priors, problem.raw @ generative)

    start = maximise(None, np.zeros((len(problem.raw), problem.n_classes), np.float32))
    return alternate(problem, start, maximise, _MAX_ROUNDS)[1]

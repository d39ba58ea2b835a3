"""Stacked generalisation (Wolpert, 1992): held-out labels decide how much each part of a score counts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax


def log_loss(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[float, np.ndarray]:
    """The loss and its gradient. `y` holds class indices for a softmax, or a boolean matrix for a sigmoid a label."""
    if y.ndim == 2:
        return float(weight @ (np.logaddexp(0, scores) - y * scores).sum(axis=1)), weight[:, None] * (expit(scores) - y)
    logs, rows = log_softmax(scores, axis=1), np.arange(len(y))
    slopes = np.exp(logs)
    slopes[rows, y] -= 1
    return float(-weight @ logs[rows, y]), weight[:, None] * slopes


def fit_stack(
    parts: Sequence[np.ndarray], y: np.ndarray, priors: Sequence[tuple[float, float]], bias_deviation: float
) -> tuple[np.ndarray, np.ndarray]:
    """The most probable scale of each part, none of them negative, and a bias for each class.

    A part has a score for each held-out text and class. Its prior is the mean and the deviation of a Gaussian.
    """
    scores, n, weight = np.stack(parts).astype(np.float32), len(parts), np.ones(len(y), np.float32)
    means, deviations = np.array([*priors, *[(0, bias_deviation)] * scores.shape[2]]).T

    def objective(steps: np.ndarray) -> tuple[float, np.ndarray]:
        values = (means + deviations * steps).astype(np.float32)
        loss, slopes = log_loss(np.tensordot(values[:n], scores, 1) + values[n:], y, weight)
        gradient = np.concatenate([np.tensordot(scores, slopes, 2), slopes.sum(axis=0)])
        return loss + steps @ steps / 2, deviations * gradient + steps

    bounds = [(-mean / deviation, None) for mean, deviation in priors] + [(None, None)] * scores.shape[2]
    options = {"maxiter": 50, "ftol": 1e-6}
    steps = minimize(objective, np.zeros(len(means)), jac=True, method="L-BFGS-B", bounds=bounds, options=options).x
    values = (means + deviations * steps).astype(np.float32)
    return values[:n], values[n:]

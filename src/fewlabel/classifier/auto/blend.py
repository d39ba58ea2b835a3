"""Weights for a sum of scores, by maximum a posteriori estimation on held-out labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.classifier.softmax import softmax, softmax_and_log_total

_NEWTON_STEPS = 8


class Prior(NamedTuple):
    """A scale's usual value, and the standard deviation of its logarithm."""

    usual: float
    spread: float

    def log_density(self, values: np.ndarray) -> np.ndarray:
        return -0.5 * (np.log(values / self.usual) / self.spread) ** 2


def log_likelihood(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> float:
    return float(weight @ (scores[np.arange(len(y)), y] - softmax_and_log_total(scores)[1]))


def fit_scales(parts: Sequence[np.ndarray], y: np.ndarray, weight: np.ndarray, priors: Sequence[Prior]) -> np.ndarray:
    """The most probable positive scales for a sum of scores, given the documents' classes and weights."""
    usual, spread = np.array(priors, np.float64).T
    scores, precision = np.stack(parts), spread**-2
    log_ratios = np.zeros(len(parts))
    for _ in range(_NEWTON_STEPS if len(y) else 0):
        scaled = scores * (usual * np.exp(log_ratios)).astype(np.float32)[:, None, None]
        probabilities = softmax(scaled.sum(axis=0))
        scaled -= np.einsum("pdk,dk->pd", scaled, probabilities)[..., None]
        slopes = scaled[:, np.arange(len(y)), y] @ weight
        flat = scaled.reshape(len(parts), -1)
        curvature = (flat * (probabilities * weight[:, None]).ravel()) @ flat.T
        step = np.linalg.solve(curvature + np.diag(precision + np.abs(slopes)), slopes - precision * log_ratios)
        log_ratios += np.clip(step, -0.7, 0.7)
        if np.abs(step).max() < 0.01:
            break
    return (usual * np.exp(log_ratios)).astype(np.float32)


def fit_ratios(parts: Sequence[np.ndarray], y: np.ndarray, weight: np.ndarray, priors: Sequence[Prior]) -> np.ndarray:
    """The same scales, brought to the sum of their usual values."""
    scales = fit_scales(parts, y, weight, priors)
    return scales * np.float32(sum(prior.usual for prior in priors) / scales.sum())

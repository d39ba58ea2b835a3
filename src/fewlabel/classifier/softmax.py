"""Softmax along the last axis."""

import numpy as np

from fewlabel.kernels.lanes import LANES
from fewlabel.kernels.sparse import normalise


def softmax_and_log_total(scores: np.ndarray, bias: np.ndarray | float = 0) -> tuple[np.ndarray, np.ndarray]:
    """The probabilities of `scores + bias`, in float32, and the logarithm of what normalised them."""
    flat, out = np.empty((2, 1, scores.size + LANES), np.float32)
    flat[0, scores.size :] = 0
    np.add(scores, bias, out=flat[0, : scores.size].reshape(scores.shape))
    peaks, sums = np.empty((2, scores.size // scores.shape[-1]), np.float32)
    normalise(flat, scores.shape[-1], out, peaks, sums)
    return out[0, : scores.size].reshape(scores.shape), (peaks + np.log(sums)).reshape(scores.shape[:-1])


def softmax(scores: np.ndarray, bias: np.ndarray | float = 0) -> np.ndarray:
    return softmax_and_log_total(scores, bias)[0]

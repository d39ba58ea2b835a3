"""Each class's share of the raw documents.

Left alone, EM evens out class sizes: small classes take over parts of a large one. Held-out labels show that
happening. If column k of M is the mean prediction for held-out documents of class k, the mean prediction on
the raw documents must be near `M @ shares`, whatever the model's bias. With few labels M is noisy, so
the equation is solved under each of a few prior beliefs, which are then weighed by how well they explain it.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.classifier.auto.domain_shift import Shift

_SURE, _OPEN = 0.1, 1.0
_SHIFT_NOISE = 2.0


class _Belief(NamedTuple):
    """The log-shares lie within about `spread` of the logarithms of `sizes`."""

    sizes: np.ndarray
    spread: float
    probability: float


def log_shares(
    predictions: np.ndarray,
    y: np.ndarray,
    raw_mean: np.ndarray,
    n_raw: int,
    label_sizes: np.ndarray,
    shift: Shift,
    error_ratio: float = 1.0,
) -> np.ndarray:
    """Centred log-shares, from held-out `predictions` with their classes `y` and the mean raw prediction.

    A shift discounts both the mix of the labels and what the held-out predictions show. The raw documents are
    taken to be confused `error_ratio` times as often as the held-out ones.
    """
    beliefs = [
        _Belief(label_sizes + 0.5, _SURE, 0.5 * (1 - shift.of_raw)),
        _Belief(np.ones(len(label_sizes)), _SURE, 0.15 + 0.5 * shift.of_raw),
        _Belief(label_sizes ** (0.5 * (1 - shift.of_raw)), _OPEN, 0.35),
    ]
    if len(y):
        confusion, noise, sizes = _confusion(predictions.astype(np.float64), y)
        confusion = error_ratio * confusion + (1 - error_ratio) * np.eye(len(confusion))
        floor = 1 / n_raw + _SHIFT_NOISE * shift.held_out_distance
        fits = [_most_probable(belief, confusion, noise, sizes, floor, raw_mean) for belief in beliefs]
    else:
        fits = [(np.log(belief.sizes), 0.0) for belief in beliefs]
    evidence = np.array([fit[1] for fit in fits]) + np.log([belief.probability + 1e-9 for belief in beliefs])
    estimate = np.average([fit[0] for fit in fits], axis=0, weights=np.exp(evidence - evidence.max()))
    return (estimate - estimate.mean()).astype(np.float32)


def _confusion(predictions: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """M, the covariance of one prediction about its column of M, and the documents behind each column."""
    n_classes = predictions.shape[1]
    identity, counts = np.eye(n_classes), np.bincount(y, minlength=n_classes)
    sums = predictions.T @ identity[y]
    means = sums / np.maximum(counts, 1)
    residuals = predictions - means.T[y]
    noise = residuals.T @ residuals / max(len(y) - np.count_nonzero(counts), 1)
    even = (identity - 1 / n_classes) * np.trace(noise) / (n_classes - 1)
    # One imagined document a class, as often right as the average, stands in for classes with none held out.
    right = means.diagonal()[counts > 0].mean()
    typical = np.where(identity, right, (1 - right) / (n_classes - 1))
    return (sums + typical) / (counts + 1), (noise + even) / 2 + 1e-5 * identity, np.maximum(counts, 1)


def _most_probable(
    belief: _Belief, confusion: np.ndarray, noise: np.ndarray, sizes: np.ndarray, floor: float, seen: np.ndarray
) -> tuple[np.ndarray, float]:
    """The log-shares by damped Gauss-Newton steps, and Laplace's approximation of the log-evidence."""
    shares, offsets = belief.sizes / belief.sizes.sum(), np.zeros(len(sizes))
    precision, prior = np.linalg.inv(noise), belief.spread**-2
    for _ in range(6 if belief.spread > _SURE else 2):
        variance = (shares**2 / sizes).sum() + floor
        jacobian = (confusion - (confusion @ shares)[:, None]) * shares
        weighted = jacobian.T @ precision / variance
        curvature = weighted @ jacobian + prior * np.eye(len(sizes))
        step = np.linalg.solve(curvature, weighted @ (seen - confusion @ shares) - prior * offsets)
        offsets += np.clip(0.7 * step, -2, 2)
        shares = belief.sizes * np.exp(offsets)
        shares /= shares.sum()
    miss = seen - confusion @ shares
    cost = miss @ precision @ miss / variance + prior * offsets @ offsets
    volume = np.linalg.slogdet(curvature / prior)[1] + (len(sizes) - 1) * np.log(variance)
    return np.log(shares), -float(cost + volume) / 2

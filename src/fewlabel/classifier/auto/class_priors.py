"""Label shift: estimating the class priors of the raw documents through a confusion matrix.

Left alone, EM evens out class sizes: small classes take over parts of a large one. Held-out labels show that
happening. If column k of M is the mean prediction for held-out documents of class k, the mean prediction on
the raw documents must be near `M @ priors`, whatever the model's bias (Lipton, Wang and Smola, 2018). With few labels
M is noisy, so the equation is solved under each of a few hypotheses, which are then weighted by their evidence.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.classifier.auto.domain_shift import Shift

_SURE, _OPEN = 0.1, 1.0
_SHIFT_NOISE = 2.0
_CLASSES_TO_DOUBLE_NOISE = 150
_MAX_CLASSES = 300  # the solution takes cubic time, and with more classes the held-out labels are too few for it


class _Hypothesis(NamedTuple):
    """The log-priors lie within about `spread` of the logarithms of `sizes`."""

    sizes: np.ndarray
    spread: float
    probability: float


def label_priors(targets: np.ndarray) -> np.ndarray:
    """The labels' class mix, shrunk toward an even one as far as chance explains its unevenness (empirical Bayes)."""
    sizes = targets.sum(axis=0, dtype=np.float64)
    dispersion = sizes.var(ddof=1) / sizes.mean()
    sizes += (sizes.mean() - sizes) / max(dispersion, 1)
    return sizes / sizes.sum()


def evenness(priors: np.ndarray) -> float:
    """The harmonic mean of the priors over their mean: 1 if they are even, and near 0 if a class is very rare."""
    return float(len(priors) / np.mean(1 / priors))


def estimate_log_priors(
    predictions: np.ndarray,
    y: np.ndarray,
    raw_mean: np.ndarray,
    n_raw: int,
    label_sizes: np.ndarray,
    shift: Shift,
    error_ratio: float = 1.0,
) -> np.ndarray:
    """Centred log-priors, from held-out `predictions` with their classes `y` and the mean raw prediction.

    A shift discounts both the mix of the labels and what the held-out predictions show. The raw documents are
    taken to be confused `error_ratio` times as often as the held-out ones.
    """
    hypotheses = [
        _Hypothesis(label_sizes + 0.5, _SURE, 0.5 * (1 - shift.of_raw)),
        _Hypothesis(np.ones(len(label_sizes)), _SURE, 0.15 + 0.5 * shift.of_raw),
        _Hypothesis(label_sizes ** (0.5 * (1 - shift.of_raw)), _OPEN, 0.35),
    ]
    if len(y) and len(label_sizes) <= _MAX_CLASSES:
        confusion, noise, sizes = _confusion(predictions.astype(np.float64), y, raw_mean.astype(np.float64))
        confusion = error_ratio * confusion + (1 - error_ratio) * np.eye(len(confusion))
        # The raw documents' mean varies with the classes drawn as well, which the noise within a class leaves out.
        floor = predictions.var(axis=0).sum() / np.trace(noise) / n_raw + _SHIFT_NOISE * shift.held_out_distance
        fits = [_most_probable(hypothesis, confusion, noise, sizes, floor, raw_mean) for hypothesis in hypotheses]
    else:
        fits = [(np.log(hypothesis.sizes), 0.0) for hypothesis in hypotheses]
    evidence = np.array([fit[1] for fit in fits]) + np.log([hypothesis.probability + 1e-9 for hypothesis in hypotheses])
    estimate = np.average([fit[0] for fit in fits], axis=0, weights=np.exp(evidence - evidence.max()))
    return (estimate - estimate.mean()).astype(np.float32)


def _confusion(predictions: np.ndarray, y: np.ndarray, raw_mean: np.ndarray) -> tuple[np.ndarray, ...]:
    """M, the covariance of one prediction about its column of M, and the documents behind each column."""
    n_classes = predictions.shape[1]
    identity, counts = np.eye(n_classes), np.bincount(y, minlength=n_classes)
    sums = predictions.T @ identity[y]
    means = sums / np.maximum(counts, 1)
    residuals = predictions - means.T[y]
    noise = residuals.T @ residuals / max(len(y) - np.count_nonzero(counts), 1)
    # A class that draws many raw documents also draws many mistakes, and varies most. Were the noise taken to be even,
    # such a class would seem to be truly that large.
    pull = (raw_mean + 0.1 / n_classes) / 1.1
    usual_noise = (np.diag(pull) - np.outer(pull, pull)) * np.trace(noise) / (1 - pull @ pull)
    # Each class gets one pseudo-document, as often right as the average, since some classes have none held out.
    right = means.diagonal()[counts > 0].mean()
    typical = np.where(identity, right, (1 - right) * pull[:, None] / (1 - pull))
    # Errors in the covariance add up over the classes, and would pass for evidence of a shift.
    noise = (noise + usual_noise) / 2 * (1 + n_classes / _CLASSES_TO_DOUBLE_NOISE)
    return (sums + typical) / (counts + 1), noise + 1e-5 * identity, np.maximum(counts, 1)


def _most_probable(
    hypothesis: _Hypothesis, confusion: np.ndarray, noise: np.ndarray, sizes: np.ndarray, floor: float, seen: np.ndarray
) -> tuple[np.ndarray, float]:
    """The log-priors by damped Gauss-Newton steps, and Laplace's approximation of the log-evidence."""
    priors, offsets = hypothesis.sizes / hypothesis.sizes.sum(), np.zeros(len(sizes))
    precision, stiffness = np.linalg.inv(noise), hypothesis.spread**-2
    for _ in range(6 if hypothesis.spread > _SURE else 2):
        variance = (priors**2 / sizes).sum() + floor
        jacobian = (confusion - (confusion @ priors)[:, None]) * priors
        weighted = jacobian.T @ precision / variance
        curvature = weighted @ jacobian + stiffness * np.eye(len(sizes))
        step = np.linalg.solve(curvature, weighted @ (seen - confusion @ priors) - stiffness * offsets)
        offsets += np.clip(0.7 * step, -2, 2)
        priors = hypothesis.sizes * np.exp(offsets)
        priors /= priors.sum()
    miss = seen - confusion @ priors
    cost = miss @ precision @ miss / variance + stiffness * offsets @ offsets
    volume = np.linalg.slogdet(curvature / stiffness)[1] + (len(sizes) - 1) * np.log(variance)
    return np.log(priors), -float(cost + volume) / 2

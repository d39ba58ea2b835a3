"""Domain shift: whether the raw documents are like the labelled ones, judged by their mean along LSA's axes."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from fewlabel.classifier.auto.blend import Prior
from fewlabel.classifier.problem import CLEAR_DISTANCE, Problem

_MIN_LABELS = 20
_STANDARD_ERRORS = 4
# The distance at which a shift is as likely as not, and the least distance that a declared shift is taken to have.
_HALF_DISTANCE, _DECLARED_DISTANCE = 0.007, 0.1


class Shift(NamedTuple):
    """How surely, from 0 to 1, the raw documents' domain differs from the labels' and the held-out ones'.

    The two differ only given a dev set, which is taken to be of the raw documents' domain.
    """

    of_raw: float
    of_held_out: float
    held_out_distance: float

    @classmethod
    def judged(cls, problem: Problem, distance: float) -> "Shift":
        sure = 1.0 if problem.shift else distance / (distance + _HALF_DISTANCE)
        if len(problem.dev.y):
            return cls(sure, 0, 0)
        return cls(sure, sure, max(sure * distance, _DECLARED_DISTANCE * problem.shift))

    def firm(self, prior: Prior) -> Prior:
        """A narrower prior under a shift, since held-out labels would favour what suits their own domain."""
        return Prior(prior.usual, prior.spread * (1 - 0.9 * self.of_held_out))


class DomainComparison:
    """`distance` is about 0 if the raw documents are some mix of the labelled classes, however skewed.

    It is the squared distance from the mean raw document to the nearest mix of the class means, less what
    sampling alone would give, in units of the variance within a class. `sure_distance` is a lower confidence bound.
    """

    def __init__(self, labelled: np.ndarray, y: np.ndarray, raw: np.ndarray) -> None:
        self._labelled, self._raw = labelled, raw
        sizes = np.bincount(y)
        means = np.stack([labelled[y == k].mean(axis=0) for k in range(len(sizes))])
        target = raw.mean(axis=0)
        mix = nnls(np.vstack([means.T, np.full(len(sizes), 10.0)]), np.append(target, 10), maxiter=10_000)[0]
        self._weights = ((mix + 1 / len(sizes)) / sizes)[y]
        self._weights /= self._weights.sum()
        variance = np.square(labelled - means[y]).sum() / max(len(y) - len(sizes), 1)
        by_chance = (mix**2 / sizes).sum() + 1 / len(raw)
        excess = np.square(mix @ means - target).sum() - variance * by_chance
        self.distance = float(max(excess / variance, 0)) if variance > 1e-9 else 0.0
        # By chance alone the distance is about chi-squared, with as many degrees of freedom as there are strong axes.
        covariance = (raw - target).T @ (raw - target)
        error = by_chance * np.sqrt(2) * np.linalg.norm(covariance) / (np.trace(covariance) + 1e-9)
        self.sure_distance = float(max(self.distance - _STANDARD_ERRORS * error, 0))

    def on_topic(self) -> np.ndarray:
        """Which raw documents to learn from: all, unless the labels' domain is only one part of them.

        Along the axis that best tells labelled from raw, raw text of another domain thins out ever faster
        towards the labelled end. Raw text that has the labels' domain inside it keeps a steady share.
        """
        everything = np.ones(len(self._raw), bool)
        # With few labels, chance and a skewed class mix can look the same.
        clear = CLEAR_DISTANCE + 1 / len(self._labelled)
        if self.distance < clear or min(len(self._labelled), len(self._raw)) < _MIN_LABELS:
            return everything
        centre, weights = self._raw.mean(axis=0), self._weights
        labelled, raw = self._labelled - centre, self._raw - centre
        spread = (raw.T @ raw).astype(np.float64) / len(raw)
        metric = np.linalg.inv(spread + (2 * spread.diagonal().mean() + 1e-9) * np.eye(len(spread)))
        axis = metric @ (weights @ labelled)
        # A labelled document's own pull on the axis is taken out.
        positions = (labelled @ axis - weights * ((labelled @ metric) * labelled).sum(axis=1)) / (1 - weights)
        shares = np.array([0.3, 0.85])
        passed = (raw @ axis)[:, None] > np.quantile(positions, 1 - shares, weights=weights, method="inverted_cdf")
        core, most = passed.mean(axis=0) / shares
        return passed[:, 1] if core > max(0.55 * most, 0.02) else everything

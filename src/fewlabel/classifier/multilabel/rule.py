"""The decision rule of a multi-label model: from each label's probability to a set of labels."""

from typing import NamedTuple

import numpy as np

_FEW = 25  # held-out texts


class LabelRule(NamedTuple):
    """A text gets the labels whose probability reaches `threshold`.

    With `at_least_one` it always gets its likeliest label, since no training text was without one. With `one_hot`
    the labels were given as a matrix of zeros and ones, and Python's `predict` answers with one too.
    """

    threshold: float
    at_least_one: bool
    one_hot: bool = False

    @classmethod
    def of(cls, threshold: float, at_least_one: bool, one_hot: bool) -> "LabelRule":
        """From a file's header, whose types cannot be trusted."""
        return cls(float(threshold), bool(at_least_one), bool(one_hot))

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        chosen = probabilities >= self.threshold
        if self.at_least_one:
            chosen[np.arange(len(chosen)), probabilities.argmax(axis=1)] = True
        return chosen


def sigmoid(scores: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def best_ceiling(scores: np.ndarray, gold: np.ndarray) -> float:
    """The most that a label's probability should be, by the likelihood of held-out labels.

    Annotators disagree even on plain texts, which a sigmoid alone cannot express. The probability is then
    `ceiling * sigmoid(scores - log(ceiling))`, which leaves the small ones as they were.
    """
    ceilings = 1 - np.geomspace(0.002, 0.3, 9)
    found = (ceiling * sigmoid(scores - np.log(ceiling)) for ceiling in ceilings)
    return float(ceilings[np.argmax([np.log(np.where(gold, p, 1 - p) + 1e-12).sum() for p in found])])


def best_threshold(probabilities: np.ndarray, gold: np.ndarray) -> float:
    """The threshold with the highest micro-F1 on held-out texts.

    A label counts half as what it was and half as its probability, which smooths out the luck of a small sample.
    With very few texts, giving every label would often score best, so the threshold then stays near a half.
    """
    thresholds = np.linspace(0.5, 0.1, 21)
    truth = (gold + probabilities) / 2
    f1 = [truth[given].sum() / (given.sum() + truth.sum() + 1e-9) for given in (probabilities >= t for t in thresholds)]
    return round(0.5 + float(thresholds[np.argmax(f1)] - 0.5) / (1 + (_FEW / max(len(gold), 1)) ** 2), 3)

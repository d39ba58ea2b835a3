"""Scores of a classifier, from the counts of its answers."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewlabel.metrics.outcomes import calibration_of
from fewlabel.metrics.tagging import counts_by_label


@dataclass(frozen=True)
class Confusions:
    """How often each (true label, answer) pair occurs. Confusions add up."""

    counts: Counter[tuple[Any, Any]] = field(default_factory=Counter)

    @classmethod
    def of(cls, labels: Iterable[Hashable], answers: Iterable[Hashable]) -> "Confusions":
        return cls(Counter(zip(labels, answers, strict=True)))

    def __add__(self, other: "Confusions") -> "Confusions":
        return Confusions(self.counts + other.counts)

    @property
    def accuracy(self) -> float:
        return sum(n for (label, answer), n in self.counts.items() if label == answer) / max(self.counts.total(), 1)

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur as a label or as an answer."""
        return float(np.mean([scores["f1"] for scores in self.per_class().values()] or [0]))

    def per_class(self) -> dict[Any, dict[str, float]]:
        return {
            label: {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, "gold": counts.gold}
            for label, counts in sorted(counts_by_label(self.counts).items())
        }

    def mistakes(self) -> list[tuple[Any, Any, int]]:
        """(true label, answer, count), commonest first."""
        wrong = [(label, answer, n) for (label, answer), n in self.counts.items() if label != answer]
        return sorted(wrong, key=lambda mistake: (-mistake[2], mistake))

    def as_dict(self) -> dict[str, Any]:
        """`confusions[label][answer]` is a count."""
        confusions: dict[Any, dict[Any, int]] = {}
        for (label, answer), n in sorted(self.counts.items()):
            confusions.setdefault(label, {})[answer] = n
        return {
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "documents": self.counts.total(),
            "classes": self.per_class(),
            "confusions": confusions,
        }


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, over equal-width bins."""
    _, expected, found = calibration_of(confidence, right).T
    return float(np.abs(expected - found).sum() / len(right))

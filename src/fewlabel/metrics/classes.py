"""Scores of a single-label classifier: its confusion matrix, and how well its confidence ranks the texts."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.writers.terminal import as_line
from fewlabel.metrics.imbalance import is_uneven
from fewlabel.metrics.outcomes import calibration_of
from fewlabel.metrics.ranking import RankingScores
from fewlabel.metrics.tagging import counts_by_label, score_lines

_MISTAKES_SHOWN = 15


def label_indices(classes: Sequence[Any], y: Any, n_documents: int, check: bool = True) -> tuple[list[str], np.ndarray]:
    """The names of the classes and then of any other labels, and each document's index in those.

    A label is matched by how it is written, since a CSV cannot tell 1 from "1".
    """
    known, labels = list(map(str, classes)), list(map(str, np.asarray(y, object).ravel().tolist()))
    if len(labels) != n_documents or not labels:
        raise InputError(f"there are {n_documents} documents and {len(labels)} labels. Give some, with one each.")
    if check and set(known).isdisjoint(labels):
        raise InputError(
            f"has labels such as {labels[0]!r}, and none of the model's, such as {known[0]!r}. "
            "Use the training data's labels."
        )
    index = {name: i for i, name in enumerate(dict.fromkeys(known + labels))}
    return list(index), np.array([index[label] for label in labels])


@dataclass(frozen=True, repr=False)
class Confusions:
    """Each document's true label and answer. `unknown` are the labels for which the model has no class."""

    labels: Sequence[Any]
    answers: Sequence[Any]
    unknown: Sequence[Any] = ()
    ranking: RankingScores = field(default_factory=RankingScores)

    @functools.cached_property
    def counts(self) -> Counter[tuple[Any, Any]]:
        return Counter(zip(self.labels, self.answers, strict=True))

    @property
    def item_counts(self) -> np.ndarray:
        """Per document: its correct, predicted and gold answers."""
        return np.array([(a == b, 1, 1) for a, b in zip(self.labels, self.answers, strict=True)], int)

    @property
    def accuracy(self) -> float:
        return sum(n for (label, answer), n in self.counts.items() if label == answer) / max(self.counts.total(), 1)

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the classes that occur as a label or as an answer."""
        return float(np.mean([scores["f1"] for scores in self.per_class().values()] or [0]))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that occur as a label."""
        return float(np.mean([scores["recall"] for scores in self.per_class().values() if scores["gold"]] or [0]))

    @property
    def majority_baseline(self) -> float:
        """The accuracy of always answering the commonest label."""
        return max(Counter(self.labels).values(), default=0) / max(len(self.labels), 1)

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
            "balanced_accuracy": self.balanced_accuracy,
            "majority_baseline": self.majority_baseline,
            "documents": self.counts.total(),
            "classes": self.per_class(),
            "confusions": confusions,
            **self.ranking.as_dict(),
        }

    def __repr__(self) -> str:
        rows = sorted(counts_by_label(self.counts).items())
        heading, *lines = score_lines(rows)
        remarks = ("  (not a class of the model)" * (name in self.unknown) for name, _ in rows)
        mistakes = [as_line(f"{n:6}  {label} -> {answer}") for label, answer, n in self.mistakes()[:_MISTAKES_SHOWN]]
        totals = [
            f"accuracy  {100 * self.accuracy:6.2f}  of {len(self.labels):,}",
            f"macro-F1  {100 * self.macro_f1:6.2f}",
            *self._imbalance_lines(),
            *self.ranking.lines(),
            *(["", "Commonest confusions (gold -> predicted; --json has them all)"] if mistakes else []),
        ]
        return "\n".join([heading, *map(str.__add__, lines, remarks), "", *totals, *mistakes])

    def _imbalance_lines(self) -> list[str]:
        if not is_uneven(np.array(self.labels)):
            return []
        sizes = Counter(self.labels)
        return [
            f"balanced accuracy  {100 * self.balanced_accuracy:.2f}  (the classes are uneven, so judge by this)",
            f"Always answering {as_line(str(sizes.most_common(1)[0][0]))} would have an accuracy of "
            f"{100 * self.majority_baseline:.2f}, and a balanced accuracy of {100 / len(sizes):.2f}.",
        ]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The expected calibration error: the mean gap between confidence and accuracy, over equal-width bins."""
    _, expected, found = calibration_of(confidence, right).T
    return float(np.abs(expected - found).sum() / len(right))

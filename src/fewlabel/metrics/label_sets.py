"""Scores of a multi-label classifier: micro-F1, macro-F1 and exact matches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel.metrics.ranking import RankingScores
from fewlabel.metrics.tagging import Counts, score_lines


@dataclass(frozen=True, repr=False)
class LabelSetScores:
    """`gold` and `given` say for each text and each of `names` whether it has that label, and whether it got it.

    The model's `probabilities` cover the first of the names. It has no class for the others.
    """

    names: Sequence[str]
    gold: np.ndarray
    given: np.ndarray
    probabilities: np.ndarray

    @property
    def item_counts(self) -> np.ndarray:
        """For each text, its numbers of correct, predicted and gold labels."""
        return self._counts(axis=1)

    @property
    def overall(self) -> Counts:
        return Counts(*self.item_counts.sum(axis=0).tolist())

    @property
    def micro_f1(self) -> float:
        return self.overall.f1

    @property
    def macro_f1(self) -> float:
        """The mean F1 of the labels that occur in the gold data or in the answers."""
        return float(np.mean([counts.f1 for counts in self._by_label().values()] or [0]))

    @property
    def exact_match(self) -> float:
        """The share of the texts that got all of their labels and no other."""
        return float((self.gold == self.given).all(axis=1).mean())

    @property
    def ranking(self) -> RankingScores:
        return RankingScores.of_label_sets(self.names, self.gold, self.given, self.probabilities)

    def per_class(self) -> dict[str, dict[str, float]]:
        return {
            label: {"precision": counts.precision, "recall": counts.recall, "f1": counts.f1, "gold": counts.gold}
            for label, counts in self._by_label().items()
        }

    def as_dict(self) -> dict[str, Any]:
        return {
            "micro_f1": self.micro_f1,
            "macro_f1": self.macro_f1,
            "precision": self.overall.precision,
            "recall": self.overall.recall,
            "exact_match": self.exact_match,
            "documents": len(self.gold),
            "classes": self.per_class(),
            **self.ranking.as_dict(),
        }

    def __repr__(self) -> str:
        labels, unknown = self._by_label(), self.names[self.probabilities.shape[1] :]
        heading, *lines = score_lines([*labels.items(), ("all labels", self.overall)])
        remarks = [*("  (not a class of the model)" * (name in unknown) for name in labels), ""]
        totals = [
            f"micro-F1     {100 * self.micro_f1:6.2f}",
            f"macro-F1     {100 * self.macro_f1:6.2f}",
            f"exact match  {100 * self.exact_match:6.2f}  of {len(self.gold):,}",
        ]
        return "\n".join([heading, *map(str.__add__, lines, remarks), "", *totals, *self.ranking.lines()])

    def _counts(self, axis: int) -> np.ndarray:
        return np.column_stack([part.sum(axis) for part in (self.gold & self.given, self.given, self.gold)])

    def _by_label(self) -> dict[str, Counts]:
        pairs = sorted(zip(self.names, self._counts(axis=0).tolist(), strict=True))
        return {name: Counts(*counts) for name, counts in pairs if any(counts)}

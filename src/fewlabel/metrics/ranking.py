"""Scores of a ranking: precision against coverage for a model that may abstain, and average precision."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewlabel.io.writers.terminal import as_line
from fewlabel.metrics.imbalance import rare_classes

_RARE_LABEL = 0.15  # With several labels a text, a label of a smaller share of the texts is rare.
_FEWEST_TO_RANK = 5  # texts with a label, below which its average precision is mostly luck
_RARE_SHOWN = 5


def precision_coverage(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A row for each distinct confidence, highest first: that threshold, its coverage and its precision.

    Coverage is the share of the items that reach the threshold, and precision the share of those that are right.
    """
    order = np.argsort(-confidence, kind="stable")
    ends = np.flatnonzero(np.diff(confidence[order], append=-np.inf))
    return np.column_stack(
        [confidence[order][ends], (ends + 1) / len(order), np.cumsum(right[order])[ends] / (ends + 1)]
    )


def at_tenths(curve: np.ndarray) -> np.ndarray:
    """The rows of `precision_coverage` that first reach each tenth of coverage."""
    return curve[np.unique(np.searchsorted(curve[:, 1], np.arange(1, 11) / 10 - 1e-9))]


def average_precision(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The mean precision at each positive item, going down the ranking. By chance it is the share of positives."""
    _, coverage, precision = precision_coverage(scores, is_positive).T
    return float(np.diff(coverage * precision, prepend=0) @ precision / max(is_positive.mean(), 1e-300))


class RankingScores(NamedTuple):
    """`coverage` has rows of a confidence, the share of the answers that reach it, and the precision of those.

    `average_precisions` has the rare classes, rarest first, each with its score and the score of a random order.
    """

    coverage: Sequence[Sequence[float]] = ()
    average_precisions: Sequence[tuple[str, float, float]] = ()

    @classmethod
    def of(cls, names: Sequence[str], gold: np.ndarray, probabilities: np.ndarray) -> "RankingScores":
        rare = {names[i]: (probabilities[:, i], gold == i) for i in rare_classes(gold) if i < probabilities.shape[1]}
        return cls.of_answers(probabilities.max(axis=1), probabilities.argmax(axis=1) == gold, rare)

    @classmethod
    def of_label_sets(
        cls, names: Sequence[str], gold: np.ndarray, given: np.ndarray, probabilities: np.ndarray
    ) -> "RankingScores":
        """For several labels a text, where the answers are the labels that the model gives."""
        gold, given = (side[:, : probabilities.shape[1]] for side in (gold, given))
        sizes = gold.sum(axis=0)
        is_rare = (sizes >= _FEWEST_TO_RANK) & (sizes < _RARE_LABEL * len(gold))
        rare = {names[i]: (probabilities[:, i], gold[:, i]) for i in np.argsort(sizes, kind="stable") if is_rare[i]}
        return cls.of_answers(probabilities[given], gold[given], rare)

    @classmethod
    def of_answers(
        cls, confidence: np.ndarray, right: np.ndarray, rare: dict[str, tuple[np.ndarray, np.ndarray]]
    ) -> "RankingScores":
        """`rare` has each rare class's probabilities, and which texts have it."""
        return cls(
            at_tenths(precision_coverage(confidence, right)).tolist() if len(right) else [],
            [(name, average_precision(found, has), float(has.mean())) for name, (found, has) in rare.items()],
        )

    def as_dict(self) -> dict[str, Any]:
        keys = "min_confidence", "coverage", "precision"
        return {
            "precision_coverage": [dict(zip(keys, row, strict=True)) for row in self.coverage],
            "average_precision": {name: score for name, score, _ in self.average_precisions},
        }

    def lines(self) -> list[str]:
        rare = [
            f"average precision for {as_line(str(name))}  {100 * score:.2f}  ({100 * chance:.2f} by chance)"
            for name, score, chance in self.average_precisions[:_RARE_SHOWN]
        ]
        # A threshold is rounded down, so that it gives at least the coverage beside it.
        rows = [f"{c * 1e4 // 1 / 1e4:14.4f}  {100 * share:8.1f}  {100 * p:9.2f}" for c, share, p in self.coverage]
        heading = ["", "Precision against coverage, if only the surest answers are kept"]
        return [*rare, *([*heading, "min confidence  coverage  precision", *rows] if rows else [])]

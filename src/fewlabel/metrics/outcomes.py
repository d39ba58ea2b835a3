"""Per-item outcomes of models with and without raw text, for a paired test. They hold none of the items' text."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from fewlabel.io.markup.blocks import Headline, Tile, Tiles, percent, signed
from fewlabel.metrics import bootstrap
from fewlabel.metrics.bootstrap import Interval
from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, Counts, Matching, counterparts, counts_by_label

_FEW_CHANGES = 6  # With fewer changed answers, all could go the same way by chance.
N_BINS = 10

Label = str | int


def confusions_of(names: Sequence[str], gold: np.ndarray, answers: np.ndarray) -> Counter[tuple[Label, Label]]:
    """Count each pair of a gold label and an answer. Both are indices into `names`, or NO_SPAN or OTHER_ENDS."""
    labels: list[Label] = [*names, OTHER_ENDS, NO_SPAN]
    n = len(labels)
    pairs, counts = np.unique(gold.astype(np.int64) % n * n + answers % n, return_counts=True)
    return Counter({(labels[p // n], labels[p % n]): k for p, k in zip(pairs.tolist(), counts.tolist(), strict=True)})


def calibration_of(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Per tenth of confidence: the number of answers, the sum of their confidences, and how many were right."""
    bins = np.minimum((confidence * N_BINS).astype(int), N_BINS - 1)
    return np.column_stack([np.bincount(bins, weights, N_BINS) for weights in (None, confidence, right)])


@dataclass(frozen=True)
class Outcomes:
    """How one model did. `counts` has a row per item, with its numbers of correct, predicted and gold answers."""

    counts: np.ndarray
    confusions: Counter[tuple[Label, Label]]  # of (gold label, answer)
    calibration: np.ndarray

    @classmethod
    def of_classes(cls, names: Sequence[str], gold: np.ndarray, probabilities: np.ndarray) -> "Outcomes":
        answers = probabilities.argmax(axis=1)
        right = answers == gold
        counts = np.column_stack([right, np.ones((len(gold), 2), int)])
        return cls(counts, confusions_of(names, gold, answers), calibration_of(probabilities.max(axis=1), right))

    @classmethod
    def of_spans(cls, matching: Matching, starts: np.ndarray, confidence: np.ndarray | None = None) -> "Outcomes":
        """An item is a sentence. `confidence` is that of each predicted span."""
        kinds, gold, found, right = matching
        truths = counterparts(found, gold)
        pairs = np.r_[gold.kinds, truths[truths < 0]], np.r_[counterparts(gold, found), found.kinds[truths < 0]]
        calibration = np.zeros((N_BINS, 3)) if confidence is None else calibration_of(confidence, right)
        return cls(matching.item_counts(starts), confusions_of(kinds, *pairs), calibration)

    def __add__(self, other: "Outcomes") -> "Outcomes":
        counts = np.vstack([self.counts, other.counts])
        return Outcomes(counts, self.confusions + other.confusions, self.calibration + other.calibration)

    @property
    def exact_match(self) -> np.ndarray:
        """For each item, whether all of its answers are right."""
        return (self.counts == self.counts[:, :1]).all(axis=1)

    def per_label(self) -> dict[str, Counts]:
        totals = counts_by_label(self.confusions)
        return {label: totals[label] for label in sorted(label for label in totals if isinstance(label, str))}

    def as_dict(self, order: np.ndarray) -> dict[str, Any]:
        return {
            "counts": self.counts[order].T.tolist(),
            "confusions": sorted(([*pair, n] for pair, n in self.confusions.items()), key=repr),
            "calibration": self.calibration.round(3).tolist(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any], n_items: int) -> "Outcomes":
        return cls(
            np.array(stored["counts"], np.int64).reshape(3, n_items).T,
            Counter({(label, answer): int(n) for label, answer, n in stored["confusions"]}),
            np.array(stored["calibration"], np.float64).reshape(N_BINS, 3),
        )


@dataclass(frozen=True)
class PairedOutcomes:
    """The outcomes of models trained without and with raw text, on the same items. One side may be missing.

    Per item, `groups` has a key that its duplicates share. For sentences, `unseen` says whether it has a word that
    the model's labelled data lacks, and `covered` whether the raw text has all of its words.
    """

    without_raw: Outcomes | None
    with_raw: Outcomes | None
    groups: np.ndarray
    unseen: np.ndarray | None = None
    covered: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.groups)

    def __add__(self, other: "PairedOutcomes") -> "PairedOutcomes":
        def joined(ours: Any, theirs: Any) -> Any:
            return np.concatenate([ours, theirs]) if isinstance(ours, np.ndarray) else ours and ours + theirs

        return PairedOutcomes(*(joined(getattr(self, part.name), getattr(other, part.name)) for part in fields(self)))

    def score(self, outcomes: Outcomes) -> Interval:
        return bootstrap.score(outcomes.counts, self.groups)

    @functools.cached_property
    def gain(self) -> Interval | None:
        if not (self.with_raw and self.without_raw):
            return None
        return bootstrap.difference(self.with_raw.counts, self.without_raw.counts, self.groups)

    @property
    def verdict(self) -> Headline | None:
        """Whether the raw text helped, or None if a side is missing."""
        if not (self.with_raw and self.without_raw and (gain := self.gain)):
            return None
        if len(np.unique(self.groups)) < bootstrap.FEW_ITEMS:
            return Headline("There are too few labels to tell whether the raw text helped.", "unsure")
        n_changed = len(np.unique(self.groups[(self.with_raw.counts != self.without_raw.counts).any(axis=1)]))
        if n_changed < _FEW_CHANGES or gain.low <= 0 <= gain.high:
            return Headline("The raw text made no clear difference.", "unsure")
        if gain.value > 0:
            return Headline("The raw text helped.", "good")
        return Headline("The model did better without the raw text.", "bad")

    @property
    def sides(self) -> dict[str, Outcomes]:
        """The sides that are present, keyed by their captions."""
        sides = {"Without raw text": self.without_raw, "With raw text": self.with_raw}
        return {name: outcomes for name, outcomes in sides.items() if outcomes}

    def tiles(self) -> Tiles:
        scores = {name: self.score(outcomes) for name, outcomes in self.sides.items()}
        tiles = [Tile(name, percent(score.value), score.ends()) for name, score in scores.items()]
        gain = self.gain
        return Tiles([*tiles, Tile("Difference", signed(gain.value), gain.ends(signed))] if gain else tiles)

    def as_dict(self) -> dict[str, Any]:
        """The items are sorted by their counts, so that a file reveals neither their order nor their keys."""
        sides = {"without_raw": self.without_raw, "with_raw": self.with_raw}
        flags = {"unseen": self.unseen, "covered": self.covered}
        columns = [column for side in sides.values() if side for column in side.counts.T]
        order = np.lexsort([*columns, *(flag for flag in flags.values() if flag is not None)])
        _, firsts, ids = np.unique(self.groups[order], return_index=True, return_inverse=True)
        return {
            "groups": firsts[ids].tolist(),
            **{name: side.as_dict(order) for name, side in sides.items() if side},
            **{name: flag[order].astype(int).tolist() for name, flag in flags.items() if flag is not None},
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "PairedOutcomes":
        n = len(stored["groups"])
        without, with_raw = (
            Outcomes.from_dict(stored[name], n) if name in stored else None for name in ("without_raw", "with_raw")
        )
        unseen, covered = (
            np.array(stored[name], bool).reshape(n) if name in stored else None for name in ("unseen", "covered")
        )
        return cls(without, with_raw, np.array(stored["groups"], np.int64), unseen, covered)

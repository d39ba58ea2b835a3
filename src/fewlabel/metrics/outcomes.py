"""Per-item outcomes of models with and without raw text, for a paired test. They hold none of the items' text."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import numpy as np

from fewlabel.io.markup.blocks import Headline, Tile, Tiles, percent, signed
from fewlabel.metrics import bootstrap
from fewlabel.metrics.bootstrap import Interval
from fewlabel.metrics.imbalance import is_uneven
from fewlabel.metrics.ranking import RankingScores
from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, Counts, Matching, counts_by_label

N_BINS = 10
BALANCED_ACCURACY = "balanced accuracy"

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


def with_mistakes(counts: np.ndarray, n: int) -> np.ndarray:
    """The counts, followed by those of `n` items that were answered wrongly."""
    return np.vstack([counts, np.tile([0, 1, 1], (n, 1))])


def with_own_groups(groups: np.ndarray, n: int) -> np.ndarray:
    """The groups, followed by those of `n` items that have no duplicates."""
    return np.r_[np.unique(groups, return_inverse=True)[1], len(groups) + np.arange(n)]


@dataclass(frozen=True)
class Outcomes:
    """How one model did. `counts` has a row per item, with its numbers of correct, predicted and gold answers.

    Only classifiers have the last two fields: rows of a confidence threshold with its coverage and precision, and
    the average precision of each rare class.
    """

    counts: np.ndarray
    confusions: Counter[tuple[Label, Label]]  # of (gold label, answer)
    calibration: np.ndarray
    coverage: Sequence[Sequence[float]] = ()
    average_precisions: dict[str, float] = field(default_factory=dict)

    @classmethod
    def of_classifier(
        cls, names: Sequence[str], gold: np.ndarray, answers: np.ndarray, probabilities: np.ndarray
    ) -> "Outcomes":
        """`gold` is a matrix if texts have several labels. Otherwise the most probable class is the answer."""
        if gold.ndim == 2:
            return cls.of_label_sets(names, gold, answers, probabilities)
        return cls.of_classes(names, gold, probabilities)

    @classmethod
    def of_classes(cls, names: Sequence[str], gold: np.ndarray, probabilities: np.ndarray) -> "Outcomes":
        """`gold` has indices into `names`, which may go on past the model's classes."""
        answers, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
        right = answers == gold
        counts = np.column_stack([right, np.ones((len(gold), 2), int)])
        outcomes = cls(counts, confusions_of(names, gold, answers), calibration_of(confidence, right))
        return outcomes._with(RankingScores.of(names, gold, probabilities))

    @classmethod
    def of_label_sets(
        cls, names: Sequence[str], gold: np.ndarray, answers: np.ndarray, probabilities: np.ndarray
    ) -> "Outcomes":
        """For several labels a text. `gold` and `answers` are boolean, and all three are [text, label]."""
        texts, labels = np.nonzero(gold | answers)
        pairs = (np.where(side[texts, labels], labels, NO_SPAN) for side in (gold, answers))
        counts = np.column_stack([side.sum(axis=1) for side in (gold & answers, answers, gold)])
        known = answers[:, : probabilities.shape[1]]  # `names` may go on past the model's classes.
        outcomes = cls(counts, confusions_of(names, *pairs), calibration_of(probabilities[known], gold[answers]))
        return outcomes._with(RankingScores.of_label_sets(names, gold, answers, probabilities))

    def _with(self, ranking: RankingScores) -> "Outcomes":
        average_precisions = {name: score for name, score, _ in ranking.average_precisions}
        return replace(self, coverage=ranking.coverage, average_precisions=average_precisions)

    @classmethod
    def of_spans(cls, matching: Matching, starts: np.ndarray, confidence: np.ndarray | None = None) -> "Outcomes":
        """An item is a sentence. `confidence` is that of each predicted span."""
        kinds, gold, found, answers, truths = matching
        pairs = np.r_[gold.kinds, truths[truths < 0]], np.r_[answers, found.kinds[truths < 0]]
        calibration = np.zeros((N_BINS, 3)) if confidence is None else calibration_of(confidence, matching.right)
        return cls(matching.item_counts(starts), confusions_of(kinds, *pairs), calibration)

    def __add__(self, other: "Outcomes") -> "Outcomes":
        counts = np.vstack([self.counts, other.counts])
        return Outcomes(counts, self.confusions + other.confusions, self.calibration + other.calibration)

    @property
    def exact_match(self) -> np.ndarray:
        """For each item, whether all of its answers are right."""
        return (self.counts == self.counts[:, :1]).all(axis=1)

    @property
    def n_singletons(self) -> int:
        """How many texts count as mistakes without having been answered, since each is its class's only one."""
        return max(int(self.counts[:, 2].sum()) - self.confusions.total(), 0)

    @property
    def score(self) -> float:
        """Accuracy or F1 over all of the items, whatever their classes."""
        return float(bootstrap.f1(self.counts.sum(axis=0)))

    def per_label(self) -> dict[str, Counts]:
        totals = counts_by_label(self.confusions)
        return {label: totals[label] for label in sorted(label for label in totals if isinstance(label, str))}

    def as_dict(self, order: np.ndarray) -> dict[str, Any]:
        return {
            "counts": self.counts[order].T.tolist(),
            "confusions": sorted(([*pair, n] for pair, n in self.confusions.items()), key=repr),
            "calibration": self.calibration.round(3).tolist(),
            "coverage": np.round(self.coverage, 4).tolist(),
            "average_precisions": {name: round(value, 4) for name, value in self.average_precisions.items()},
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any], n_items: int) -> "Outcomes":
        return cls(
            np.array(stored["counts"], np.int64).reshape(3, n_items).T,
            Counter({(label, answer): int(n) for label, answer, n in stored["confusions"]}),
            np.array(stored["calibration"], np.float64).reshape(N_BINS, 3),
            np.asarray_chkfinite(stored.get("coverage", []), float).reshape(-1, 3).tolist(),
            {name: float(value) for name, value in stored.get("average_precisions", {}).items()},
        )


@dataclass(frozen=True)
class PairedOutcomes:
    """The outcomes of models trained without and with raw text, on the same items. One side may be missing.

    Per item, `groups` has a key that its duplicates share. For sentences, `unseen` says whether it has a word that
    the model's labelled data lacks, and `covered` whether the raw text has all of its words. Where classes are
    uneven, `strata` has each item's class, and the score is the balanced accuracy.
    """

    without_raw: Outcomes | None
    with_raw: Outcomes | None
    groups: np.ndarray
    unseen: np.ndarray | None = None
    covered: np.ndarray | None = None
    strata: np.ndarray | None = None

    def judged_for(self, gold: np.ndarray, n_singletons: int = 0) -> "PairedOutcomes":
        """A classifier's outcomes, set up for the measure that suits these gold classes.

        A class's only text cannot be held out, and a model without it would get it wrong. Such singletons stand for the
        classes that the labels have missed, so accuracy counts them as mistakes, as leave-one-out would.
        """
        if is_uneven(gold):
            return replace(self, strata=gold)
        without, with_raw = (
            side and replace(side, counts=with_mistakes(side.counts, n_singletons))
            for side in (self.without_raw, self.with_raw)
        )
        return PairedOutcomes(without, with_raw, with_own_groups(self.groups, n_singletons))

    def __len__(self) -> int:
        return len(self.groups)

    def __add__(self, other: "PairedOutcomes") -> "PairedOutcomes":
        def joined(ours: Any, theirs: Any) -> Any:
            return np.concatenate([ours, theirs]) if isinstance(ours, np.ndarray) else ours and ours + theirs

        return PairedOutcomes(*(joined(getattr(self, part.name), getattr(other, part.name)) for part in fields(self)))

    def measure(self, usual: str) -> str:
        """The name of the score, given the task's usual one."""
        return usual if self.strata is None else BALANCED_ACCURACY

    def score(self, outcomes: Outcomes) -> Interval:
        return bootstrap.score(outcomes.counts, self.groups, self.strata)

    @functools.cached_property
    def gain(self) -> Interval | None:
        if not (self.with_raw and self.without_raw):
            return None
        return bootstrap.difference(self.with_raw.counts, self.without_raw.counts, self.groups, self.strata)

    @property
    def verdict(self) -> Headline | None:
        """Whether the raw text helped, or None if a side is missing."""
        if not (self.with_raw and self.without_raw and (gain := self.gain)):
            return None
        if len(np.unique(self.groups)) < bootstrap.FEW_ITEMS:
            return Headline("There are too few labels to tell whether the raw text helped.", "unsure")
        if gain.low <= 0 <= gain.high:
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
        if gain := self.gain:
            tiles.append(Tile("Difference", signed(gain.value), gain.ends(signed)))
        if self.majority_baseline:
            tiles.append(Tile("Majority class", percent(self.majority_baseline), "if always answered"))
        return Tiles(tiles)

    @property
    def majority_baseline(self) -> float | None:
        """Where classes are uneven, the balanced accuracy of always answering the commonest."""
        return None if self.strata is None else 1 / len(np.unique(self.strata))

    def as_dict(self) -> dict[str, Any]:
        """The items are sorted by their counts, so that a file reveals neither their order nor their keys."""
        sides = {"without_raw": self.without_raw, "with_raw": self.with_raw}
        flags = {"unseen": self.unseen, "covered": self.covered, "strata": self.strata}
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
        strata = np.unique(stored["strata"], return_inverse=True)[1].reshape(n) if "strata" in stored else None
        return cls(without, with_raw, np.array(stored["groups"], np.int64), unseen, covered, strata)

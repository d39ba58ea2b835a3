"""The input and the output of every training method."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from fewlabel.classifier.weighting import are_long
from fewlabel.metrics.folds import assign_folds
from fewlabel.numerics.csr import CSRMatrix, stacked

CLEAR_DISTANCE = 0.03  # between the labelled and the raw documents' domains: clearly not chance


class LabelledRows(NamedTuple):
    """Rows, each with the index of its class and a positive weight."""

    rows: CSRMatrix
    y: np.ndarray
    weight: np.ndarray

    def select(self, chosen: np.ndarray) -> "LabelledRows":
        return LabelledRows(self.rows[chosen], self.y[chosen], self.weight[chosen])


class TermBlocks(NamedTuple):
    """How the default's columns are laid out for texts: words, symbols, an empty column, and then pairs.

    `spelling` has a row for each word and symbol, and turns their values into those of their character n-grams.
    A solution's weights for the n-grams follow those for the columns.
    """

    n_words: int
    spelling: CSRMatrix


@dataclass(frozen=True)
class Problem:
    """The data of one fit. `raw` and `dev` may have no rows."""

    labelled: LabelledRows
    raw: CSRMatrix
    dev: LabelledRows
    n_classes: int
    seed: int = 0
    shift: bool = False
    keys: np.ndarray | None = None  # per labelled document, a key that its duplicates share
    blocks: TermBlocks | None = None

    def with_rows(self, change: Callable[[CSRMatrix], CSRMatrix]) -> "Problem":
        labelled, dev = (part._replace(rows=change(part.rows)) for part in (self.labelled, self.dev))
        return replace(self, labelled=labelled, raw=change(self.raw), dev=dev)

    def has_long_texts(self) -> bool:
        rows = self.labelled.rows
        return self.blocks is not None and are_long(rows, np.arange(rows.n_columns) < len(self.blocks.spelling))

    def on_words(self) -> "Problem":
        """Without symbols and pairs, which tell more of style than of topic, and so mislead EM."""
        if (blocks := self.blocks) is None:
            return self
        return replace(self.with_rows(lambda rows: rows.with_columns(slice(blocks.n_words))), blocks=None)

    def folds(self) -> np.ndarray:
        """Each labelled document's fold."""
        y = self.labelled.y
        return assign_folds(np.arange(len(y)) if self.keys is None else self.keys, y, self.seed)

    @functools.cached_property
    def rows(self) -> CSRMatrix:
        """The labelled rows, then the raw ones."""
        return stacked(self.labelled.rows, self.raw)

    @functools.cached_property
    def targets(self) -> np.ndarray:
        """A row per labelled document, with its weight in its class's column."""
        _, y, weight = self.labelled
        targets = np.zeros((len(y), self.n_classes), np.float32)
        targets[np.arange(len(y)), y] = weight
        return targets


class Judged(NamedTuple):
    """Documents that a method held out by itself, and their scores without the bias.

    `intercept` is the part of the bias that remains when all classes are taken to be equally common. `is_suspect`
    says that the raw documents seem to be of no use, so that the model must beat the labels-only one.
    """

    held_out: LabelledRows
    scores: np.ndarray
    intercept: np.ndarray
    is_suspect: bool = False


@dataclass(frozen=True)
class Solution:
    """A linear model, `scores = rows @ weights + bias`, and the record of how it was found."""

    weights: np.ndarray
    bias: np.ndarray
    history: list[dict[str, float]] = field(default_factory=list)
    stop_reason: str = "no raw text was used"
    findings: dict[str, Any] = field(default_factory=dict)
    smoothing: float = 0.0  # the probability that is spread evenly over the classes
    judged: Judged | None = None


def accuracy(scores: np.ndarray, labelled: LabelledRows) -> float:
    return float(np.average(scores.argmax(axis=1) == labelled.y, weights=labelled.weight))

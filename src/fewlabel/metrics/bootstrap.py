"""Percentile bootstrap: 95 % intervals for a score, and paired intervals for the difference of two scores.

An item's counts are how many of its answers were correct, predicted and gold. The score is their F1, which for
plain tags and for classes is the accuracy.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fewlabel.io.markup.blocks import percent

FEW_ITEMS = 30  # below that, an interval is itself too unsure to judge by
_N_DRAWS = 2000
_CELLS_AT_ONCE = 1 << 22


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def ends(self, written: Callable[[float], str] = percent) -> str:
        return f"{written(self.low)} to {written(self.high)}"


def f1(totals: np.ndarray) -> np.ndarray:
    """Over the last axis."""
    return 2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)


def score(counts: np.ndarray, groups: np.ndarray) -> Interval:
    """`counts` has a row per item. Items of one group, such as duplicates of a text, are drawn together."""
    return _interval(f1(_totals(counts, groups)))


def difference(counts: np.ndarray, baseline: np.ndarray, groups: np.ndarray) -> Interval:
    """Paired: both scores of a draw come from the same items."""
    totals = _totals(np.hstack([counts, baseline]), groups)
    return _interval(f1(totals[:, :3]) - f1(totals[:, 3:]))


def _interval(values: np.ndarray) -> Interval:
    return Interval(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())


def _totals(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The sum of the rows, and then that of each draw."""
    ids = np.unique(groups, return_inverse=True)[1]
    units = np.column_stack([np.bincount(ids, column) for column in counts.T])
    # Few rows differ, so it is enough to draw how often each does, whatever the number of items.
    rows, sizes = np.unique(units, axis=0, return_counts=True)
    rng, n = np.random.default_rng(0), len(units)
    n_parts = 1 + _N_DRAWS * len(rows) // _CELLS_AT_ONCE
    draws = (rng.multinomial(n, sizes / n, -(-_N_DRAWS // n_parts)) @ rows for _ in range(n_parts))
    return np.vstack([sizes @ rows, *draws])

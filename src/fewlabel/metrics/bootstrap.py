"""Percentile bootstrap: 95 % intervals for a score, and paired intervals for the difference of two scores.

An item's counts are how many of its answers were correct, predicted and gold. The score is their F1, which for
plain tags and for classes is the accuracy. Given `strata`, which hold each item's class, it is the balanced
accuracy: the mean of the classes' scores, each resampled separately.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.io.markup.blocks import percent

FEW_ITEMS = 30  # with fewer, an interval is itself too unreliable to judge by
_FEW_CHANGES = 6  # With fewer changed answers, all could go the same way by chance.
_N_DRAWS = 2000
_CELLS_AT_ONCE = 1 << 22


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def ends(self, written: Callable[[float], str] = percent) -> str:
        return f"{written(self.low)} to {written(self.high)}"


def f1(totals: np.ndarray) -> np.ndarray:
    """F1 from the correct, predicted and gold counts on the last axis."""
    return 2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1)


def score(counts: np.ndarray, groups: np.ndarray, strata: np.ndarray | None = None) -> Interval:
    """The score with its interval. `counts` has a row per item, and the items of a group are resampled together."""
    return weighted_sum([1], [counts], groups, strata)


def difference(
    counts: np.ndarray, baseline: np.ndarray, groups: np.ndarray, strata: np.ndarray | None = None
) -> Interval:
    """The difference of two scores, with a paired interval: both scores of a resample come from the same items.

    The bootstrap is overconfident when few answers differ, so the interval is then widened to include zero.
    """
    value, low, high = weighted_sum([1, -1], [counts, baseline], groups, strata)
    changed = np.flatnonzero((counts != baseline).any(axis=1))
    changed = changed[np.unique(groups[changed], return_index=True)[1]]
    weights = np.ones(len(changed)) if strata is None else 1 / np.bincount(strata)[strata[changed]]
    # Kish's effective sample size, since a rare class's few changes can outweigh all the others.
    if weights.sum() ** 2 < (_FEW_CHANGES - 1e-6) * (weights @ weights):
        low, high = min(low, 0.0), max(high, 0.0)
    return Interval(value, low, high)


def weighted_sum(
    weights: Sequence[float], tables: Sequence[np.ndarray], groups: np.ndarray, strata: np.ndarray | None = None
) -> Interval:
    """The interval of a weighted sum of several models' scores, given each one's counts on the same items."""
    counts, rng = np.hstack(tables), np.random.default_rng(0)
    parts = [slice(None)] if strata is None else [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    totals = (_totals(counts[part], groups[part], rng, strata is not None) for part in parts)
    values = sum(f1(total.reshape(-1, len(tables), 3)) for total in totals) @ np.array(weights) / len(parts)
    return Interval(float(values[0]), *np.quantile(values[1:], [0.025, 0.975]).tolist())


def _totals(counts: np.ndarray, groups: np.ndarray, rng: np.random.Generator, is_stratum: bool) -> np.ndarray:
    """The sum of the rows, followed by the sum of each resample."""
    ids = np.unique(groups, return_inverse=True)[1]
    units = np.column_stack([np.bincount(ids, column) for column in counts.T])
    # Few rows are distinct, so it is enough to draw how often each occurs, however many items there are.
    rows, sizes = np.unique(units, axis=0, return_counts=True)
    n_drawn = max(len(units) - is_stratum, 1)  # Drawing one fewer corrects a small stratum's variance (Rao and Wu).
    n_parts = 1 + _N_DRAWS * len(rows) // _CELLS_AT_ONCE
    draws = (rng.multinomial(n_drawn, sizes / len(units), -(-_N_DRAWS // n_parts)) @ rows for _ in range(n_parts))
    return np.vstack([sizes @ rows, *draws])[: 1 + _N_DRAWS]

"""Ragged arrays: rows of different lengths laid end to end, where row k is `starts[k] : starts[k + 1]`."""

import itertools
from collections.abc import Sequence, Sized

import numpy as np


def starts_of(rows: Sequence[Sized]) -> np.ndarray:
    """Where each row starts when the rows are laid end to end, and the total length."""
    if len(rows) == 1:  # the fast path for a single sentence
        return np.array((0, len(rows[0])), np.int64)
    return np.fromiter(itertools.accumulate(map(len, rows), initial=0), np.int64, len(rows) + 1)


def ranges(begins: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """The ranges `begins[i] : begins[i] + lengths[i]`, laid end to end."""
    return np.arange(lengths.sum()) + np.repeat(begins - np.cumsum(lengths) + lengths, lengths)


def cut_evenly(starts: np.ndarray, size: int) -> list[tuple[int, int]]:
    """Cut the rows into runs of about `size` items each, as (first row, row after the last)."""
    if starts[-1] <= size:
        return [(0, len(starts) - 1)]
    cuts = np.searchsorted(starts, np.arange(size, starts[-1], size))
    return list(itertools.pairwise(sorted({0, *cuts.tolist(), len(starts) - 1})))

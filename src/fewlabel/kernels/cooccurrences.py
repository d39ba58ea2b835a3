"""Counting word co-occurrences, as sparse matrices."""

import numpy as np

from fewlabel.kernels.compiler import kernel


@kernel
def group_cooccurrences(
    entries: np.ndarray,
    contexts: np.ndarray,
    offsets: np.ndarray,
    stride: int,
    ends: np.ndarray,
    columns: np.ndarray,
) -> None:
    """Group the contexts of all positions by the position's entry (a counting sort), leaving out entry 0.

    Context c at offset k is column `k * stride + c`. `ends[entry]` starts where the entry's columns begin, and is left
    where they end.
    """
    for position in range(len(entries)):
        entry = np.uintp(entries[position])
        if entry:
            for k in range(len(offsets)):
                context = contexts[np.uintp(min(max(position + offsets[k], 0), len(contexts) - 1))]
                columns[np.uintp(ends[entry] + k)] = k * stride + context
            ends[entry] += len(offsets)


@kernel
def add_up(
    starts: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
    scratch: np.ndarray,
    sum_starts: np.ndarray,
    sum_columns: np.ndarray,
    sum_counts: np.ndarray,
) -> None:
    """Sum sparse matrices, and also the repeated entries within them. `starts` has a row per matrix.

    `scratch` holds a zero per column, and `sum_columns` has one spare entry.
    """
    n = sum_starts[0] = 0
    for row in range(len(sum_starts) - 1):
        for part in range(len(starts)):
            for i in range(starts[part, row], starts[part, row + 1]):
                column = sum_columns[np.uintp(n)] = columns[np.uintp(i)]
                n += scratch[column] == 0
                scratch[column] += counts[np.uintp(i)]
        for i in range(sum_starts[row], n):
            sum_counts[np.uintp(i)] = scratch[sum_columns[np.uintp(i)]]
            scratch[sum_columns[np.uintp(i)]] = 0
        sum_starts[row + 1] = n

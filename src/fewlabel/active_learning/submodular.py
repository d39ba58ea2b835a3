"""Greedy weighted coverage: each next item is the one that adds the most for its cost.

What an item covers is then worth less to the others, which keeps the chosen items unlike each other.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from fewlabel.numerics.csr import CSRMatrix


def greedy_coverage(covers: CSRMatrix, worth: np.ndarray, costs: np.ndarray) -> Iterator[int]:
    """Every row, best first. Row i covers column j as far as `covers[i, j]`, and the furthest row counts."""
    covered = np.zeros(covers.n_columns, np.float32)
    # Gains only fall, so a row's last known gain is a bound, and few rows are ever looked at again.
    queue = list(zip((-(covers @ worth) / costs).tolist(), range(len(covers)), strict=True))
    heapq.heapify(queue)
    while queue:
        row = heapq.heappop(queue)[1]
        entries = slice(covers.starts[row], covers.starts[row + 1])
        columns, values = covers.columns[entries], covers.values[entries]
        place = (-float((np.maximum(values - covered[columns], 0) * worth[columns]).sum() / costs[row]), row)
        if queue and place > queue[0]:
            heapq.heappush(queue, place)
        else:
            covered[columns] = np.maximum(covered[columns], values)
            yield row

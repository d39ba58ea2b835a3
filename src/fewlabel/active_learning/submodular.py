"""Submodular selection by lazy greedy coverage: each next item is the one that adds the most for its cost.

What an item covers is then worth less to the others, which keeps the chosen items unlike each other.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from fewlabel.numerics.csr import CSRMatrix


def greedy_coverage(covers: CSRMatrix, worth: np.ndarray, costs: np.ndarray) -> Iterator[int]:
    """Yield every row, best first. Row i covers column j by `covers[i, j]`, and only the largest cover counts."""
    covered = np.zeros(covers.n_columns, np.float32)
    # Gains can only fall, so a row's last known gain is an upper bound, and few rows are ever evaluated again.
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

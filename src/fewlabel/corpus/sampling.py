"""Bottom-k sampling: each item has a random ticket, and the lowest tickets win.

A smaller sample is therefore part of a larger one, and a stream can be sampled in one pass with bounded memory.
"""

import heapq
import math
from typing import Generic, TypeVar

import numpy as np

Item = TypeVar("Item")


class Reservoir(Generic[Item]):
    """Holds the items with the lowest tickets whose costs fit a budget, but at least `min_items` of them."""

    def __init__(self, budget: float, max_items: float = math.inf, min_items: int = 0) -> None:
        self._room, self._max_items, self._min_items = budget, max_items, min_items
        self._items: dict[float, Item] = {}
        self._costs: dict[float, float] = {}
        self._heap: list[float] = []  # negated tickets, so that the next to be evicted comes first
        self.lowest_losing = math.inf  # an item with this ticket or a higher one is not worth preparing

    def offer(self, ticket: float, cost: float, item: Item) -> None:
        """Offer an item. Of several items with the same ticket, only the first counts."""
        items = self._items
        if ticket >= self.lowest_losing or ticket in items:
            return
        items[ticket], self._costs[ticket] = item, cost
        self._room -= cost
        heapq.heappush(self._heap, -ticket)
        while (self._room < 0 or len(items) > self._max_items) and len(items) > self._min_items:
            self.lowest_losing = loser = -heapq.heappop(self._heap)
            self._room += self._costs.pop(loser)
            del items[loser]

    def items(self) -> list[Item]:
        """The sample, with the lowest ticket first."""
        return [self._items[ticket] for ticket in sorted(self._items)]


def sample_rows(reservoir: Reservoir[int], costs: np.ndarray, seed: int) -> np.ndarray:
    """The indices of a uniform sample of rows with these costs, in a random order."""
    for row, ticket in enumerate(np.random.default_rng(seed).random(len(costs))):
        if ticket < reservoir.lowest_losing:
            reservoir.offer(float(ticket), float(costs[row]), row)
    return np.array(reservoir.items(), int)


def sample_share(tickets: np.ndarray, share: float, classes: np.ndarray | None = None) -> np.ndarray:
    """The sorted indices of a share of the items, rounded up. Given `classes`, it is that share of each class."""
    classes = np.zeros(len(tickets), int) if classes is None else classes
    order = np.lexsort((tickets, classes))
    ranks = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return np.sort(order[ranks < share * np.bincount(classes)[classes[order]]])

"""Bottom-k sampling: each item has a random ticket, and the lowest tickets win.

A smaller sample is therefore part of a larger one, and a stream can be sampled in one pass with bounded memory.
"""

import collections
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

Item = TypeVar("Item")
Batch = TypeVar("Batch")

_SLACK = 0.5  # the share of a budget by which a stream may overrun it before it is thinned


class Budget(NamedTuple):
    """What a sample may cost in all. It has `min_items` whatever they cost."""

    cost: int
    max_items: int = sys.maxsize
    min_items: int = 0

    def split(self, tickets: np.ndarray, costs: np.ndarray) -> list[np.ndarray]:
        """The indices of the winners and of the losers, lowest ticket first. Of equal tickets only the first counts."""
        order = np.unique(tickets, return_index=True)[1]
        n_affordable = int(np.searchsorted(np.cumsum(costs[order]), self.cost, side="right"))
        return np.split(order, [max(min(n_affordable, self.max_items), self.min_items)])


def sample_stream(
    ticketed: Iterable[tuple[float, Item]],
    budget: Budget,
    pack: Callable[[Iterator[Item]], Iterable[tuple[Batch, np.ndarray]]],
    select: Callable[[Batch, np.ndarray], Batch],
) -> list[tuple[Batch, np.ndarray]]:
    """The winners in the stream's order, as batches with their tickets.

    `pack` turns items into batches, each with its items' costs, and `select` applies a mask to a batch. An item that
    can no longer win never reaches `pack`, so it is not even tokenised.
    """
    waiting: collections.deque[float] = collections.deque()
    held: list[tuple[Batch, np.ndarray, np.ndarray]] = []
    lowest_losing, new_cost, n_new = np.inf, 0, 0

    def candidates() -> Iterator[Item]:
        for ticket, item in ticketed:
            if ticket < lowest_losing:
                waiting.append(ticket)
                yield item

    for batch, costs in pack(candidates()):
        held.append((batch, np.array([waiting.popleft() for _ in costs]), costs))
        new_cost, n_new = new_cost + costs.sum(), n_new + len(costs)
        if new_cost > _SLACK * budget.cost or n_new > _SLACK * budget.max_items:
            lowest_losing, new_cost, n_new = _thin(held, budget, select, lowest_losing), 0, 0
    if held:
        _thin(held, budget, select, lowest_losing)
    return [(batch, tickets) for batch, tickets, _ in held]


def _thin(
    held: list[tuple[Batch, np.ndarray, np.ndarray]],
    budget: Budget,
    select: Callable[[Batch, np.ndarray], Batch],
    lowest_losing: float,
) -> float:
    """Drop the losers, a batch at a time to save memory. Returns the lowest ticket that is now known to lose."""
    all_tickets, all_costs = (np.concatenate([part[i] for part in held]) for i in (1, 2))
    winners, losers = budget.split(all_tickets, all_costs)
    wins = np.zeros(len(all_tickets), bool)
    wins[winners] = all_tickets[winners] < lowest_losing  # `pack` may have read ahead of the last thinning
    for index, (batch, tickets, costs) in enumerate(held):
        kept, wins = np.split(wins, [len(tickets)])
        if not kept.all():
            held[index] = select(batch, kept), tickets[kept], costs[kept]
    held[:] = [part for part in held if len(part[1])]
    return min([lowest_losing, *all_tickets[losers[:1]].tolist()])


def sample_share(tickets: np.ndarray, share: float, classes: np.ndarray | None = None) -> np.ndarray:
    """The sorted indices of that share of the items, rounded up; or given `classes`, of each class."""
    classes = np.zeros(len(tickets), int) if classes is None else classes
    order = np.lexsort((tickets, classes))
    ranks = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    return np.sort(order[ranks < share * np.bincount(classes)[classes[order]]])

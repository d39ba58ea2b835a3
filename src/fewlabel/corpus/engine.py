"""Map-reduce over shards: the interface of an engine, the engine that uses threads, and deterministic sums."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from fewlabel.numerics.threads import ordered_map, thread_count

Item = TypeVar("Item")
Result = TypeVar("Result")


class Engine(Protocol):
    def map(self, function: Callable[[Item], Result], items: Sequence[Item], max_threads: int) -> Iterator[Result]:
        """Yield the results in the order of the items. `function` must be pure and picklable.

        `max_threads` is the most threads that this machine's memory should have to bear.
        """


class Threads:
    def __init__(self, n_jobs: int | None) -> None:
        self._n_threads = thread_count(n_jobs)

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], max_threads: int) -> Iterator[Result]:
        return ordered_map(function, items, min(self._n_threads, max_threads))


def in_groups(items: Sequence[Item]) -> list[Sequence[Item]]:
    """Group the items so that each task sums several. Few results then travel, and there are still many tasks.

    The groups depend only on the number of items, so every engine adds the same numbers in the same order.
    """
    size = max(1, round(math.sqrt(len(items)) / 3))
    return [items[first : first + size] for first in range(0, len(items), size)]


def merged(parts: Iterable[Item], merge: Callable[[list[Item]], Item], size: Callable[[Item], int], least: int) -> Item:
    """Sum sparse parts. They are held back until they are worth a merge, since each merge copies the sum so far."""
    held: list[Item] = []
    for part in parts:
        held.append(part)
        if sum(map(size, held[1:])) > max(least, size(held[0]) // 2):
            held = [merge(held)]
    return held[0] if len(held) == 1 else merge(held)

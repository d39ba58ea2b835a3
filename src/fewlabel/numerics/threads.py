"""An ordered map over a thread pool. Results come in the order of the inputs, so sums do not depend on the pool."""

import collections
import itertools
import numbers
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from fewlabel.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(n_jobs: int | None) -> int:
    """The number of threads for `n_jobs`. None and -1 mean every available core, -2 all but one, and so on."""
    if n_jobs is not None and (not isinstance(n_jobs, numbers.Integral) or n_jobs == 0):
        raise InputError(f"Cannot run on {n_jobs!r} threads. Give a number from 1 up, or -1 for all cores.")
    if n_jobs is not None and n_jobs > 0:
        return int(n_jobs)
    n_cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(1, n_cores + 1 + (n_jobs or -1))


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None) -> Iterator[Result]:
    """Like `map`. Items are taken only as threads come free, so neither they nor the results pile up."""
    items = iter(items)
    head = list(itertools.islice(items, 2))
    if len(head) < 2 or (n_threads := thread_count(n_jobs)) == 1:
        yield from map(function, itertools.chain(head, items))
        return
    pool = ThreadPoolExecutor(n_threads)
    pending: collections.deque[Future[Result]] = collections.deque()
    try:
        for item in itertools.chain(head, items):
            pending.append(pool.submit(function, item))
            if len(pending) > n_threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

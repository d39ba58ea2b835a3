"""Pool-based active learning: the steps from a stream of items to a short list.

1. `pool` holds a bounded sample of the distinct items that are not labelled yet.
2. `outliers` sets aside those unlike the rest, such as lines in another language. A model is unsure of them, and
   learns little from them.
3. The task ranks the others, by how much of the model's uncertainty each would resolve (`submodular`).
4. `NearDuplicates` passes over an item that nearly repeats a chosen one.
"""

import itertools
import numbers
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from fewlabel.active_learning.outliers import find_outliers
from fewlabel.active_learning.pool import Entry, pool_of
from fewlabel.active_learning.sources import Stream, items_of, labelled_of
from fewlabel.errors import InputError
from fewlabel.text.duplicates import NearDuplicates

# Beyond this share of the pool, the outliers are a real part of the data, such as its second language.
_MANY_OUTLIERS = 0.25


def check_count(n: Any) -> None:
    if not isinstance(n, numbers.Integral) or int(n) < 0:
        raise InputError(f"Cannot suggest {n!r} items. Give a whole number, such as 50.")


def choose(
    items: Any, exclude: Any, n: int, stream: Stream, ranked: Callable[[list[Entry]], Iterator[int]]
) -> list[Any]:
    """Choose up to `n` texts or token lists. `ranked` yields the indices of the entries it is given, best first."""
    check_count(n)
    pool, duplicates = pool_of(items_of(items, stream), labelled_of(exclude, stream), n), NearDuplicates()
    is_outlier = find_outliers([entry.text for entry in pool])

    def best(members: np.ndarray) -> Iterator[Any]:
        entries = list(itertools.compress(pool, members))
        for index in ranked(entries) if entries else ():
            if duplicates.admits(entries[index].text):
                yield entries[index].item

    n_outliers = int(n * is_outlier.mean()) if is_outlier.sum() > _MANY_OUTLIERS * len(pool) else 0
    usual = best(~is_outlier)
    preferred = itertools.chain(itertools.islice(usual, n - n_outliers), best(is_outlier), usual)
    return list(itertools.islice(preferred, n))

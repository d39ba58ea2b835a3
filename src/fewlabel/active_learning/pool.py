"""The pool to choose from: a bottom-k sample of the items, which fits in memory however many there are."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import xxhash

from fewlabel.corpus.sampling import Reservoir
from fewlabel.io.readers.records import text_of
from fewlabel.text.duplicates import NO_LETTERS, text_keys

MAX_ITEMS, _MAX_CHARACTERS = 100_000, 20_000_000
_ITEMS_PER_CHOICE = 4  # the pool has at least this many items per item asked for, however large they are
_MAX_LENGTH = 500_000  # characters; nobody would label a longer text as one item


class Entry(NamedTuple):
    """An item as it was given, and its text."""

    item: Any
    text: str


def pool_of(items: Iterable[Any], labelled: Iterable[Any], n: int) -> list[Entry]:
    """Sample one item per group of duplicates, in random order, without `labelled` ones and those with no words."""
    unwanted = np.append(text_keys(text_of(item, "exclude") for item in labelled), NO_LETTERS)
    entries = _sample(items, n)
    keys = text_keys(entry.text for entry in entries)
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return [entries[i] for i in firsts[~np.isin(keys[firsts], unwanted)].tolist()]


def reservoir_for(n: int, budget: int) -> Reservoir[Any]:
    """A reservoir for a pool from which `n` items will be chosen."""
    return Reservoir(budget, MAX_ITEMS, _ITEMS_PER_CHOICE * n)


def _sample(items: Iterable[Any], n: int) -> list[Entry]:
    """Keep the items whose texts have the highest hashes, so that neither their order nor their duplicates matter."""
    reservoir = reservoir_for(n, _MAX_CHARACTERS)
    for item in items:
        text = item if type(item) is str else text_of(item, "items")
        ticket = -xxhash.xxh3_64_intdigest(text.encode(errors="surrogatepass"))
        if ticket < reservoir.lowest_losing and len(text) <= _MAX_LENGTH:
            reservoir.offer(ticket, len(text), (item, text))
    return list(map(Entry._make, reversed(reservoir.items())))  # making entries only for the winners is faster

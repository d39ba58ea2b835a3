"""A sample of the items that fits in memory however many there are."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import xxhash

from fewlabel.corpus.sampling import Reservoir
from fewlabel.errors import InputError
from fewlabel.text.duplicates import NO_LETTERS, text_keys

MAX_ITEMS, _MAX_CHARACTERS = 100_000, 20_000_000
_ITEMS_A_CHOICE = 4  # however large the items or the number asked for
_LONGEST = 500_000  # characters, which nobody would label as one item


class Entry(NamedTuple):
    """An item as it was given, and as a text."""

    item: Any
    text: str


def pool_of(items: Iterable[Any], labelled: Iterable[Any], n: int) -> list[Entry]:
    """One of each group of duplicates, unless it is `labelled` or has no letter or digit. The order is random."""
    unwanted = np.append(text_keys(_text_of(item, "exclude") for item in labelled), NO_LETTERS)
    entries = _sample(items, n)
    keys = text_keys(entry.text for entry in entries)
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return [entries[i] for i in firsts[~np.isin(keys[firsts], unwanted)].tolist()]


def reservoir_for(n: int, budget: int) -> Reservoir[Any]:
    """For a pool to choose `n` items from."""
    return Reservoir(budget, MAX_ITEMS, _ITEMS_A_CHOICE * n)


def _sample(items: Iterable[Any], n: int) -> list[Entry]:
    """The items whose texts have the highest hashes, so neither their order nor their duplicates matter."""
    reservoir = reservoir_for(n, _MAX_CHARACTERS)
    for item in items:
        text = item if type(item) is str else _text_of(item, "items")
        ticket = -xxhash.xxh3_64_intdigest(text.encode(errors="surrogatepass"))
        if ticket < reservoir.lowest_losing and len(text) <= _LONGEST:
            reservoir.offer(ticket, len(text), (item, text))
    return list(map(Entry._make, reversed(reservoir.items())))  # entries for the winners only, which is faster


def _text_of(item: Any, name: str) -> str:
    """A token is a word, or a word and its further columns."""
    if isinstance(item, str):
        return item
    if not isinstance(item, Mapping):
        with contextlib.suppress(TypeError, LookupError):
            return " ".join([token if isinstance(token, str) else token[0] for token in item])
    raise InputError(f"{name} holds {item!r:.60}. Each item must be a text or a list of tokens.")

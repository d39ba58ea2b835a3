"""A sample of the items that fits in memory however many there are."""

import heapq
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
import xxhash

from fewlabel.classifier.selection.copies import NO_LETTERS, letter_keys
from fewlabel.corpus.source import Corpus, as_source
from fewlabel.errors import InputError

MOST_ITEMS, _MOST_CHARACTERS = 100_000, 20_000_000
ITEMS_A_CHOICE = 4  # however large the items or the number asked for
_LONGEST = 500_000  # characters, which nobody would label as one item


class Entry(NamedTuple):
    """An item as it was given, and as a text."""

    item: Any
    text: str


def source_of(items: Any, name: str) -> Corpus | Iterator[Any]:
    """A path or a `Corpus` as a `Corpus`, and anything else as checked texts and token lists."""
    if getattr(items, "ndim", 1) != 1 and not isinstance(items, np.ndarray):
        raise InputError(f"{name} is a table or a matrix, and the model reads text. Pass a column of texts.")
    return as_source(items)


def pool_of(items: Iterable[Any], labelled: Iterable[Any], n: int) -> list[Entry]:
    """One of each group of copies, unless it is `labelled` or has no letter or digit. The order is random."""
    entries = _sample(items, ITEMS_A_CHOICE * n)
    keys = letter_keys(entry.text for entry in entries)
    unwanted = np.append(letter_keys(_text_of(item, "exclude") for item in labelled), NO_LETTERS)
    firsts = np.sort(np.unique(keys, return_index=True)[1])
    return [entries[i] for i in firsts[~np.isin(keys[firsts], unwanted)].tolist()]


def _sample(items: Iterable[Any], least: int) -> list[Entry]:
    """The items whose texts have the highest hashes, so neither their order nor their copies matter."""
    kept: dict[int, Entry] = {}
    tickets: list[int] = []
    losing, n_characters = -1, 0
    for item in items:
        text = item if type(item) is str else _text_of(item, "items")
        ticket = xxhash.xxh3_64_intdigest(text.encode(errors="surrogatepass"))
        if ticket <= losing or ticket in kept or len(text) > _LONGEST:
            continue
        kept[ticket] = Entry(item, text)
        heapq.heappush(tickets, ticket)
        n_characters += len(text)
        while len(kept) > least and (len(kept) > MOST_ITEMS or n_characters > _MOST_CHARACTERS):
            losing = heapq.heappop(tickets)
            n_characters -= len(kept.pop(losing).text)
    return [kept[ticket] for ticket in sorted(tickets)]


def _text_of(item: Any, name: str) -> str:
    """A token is a word, or a word and its further columns."""
    if isinstance(item, str):
        return item
    try:
        return " ".join([token if isinstance(token, str) else token[0] for token in item])
    except (TypeError, LookupError):
        raise InputError(f"{name} holds {item!r:.60}. Each item must be a text or a list of tokens.") from None

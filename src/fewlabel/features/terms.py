"""Texts as counts of their terms: lower-cased words, or characters and their pairs in unspaced scripts.

Stored models hold the keys of terms, so the keys that a text gives must never change.
"""

import dataclasses
import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fewlabel.engines.threads import ordered_map
from fewlabel.features.sparse import Rows, stacked
from fewlabel.kernels import terms as kernels
from fewlabel.kernels import words
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.keys import KeyTable, number

_BATCH_CHARACTERS = 1 << 19
_WIDTH_VARIANTS = range(0xFF01, 0xFFA0)


@functools.cache
def _folded() -> np.ndarray:
    table = character_table()
    kind = table[:, words.KIND]
    is_symbol = (kind == words.MARK) & (table[:, words.SHAPE] == ord("s"))  # emoji carry much in short texts
    folded = np.arange(len(table), dtype=np.int32) + table[:, words.LOWER]
    folded[(kind <= words.MARK) & ~is_symbol] = 0
    folded[(kind == words.UNSPACED) | is_symbol] |= kernels.ALONE
    folded[kind == words.COMBINING] |= kernels.ATTACHED
    folded[ord("ς")] = ord("σ")
    # Full NFKC normalisation of Japanese takes many times as long as everything else.
    for variant in _WIDTH_VARIANTS:
        folded[variant] = folded[ord(unicodedata.normalize("NFKC", chr(variant)))]
    return folded


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Runs of texts that are small enough to stay in cache. There is always at least one."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text) + 1
    yield batch


def keys_of(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The key of every term in order, and where each text's keys end."""
    texts = [text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts]
    text = code_points("\n".join([*texts, ""]))
    ends = np.fromiter(itertools.accumulate(len(text) + 1 for text in texts), np.int64, len(texts))
    keys = np.empty(2 * len(text), np.uint64)
    kernels.key_terms(text, ends, _folded(), keys)
    return keys[: ends[-1] if texts else 0], ends


def located_terms(text: str) -> tuple[str, np.ndarray, np.ndarray]:
    """The text with its accents composed; and per term in order, its key, and its start and end there."""
    text = unicodedata.normalize("NFC", text)
    folded = _folded().take(code_points(text), mode="clip")
    is_base = (folded < kernels.ATTACHED) | (folded >= kernels.ALONE)
    alone = (folded >= kernels.ALONE)[np.maximum.accumulate(is_base * np.arange(len(text)))]
    in_words = np.flatnonzero(np.diff((folded != 0) & ~alone, prepend=False, append=False)).reshape(-1, 2)
    singles, pairs = np.flatnonzero(alone)[:, None], np.flatnonzero(alone[:-1] & alone[1:])[:, None]
    extents = np.vstack([in_words, singles + np.array([0, 1]), pairs + np.array([0, 2])])
    return text, keys_of([text])[0], extents[np.lexsort(extents.T)]


def copy_groups(rows: Rows, terms: np.ndarray | None) -> np.ndarray:
    """A key per document, shared by those with the same terms and counts, in any order."""
    names = rows.columns.astype(np.uint64) << np.uint64(32) if terms is None else terms[rows.columns]
    entries = names ^ rows.values.view(np.uint32)
    for _ in range(2):
        entries = (entries ^ entries >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(entries)])[rows.starts])


def _counted(ids: np.ndarray, ends: np.ndarray, n_terms: int) -> Rows:
    starts, counts = np.empty(len(ends) + 1, np.int64), np.empty(len(ids), np.float32)
    kernels.count_terms(ids, ends, np.zeros(n_terms + 1, np.int32), starts, counts)
    return Rows(starts, ids[: starts[-1]], counts[: starts[-1]], n_terms)


class Counted(NamedTuple):
    """A row of counts per text, and the key of each column."""

    rows: Rows
    keys: np.ndarray

    def select(self, chosen: np.ndarray) -> "Counted":
        """These rows, and only their terms."""
        rows = self.rows[chosen]
        ids, firsts = number(keys := self.keys[rows.columns])
        return Counted(Rows(rows.starts, ids, rows.values, len(firsts)), keys[firsts])


def counted_batches(texts: Iterable[str], n_jobs: int | None) -> Iterator[Counted]:
    """The counts of run after run of texts, each over its own terms."""

    def count(batch: list[str]) -> Counted:
        keys, ends = keys_of(batch)
        ids, firsts = number(keys)
        return Counted(_counted(ids + 1, ends, len(firsts)), keys[firsts])

    return ordered_map(count, batches(texts), n_jobs)


def merged(parts: list[Counted], n_jobs: int | None) -> Counted:
    """All the rows over one list of terms, which starts with the first part's. Later parts are used up."""
    keys = np.concatenate([part.keys for part in parts])
    ids, firsts = number(keys)
    for rows, part_keys in parts:
        rows.columns[:], ids = ids.take(rows.columns), ids[len(part_keys) :]
    counts = stacked(*(part.rows for part in parts))
    return Counted(dataclasses.replace(counts, n_columns=len(firsts), n_jobs=n_jobs), keys[firsts])


def count_all(texts: Iterable[str], n_jobs: int | None) -> Counted:
    return merged(list(counted_batches(texts, n_jobs)), n_jobs)


class Vocabulary:
    """A fixed list of terms, as keys."""

    def __init__(self, keys: np.ndarray) -> None:
        self.keys = keys
        self._table = KeyTable(keys)

    def count(self, texts: list[str]) -> Rows:
        """A row of counts per text. Other terms are left out."""
        keys, ends = keys_of(texts)
        return _counted(self._table.find(keys), ends, len(self.keys))

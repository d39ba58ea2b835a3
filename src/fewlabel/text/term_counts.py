"""Bags of words: texts as rows that count their terms."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import terms as kernels
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.numerics.threads import ordered_map
from fewlabel.text.keys import KeyTable, number
from fewlabel.text.terms import batches, keys_of


def _counted(ids: np.ndarray, ends: np.ndarray, n_terms: int) -> CSRMatrix:
    starts, counts = np.empty(len(ends) + 1, np.int64), np.empty(len(ids), np.float32)
    kernels.count_terms(ids, ends, np.zeros(n_terms + 1, np.int32), starts, counts)
    return CSRMatrix(starts, ids[: starts[-1]], counts[: starts[-1]], n_terms)


class Counted(NamedTuple):
    """A row of counts per text, and the key of each column."""

    rows: CSRMatrix
    keys: np.ndarray

    def select(self, chosen: np.ndarray) -> "Counted":
        """These rows, and only their terms."""
        rows = self.rows[chosen]
        ids, firsts = number(keys := self.keys[rows.columns])
        return Counted(CSRMatrix(rows.starts, ids, rows.values, len(firsts)), keys[firsts])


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

    def count(self, texts: list[str]) -> CSRMatrix:
        """A row of counts per text. Other terms are left out."""
        keys, ends = keys_of(texts)
        return _counted(self._table.find(keys), ends, len(self.keys))

"""Bags of terms: texts as sparse rows that count their words, symbols, pairs and character n-grams."""

import dataclasses
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import terms as kernels
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.numerics.threads import ordered_map
from fewlabel.text.keys import KeyTable, number
from fewlabel.text.terms import NGRAM, PAIR, SYMBOL, TermRules, Terms, batches, kinds_of, ngrams_of

UNKNOWN = np.uint64(1 << 62)  # the key of the column that counts the tokens that a vocabulary lacks. It is a symbol's.
_LEAST_WORD = np.uint64(1 << 63)  # the keys of symbols are smaller, and those of pairs and n-grams are below UNKNOWN


def _count(ids: np.ndarray, ends: np.ndarray, n_terms: int) -> CSRMatrix:
    starts, counts = np.empty(len(ends) + 1, np.int64), np.empty(len(ids), np.float32)
    kernels.count_terms(ids, ends, np.zeros(n_terms + 1, np.int32), starts, counts)
    return CSRMatrix(starts, ids[: starts[-1]], counts[: starts[-1]], n_terms)


class Counted(NamedTuple):
    """A row of counts per text; and per column, its key and its spelling, which is blank for a pair."""

    rows: CSRMatrix
    keys: np.ndarray
    spellings: np.ndarray

    def select(self, chosen: np.ndarray | slice) -> "Counted":
        """These rows, and only their terms."""
        rows = self.rows[chosen]
        ids, firsts = number(self.keys[rows.columns])
        columns = rows.columns[firsts]
        return Counted(
            CSRMatrix(rows.starts, ids, rows.values, len(firsts)), self.keys[columns], self.spellings[columns]
        )


def counted_batches(
    texts: Iterable[str], n_jobs: int | None, rules: TermRules, known_pairs: KeyTable | None = None
) -> Iterator[Counted]:
    """The counts of batch after batch of texts, each over its own terms. Given `known_pairs`, no others count."""

    def count(batch: list[str]) -> Counted:
        terms = Terms(batch, rules)
        is_counted = terms.keys != 0
        if known_pairs is not None and rules.pairs:
            is_counted[1::2] = known_pairs.find(terms.keys[1::2]) > 0
        places = np.flatnonzero(is_counted)
        ids, firsts = number(keys := terms.keys[places])
        rows = _count(ids + 1, places.searchsorted(terms.ends), len(firsts))
        return Counted(rows, keys[firsts], terms.spellings(places[firsts]))

    return ordered_map(count, batches(texts), n_jobs)


def merged(parts: list[Counted], n_jobs: int | None) -> Counted:
    """All the rows over one list of terms, which starts with the first part's. Later parts are used up."""
    keys = np.concatenate([part.keys for part in parts])
    ids, firsts = number(keys)
    spellings = np.empty((len(firsts), parts[0].spellings.shape[1]), np.uint16)
    for part in parts:
        own, ids = np.split(ids, [len(part.keys)])
        part.rows.columns[:], spellings[own] = own.take(part.rows.columns), part.spellings
    counts = stacked(*(part.rows for part in parts))
    return Counted(dataclasses.replace(counts, n_columns=len(firsts), n_jobs=n_jobs), keys[firsts], spellings)


def count_all(texts: Iterable[str], n_jobs: int | None) -> tuple[CSRMatrix, np.ndarray]:
    """A row of counts of words per text, and the key of each column."""
    return merged(list(counted_batches(texts, n_jobs, TermRules())), n_jobs)[:2]


class Vocabulary:
    """A fixed list of terms, as keys. It reads only the kinds of term that it has.

    A token that it lacks counts as UNKNOWN and as its character n-grams, if it has those columns.
    """

    def __init__(self, keys: np.ndarray, normalised: bool = True) -> None:
        self.keys, self._table = keys, KeyTable(keys)
        present = np.bincount(kinds_of(keys[keys != UNKNOWN]), minlength=NGRAM + 1) > 0
        self.rules = TermRules(bool(present[SYMBOL]), bool(present[PAIR]), bool(present[NGRAM]), normalised)
        self._unknown = int(self._table.find(np.array([UNKNOWN]))[0])

    def count(self, texts: list[str]) -> CSRMatrix:
        """A row of counts per text."""
        terms = Terms(texts, self.rules)
        ids, missing = self._ids(terms.keys)
        if not (self.rules.spellings and len(missing)):
            return _count(ids, terms.ends, len(self.keys))
        ngrams, tokens = self.ngrams(terms.spellings(missing))
        places = missing[tokens]
        return _count(np.insert(ids, places, ngrams + 1), terms.ends + places.searchsorted(terms.ends), len(self.keys))

    def recount(self, counted: Counted) -> CSRMatrix:
        """What `count` would give for texts that were counted over other terms."""
        ids, missing = self._ids(counted.keys)
        spellings = counted.spellings[missing] if self.rules.spellings else counted.spellings[:0]
        known, (ngrams, tokens) = np.flatnonzero(ids), self.ngrams(spellings)
        places = np.append(known, missing[tokens]), np.append(ids[known] - 1, ngrams)
        mapping = ones_at(*places, shape=(len(ids), len(self.keys)))
        return CSRMatrix.of(counted.rows.to_scipy() @ mapping.to_scipy(), counted.rows.n_jobs)

    def locate(self, text: str) -> tuple[str, np.ndarray, np.ndarray]:
        """The text as it was read; and for each time that it counts for a column, the column and its start and end.

        An n-gram has the extent of its whole token.
        """
        terms = Terms([text], self.rules)
        ids, missing = self._ids(terms.keys)
        known, (ngrams, tokens) = np.flatnonzero(ids), self.ngrams(terms.spellings(missing))
        extents = terms.extents(np.append(known, missing[tokens]))
        return self.rules.prepared(text), np.append(ids[known] - 1, ngrams), extents

    def ngrams(self, spellings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The column of each known n-gram in these spellings, and the spelling that it is in."""
        keys, ends = ngrams_of(spellings)
        ids = self._table.find(keys)
        known = ids.nonzero()[0]
        return ids[known] - 1, ends.searchsorted(known, "right")

    def _ids(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """1 more than each key's column, or 0; and the places of the unknown tokens."""
        ids = self._table.find(keys)
        if not self._unknown:
            return ids, np.empty(0, np.int64)
        missing = (ids == 0).nonzero()[0]
        missing = missing[keys[missing] >= (UNKNOWN if self.rules.symbols else _LEAST_WORD)]
        ids[missing] = self._unknown
        return ids, missing


def ones_at(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> CSRMatrix:
    """A matrix that counts how often each place is given."""
    from scipy.sparse import csr_array

    return CSRMatrix.of(csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape))

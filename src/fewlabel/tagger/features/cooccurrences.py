"""Word co-occurrence counts: the sparse matrix that the word embeddings are made from."""

import itertools
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.engine import merged
from fewlabel.kernels import cooccurrences as kernels
from fewlabel.kernels.words import LOWERED, SHORT_SHAPE, SUFFIX
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.tagger.features.embeddings import Embeddings
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences

N_CONTEXT_WORDS = 4000
_N_SORTS = 1000  # any other neighbour counts by its shape and last two letters, hashed to one of this many sorts
N_CONTEXTS = 1 + N_CONTEXT_WORDS + _N_SORTS
_OFFSETS = np.array([-2, -1, 1, 2])
_N_COLUMNS = N_CONTEXTS * len(_OFFSETS)
_CELLS_A_MERGE = 20_000_000
_CELLS_A_BLOCK = 165_000_000  # at worst; text fills a third of them or fewer


def blocks_of(counts: np.ndarray) -> list[range]:
    """Split the vocabulary, given each entry's count, into blocks whose co-occurrences fit in memory."""
    max_cells = np.minimum(counts * len(_OFFSETS), _N_COLUMNS)
    block = np.cumsum(max_cells) // _CELLS_A_BLOCK
    return [range(*ends) for ends in itertools.pairwise([0, *(np.flatnonzero(np.diff(block)) + 1), len(counts)])]


class Cooccurrences(NamedTuple):
    """Sparse counts: a row per entry in a block of the vocabulary, and a column per offset and context."""

    starts: np.ndarray
    columns: np.ndarray
    counts: np.ndarray

    @classmethod
    def of(cls, sentences: Sentences, embeddings: Embeddings, contexts: KeyTable, block: range) -> "Cooccurrences":
        attributes = sentences.attributes()
        entries = embeddings.entries(attributes)
        counted = (entries >= max(block.start, 1)) & (entries < block.stop)
        rows = np.where(counted, entries + 1 - block.start, 0).astype(np.int32).take(sentences.words)  # from 1
        starts = np.r_[0, np.cumsum(np.bincount(rows, minlength=len(block) + 1)[1:])] * len(_OFFSETS)
        common = contexts.find(attributes[:, LOWERED])
        sorts = ((attributes[:, SHORT_SHAPE] + 3 * attributes[:, SUFFIX + 1]) % _N_SORTS).astype(np.int32)
        near = np.where(common, common, 1 + N_CONTEXT_WORDS + sorts).take(sentences.words)
        columns = np.empty(starts[-1], np.uint16)
        kernels.group_cooccurrences(rows, near, _OFFSETS, N_CONTEXTS, np.r_[0, starts[:-1]], columns)
        return cls._merge([cls(starts, columns, np.ones(len(columns), np.float32))])

    @classmethod
    def total(cls, parts: Iterable["Cooccurrences"]) -> "Cooccurrences":
        return merged(parts, cls._merge, lambda part: len(part.columns), _CELLS_A_MERGE)

    @classmethod
    def _merge(cls, parts: list["Cooccurrences"]) -> "Cooccurrences":
        starts, columns, counts = zip(*parts, strict=True)
        shifts = np.cumsum([0, *map(len, columns)])
        out = np.empty_like(starts[0]), np.empty(shifts[-1] + 1, np.uint16), np.empty(shifts[-1], np.float32)
        joined = np.stack(starts) + shifts[:-1, None], np.concatenate(columns), np.concatenate(counts)
        kernels.add_up(*joined, np.zeros(_N_COLUMNS), *out)
        return cls(out[0], out[1][: out[0][-1]].copy(), out[2][: out[0][-1]].copy())

    def rows(self, n_jobs: int | None) -> CSRMatrix:
        return CSRMatrix(self.starts, self.columns.astype(np.int32), self.counts, _N_COLUMNS, n_jobs)

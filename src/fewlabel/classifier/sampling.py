"""The memory budget of a fit. Past it, a fit takes a uniform sample of the raw documents."""

import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from fewlabel.corpus.sampling import Budget, sample_stream
from fewlabel.features.sparse import Rows
from fewlabel.features.terms import Counted, counted_batches

# What a fit may spend on the raw documents and on their terms, in bytes.
_DOCUMENTS_BUDGET, _TERMS_BUDGET = 1_300_000_000, 1_000_000_000
# What "auto" spends at its peak, which is more than any published method does.
_BYTES_A_COUNT = 45
_BYTES_A_DOCUMENT, _BYTES_A_DOCUMENT_AND_CLASS = 700, 300
_BYTES_A_TERM, _BYTES_A_TERM_AND_CLASS = 1200, 170


def most_terms(n_classes: int) -> int:
    return _TERMS_BUDGET // (_BYTES_A_TERM + _BYTES_A_TERM_AND_CLASS * n_classes)


def most_fits_at_once(labelled: Rows, raw: Rows, n_classes: int) -> int:
    """How many fits on these documents would together spend no more than the largest single one."""
    n_counts = len(labelled.values) + len(raw.values)
    documents = _BYTES_A_COUNT * n_counts + _bytes_a_document(n_classes) * (len(labelled) + len(raw))
    terms = _TERMS_BUDGET * min(raw.n_columns / most_terms(n_classes), 1)
    return max(1, int((_DOCUMENTS_BUDGET + _TERMS_BUDGET) / (documents + terms)))


def _bytes_a_document(n_classes: int) -> int:
    return _BYTES_A_DOCUMENT + _BYTES_A_DOCUMENT_AND_CLASS * n_classes


class Sampler:
    """Takes one sample. Afterwards `n_given` is the number of documents that it was taken from."""

    def __init__(self, n_classes: int, seed: int) -> None:
        self._bytes_a_document = _bytes_a_document(n_classes)
        self._random = np.random.default_rng(seed)
        self.n_given = 0

    def of_rows(self, lengths: np.ndarray) -> np.ndarray:
        """The indices of the rows to keep, given the number of values in each."""
        self.n_given, tickets = len(lengths), self._random.random(len(lengths))
        return np.sort(Budget(_DOCUMENTS_BUDGET).split(tickets, self._costs(lengths))[0])

    def of_texts(self, texts: Iterable[str], n_jobs: int | None) -> list[Counted]:
        """The counts of the sampled texts, in their own order."""

        def ticketed() -> Iterator[tuple[float, str]]:
            tickets = itertools.chain.from_iterable(self._random.random(1024).tolist() for _ in itertools.count())
            for pair in zip(tickets, texts, strict=False):
                self.n_given += 1
                yield pair

        def count(candidates: Iterator[str]) -> Iterator[tuple[Counted, np.ndarray]]:
            return ((part, self._costs(np.diff(part.rows.starts))) for part in counted_batches(candidates, n_jobs))

        return [part for part, _ in sample_stream(ticketed(), Budget(_DOCUMENTS_BUDGET), count, Counted.select)]

    def _costs(self, lengths: np.ndarray) -> np.ndarray:
        return _BYTES_A_COUNT * lengths.astype(np.int64) + self._bytes_a_document

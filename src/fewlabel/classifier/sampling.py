"""Reservoir sampling of the raw documents, which keeps a fit within its memory budget."""

import collections
import itertools
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from fewlabel.corpus.sampling import Reservoir, sample_rows
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.term_counts import Counted
from fewlabel.text.terms import batches, keys_of

# What a fit may spend on the raw documents and on their terms, in bytes.
_DOCUMENTS_BUDGET, _TERMS_BUDGET = 1_300_000_000, 1_000_000_000
# What "auto" spends at its peak, which is more than any published method does.
_BYTES_A_COUNT = 45
_BYTES_A_DOCUMENT, _BYTES_A_DOCUMENT_AND_CLASS = 700, 300
_BYTES_A_TERM, _BYTES_A_TERM_AND_CLASS = 1200, 170
_SLACK = 0.5  # the share of the budget that is read between two purges of the documents that have lost


def max_terms(n_classes: int) -> int:
    return _TERMS_BUDGET // (_BYTES_A_TERM + _BYTES_A_TERM_AND_CLASS * n_classes)


def max_fits_at_once(labelled: CSRMatrix, raw: CSRMatrix, n_classes: int) -> int:
    """How many fits on these documents would together spend no more than the largest single one."""
    n_counts = len(labelled.values) + len(raw.values)
    documents = _BYTES_A_COUNT * n_counts + _bytes_a_document(n_classes) * (len(labelled) + len(raw))
    terms = _TERMS_BUDGET * min(raw.n_columns / max_terms(n_classes), 1)
    return max(1, int((_DOCUMENTS_BUDGET + _TERMS_BUDGET) / (documents + terms)))


def _bytes_a_document(n_classes: int) -> int:
    return _BYTES_A_DOCUMENT + _BYTES_A_DOCUMENT_AND_CLASS * n_classes


class Sampler:
    """Takes one sample. Afterwards `n_given` is the number of documents that it was taken from."""

    def __init__(self, n_classes: int, seed: int) -> None:
        self._bytes_a_document, self._seed, self.n_given = _bytes_a_document(n_classes), seed, 0

    def of_rows(self, lengths: np.ndarray) -> np.ndarray:
        """The indices of the rows to keep, given the number of values in each."""
        self.n_given = len(lengths)
        return np.sort(sample_rows(Reservoir(_DOCUMENTS_BUDGET), self._costs(lengths), self._seed))

    def of_texts(self, texts: Iterable[str], count: Callable[[Iterable[str]], Iterator[Counted]]) -> list[Counted]:
        """The counts of the sampled texts, in their own order. A text that cannot win is not even tokenised."""
        reservoir, rng = Reservoir[None](_DOCUMENTS_BUDGET), np.random.default_rng(self._seed)
        waiting: collections.deque[float] = collections.deque()  # the tickets of the texts that are being counted
        parts: list[tuple[Counted, np.ndarray]] = []

        def candidates() -> Iterator[str]:
            tickets = itertools.chain.from_iterable(rng.random(1024).tolist() for _ in itertools.count())
            for text, ticket in zip(texts, tickets, strict=False):
                self.n_given += 1
                if ticket < reservoir.lowest_losing:
                    waiting.append(ticket)
                    yield text

        def purge() -> None:
            for index, (part, tickets) in enumerate(parts):
                if not (kept := tickets < reservoir.lowest_losing).all():
                    parts[index] = part.select(kept), tickets[kept]

        unpurged = 0
        for part in count(candidates()):
            costs = self._costs(np.diff(part.rows.starts)).tolist()
            tickets = [waiting.popleft() for _ in costs]
            for ticket, cost in zip(tickets, costs, strict=True):
                reservoir.offer(ticket, cost, None)
            parts.append((part, np.array(tickets)))
            if (unpurged := unpurged + sum(costs)) > _SLACK * _DOCUMENTS_BUDGET:
                purge()
                unpurged = 0
        purge()
        return [part for part, _ in parts]

    def kept_texts(self, texts: Iterable[str]) -> list[str]:
        """A sample as texts, for several fits to share. A text costs as if all of its words differed."""
        reservoir, rng = Reservoir[tuple[int, str]](_DOCUMENTS_BUDGET), np.random.default_rng(self._seed)
        for run in batches(texts):
            costs = self._costs(np.diff(keys_of(run)[1], prepend=0)).tolist()
            for offered in zip(rng.random(len(run)).tolist(), costs, enumerate(run, self.n_given), strict=True):
                reservoir.offer(*offered)
            self.n_given += len(run)
        return [text for _, text in sorted(reservoir.items())]

    def _costs(self, lengths: np.ndarray) -> np.ndarray:
        return _BYTES_A_COUNT * lengths.astype(np.int64) + self._bytes_a_document

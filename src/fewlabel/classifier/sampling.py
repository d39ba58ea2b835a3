"""How much of the raw documents a fit takes, so that its memory follows the model and not the corpus.

Past a budget, a fit takes a uniform sample. Each document draws a random ticket, and the lowest tickets that
fit the budget win. That needs one pass, and a document that cannot win any more is not even tokenised.
"""

import collections
import itertools
from collections.abc import Iterable, Iterator

import numpy as np

from fewlabel.features.sparse import Rows
from fewlabel.features.terms import Counted, counted_batches

# What a fit may spend on the raw documents and on their terms, in bytes.
_DOCUMENTS_BUDGET, _TERMS_BUDGET = 1_300_000_000, 1_000_000_000
# What "auto" spends at its peak, which is more than any published method does.
_BYTES_A_COUNT = 45
_BYTES_A_DOCUMENT, _BYTES_A_DOCUMENT_AND_CLASS = 700, 300
_BYTES_A_TERM, _BYTES_A_TERM_AND_CLASS = 1200, 170
_SLACK = 1.5  # how far the stream may overrun the budget before it is thinned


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
        self._losing = 1.0  # the lowest ticket that is known to lose
        self.n_given = 0

    def of_rows(self, lengths: np.ndarray) -> np.ndarray:
        """Which rows to keep, given the number of values in each."""
        self.n_given, tickets = len(lengths), self._random.random(len(lengths))
        return tickets < self._lowest_losing(tickets, lengths)

    def of_texts(self, texts: Iterable[str], n_jobs: int | None) -> list[Counted]:
        """The counts of the sampled texts, in their own order."""
        waiting: collections.deque[float] = collections.deque()
        parts: list[tuple[Counted, np.ndarray]] = []
        spent = 0
        for part in counted_batches(self._hopeful(texts, waiting), n_jobs):
            parts.append((part, np.array([waiting.popleft() for _ in range(len(part.rows))])))
            spent += self._costs(np.diff(part.rows.starts)).sum()
            if spent > _SLACK * _DOCUMENTS_BUDGET:
                self._thin(parts)
                spent = _DOCUMENTS_BUDGET
        self._thin(parts)
        return [part for part, _ in parts]

    def _hopeful(self, texts: Iterable[str], waiting: collections.deque[float]) -> Iterator[str]:
        """The texts that may still win. Their tickets go to `waiting`."""
        tickets = itertools.chain.from_iterable(self._random.random(1024).tolist() for _ in itertools.count())
        for text, ticket in zip(texts, tickets, strict=False):
            self.n_given += 1
            if ticket < self._losing:
                waiting.append(ticket)
                yield text

    def _thin(self, parts: list[tuple[Counted, np.ndarray]]) -> None:
        lengths = np.concatenate([np.diff(part.rows.starts) for part, _ in parts])
        losing = self._lowest_losing(np.concatenate([tickets for _, tickets in parts]), lengths)
        self._losing = min(self._losing, losing)
        for index, (part, tickets) in enumerate(parts):
            if not (kept := tickets < self._losing).all():
                parts[index] = part.select(kept), tickets[kept]

    def _lowest_losing(self, tickets: np.ndarray, lengths: np.ndarray) -> float:
        order = np.argsort(tickets)
        n_winners = np.searchsorted(np.cumsum(self._costs(lengths[order])), _DOCUMENTS_BUDGET, side="right")
        return float(tickets[order[n_winners]]) if n_winners < len(order) else 1.0

    def _costs(self, lengths: np.ndarray) -> np.ndarray:
        return _BYTES_A_COUNT * lengths.astype(np.int64) + self._bytes_a_document

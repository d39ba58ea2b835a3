"""Uncertainty sampling with submodular coverage: the items that settle the most uncertain words for their length.

A word's uncertainty is the chance that its likeliest label is wrong, summed over the pool. A common uncertain word
is therefore worth more than a rare one, and once a chosen item has it, it is worth little in any other.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fewlabel.active_learning.pool import Entry
from fewlabel.active_learning.selection import choose
from fewlabel.active_learning.sources import items_in
from fewlabel.active_learning.submodular import greedy_coverage
from fewlabel.chain.inference import forward_backward
from fewlabel.corpus.source import Corpus
from fewlabel.kernels.words import LOWERED
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.ragged import cut_evenly, starts_of
from fewlabel.numerics.threads import ordered_map
from fewlabel.tagger.model import CHARACTERS_A_BATCH, TaggerModel
from fewlabel.tagger.prose import Prose
from fewlabel.text.keys import number
from fewlabel.text.sentences import Sentences

_TOKENS_AN_ITEM = 8  # a fixed cost per item, beside its own tokens; without it, fragments would win
_SURE = 0.01  # a token that is less uncertain than this is ignored


def suggest(model: TaggerModel, items: Any, n: int = 50, n_jobs: int | None = None, exclude: Any = None) -> list[Any]:
    """The arguments are those of `Tagger.suggest`."""
    return choose(items, exclude, n, partial(_stream, model), lambda entries: _ranked(model, entries, n_jobs))


def _stream(model: TaggerModel, corpus: Corpus, trace: bool = False) -> Iterator[Any]:
    """A file gives its lines, with wrapped ones joined, or the texts or token lists of its records."""
    columns = corpus.options.feature_columns or [column.source for column in model.scorer.features.config.columns]
    return items_in(corpus.with_columns(columns, frozenset(model.scheme.tags)), trace, documents=False)


def _ranked(model: TaggerModel, entries: list[Entry], n_jobs: int | None) -> Iterator[int]:
    runs = cut_evenly(starts_of([entry.text for entry in entries]), CHARACTERS_A_BATCH)
    parts = ordered_map(lambda run: list(_uncertainties(model, entries, range(*run))), runs, n_jobs)
    owners, words, uncertainties = map(np.concatenate, zip(*(arrays for part in parts for arrays in part), strict=True))
    costs = _TOKENS_AN_ITEM + np.bincount(owners, minlength=len(entries))
    unsure = uncertainties > _SURE
    owners, uncertainties, (words, firsts) = owners[unsure], uncertainties[unsure], number(words[unsure])

    n_words = max(len(firsts), 1)
    cells, cell_of_token = np.unique(owners * n_words + words, return_inverse=True)
    starts = np.searchsorted(cells, np.arange(len(entries) + 1) * n_words)
    # The square roots, chosen on dev sets, keep a few common or very uncertain words from deciding everything.
    covered = np.sqrt(np.minimum(np.bincount(cell_of_token, uncertainties), 1), dtype=np.float32)
    covers = CSRMatrix(starts, (cells % n_words).astype(np.int32), covered, n_words)
    return greedy_coverage(covers, np.sqrt(np.bincount(words, uncertainties, n_words)), costs)


def _uncertainties(model: TaggerModel, entries: list[Entry], run: range) -> Iterator[tuple[np.ndarray, ...]]:
    """Per token: its entry's index, the key of its lower-cased word, and the chance that its best label is wrong."""
    n_labels, chain = len(model.scheme.labels), model.scorer.chain
    for sentences, documents, owners in _sentences(model, entries, run):
        batch = model.encode(sentences, documents)
        pieces = batch.scored(model.context_weight)
        lattices = (forward_backward(scores, piece.sentences.starts, chain)[0] for piece, scores in pieces)
        best = np.concatenate([lattice.marginals[:, :n_labels].max(axis=1) for lattice in lattices])
        encoded = batch.encoded
        yield owners, encoded.attributes[encoded.sentences.words[sentences.positions()], LOWERED], 1 - best


def _sentences(
    model: TaggerModel, entries: list[Entry], run: range
) -> Iterator[tuple[Sentences, np.ndarray | None, np.ndarray]]:
    """The sentences of the texts, and then of the token lists, with their documents and each token's entry."""
    if of_texts := [i for i in run if isinstance(entries[i].item, str)]:
        prose = Prose.of([entries[i].text for i in of_texts], model.tokenizer)
        yield *prose.sentences(), np.repeat(of_texts, np.diff(prose.segmentation.token_starts))
    if of_lists := [i for i in run if not isinstance(entries[i].item, str)]:
        sentences, _ = model.sentences_of([entries[i].item for i in of_lists])
        yield sentences, None, np.repeat(of_lists, np.diff(sentences.starts))

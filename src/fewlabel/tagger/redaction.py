"""Spans to hide, by thresholding marginals: those of the best reading, and any word that may well be in a span."""

from collections.abc import Sequence

import numpy as np

from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.numerics.ragged import starts_of
from fewlabel.tagger.model import CHARACTERS_A_BATCH, Batch, TaggerModel, in_batches
from fewlabel.tagger.prose import Prose, Span
from fewlabel.text.schemes import Spans
from fewlabel.text.sentences import Sentences

LEAST_PROBABILITY = 0.05  # of a word's being in a span; benchmarks/tagger/redaction.py shows the trade


def hidden_spans(model: TaggerModel, texts: Sequence[str], n_jobs: int | None = None) -> list[list[Span]]:
    """Each text's spans, in order. A span's confidence is its first word's probability of being in any span."""

    def of_batch(batch: Sequence[str], first: int) -> list[list[Span]]:
        prose = Prose.of(batch, model.tokenizer)
        spans, probabilities = uncertain_runs(model, *prose.sentences())
        return prose.spans(spans, model.scheme.kinds, probabilities)

    return in_batches(of_batch, texts, CHARACTERS_A_BATCH, n_jobs)


def hidden_tokens(model: TaggerModel, rows: Batch) -> list[list[tuple[int, int, str]]]:
    """For each list of tokens, the first token, the last token and the type of each span."""
    starts, (spans, _) = starts_of(rows), uncertain_runs(model, *model.sentences_of(rows))
    owners = starts.searchsorted(spans.firsts, "right") - 1
    found: list[list[tuple[int, int, str]]] = [[] for _ in rows]
    for owner, first, last, kind in zip(owners, *spans, strict=True):
        found[owner].append((int(first - starts[owner]), int(last - starts[owner]), model.scheme.kinds[kind]))
    return found


def uncertain_runs(
    model: TaggerModel, sentences: Sentences, documents: np.ndarray | None, least: float = LEAST_PROBABILITY
) -> tuple[Spans, np.ndarray]:
    """Runs of hidden tokens of one type. A token takes the best reading's type, or else its likeliest."""
    scorer, kind_of = model.scorer, model.scheme.roles_and_kinds[1]
    membership = (kind_of[:, None] == np.arange(len(model.scheme.kinds))).astype(np.float32)
    parts = []
    for piece, scores in model.encode(sentences, documents).scored(model.context_weight):
        starts = piece.sentences.starts
        labels = best_labels(scores.copy(), starts, scorer.chain)
        by_kind = forward_backward(scores, starts, scorer.chain)[0].marginals[:, : len(kind_of)] @ membership
        probabilities, kinds = by_kind.sum(axis=1), kind_of[labels]
        if (is_uncertain := (kinds < 0) & (probabilities >= least)).any():
            kinds[is_uncertain] = by_kind[is_uncertain].argmax(axis=1)
        is_edge = np.zeros(len(kinds) + 1, bool)  # a run ends with its sentence, and where the best reading's span does
        is_edge[starts] = True
        best = model.scheme.spans(labels)
        is_edge[best.firsts[1:][best.firsts[1:] == best.lasts[:-1] + 1]] = True
        parts.append((kinds, probabilities, is_edge[:-1]))
    kinds, probabilities, is_edge = map(np.concatenate, zip(*parts, strict=True))
    edges = np.append(np.flatnonzero(is_edge | (np.diff(kinds, prepend=-2) != 0)), len(kinds))
    is_hidden = kinds[edges[:-1]] >= 0
    firsts, lasts = edges[:-1][is_hidden], edges[1:][is_hidden] - 1
    return Spans(firsts, lasts, kinds[firsts]), probabilities[firsts]

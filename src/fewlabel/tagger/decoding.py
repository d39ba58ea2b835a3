"""From tokens' scores to tags: their probabilities, the n best paths, and all that under constraints."""

from typing import NamedTuple

import numpy as np

from fewlabel.kernels import paths as kernels
from fewlabel.kernels.chain import FORBIDDEN, Chain, Lattice, chain_of
from fewlabel.kernels.lanes import pad
from fewlabel.schemes import Scheme, Spans
from fewlabel.tagger.scorer import best_labels, smooth


def narrow(possible: np.ndarray, starts: np.ndarray, allowed: np.ndarray) -> tuple[int, int] | None:
    """Strike from `possible` what no legal path has. If nothing is left, say in which sentence and at which token."""
    token = kernels.narrow(possible, starts, allowed, np.ascontiguousarray(allowed[:-2].T))
    sentence = int(np.searchsorted(starts, token, "right")) - 1
    return None if token < 0 else (sentence, token - int(starts[sentence]))


def span_probabilities(chain: Chain, lattice: Lattice, labels: np.ndarray, spans: Spans) -> np.ndarray:
    """The probability that each span's tokens have these labels, whatever the rest have.

    In BIOES that is the probability of the span itself, with both its ends.
    """
    tokens = np.arange(len(labels))
    marginals, forward, ratio = (np.maximum(np.float64(array[tokens, labels]), 1e-300) for array in lattice)
    # log P(y[t] | y[t + 1]); the entries that cross from one sentence to the next cancel below.
    pairs = np.maximum(forward[:-1] * chain.weights[labels[:-1], labels[1:]] * ratio[1:], 1e-300)
    steps = np.concatenate([[0], np.cumsum(np.log(pairs / marginals[1:]))])
    return np.minimum(marginals[spans.lasts] * np.exp(steps[spans.lasts] - steps[spans.firsts]), 1)


class Ranking(NamedTuple):
    paths: np.ndarray  # [rank, token]
    probabilities: np.ndarray  # [item, rank]
    counts: np.ndarray  # per item, how many paths it has


class Decoder:
    """A chain whose every state is one label written as one tag.

    States are the labels, but for IOB1. There a label that opens a span has a second state, for right after a span
    of its own kind, since it is then written with B-.
    """

    def __init__(self, scheme: Scheme, moves: np.ndarray) -> None:
        n_labels = len(scheme.labels)
        twofold = np.flatnonzero(scheme.spellings[:n_labels] != scheme.spellings[n_labels:])
        self.labels = labels = np.r_[np.arange(n_labels), twofold]
        self.tags = np.array(scheme.tag_of_spelling)[np.r_[np.arange(n_labels), n_labels + twofold]]
        touching = np.vstack([scheme.touching[labels], np.zeros((2, n_labels), bool)])[:, labels]
        fits = (touching & np.isin(labels, twofold)) == (np.arange(len(labels)) >= n_labels)
        fits[-1] = True  # any state may end a sentence if its label may
        moves = np.where(fits, moves[np.r_[labels, n_labels, n_labels + 1]][:, labels], np.float32(FORBIDDEN))
        self.allowed = np.ascontiguousarray(moves > FORBIDDEN / 2)
        self.chain = chain_of(moves)
        self._onward = np.vstack([self.chain.arrivals, self.chain.moves[-1:]])
        self._has_twofold, self._n_tags = len(twofold) > 0, len(scheme.tags)

    def scores(self, scores: np.ndarray, possible: np.ndarray | None = None) -> np.ndarray:
        """From a column per label to one per state, with the states that are not `possible` forbidden."""
        scores = pad(scores[:, self.labels]) if self._has_twofold else scores
        if possible is not None:
            scores[:, : len(self.labels)][~possible] = FORBIDDEN
        return scores

    def tag_probabilities(self, scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """[token, tag]"""
        marginals = smooth(scores, starts, self.chain)[0].marginals
        probabilities = np.zeros((self._n_tags, len(marginals)))
        for column, tag in zip(marginals.T, self.tags.tolist(), strict=False):
            probabilities[tag] += column
        return (probabilities / probabilities.sum(axis=0)).T

    def rank(self, scores: np.ndarray, starts: np.ndarray, items: np.ndarray, n: int) -> Ranking:
        """The `n` best paths of states. Item k has tokens `items[k] : items[k + 1]`, which are whole sentences."""
        lattice, _ = smooth(scores.copy(), starts, self.chain)
        paths, losses = np.zeros((n, len(scores)), np.int32), np.full((len(items) - 1, n), np.inf)
        paths[0] = best_labels(scores, starts, self.chain)
        filled = np.diff(starts) > 0
        sentences = Spans(starts[:-1][filled], starts[1:][filled] - 1, starts[:0])
        ends, best = np.zeros(len(scores), bool), np.ones(len(items) - 1)
        ends[sentences.lasts] = True
        kernels.runners_up(scores, self._onward, ends, items, paths, losses, np.empty((n, 3)))
        owners = np.searchsorted(items, sentences.firsts, "right") - 1
        np.multiply.at(best, owners, span_probabilities(self.chain, lattice, paths[0], sentences))
        return Ranking(paths, best[:, None] * np.exp(-losses), np.isfinite(losses).sum(axis=1))

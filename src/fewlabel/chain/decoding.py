"""Decoding: the Viterbi path, the marginals and the k best paths from tokens' scores, also under constraints."""

import itertools
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from fewlabel.chain.constraints import Restrictions, allowed_tags
from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.errors import InputError, TokenError
from fewlabel.kernels import paths as kernels
from fewlabel.kernels.chain import FORBIDDEN, Chain, Lattice, chain_of, path_probabilities
from fewlabel.kernels.lanes import pad
from fewlabel.limits import MAX_PATHS
from fewlabel.text.schemes import Scheme, Spans


def check_n_best(n: int) -> None:
    if not (isinstance(n, numbers.Integral) and 1 <= n <= MAX_PATHS):
        raise InputError(f"Cannot give the {n!r} best answers. Ask for 1 to {MAX_PATHS:,}.")


def by_sentence(items: list[Any], starts: np.ndarray) -> list[list[Any]]:
    if len(starts) == 2:  # the fast path for a single sentence
        return [items]
    return [items[begin:end] for begin, end in itertools.pairwise(starts.tolist())]


def narrow(possible: np.ndarray, starts: np.ndarray, allowed: np.ndarray) -> tuple[int, int] | None:
    """Remove from `possible` what lies on no legal path. If nothing is left, return the sentence and the token."""
    token = kernels.narrow(possible, starts, allowed, np.ascontiguousarray(allowed[:-2].T))
    sentence = int(np.searchsorted(starts, token, "right")) - 1
    return None if token < 0 else (sentence, token - int(starts[sentence]))


def span_probabilities(chain: Chain, lattice: Lattice, labels: np.ndarray, spans: Spans) -> np.ndarray:
    """The probability that each span's tokens have these labels, whatever labels the other tokens have.

    In BIOES that is the probability of the span itself, with both its ends.
    """
    probabilities = np.empty(len(spans.firsts))
    path_probabilities(
        chain.weights, lattice, labels.astype(np.int32, copy=False), spans.firsts, spans.lasts, probabilities
    )
    return probabilities


class Ranking(NamedTuple):
    paths: np.ndarray  # [rank, token]
    probabilities: np.ndarray  # [item, rank]
    counts: np.ndarray  # how many paths each item has


class Decoder:
    """Decodes over a chain in which each state is one label, written as one tag.

    The states are the labels, except in IOB1. There a label that opens a span has a second state for when it directly
    follows a span of its own kind, since it is then written with B-.
    """

    def __init__(self, scheme: Scheme, transitions: np.ndarray) -> None:
        n_labels = len(scheme.labels)
        doubled = np.flatnonzero(scheme.spellings[:n_labels] != scheme.spellings[n_labels:])
        self.labels = labels = np.r_[np.arange(n_labels), doubled]
        self.tags = np.array(scheme.tag_of_spelling)[np.r_[np.arange(n_labels), n_labels + doubled]]
        touching = np.vstack([scheme.touching[labels], np.zeros((2, n_labels), bool)])[:, labels]
        fits = (touching & np.isin(labels, doubled)) == (np.arange(len(labels)) >= n_labels)
        fits[-1] = True  # any state may end a sentence if its label may
        transitions = np.where(
            fits, transitions[np.r_[labels, n_labels, n_labels + 1]][:, labels], np.float32(FORBIDDEN)
        )
        self.allowed = np.ascontiguousarray(transitions > FORBIDDEN / 2)
        self.chain = chain_of(transitions)
        self._onward = np.vstack([self.chain.arrivals, self.chain.transitions[-1:]])
        self._has_doubled, self._n_tags = len(doubled) > 0, len(scheme.tags)
        self._scheme, self._spellings = scheme, np.array(scheme.tags, object)[self.tags]

    def possible(
        self, restrictions: Sequence[Restrictions] | None, starts: np.ndarray, first: int
    ) -> np.ndarray | None:
        """A [token, state] mask for the sentences from number `first` on, or None if nothing is restricted."""
        if restrictions is None:
            return None
        tags = allowed_tags(restrictions[first : first + len(starts) - 1], starts, self._scheme.tags, first)
        if place := narrow(possible := tags.take(self.tags, axis=1), starts, self.allowed):
            problem = f"no legal {self._scheme.name} tags meet this and the restrictions before it. Change one of them."
            raise TokenError("allowed", first + place[0], place[1], problem)
        return possible

    def scores(self, scores: np.ndarray, possible: np.ndarray | None = None) -> np.ndarray:
        """Turn scores by label into scores by state, and forbid the states that are not `possible`."""
        scores = pad(scores[:, self.labels]) if self._has_doubled else scores
        if possible is not None:
            scores[:, : len(self.labels)][~possible] = FORBIDDEN
        return scores

    def best_tags(self, scores: np.ndarray, starts: np.ndarray) -> list[list[str]]:
        return by_sentence(self._spellings.take(best_labels(scores, starts, self.chain)).tolist(), starts)

    def marginals(self, scores: np.ndarray, starts: np.ndarray) -> list[list[dict[str, float]]]:
        table = self.tag_probabilities(scores, starts).tolist()
        return by_sentence([*map(dict, map(zip, itertools.repeat(self._scheme.tags), table))], starts)

    def ranked_tags(self, n: int, scores: np.ndarray, starts: np.ndarray) -> Iterator[list[tuple[list[str], float]]]:
        paths, probabilities, counts = self.rank(scores, starts, starts, n)
        ranks = self._spellings.take(paths[: counts.max(initial=0)]).tolist()
        answers = zip(*(by_sentence(tags, starts) for tags in ranks), strict=True)
        for tags, chances, count in zip(answers, probabilities.tolist(), counts.tolist(), strict=True):
            yield list(zip(tags[:count], chances, strict=False))

    def tag_probabilities(self, scores: np.ndarray, starts: np.ndarray) -> np.ndarray:
        """The marginal probabilities, as [token, tag]."""
        marginals = forward_backward(scores, starts, self.chain)[0].marginals
        probabilities = np.zeros((self._n_tags, len(marginals)))
        for column, tag in zip(marginals.T, self.tags.tolist(), strict=False):
            probabilities[tag] += column
        return (probabilities / probabilities.sum(axis=0)).T

    def rank(self, scores: np.ndarray, starts: np.ndarray, items: np.ndarray, n: int) -> Ranking:
        """Find the `n` best state paths. Item k has the tokens `items[k] : items[k + 1]`, which are whole sentences."""
        lattice, _ = forward_backward(scores.copy(), starts, self.chain)
        paths, losses = np.zeros((n, len(scores)), np.int32), np.full((len(items) - 1, n), np.inf)
        paths[0] = best_labels(scores, starts, self.chain)
        filled = np.diff(starts) > 0
        sentences = Spans(starts[:-1][filled], starts[1:][filled] - 1, starts[:0])
        ends, best = np.zeros(len(scores), bool), np.ones(len(items) - 1)
        ends[sentences.lasts] = True
        kernels.k_best(scores, self._onward, ends, items, paths, losses, np.empty((n, 3)))
        owners = np.searchsorted(items, sentences.firsts, "right") - 1
        np.multiply.at(best, owners, span_probabilities(self.chain, lattice, paths[0], sentences))
        return Ranking(paths, best[:, None] * np.exp(-losses), np.isfinite(losses).sum(axis=1))

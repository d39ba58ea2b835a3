"""Two-pass decoding: each sentence alone, and then again where the rest of its document has a say."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fewlabel.chain.decoding import span_probabilities
from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.kernels.chain import Chain
from fewlabel.numerics.ragged import ranges
from fewlabel.tagger.context import Votes, count_votes
from fewlabel.tagger.features.index import Piece
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.schemes import Scheme
from fewlabel.text.sentences import Sentences


class Decoded(NamedTuple):
    """For each token: its best label, that label's probability, and that of the span which begins there."""

    labels: np.ndarray
    of_labels: np.ndarray
    of_spans: np.ndarray


class EncodedDocuments:
    """Sentences that one scorer is to decode. `documents` has an id per sentence, or is None if each stands alone.

    Scores are divided by `temperature`. Held-out scoring uses that, and its own `chain`, to spare a copy of the table.
    """

    def __init__(
        self, scorer: Scorer, scheme: Scheme, sentences: Sentences, documents: np.ndarray | None, temperature: float = 1
    ) -> None:
        self._scorer, self._scheme, self._documents, self._temperature = scorer, scheme, documents, temperature
        self.encoded = scorer.features.encode(sentences)
        self._folded = self.encoded.fold(*scorer.weights)

    def scored(self, context_weight: float) -> Iterator[tuple[Piece, np.ndarray]]:
        """A piece at a time, with its tokens' final scores."""
        if self._documents is None or not context_weight:
            return self._scored(self.encoded.sentences)
        votes = self._votes(self._decoded(self.encoded.sentences, self._scorer.chain))
        return self._scored(self.encoded.sentences, votes._replace(shares=votes.shares * np.float32(context_weight)))

    def best_labels(self, context_weight: float) -> np.ndarray:
        """Quicker than `decoded` if there is no context, since that needs no probabilities."""
        if self._documents is not None and context_weight:
            return self.decoded(context_weight)[0].labels
        chain = self._scorer.chain
        return np.concatenate([best_labels(scores, piece.sentences.starts, chain) for piece, scores in self.scored(0)])

    def decoded(self, *context_weights: float, chain: Chain | None = None) -> list[Decoded]:
        """The result for each weight. Only the sentences that get votes are decoded again."""
        chain, sentences = chain or self._scorer.chain, self.encoded.sentences
        alone = self._decoded(sentences, chain)
        if self._documents is None or not any(context_weights) or not len((votes := self._votes(alone)).tokens):
            return [alone] * len(context_weights)
        chosen = np.unique(sentences.starts.searchsorted(votes.tokens, "right") - 1)
        again, tokens = sentences.select(chosen), ranges(sentences.starts[chosen], np.diff(sentences.starts)[chosen])
        results = []
        for weight in context_weights:
            results.append(Decoded(*map(np.copy, alone)))
            weighted = Votes(tokens.searchsorted(votes.tokens), votes.shares * np.float32(weight))
            for whole, part in zip(results[-1], self._decoded(again, chain, weighted), strict=True):
                whole[tokens] = part
        return results

    def _votes(self, alone: Decoded) -> Votes:
        assert self._documents is not None
        return count_votes(self.encoded, self._documents, self._scheme, alone.labels, alone.of_labels)

    def _scored(self, sentences: Sentences, votes: Votes | None = None) -> Iterator[tuple[Piece, np.ndarray]]:
        encoded = self.encoded if sentences is self.encoded.sentences else self.encoded._replace(sentences=sentences)
        for piece, scores in self._scorer.scored(encoded, self._folded):
            if self._temperature != 1:
                scores /= np.float32(self._temperature)
            if votes and len(votes.tokens):
                votes.add_to(scores, piece.tokens.start, self._scheme)
            yield piece, scores

    def _decoded(self, sentences: Sentences, chain: Chain, votes: Votes | None = None) -> Decoded:
        parts = []
        for piece, scores in self._scored(sentences, votes):
            starts = piece.sentences.starts
            labels = best_labels(scores.copy(), starts, chain)
            lattice, _ = forward_backward(scores, starts, chain)
            of_labels = lattice.marginals.take(np.arange(0, scores.size, scores.shape[1]) + labels)
            spans, of_spans = self._scheme.spans(labels), of_labels.astype(np.float64)
            of_spans[spans.firsts] = span_probabilities(chain, lattice, labels, spans)
            parts.append(Decoded(labels, of_labels, of_spans))
        return parts[0] if len(parts) == 1 else Decoded(*map(np.concatenate, zip(*parts, strict=True)))

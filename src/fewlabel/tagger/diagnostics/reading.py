"""A tagger's answers for labelled sentences, with how sure it is of each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.chain.decoding import span_probabilities
from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.kernels.chain import chain_of
from fewlabel.kernels.lanes import pad
from fewlabel.metrics.outcomes import Outcomes
from fewlabel.metrics.tagging import Matching
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.schemes import Scheme
from fewlabel.text.sentences import Sentences


class Decoded(NamedTuple):
    """Per token: its best label, that label's probability, and that of the span which begins there."""

    labels: np.ndarray
    of_labels: np.ndarray
    of_spans: np.ndarray

    def outcomes(self, matching: Matching, gold: Tagged) -> Outcomes:
        return Outcomes.of_spans(matching, gold.sentences.starts, self.of_spans[matching.found.firsts])


def read(scorers: Sequence[Scorer], scheme: Scheme, sentences: Sentences, temperature: float = 1) -> list[Decoded]:
    """By scorers that differ only in their moves, with the probabilities that they have once `with_temperature`."""
    with_temperature = [
        chain_of(np.where(scheme.allowed, scorer.transitions / temperature, scorer.transitions)) for scorer in scorers
    ]
    readings = [
        Decoded(*(np.empty(sentences.n_tokens, t) for t in (np.int32, np.float32, np.float32)))
        for _ in with_temperature
    ]
    for piece, scores in scorers[0].scored(scorers[0].features.encode(sentences)):
        starts = piece.sentences.starts
        for scorer, chain, reading in zip(scorers, with_temperature, readings, strict=True):
            labels, of_labels, of_spans = (part[piece.tokens] for part in reading)
            labels[:] = best_labels(scores.copy(), starts, scorer.chain)
            lattice, _ = forward_backward(pad(scores / np.float32(temperature)), starts, chain)
            of_spans[:] = of_labels[:] = lattice.marginals[np.arange(len(labels)), labels]
            spans = scheme.spans(labels)
            of_spans[spans.firsts] = span_probabilities(chain, lattice, labels, spans)
    return readings

"""Exact probabilities of tags and spans, read from the lattice that forward-backward leaves."""

import numpy as np

from fewlabel.kernels.chain import Chain, Lattice
from fewlabel.schemes import IOB1, Scheme, Spans


def tag_probabilities(scheme: Scheme, chain: Chain, lattice: Lattice, starts: np.ndarray) -> np.ndarray:
    """Per token, the probability of each of `scheme.tags`."""
    n_labels = len(scheme.labels)
    shares = lattice.marginals[:, :n_labels]  # one column for each of `scheme.spellings`, as far as needed
    if scheme.name == IOB1:  # there the tag also depends on the label before
        touching = np.zeros((len(shares) + 1, n_labels))
        moves = np.float64(chain.weights[:, :n_labels] * scheme.touching)
        touching[1:-1] = lattice.forward[:-1, :n_labels] @ moves * lattice.ratio[1:, :n_labels]
        touching[starts] = 0
        shares = np.hstack([np.maximum(shares - touching[:-1], 0), touching[:-1]])
    probabilities = np.zeros((len(scheme.tags), len(shares)))
    for column, tag in zip(shares.T, scheme.tag_of_spelling, strict=False):
        probabilities[tag] += column
    return (probabilities / probabilities.sum(axis=0)).T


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

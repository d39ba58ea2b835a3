"""Forward-backward and Viterbi over tokens' scores."""

import numpy as np

from fewlabel.kernels import chain as kernels
from fewlabel.kernels.chain import Chain, Lattice
from fewlabel.kernels.lanes import matrix


def forward_backward(scores: np.ndarray, starts: np.ndarray, chain: Chain) -> tuple[Lattice, float]:
    """Run forward-backward, overwriting `scores`. Return the lattice and the sum of the sentences' log Z."""
    n_tokens, width = scores.shape
    lattice = Lattice(scores, matrix(n_tokens, width, np.empty), matrix(n_tokens, width, np.empty))
    return lattice, kernels.forward_backward(starts, chain, lattice)


def best_labels(scores: np.ndarray, starts: np.ndarray, chain: Chain) -> np.ndarray:
    """Run Viterbi, overwriting `scores`."""
    labels = np.empty(len(scores), np.int32)
    kernels.viterbi(scores, starts, chain, matrix(1, scores.shape[1], np.empty), labels)
    return labels

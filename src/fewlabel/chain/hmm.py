"""One EM step for JESS-CM's HMMs (Suzuki and Isozaki, 2008), from a chain's posteriors on raw text.

Each HMM emits one kind of feature, and all of them share their transitions. The tagger and `CRF` each add up the
expected counts of their own features, and estimate the HMMs here.
"""

import numpy as np

from fewlabel.kernels.chain import Chain, Lattice, count_transitions
from fewlabel.kernels.lanes import matrix

# The paper leaves these open.
PRIOR = 0.1  # the Dirichlet prior on Θ adds this pseudo-count
MAX_ROUNDS = 4
MAX_CELLS = 1 << 26  # emitted features times padded labels


def expected_transitions(starts: np.ndarray, chain: Chain, lattice: Lattice) -> np.ndarray:
    """The E-step for the transitions: their expected counts, from the lattice that forward-backward left."""
    counts = matrix(*chain.transitions.shape)
    count_transitions(starts, chain, lattice, counts, 1.0)
    return counts


def log_emissions(counts: np.ndarray, prior: np.ndarray | float = PRIOR) -> np.ndarray:
    """The M-step for an HMM's emissions, in place: expected counts [feature, ..., label] to log p(feature | label)."""
    counts += prior
    counts /= counts.sum(axis=0, dtype=np.float64).astype(counts.dtype)
    return np.log(counts, out=counts)


def log_transitions(counts: np.ndarray) -> np.ndarray:
    """The M-step for the transitions: expected counts to log probabilities."""
    counts = counts + PRIOR
    logs = np.log(counts / counts.sum(axis=1, keepdims=True))
    logs[-1] = 0  # an HMM does not model where a sentence ends
    return logs

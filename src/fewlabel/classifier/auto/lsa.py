"""Latent semantic analysis (LSA): the main directions in which the documents differ. No label is used."""

import numpy as np

from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.svd import randomized_svd

_N_TOPICS = 128
_POWER_ITERATIONS = 2


def find_topics(rows: CSRMatrix, n_classes: int, seed: int) -> np.ndarray:
    """A column of term weights a topic.

    A topic is scaled by the square of its singular value, so the weak ones fade out and their number hardly
    matters. The strongest few are capped, since they mostly tell common words from rare ones.
    """
    axes, strengths = randomized_svd(rows, _N_TOPICS, _POWER_ITERATIONS, np.random.default_rng(seed))
    if not len(strengths):
        return axes
    cap = strengths[min(max(3, n_classes // 2), len(strengths) // 2)]
    return axes * np.minimum(strengths / cap, 1) ** 2


def directions(rows: CSRMatrix, topics: np.ndarray) -> tuple[np.ndarray, np.float32]:
    """Each row's unit vector among the topics, and the typical length that was divided out."""
    points = rows @ topics
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    typical = np.float32(np.median(lengths[lengths > 0]) if lengths.any() else 1)
    return points / np.maximum(lengths, typical / 1000), typical

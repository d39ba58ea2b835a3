"""Latent semantic analysis (LSA): the main directions in which the documents differ. No label is used."""

import numpy as np

from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.svd import randomized_svd

_N_AXES = 128
_POWER_ITERATIONS = 2


def find_axes(rows: CSRMatrix, n_classes: int, seed: int) -> np.ndarray:
    """A column of term weights for each axis.

    An axis is scaled by the square of its singular value, so the weak ones fade out and their number hardly
    matters. The strongest few are capped, since they mostly tell common words from rare ones.
    """
    axes, strengths = randomized_svd(rows, _N_AXES, _POWER_ITERATIONS, np.random.default_rng(seed))
    if not len(strengths):
        return axes
    cap = strengths[min(max(3, n_classes // 2), len(strengths) // 2)]
    return axes * np.minimum(strengths / cap, 1) ** 2


def directions(rows: CSRMatrix, axes: np.ndarray) -> tuple[np.ndarray, np.float32]:
    """Each row's unit vector along the axes, and the typical length that was divided out."""
    points = rows @ axes
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    typical = np.float32(np.median(lengths[lengths > 0]) if lengths.any() else 1)
    return points / np.maximum(lengths, typical / 1000), typical

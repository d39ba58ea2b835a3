"""The main directions in which the documents differ (latent semantic analysis). No label is used."""

import numpy as np

from fewlabel.features.sparse import Rows

_N_TOPICS = 128
_POWER_ITERATIONS = 1


def find_topics(rows: Rows, n_classes: int, seed: int) -> np.ndarray:
    """A column of term weights a topic, by a randomised SVD.

    A topic is scaled by the square of its singular value, so the weak ones fade out and their number hardly
    matters. The strongest few are capped, since they mostly tell common words from rare ones.
    """
    basis = np.random.default_rng(seed).standard_normal((len(rows), min(_N_TOPICS, len(rows))), np.float32)
    for _ in range(_POWER_ITERATIONS + 1):
        basis = rows @ (rows.T @ basis)
        basis = basis @ _principal_axes(basis)[0]
    topics = rows.T @ basis
    axes, strengths = _principal_axes(topics)
    if not len(strengths):
        return topics
    cap = strengths[min(max(3, n_classes // 2), len(strengths) // 2)]
    return topics @ (axes * np.minimum(strengths / cap, 1) ** 2)


def _principal_axes(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The matrix that makes the columns of `tall` orthonormal, and its singular values, largest first."""
    variances, axes = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(variances > 1e-7 * variances.max(initial=0))[::-1]
    strengths = np.sqrt(variances[kept])
    return (axes[:, kept] / strengths).astype(np.float32), strengths.astype(np.float32)


def directions(rows: Rows, topics: np.ndarray) -> tuple[np.ndarray, np.float32]:
    """Each row's unit vector among the topics, and the typical length that was divided out."""
    points = rows @ topics
    lengths = np.linalg.norm(points, axis=1, keepdims=True)
    typical = np.float32(np.median(lengths[lengths > 0]) if lengths.any() else 1)
    return points / np.maximum(lengths, typical / 1000), typical

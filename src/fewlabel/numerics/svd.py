"""Randomised SVD by power iteration (Halko, Martinsson and Tropp, 2011).

scikit-learn's version cannot use the threaded sparse products here, and factorises tall matrices where small Gram
matrices suffice.
"""

import numpy as np

from fewlabel.numerics.csr import CSRMatrix


def randomized_svd(
    rows: CSRMatrix, rank: int, n_iterations: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The leading right singular vectors, as columns, and their singular values, largest first.

    There are at most `rank`, since negligible ones are dropped. The last few are the least accurate.
    """
    basis = rng.standard_normal((len(rows), min(rank, len(rows))), np.float32)
    for _ in range(n_iterations):
        basis = _orthonormalised(rows @ (rows.T @ basis))[0]
    return _orthonormalised(rows.T @ basis)


def _orthonormalised(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The left singular vectors and the singular values, from the eigenvectors of the Gram matrix."""
    variances, rotation = np.linalg.eigh((tall.T @ tall).astype(np.float64))
    kept = np.flatnonzero(variances > 1e-7 * variances.max(initial=0))[::-1]
    values = np.sqrt(variances[kept])
    return tall @ (rotation[:, kept] / values).astype(np.float32), values.astype(np.float32)

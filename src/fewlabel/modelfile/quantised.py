"""8-bit quantisation of matrices, with a scale for each row."""

from collections.abc import Mapping

import numpy as np


def quantised(name: str, matrix: np.ndarray, step: float = 0.0) -> dict[str, np.ndarray]:
    """The arrays to store. A value changes by at most half a `step`, or 1/254 of its row's largest if that is more."""
    scales = np.maximum(np.abs(matrix).max(axis=1, initial=0) / 127, step).astype(np.float32)
    steps = np.rint(matrix / np.maximum(scales, np.float32(1e-30))[:, None])
    return {name: steps.astype(np.int8), f"{name}_scales": scales}


def restored(arrays: Mapping[str, np.ndarray], name: str, out: np.ndarray | None = None) -> np.ndarray:
    """A stored matrix as float32, whether or not it was quantised."""
    matrix = arrays[name]
    scales = arrays[f"{name}_scales"].reshape(len(matrix), 1) if matrix.dtype == np.int8 else 1
    return np.multiply(matrix, scales, out=out, dtype=np.float32)

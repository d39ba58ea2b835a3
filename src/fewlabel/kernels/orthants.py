"""The steps that OWL-QN adds to L-BFGS, for a penalty Σ l1[i] * |x[i]|."""

import numpy as np

from fewlabel.kernels.compiler import kernel


@kernel
def steepest(x: np.ndarray, gradient: np.ndarray, l1: np.ndarray, out: np.ndarray) -> None:
    """Write the pseudo-gradient, which is the subgradient of least norm."""
    for i in range(len(x)):
        pull = l1[i] if x[i] > 0 else -l1[i] if x[i] < 0 else max(min(-gradient[i], l1[i]), -l1[i])
        out[i] = gradient[i] + pull


@kernel
def projected_step(x: np.ndarray, step: np.ndarray, slope: np.ndarray, l1: np.ndarray, out: np.ndarray) -> None:
    """Write `x + step`, projected onto the orthant: a penalised weight stops at 0, and leaves 0 only downhill."""
    for i in range(len(x)):
        moved, side = x[i] + step[i], x[i] if x[i] != 0 else -slope[i]
        out[i] = moved if (l1[i] == 0) | ((moved > 0) & (side > 0)) | ((moved < 0) & (side < 0)) else 0

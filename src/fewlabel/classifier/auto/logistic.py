"""Logistic regression in its dual form, for several sets of targets at once."""

from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import saxpy

from fewlabel.classifier.softmax import softmax
from fewlabel.kernels.sparse import dual_gradient, turn_direction


def fit_dual(
    similarities: Callable[[np.ndarray], np.ndarray],
    targets: np.ndarray,
    bias: np.ndarray | float,
    sigma2: float,
    n_steps: int,
) -> np.ndarray:
    """Coefficients A, shaped like `targets`, such that `W = rows.T @ A` maximises eq. 6.

    `similarities(A)` is `rows @ rows.T @ A`, and `bias` is a fixed part of the scores. This is conjugate
    gradient on W, but it only ever stores an entry a document, where L-BFGS would keep many a term.
    """
    shape, flat = targets.shape, np.ascontiguousarray(targets, np.float32).reshape(-1, targets.shape[-1])
    mass = flat.sum(axis=1)
    # With many classes, making new arrays of this size would cost more than the arithmetic on them.
    coefficients, scores, direction, change, previous, gradient = (np.zeros_like(flat) for _ in range(6))
    scores.reshape(shape)[:] = bias
    previous_norm = np.inf
    for _ in range(n_steps):
        probabilities = softmax(scores)
        dual_gradient(probabilities, mass, flat, coefficients, 1 / sigma2, gradient)
        image = np.ascontiguousarray(similarities(gradient.reshape(shape)), np.float32).reshape(flat.shape)
        norm = float(np.vdot(gradient, image))
        if norm < 1e-9:
            break
        momentum = max(0.0, (norm - float(np.vdot(previous, image))) / previous_norm)
        slope, curvature, length, size = turn_direction(
            momentum, gradient, image, probabilities, mass, direction, change
        )
        # One Newton step along the direction, held short of where the quadratic model could mislead.
        limit = 1.5 / (np.sqrt(size / mass.sum()) + 1e-20)
        step = np.clip(-slope / (max(curvature, 0) + length / sigma2 + 1e-20), -limit, limit)
        saxpy(direction.ravel(), coefficients.ravel(), a=step)
        saxpy(change.ravel(), scores.ravel(), a=step)
        previous, gradient, previous_norm = gradient, previous, norm
    return coefficients.reshape(shape)

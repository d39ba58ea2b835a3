"""Logistic regression in its dual form, for several sets of targets at once."""

from collections.abc import Callable

import numpy as np

from fewlabel.classifier.softmax import softmax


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
    ones = np.ones(targets.shape[-1], np.float32)
    mass = (targets @ ones)[..., None]
    coefficients, scores, direction, change, previous = (np.zeros_like(targets) for _ in range(5))
    previous_norm = np.inf
    for _ in range(n_steps):
        probabilities = softmax(scores, bias)
        gradient = mass * probabilities - targets + coefficients / sigma2
        image = similarities(gradient)
        norm = float(np.vdot(gradient, image))
        if norm < 1e-9:
            break
        momentum = max(0.0, (norm - float(np.vdot(previous, image))) / previous_norm)
        direction, change = momentum * direction - gradient, momentum * change - image
        previous, previous_norm = gradient, norm
        # One Newton step along the direction, held short of where the quadratic model could mislead.
        moved = probabilities * change
        curvature = np.vdot(mass * moved, change) - np.vdot(mass, np.square(moved @ ones))
        step = -np.vdot(gradient, change) / (max(curvature, 0) + np.vdot(direction, change) / sigma2 + 1e-20)
        limit = 1.5 / (np.sqrt(np.vdot(mass * change, change) / mass.sum()) + 1e-20)
        step = np.float32(np.clip(step, -limit, limit))
        coefficients += step * direction
        scores += step * change
    return coefficients

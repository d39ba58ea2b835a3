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
    coefficients, scores, direction, change, previous = (np.zeros(targets.shape, np.float32) for _ in range(5))
    # With many classes, making new arrays of this size would cost more than the arithmetic on them.
    gradient, spare = np.empty_like(scores), np.empty_like(scores)
    previous_norm = np.inf
    for _ in range(n_steps):
        probabilities = softmax(scores, bias)
        np.multiply(mass, probabilities, out=gradient)
        gradient -= targets
        gradient += np.divide(coefficients, sigma2, out=spare)
        image = similarities(gradient)
        norm = float(np.vdot(gradient, image))
        if norm < 1e-9:
            break
        momentum = max(0.0, (norm - float(np.vdot(previous, image))) / previous_norm)
        for heading, slope in ((direction, gradient), (change, image)):
            heading *= momentum
            heading -= slope
        # One Newton step along the direction, held short of where the quadratic model could mislead.
        moved = np.multiply(probabilities, change, out=probabilities)
        curvature = np.vdot(np.multiply(mass, moved, out=spare), change) - np.vdot(mass, np.square(moved @ ones))
        step = -np.vdot(gradient, change) / (max(curvature, 0) + np.vdot(direction, change) / sigma2 + 1e-20)
        limit = 1.5 / (np.sqrt(np.vdot(np.multiply(mass, change, out=spare), change) / mass.sum()) + 1e-20)
        step = np.float32(np.clip(step, -limit, limit))
        coefficients += np.multiply(step, direction, out=spare)
        scores += np.multiply(step, change, out=spare)
        previous, gradient, previous_norm = gradient, previous, norm
    return coefficients

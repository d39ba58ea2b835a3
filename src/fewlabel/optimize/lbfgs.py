"""L-BFGS with a backtracking line search.

SciPy's L-BFGS-B spends longer outside the objective than a pass over the labels takes, at the million weights
that a tagger has. It is this module's oracle in the tests.
"""

import collections
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MEMORY = 8
_PERIOD = 10
_MAX_BACKTRACKS = 25


@dataclass(frozen=True)
class Minimum:
    weights: np.ndarray
    losses: list[float]  # at the start, and after each iteration
    converged: bool


def minimize(
    objective: Objective,
    start: np.ndarray,
    max_iterations: int,
    tolerance: float,
    on_iteration: Callable[[], None] = lambda: None,
) -> Minimum:
    """Stop when ten iterations lower the loss by less than the share `tolerance`, or no step lowers it."""
    weights = start
    loss, gradient = objective(weights)
    losses = [loss]
    history: collections.deque[tuple[np.ndarray, np.ndarray, float]] = collections.deque(maxlen=_MEMORY)
    for _ in range(max_iterations):
        if not gradient.any():
            return Minimum(weights, losses, converged=True)
        step = _direction(gradient, history)
        for _ in range(_MAX_BACKTRACKS):
            moved = weights + step
            new_loss, new_gradient = objective(moved)
            if new_loss < loss + 1e-4 * float(gradient @ step):
                break
            step *= 0.5
        else:  # the objective's rounding error is now larger than any gain
            return Minimum(weights, losses, converged=True)
        change = new_gradient - gradient
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        weights, loss, gradient = moved, new_loss, new_gradient
        losses.append(loss)
        on_iteration()
        if len(losses) > _PERIOD and losses[-1 - _PERIOD] - loss <= tolerance * abs(loss):
            return Minimum(weights, losses, converged=True)
    return Minimum(weights, losses, converged=False)


def _direction(gradient: np.ndarray, history: collections.deque[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """The two-loop recursion: minus the gradient, times the inverse Hessian that the history implies."""
    direction = -gradient
    if not history:
        return direction / np.linalg.norm(gradient)
    shares = []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        direction -= shares[-1] * change
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction += (share - float(change @ direction) / curvature) * step
    return direction

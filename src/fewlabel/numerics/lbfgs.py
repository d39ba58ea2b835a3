"""L-BFGS with a backtracking line search, and OWL-QN (Andrew and Gao, 2007) for an L1 penalty.

SciPy's L-BFGS-B spends longer outside the objective than a pass over the labels takes, at the million weights
that a tagger has. It is this module's oracle in the tests.
"""

import collections
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import get_blas_funcs

from fewlabel.kernels import orthants

Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]
History = collections.deque[tuple[np.ndarray, np.ndarray, float]]


@dataclass(frozen=True)
class Minimum:
    weights: np.ndarray
    losses: list[float]  # at the start, and after each iteration
    converged: bool


class Stalled(Exception):
    """A line search ran out of trials while the gradient still promised a decrease."""


class Iterate(NamedTuple):
    weights: np.ndarray
    loss: float  # including the L1 penalty
    slope: np.ndarray  # the gradient or, with an L1 penalty, the pseudo-gradient
    n_trials: int  # how many trials the line search that led here took


def minimize(
    objective: Objective,
    start: np.ndarray,
    max_iterations: int,
    tolerance: float,
    on_iteration: Callable[[], None] = lambda: None,
) -> Minimum:
    """Minimise until ten iterations lower the loss by less than the share `tolerance`, or no step lowers it."""
    losses: list[float] = []
    try:
        for point in descend(objective, start):
            losses.append(point.loss)
            if len(losses) > 1:
                on_iteration()
            if (settled := has_settled(losses, 10, tolerance)) or len(losses) > max_iterations:
                return Minimum(point.weights, losses, settled)
    except Stalled:
        return Minimum(point.weights, losses, converged=False)
    return Minimum(point.weights, losses, converged=True)


def has_settled(losses: list[float], period: int, tolerance: float) -> bool:
    return 0 < period < len(losses) and losses[-1 - period] - losses[-1] <= tolerance * abs(losses[-1])


def descend(
    objective: Objective, start: np.ndarray, l1: np.ndarray | None = None, memory: int = 8, max_trials: int = 25
) -> Iterator[Iterate]:
    """Yield the start and then each iterate, until the objective's rounding error is larger than any decrease."""

    def visit(weights: np.ndarray, n_trials: int) -> tuple[Iterate, np.ndarray]:
        loss, gradient = objective(weights)
        if l1 is None:
            return Iterate(weights, loss, gradient, n_trials), gradient
        orthants.steepest(weights, gradient, l1, slope := np.empty_like(gradient))
        return Iterate(weights, loss + float(np.abs(weights) @ l1), slope, n_trials), gradient

    history: History = collections.deque(maxlen=memory)
    point, gradient = visit(start, 0)
    yield point
    while point.slope.any():
        direction = _direction(point.slope, history)
        for n_trials in range(1, max_trials + 1):
            if l1 is None:
                moved, step = point.weights + direction, direction
            else:
                orthants.projected_step(point.weights, direction, point.slope, l1, moved := np.empty_like(direction))
                step = moved - point.weights
            new_point, new_gradient = visit(moved, n_trials)
            promised = float(point.slope @ step)
            if new_point.loss < point.loss + 1e-4 * min(promised, 0):
                break
            if abs(promised) < np.finfo(step.dtype).eps * abs(point.loss):
                return
            direction *= 0.5
        else:
            raise Stalled
        change = new_gradient - gradient
        if l1 is not None:  # weights that are held at 0 would only blur the others' curvature
            change *= step != 0
        if (curvature := float(step @ change)) > 0:
            history.append((step, change, curvature))
        point, gradient = new_point, new_gradient
        yield point


def _direction(gradient: np.ndarray, history: History) -> np.ndarray:
    """The two-loop recursion: minus the gradient, times the inverse Hessian that the history implies."""
    direction = -gradient
    if not history:
        return direction / np.linalg.norm(gradient)
    add_multiple, shares = get_blas_funcs("axpy", [direction]), []
    for step, change, curvature in reversed(history):
        shares.append(float(step @ direction) / curvature)
        direction = add_multiple(change, direction, a=-shares[-1])
    _, change, curvature = history[-1]
    direction *= curvature / float(change @ change)
    for (step, change, curvature), share in zip(history, reversed(shares), strict=True):
        direction = add_multiple(step, direction, a=share - float(change @ direction) / curvature)
    return direction

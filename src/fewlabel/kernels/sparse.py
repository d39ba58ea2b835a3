"""The classifier's arithmetic: sparse rows times a dense matrix, softmax, and the duals of an SVM and a regression.

Rows are in the compressed form of `fewlabel.kernels.terms`.
"""

import numpy as np

from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.lanes import LANES, add, beyond, exp, largest, load, maximum, splat, store, total


@kernel
def multiply(starts: np.ndarray, columns: np.ndarray, values: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """`out = rows @ dense`, for any width from LANES up. The last block overlaps the one before it."""
    width = dense.shape[1]
    last = width - LANES
    for row in range(len(starts) - 1):
        begin, end = np.uintp(starts[row]), np.uintp(starts[row + 1])
        for first in range(0, width, 4 * LANES):
            at_a, at_b = min(first, last), min(first + LANES, last)
            a = b = c = d = splat(0)
            if first + 2 * LANES < width:
                at_c, at_d = min(first + 2 * LANES, last), min(first + 3 * LANES, last)
                for entry in range(begin, end):
                    source, value = np.uint32(columns[entry]), values[entry]
                    a += load(dense, source, at_a) * value
                    b += load(dense, source, at_b) * value
                    c += load(dense, source, at_c) * value
                    d += load(dense, source, at_d) * value
                store(out, row, at_c, c)
                store(out, row, at_d, d)
            else:
                for entry in range(begin, end):
                    source, value = np.uint32(columns[entry]), values[entry]
                    a += load(dense, source, at_a) * value
                    b += load(dense, source, at_b) * value
            store(out, row, at_a, a)
            store(out, row, at_b, b)


@kernel
def normalise(flat: np.ndarray, n: int, out: np.ndarray, peaks: np.ndarray, sums: np.ndarray) -> None:
    """Softmax over each run of `n` values. A run's log-sum-exp is `peaks + log(sums)`.

    `flat` and `out` are one row each, with LANES finite spare values at the end. A run's last block spills
    into the next run, which then overwrites it.
    """
    tail = (n - 1) // LANES * LANES
    outside = beyond(n - tail, -1e30)
    for run in range(len(peaks)):
        at = run * n
        highest = load(flat, 0, at + tail) + outside
        for block in range(0, tail, LANES):
            highest = maximum(highest, load(flat, 0, at + block))
        peak = largest(highest)
        # The floor keeps products of two probabilities clear of subnormal numbers, which are slow.
        running = rest = exp(maximum(load(flat, 0, at + tail) + outside - peak, -36))
        for block in range(0, tail, LANES):
            value = exp(maximum(load(flat, 0, at + block) - peak, -36))
            store(out, 0, at + block, value)
            running += value
        peaks[run], sums[run] = peak, total(running)
        factor = np.float32(1) / sums[run]
        for block in range(0, tail, LANES):
            store(out, 0, at + block, load(out, 0, at + block) * factor)
        store(out, 0, at + tail, rest * factor)


@kernel
def ascend_dual(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    rows: np.ndarray,
    order: np.ndarray,
    targets: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    alpha: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Coordinate ascent on `Σ_i alpha_i target_i − ½‖w‖²`, where `w = Σ_i alpha_i x_i`, within bounds.

    Example i is the non-empty row `rows[i]`. Each column of the padded matrices is a problem of its own.
    """
    for i in order:
        begin, end = np.uintp(starts[rows[i]]), np.uintp(starts[rows[i] + 1])
        for block in range(0, weights.shape[1], LANES):
            score, length = splat(0), np.float32(0)
            for entry in range(begin, end):
                score += load(weights, columns[entry], block) * values[entry]
                length += values[entry] * values[entry]
            old = load(alpha, i, block)
            new = maximum(old + (load(targets, i, block) - score) / length, load(lower, i, block))
            new = 0 - maximum(0 - new, 0 - load(upper, i, block))
            store(alpha, i, block, new)
            for entry in range(begin, end):
                add(weights, columns[entry], block, (new - old) * values[entry])


@kernel
def dual_gradient(
    probabilities: np.ndarray, mass: np.ndarray, targets: np.ndarray, alpha: np.ndarray, decay: float, out: np.ndarray
) -> None:
    """The gradient of logistic regression's loss in its scores, plus `decay * alpha`. `mass` sums a row's targets."""
    for i in range(len(mass)):
        for k in range(out.shape[1]):
            out[i, k] = mass[i] * probabilities[i, k] - targets[i, k] + np.float32(decay) * alpha[i, k]


@kernel
def turn_direction(
    momentum: float,
    gradient: np.ndarray,
    image: np.ndarray,
    probabilities: np.ndarray,
    mass: np.ndarray,
    direction: np.ndarray,
    change: np.ndarray,
) -> tuple[float, float, float, float]:
    """Conjugate gradient's next `direction`, and the `change` in scores along it, from the gradient and its `image`.

    Returns the loss's slope and curvature along it, its squared length, and the weighted sum of squared changes.
    """
    slope = curvature = length = size = 0.0
    for i in range(len(mass)):
        own_slope = own_length = mean = square = own_size = np.float32(0)
        for k in range(change.shape[1]):
            direction[i, k] = step = np.float32(momentum) * direction[i, k] - gradient[i, k]
            change[i, k] = moved = np.float32(momentum) * change[i, k] - image[i, k]
            own_slope += gradient[i, k] * moved
            own_length += step * moved
            mean += probabilities[i, k] * moved
            square += probabilities[i, k] * moved * moved
            own_size += moved * moved
        slope, length = slope + float(own_slope), length + float(own_length)
        curvature, size = curvature + mass[i] * (square - mean * mean), size + mass[i] * own_size
    return slope, curvature, length, size

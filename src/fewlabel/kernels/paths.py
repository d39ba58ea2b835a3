"""k-best Viterbi, and constraint propagation along a chain."""

import numpy as np

from fewlabel.kernels.chain import FORBIDDEN
from fewlabel.kernels.compiler import helper, kernel


@helper
def _reaches(possible: np.ndarray, t: int, allowed: np.ndarray, label: int) -> bool:
    """Whether `allowed[i, label]` for some label i that token t may have."""
    for i in range(possible.shape[1]):  # noqa: SIM110 (a kernel has no generators)
        if possible[t, i] and allowed[i, label]:
            return True
    return False


@kernel
def narrow(possible: np.ndarray, starts: np.ndarray, allowed: np.ndarray, reverse: np.ndarray) -> int:
    """Keep in `possible[token, label]` only what lies on a legal path. Return the first token with none, or -1.

    `allowed` is shaped like `Chain.transitions`, and `reverse` is its first L rows, transposed.
    """
    n_labels = possible.shape[1]
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        for t in range(first, last + 1):
            n_left = 0
            for j in range(n_labels):
                if possible[t, j]:
                    entered = _reaches(possible, t - 1, allowed, j) if t > first else allowed[n_labels, j]
                    possible[t, j] = entered and (t < last or allowed[n_labels + 1, j])
                    n_left += possible[t, j]
            if not n_left:
                return t
        for t in range(last - 1, first - 1, -1):
            for i in range(n_labels):
                possible[t, i] = possible[t, i] and _reaches(possible, t + 1, reverse, i)
    return -1


@helper
def _score(best: np.ndarray, onward: np.ndarray, ends: np.ndarray, path: np.ndarray, t: int, label: int) -> float:
    """The score, up to a constant, of the best way to give token t this label and then continue along the path."""
    return np.float64(best[t, label]) + onward[len(onward) - 1 if ends[t] else path[t + 1], label]


@helper
def _next_deviation(
    best: np.ndarray, onward: np.ndarray, ends: np.ndarray, path: np.ndarray, first: int, deviation: np.ndarray
) -> None:
    """Advance `deviation` to the path's next cheapest change of one label, in order of cost, token and label."""
    n_labels = len(onward) - 1
    before, cost, where = (deviation[0], deviation[1]), -FORBIDDEN / 2, -1.0
    for t in range(first, int(deviation[2])):
        kept = _score(best, onward, ends, path, t, path[t])
        for label in range(n_labels):
            loss = max(kept - _score(best, onward, ends, path, t, label), 0.0)
            if loss < cost and label != path[t] and (loss, np.float64(t * n_labels + label)) > before:
                cost, where = loss, t * n_labels + label
    deviation[0], deviation[1] = cost, where


@kernel
def k_best(
    best: np.ndarray,
    onward: np.ndarray,
    ends: np.ndarray,
    items: np.ndarray,
    paths: np.ndarray,
    losses: np.ndarray,
    deviations: np.ndarray,
) -> None:
    """Given Viterbi's labels in `paths[0]`, write the next best paths, and how much less each scores.

    `best` is what Viterbi left of the scores. `onward[j, i]` scores j after i, and its last row scores a sentence's
    end, which `ends` marks. Item k has the tokens `items[k] : items[k + 1]`, which may be several sentences, and gets
    `losses[k]`, which start as infinity. `deviations` is scratch space that holds, for each path, the cost and the
    place of a deviation, and a limit on its place.

    Read backwards, any path follows an earlier one, deviates at one token, and takes the best way from there. So each
    path that is found need only offer its cheapest unused deviation before its own.
    """
    n_labels = len(onward) - 1
    for item in range(len(items) - 1):
        first, end = items[item], items[item + 1]
        losses[item, 0], deviations[0, 2] = 0, end
        for rank in range(1, len(paths)):
            deviations[rank - 1, 0] = -1
            _next_deviation(best, onward, ends, paths[rank - 1], first, deviations[rank - 1])
            parent = 0
            for other in range(1, rank):
                if losses[item, other] + deviations[other, 0] < losses[item, parent] + deviations[parent, 0]:
                    parent = other
            if deviations[parent, 1] < 0:
                break
            at, path = int(deviations[parent, 1]) // n_labels, paths[rank]
            losses[item, rank], deviations[rank, 2] = losses[item, parent] + deviations[parent, 0], at
            for t in range(first, end):
                path[t] = paths[parent, t]
            path[at] = int(deviations[parent, 1]) % n_labels
            for t in range(at - 1, first - 1, -1):
                for label in range(n_labels):
                    if _score(best, onward, ends, path, t, label) > _score(best, onward, ends, path, t, path[t]):
                        path[t] = label
                if path[t] == paths[parent, t]:  # it has rejoined the parent, whose way is the best from here
                    break
            _next_deviation(best, onward, ends, paths[parent], first, deviations[parent])

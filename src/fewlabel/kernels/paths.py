"""Paths through a chain other than the best one: the runners-up, and those that constraints leave open."""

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

    `allowed` is shaped like a chain's moves, and `reverse` is its first L rows, transposed.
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
    """Of the best way to give token t the label and then go on along the path, up to a constant."""
    return np.float64(best[t, label]) + onward[len(onward) - 1 if ends[t] else path[t + 1], label]


@helper
def _find_turn(
    best: np.ndarray, onward: np.ndarray, ends: np.ndarray, path: np.ndarray, first: int, turn: np.ndarray
) -> None:
    """Advance `turn` to the path's next cheapest change of one label, in order of cost, token and label."""
    n_labels = len(onward) - 1
    before, cost, where = (turn[0], turn[1]), -FORBIDDEN / 2, -1.0
    for t in range(first, int(turn[2])):
        kept = _score(best, onward, ends, path, t, path[t])
        for label in range(n_labels):
            loss = max(kept - _score(best, onward, ends, path, t, label), 0.0)
            if loss < cost and label != path[t] and (loss, np.float64(t * n_labels + label)) > before:
                cost, where = loss, t * n_labels + label
    turn[0], turn[1] = cost, where


@kernel
def runners_up(
    best: np.ndarray,
    onward: np.ndarray,
    ends: np.ndarray,
    items: np.ndarray,
    paths: np.ndarray,
    losses: np.ndarray,
    turns: np.ndarray,
) -> None:
    """Given Viterbi's labels in `paths[0]`, write the next best paths, and how much less each scores.

    `best` is what Viterbi left of the scores. `onward[j, i]` scores j after i, and its last row a sentence's end;
    `ends` marks those ends. Item k has tokens `items[k] : items[k + 1]`, which may be several sentences, and gets
    `losses[k]`, which start as infinity. `turns` is scratch: per path, the cost and place of a turn, and a limit.

    Read backwards, any path follows an earlier one, turns off at one token, and takes the best way from there.
    So each found path need only offer its cheapest unused turn before its own.
    """
    n_labels = len(onward) - 1
    for item in range(len(items) - 1):
        first, end = items[item], items[item + 1]
        losses[item, 0], turns[0, 2] = 0, end
        for rank in range(1, len(paths)):
            turns[rank - 1, 0] = -1
            _find_turn(best, onward, ends, paths[rank - 1], first, turns[rank - 1])
            parent = 0
            for other in range(1, rank):
                if losses[item, other] + turns[other, 0] < losses[item, parent] + turns[parent, 0]:
                    parent = other
            if turns[parent, 1] < 0:
                break
            at, path = int(turns[parent, 1]) // n_labels, paths[rank]
            losses[item, rank], turns[rank, 2] = losses[item, parent] + turns[parent, 0], at
            for t in range(first, end):
                path[t] = paths[parent, t]
            path[at] = int(turns[parent, 1]) % n_labels
            for t in range(at - 1, first - 1, -1):
                for label in range(n_labels):
                    if _score(best, onward, ends, path, t, label) > _score(best, onward, ends, path, t, path[t]):
                        path[t] = label
                if path[t] == paths[parent, t]:  # back on the parent's way, which is the best from here
                    break
            _find_turn(best, onward, ends, paths[parent], first, turns[parent])

"""Viterbi and forward-backward over a first-order chain, for scores from any scorer.

`scores[t, y]` is token t's score for label y, and sentence k has tokens `starts[k] : starts[k + 1]`.
Every matrix is padded to whole `Lanes`. Padding may hold any finite score, since no transition leads there.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.lanes import (
    LANES,
    above,
    add,
    exp,
    first_equal,
    lanes_above,
    largest,
    load,
    matrix,
    maximum,
    padded_width,
    splat,
    store,
    total,
    trailing_zeros,
    weighted_rows,
)

# This is the score of a transition or label that may not be used. It is finite, so that sums never make a NaN.
FORBIDDEN = -1e30
# A token's scores, and the transitions' scores, are clipped to this far below the best. Some path then always keeps a
# weight that float32 can hold.
_TOKEN_RANGE = 45.0
_TRANSITION_RANGE = 35.0
_FEW_LABELS = 6 * LANES  # up to this many labels, trying every transition is quicker than pruning
_NEGLIGIBLE = 1e-30  # probabilities below this are dropped, as subnormal numbers are slow on many CPUs


class Chain(NamedTuple):
    """The transitions between L labels, in the forms that the kernels read."""

    transitions: np.ndarray  # [i, j] scores j after i; row L scores the first label, and row L + 1 the last
    arrivals: np.ndarray  # the first L rows, transposed
    weights: np.ndarray  # exp(transitions[i, j] - levels[0, i] - levels[1, j]), first L rows
    arrival_weights: np.ndarray  # the same, transposed
    levels: np.ndarray  # the best score of leaving, and of entering, each label; added to tokens' scores
    # [b, i]: the most that a transition from i scores above the same one from b; empty for few labels.
    leads: np.ndarray
    blocks: np.ndarray  # per label, the range of columns, in whole blocks, that holds its allowed transitions


class Lattice(NamedTuple):
    """The result of forward-backward, per token and label.

    P(y[t - 1] = i, y[t] = j) = forward[t - 1, i] * chain.weights[i, j] * ratio[t, j].
    """

    marginals: np.ndarray  # P(y[t] | the sentence)
    forward: np.ndarray  # the weight of y[t] given the tokens up to t, summing to 1
    ratio: np.ndarray  # the marginal, divided by the weight of y[t] given the tokens before t


def chain_of(transitions: np.ndarray) -> Chain:
    """Build a chain from an (L + 2, L) matrix of transition scores."""
    n_labels = transitions.shape[1]
    width = padded_width(n_labels)
    squares = matrix(n_labels, width), matrix(n_labels, width), matrix(n_labels, width)
    leads, allowed = matrix(n_labels * (width > _FEW_LABELS), width), transitions[:n_labels] > FORBIDDEN / 2
    blocks = np.column_stack([allowed.argmax(axis=1) // LANES * LANES, n_labels - allowed[:, ::-1].argmax(axis=1)])
    chain = Chain(matrix(n_labels + 2, width), *squares, matrix(2, width), leads, blocks)
    chain.transitions[:] = chain.arrivals[:] = FORBIDDEN
    chain.transitions[:, :n_labels] = transitions
    chain.arrivals[:, :n_labels] = transitions[:n_labels].T
    weigh_transitions(chain)
    if len(leads):
        _find_leads(chain.transitions, leads)
    return chain


@kernel
def _find_leads(transitions: np.ndarray, leads: np.ndarray) -> None:
    for b in range(len(leads)):
        for i in range(len(leads)):
            most = splat(FORBIDDEN)
            for column in range(0, transitions.shape[1], LANES):
                transition = load(transitions, i, column)
                most = maximum(
                    most, transition - load(transitions, b, column) + above(0 - transition, -FORBIDDEN / 2, FORBIDDEN)
                )
            leads[b, i] = largest(most) + 1e-2  # a little slack for rounding


@helper
def _weight(score: Any, depth: float) -> Any:
    return above(score, FORBIDDEN / 2, exp(maximum(score, -depth)))


@kernel
def weigh_transitions(chain: Chain) -> None:
    """Recompute the chain's exponentiated weights from its transition scores."""
    n_labels, width = chain.weights.shape
    transitions, levels = chain.transitions, chain.levels
    for i in range(n_labels):
        leaving = _best_score(transitions, i)
        levels[0, i] = leaving if leaving > FORBIDDEN / 2 else 0
    for column in range(0, width, LANES):
        best = splat(FORBIDDEN)
        for i in range(n_labels):
            best = maximum(best, load(transitions, i, column) - levels[0, i])
        store(levels, 1, column, best)  # FORBIDDEN for a label that nothing leads to
        best = above(best, FORBIDDEN / 2, best)
        for i in range(n_labels):
            store(
                chain.weights, i, column, _weight(load(transitions, i, column) - levels[0, i] - best, _TRANSITION_RANGE)
            )
    for j in range(n_labels):
        for i in range(n_labels):
            chain.arrival_weights[j, i] = chain.weights[i, j]


@helper
def _best_label(scores: np.ndarray, t: int, transitions: np.ndarray, row: int) -> int:
    """The first label that maximises `scores[t] + transitions[row]`."""
    width = scores.shape[1]
    best = load(scores, t, 0) + load(transitions, row, 0)
    for column in range(LANES, width, LANES):
        best = maximum(best, load(scores, t, column) + load(transitions, row, column))
    top = largest(best)
    label = 0
    for column in range(width - LANES, -1, -LANES):
        lane = first_equal(load(scores, t, column) + load(transitions, row, column), top)
        label = column + lane if lane < LANES else label
    return label


@helper
def _best_score(scores: np.ndarray, t: int) -> float:
    best = splat(FORBIDDEN)
    for column in range(0, scores.shape[1], LANES):
        best = maximum(best, load(scores, t, column))
    return largest(best)


@helper
def _pruned_step(scores: np.ndarray, t: int, chain: Chain, level: float, reached: np.ndarray) -> None:
    """One pruned step of Viterbi. It tries only the labels that can beat the best one on some transition."""
    n_labels, width = chain.arrivals.shape
    # The best label is chosen among those that may end a sentence, since they lead to the most other labels.
    best = _best_label(scores, t, chain.transitions, n_labels + 1)
    for column in range(0, width, LANES):
        store(reached, 0, column, load(chain.transitions, best, column) + scores[t, best])
    for block in range(0, width, LANES):
        candidates = lanes_above(load(scores, t, block) + load(chain.leads, best, block), scores[t, best] - 1e-3)
        while candidates:
            i, candidates = block + trailing_zeros(candidates), candidates & (candidates - 1)
            if i >= n_labels:
                break
            for column in range(chain.blocks[i, 0], chain.blocks[i, 1], LANES):
                store(
                    reached,
                    0,
                    column,
                    maximum(load(reached, 0, column), load(chain.transitions, i, column) + scores[t, i]),
                )
    for column in range(0, width, LANES):
        add(scores, t + 1, column, load(reached, 0, column) - level)


@kernel
def viterbi(scores: np.ndarray, starts: np.ndarray, chain: Chain, spare: np.ndarray, labels: np.ndarray) -> None:
    """Write each sentence's best labels. `scores` is overwritten with the scores of the best partial paths.

    `spare` is one row of scratch space.
    """
    transitions, arrivals = chain.transitions, chain.arrivals
    n_labels, width = arrivals.shape
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        if last < first:
            continue
        for column in range(0, width, LANES):
            add(scores, first, column, load(transitions, n_labels, column))
        for t in range(first, last):
            # Subtract the best score now and then, or a long sentence would use up float32's precision.
            level = _best_score(scores, t) if (t - first) % 64 == 63 else np.float32(0)
            if len(chain.leads):
                _pruned_step(scores, t, chain, level, spare)
                continue
            for column in range(0, width, LANES):
                even = odd = load(transitions, n_labels - 1, column) + scores[np.uintp(t), np.uintp(n_labels - 1)]
                for i in range(0, n_labels - 1, 2):
                    even = maximum(even, load(transitions, i, column) + scores[np.uintp(t), np.uintp(i)])
                    odd = maximum(odd, load(transitions, i + 1, column) + scores[np.uintp(t), np.uintp(i + 1)])
                add(scores, t + 1, column, maximum(even, odd) - level)
        labels[last] = label = _best_label(scores, last, transitions, n_labels + 1)
        for t in range(last - 1, first - 1, -1):  # recomputing is cheaper than keeping back-pointers
            labels[t] = label = _best_label(scores, t, arrivals, label)


@kernel
def forward_backward(starts: np.ndarray, chain: Chain, lattice: Lattice) -> float:
    """Turn the scores in `lattice.marginals` into marginals, and return the sum of the sentences' log Z.

    Forward, with p[t] = forward[t - 1] @ weights:  forward[t] ∝ p[t] * exp(scores[t]).
    Backward, with ratio[t] = marginals[t] / p[t]:  marginals[t - 1] = forward[t - 1] * (weights @ ratio[t]).
    Unlike the usual beta recursion, this one needs no scaling and cannot overflow.
    """
    marginals, forward, ratio = lattice
    n_labels, width = chain.weights.shape
    log_z, z = 0.0, 1.0
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        if last < first:
            continue
        log_z += _exponentiate(marginals, first, last, chain)
        for t in range(first, last + 1):
            mass = splat(0)
            for column in range(0, width, LANES):
                p = weighted_rows(forward, t - 1, chain.weights, 0, n_labels, column) if t > first else splat(1)
                store(ratio, t, column, splat(1) / (p + _NEGLIGIBLE))
                store(forward, t, column, p * load(marginals, t, column))
                mass += load(forward, t, column)
            norm = max(total(mass), np.float32(2e-38))
            for column in range(0, width, LANES):
                share = load(forward, t, column) * (np.float32(1) / norm)
                store(forward, t, column, above(share, _NEGLIGIBLE, share))
            z *= np.float64(norm)
            if not 1e-200 < z < 1e200:  # a logarithm per token would cost a tenth of the time
                log_z, z = log_z + np.log(z), 1.0
        for t in range(last, first - 1, -1):
            for column in range(0, width, LANES):
                marginal = load(forward, t, column)
                if t < last:
                    marginal *= weighted_rows(ratio, t + 1, chain.arrival_weights, 0, n_labels, column)
                marginal = above(marginal, _NEGLIGIBLE, marginal)
                store(marginals, t, column, marginal)
                store(ratio, t, column, marginal * load(ratio, t, column))
    return log_z + np.log(z)


@helper
def _exponentiate(scores: np.ndarray, first: int, last: int, chain: Chain) -> float:
    """Add the levels that the chain's weights leave out, and replace each row by exp(row - max). Return Σ max."""
    n_labels, width = chain.weights.shape
    shifts = 0.0
    for t in range(first, last + 1):
        best = splat(FORBIDDEN)
        for column in range(0, width, LANES):
            entering = load(chain.levels, 1, column) if t > first else load(chain.transitions, n_labels, column)
            leaving = load(chain.levels, 0, column) if t < last else load(chain.transitions, n_labels + 1, column)
            score = load(scores, t, column) + entering + leaving
            store(scores, t, column, score)
            best = maximum(best, score)
        shift = largest(best)
        shifts += shift
        for column in range(0, width, LANES):
            store(scores, t, column, _weight(load(scores, t, column) - shift, _TOKEN_RANGE))
    return shifts


@kernel
def count_transitions(starts: np.ndarray, chain: Chain, lattice: Lattice, counts: np.ndarray, factor: float) -> None:
    """Add `factor` times each transition's expected count to `counts`, which is shaped like `chain.transitions`."""
    n_labels, width = chain.weights.shape
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        if last < first:
            continue
        for column in range(0, width, LANES):
            add(counts, n_labels, column, load(lattice.marginals, first, column) * factor)
            add(counts, n_labels + 1, column, load(lattice.marginals, last, column) * factor)
            for i in range(n_labels):
                pairs = splat(0)
                for t in range(first, last):
                    pairs += load(lattice.ratio, t + 1, column) * lattice.forward[np.uintp(t), np.uintp(i)]
                add(counts, i, column, pairs * (load(chain.weights, i, column) * factor))


@kernel
def path_probabilities(
    weights: np.ndarray, lattice: Lattice, labels: np.ndarray, firsts: np.ndarray, lasts: np.ndarray, out: np.ndarray
) -> None:
    """Write the probability that the tokens `firsts[k]` to `lasts[k]` have their `labels`, whatever the rest have."""
    for k in range(len(out)):
        probability = np.float64(lattice.marginals[lasts[k], labels[lasts[k]]])
        for t in range(firsts[k], lasts[k]):  # multiply by P(y[t] | y[t + 1])
            here, after = labels[t], labels[t + 1]
            pair = np.float64(lattice.forward[t, here]) * weights[here, after] * lattice.ratio[t + 1, after]
            probability *= pair / max(np.float64(lattice.marginals[t + 1, after]), 1e-300)
        out[k] = min(probability, 1.0)

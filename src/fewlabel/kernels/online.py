"""The online trainer's loop: AdaGrad on the CRF's softmax-margin loss, with feature dropout.

Token t scores Σ_j weights[rows[t, j]] + Σ_j hmm_weights[j] * log_theta[rows[t, j]], plus its embeddings times
`vector_weights`. That is JESS-CM's clique score, with `hmm_weights` as the HMMs' λ_j.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.kernels.chain import FORBIDDEN, Chain, Lattice, count_transitions, forward_backward, weigh_transitions
from fewlabel.kernels.compiler import helper, kernel, subroutine
from fewlabel.kernels.lanes import LANES, above, add, largest, load, maximum, splat, sqrt, store, total, weighted_rows
from fewlabel.kernels.rows import N_VECTORS, prefetch_row

_INITIAL_SQUARE = 0.1  # AdaGrad's initial accumulator, which keeps a step small if its gradient is small
# A token is skipped if its true label's probability is within this of 1. Most tokens are, and their gradient is tiny.
_SETTLED = 0.05
_BATCH = 64  # the shared weights take a step after this many tokens that were not skipped


class Ragged(NamedTuple):
    """Features for tokens that have any number of them. Token t has `rows[0, starts[t] : starts[t + 1]]`."""

    starts: np.ndarray
    values: np.ndarray  # per entry
    owners: np.ndarray  # the HMM of each row of the weights


class Examples(NamedTuple):
    starts: np.ndarray
    labels: np.ndarray  # each token's set of labels; the first sets are the single labels
    rows: np.ndarray  # per token and template
    ragged: Ragged | None  # Numba compiles a version for each of the two
    entries: np.ndarray  # per token, N_VECTORS rows of `vectors`
    vectors: np.ndarray  # has no columns if there are no embeddings
    log_theta: np.ndarray
    margins: np.ndarray  # [set of labels, label]: positive for a wrong label, and 0 for a right one


class Dropout(NamedTuple):
    """Token t keeps the templates `kept[draws[t]]`, and multiplies their values by `scale`."""

    kept: np.ndarray
    scale: np.float32


class Shared(NamedTuple):
    """Weights that most tokens touch, so their gradient is summed over a batch before each step."""

    values: np.ndarray
    squares: np.ndarray
    gradient: np.ndarray
    rate: float


class Learner(NamedTuple):
    weights: np.ndarray
    squares: np.ndarray
    rate: float
    vector_weights: Shared
    hmm_weights: Shared  # one row
    transitions: Shared  # its values are the chain's transition scores
    dropout: Dropout
    hmm_dropout: Dropout  # keeps nothing if there are no HMMs


@helper
def _step(values: np.ndarray, squares: np.ndarray, row: int, column: int, gradient: Any, rate: float) -> None:
    square = load(squares, row, column) + gradient * gradient
    store(squares, row, column, square)
    add(values, row, column, gradient * -rate / sqrt(square + _INITIAL_SQUARE))


@subroutine
def _step_shared(shared: Shared) -> None:
    for row in range(len(shared.values)):
        for column in range(0, shared.values.shape[1], LANES):
            _step(shared.values, shared.squares, row, column, load(shared.gradient, row, column), shared.rate)
            store(shared.gradient, row, column, splat(0))


@helper
def _n_kept(ragged: Ragged | None, t: int, kept: np.ndarray, draw: int) -> int:
    if ragged is None:
        return kept.shape[1]
    n = 0
    while n < kept.shape[1] and ragged.starts[t] + kept[draw, n] < ragged.starts[t + np.uintp(1)]:
        n += 1
    return n


@helper
def _feature(rows: np.ndarray, ragged: Ragged | None, t: int, j: int) -> tuple[Any, Any, Any]:
    """The row, the value and the HMM of a token's feature j."""
    if ragged is None:
        return rows[t, j], np.float32(1), np.uintp(j)
    entry = np.uintp(ragged.starts[t] + j)
    return rows[0, entry], ragged.values[entry], np.uintp(ragged.owners[rows[0, entry]])


@helper
def _fetch(table: np.ndarray, examples: Examples, t: int, kept: np.ndarray, draw: int) -> None:
    for k in range(_n_kept(examples.ragged, t, kept, draw)):
        prefetch_row(table, _feature(examples.rows, examples.ragged, t, kept[draw, k])[0])


@helper
def _score(examples: Examples, learner: Learner, t: int, draw: int, column: int) -> Any:
    rows, ragged, kept, hmms_kept = examples.rows, examples.ragged, learner.dropout.kept, learner.hmm_dropout.kept
    own = generative = splat(0)
    for k in range(_n_kept(ragged, t, kept, draw)):
        row, value, _ = _feature(rows, ragged, t, kept[draw, k])
        own += load(learner.weights, row, column) * value
    for k in range(_n_kept(ragged, t, hmms_kept, draw)):
        row, _, hmm = _feature(rows, ragged, t, hmms_kept[draw, k])
        generative += load(examples.log_theta, row, column) * learner.hmm_weights.values[0, hmm]
    score = own * learner.dropout.scale + generative * learner.hmm_dropout.scale
    n, weights = examples.vectors.shape[1], learner.vector_weights.values
    for slot in range(N_VECTORS if n else 0):
        if examples.entries[t, slot]:
            score += weighted_rows(examples.vectors, examples.entries[t, slot], weights, slot * n, n, column)
    return score + load(examples.margins, examples.labels[t], column)


@helper
def _learn(examples: Examples, learner: Learner, t: int, draw: int, errors: np.ndarray, at: int) -> None:
    """Apply one token's gradient, `errors[at]`."""
    rows, ragged, kept, hmms_kept = examples.rows, examples.ragged, learner.dropout.kept, learner.hmm_dropout.kept
    n, width = examples.vectors.shape[1], errors.shape[1]
    for column in range(0, width, LANES):
        error = load(errors, at, column)
        for k in range(_n_kept(ragged, t, kept, draw)):
            row, value, _ = _feature(rows, ragged, t, kept[draw, k])
            _step(learner.weights, learner.squares, row, column, error * (learner.dropout.scale * value), learner.rate)
        for k in range(_n_kept(ragged, t, hmms_kept, draw)):
            row, _, hmm = _feature(rows, ragged, t, hmms_kept[draw, k])
            slope = total(error * load(examples.log_theta, row, column))
            learner.hmm_weights.gradient[0, hmm] += slope * learner.hmm_dropout.scale
        for slot in range(N_VECTORS if n else 0):
            entry = np.uintp(examples.entries[t, slot])
            for d in range(n if entry else 0):
                add(learner.vector_weights.gradient, slot * n + d, column, error * examples.vectors[entry, d])


@helper
def _constrained_marginals(
    examples: Examples, first: int, bounds: np.ndarray, chain: Chain, scores: np.ndarray, truth: Lattice
) -> bool:
    """If a sentence has unknown labels, write its marginals given the known ones to `truth`, and return True."""
    n_labels, width = chain.weights.shape
    highest = 0
    for at in range(bounds[1]):
        highest = max(highest, examples.labels[np.uintp(first + at)])
    if highest < n_labels:
        return False
    for at in range(bounds[1]):
        for column in range(0, width, LANES):
            margin = load(examples.margins, examples.labels[np.uintp(first + at)], column)
            store(truth.marginals, at, column, load(scores, at, column) + above(margin, 0, FORBIDDEN))
    forward_backward(bounds, chain, truth)
    return True


@helper
def _shortfall(marginals: np.ndarray, truth: np.ndarray, at: int) -> float:
    """The largest amount by which a label's marginal falls short of its target, at one token."""
    most = splat(0)
    for column in range(0, marginals.shape[1], LANES):
        most = maximum(most, load(truth, at, column) - load(marginals, at, column))
    return largest(most)


@kernel
def train(
    examples: Examples,
    order: np.ndarray,
    draws: np.ndarray,
    learner: Learner,
    chain: Chain,
    lattice: Lattice,
    truth: Lattice | None,
    scratch: np.ndarray,
    bounds: np.ndarray,
) -> float:
    """Make one update for each sentence of `order`, none of which is empty. Returns the sum of 1 - P(true label).

    The lattices, `scratch` (a float per token) and `bounds` (two zeros) are scratch space. If every label is known,
    `truth` is None, which saves compiling the code for partial labels.
    """
    starts, rows, labels, errors = examples.starts, examples.rows, examples.labels, lattice.marginals
    n_labels, width = chain.weights.shape
    n_learnt, shortfall = 0, 0.0
    for k in range(len(order)):
        first, upcoming = starts[order[k]], starts[order[min(k + 1, len(order) - 1)]]
        n = bounds[1] = starts[order[k] + 1] - first
        for i in range(upcoming, min(upcoming + 8, len(rows))):
            prefetch_row(rows, i)
        for at in range(n):
            t = np.uintp(first + at)
            ahead = np.uintp(min(first + at + 2 if at + 2 < n else upcoming + at + 2 - n, len(labels) - 1))
            _fetch(learner.weights, examples, ahead, learner.dropout.kept, draws[ahead])
            _fetch(examples.log_theta, examples, ahead, learner.hmm_dropout.kept, draws[ahead])
            for column in range(0, width, LANES):
                store(errors, at, column, _score(examples, learner, t, draws[t], column))
        is_partial = False
        if truth is not None:
            is_partial = _constrained_marginals(examples, first, bounds, chain, errors, truth)
        forward_backward(bounds, chain, lattice)

        settled = True
        for at in range(n):
            t = np.uintp(first + at)
            if truth is not None and is_partial:
                scratch[at] = _shortfall(errors, truth.marginals, at)
            else:
                scratch[at] = 1 - errors[at, labels[t]]
            shortfall += scratch[at]
            if scratch[at] > _SETTLED:
                settled = False
                _fetch(learner.squares, examples, t, learner.dropout.kept, draws[t])
        if not settled:
            count_transitions(bounds, chain, lattice, learner.transitions.gradient, 1.0)
            if truth is not None and is_partial:
                count_transitions(bounds, chain, truth, learner.transitions.gradient, -1.0)
            else:
                learner.transitions.gradient[n_labels + 1, labels[first + n - 1]] -= 1
            for at in range(n):
                t = np.uintp(first + at)
                if truth is not None and is_partial:
                    for column in range(0, width, LANES):
                        add(errors, at, column, load(truth.marginals, at, column) * -1)
                else:
                    learner.transitions.gradient[labels[first + at - 1] if at else n_labels, labels[t]] -= 1
                    errors[at, labels[t]] -= 1
                if scratch[at] > _SETTLED:
                    _learn(examples, learner, t, draws[t], errors, at)
                    n_learnt += 1
        if n_learnt >= _BATCH or k == len(order) - 1:
            _step_shared(learner.vector_weights)
            _step_shared(learner.hmm_weights)
            _step_shared(learner.transitions)
            weigh_transitions(chain)
            n_learnt = 0
    return shortfall

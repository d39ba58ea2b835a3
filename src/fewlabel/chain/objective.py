"""The CRF's negative log-likelihood with a Gaussian prior and diagonal preconditioning, for L-BFGS."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from fewlabel.chain.inference import forward_backward
from fewlabel.chain.targets import Targets
from fewlabel.kernels.attributes import add_products
from fewlabel.kernels.chain import FORBIDDEN, Chain, chain_of, count_transitions
from fewlabel.kernels.lanes import matrix, pad
from fewlabel.kernels.sparse import multiply
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.ragged import cut_evenly
from fewlabel.numerics.threads import ordered_map

_PIECE_CELLS = 1 << 18


class Hmms(NamedTuple):
    """JESS-CM's HMMs, with Θ fixed. Token t scores `Σ_f emitted[t, f] * hmm_weights[owners[f]] * log_theta[f]`."""

    emitted: CSRMatrix
    log_theta: np.ndarray
    owners: np.ndarray
    transitions: np.ndarray  # shared by all the HMMs


class Weights(NamedTuple):
    cells: np.ndarray  # one for each entry of `Objective.cells`
    transitions: np.ndarray  # including the HMMs' part
    hmm_weights: np.ndarray  # the λ_j


def largest_values(rows: CSRMatrix) -> np.ndarray:
    """Each feature's largest absolute value, but at least 1."""
    sizes, large = np.ones(rows.n_columns, np.float32), np.flatnonzero(np.abs(rows.values) > 1)
    np.maximum.at(sizes, rows.columns[large], np.abs(rows.values[large]))
    return sizes


class _Piece(NamedTuple):
    tokens: slice
    starts: np.ndarray
    singles: slice


class Objective:
    """The loss and its gradient. The vector has a weight per entry of `cells`, one per `learnt` transition, and the
    λ_j.

    Each weight is scaled by an estimate of its curvature (diagonal preconditioning). That leaves the optimum where it
    is, and L-BFGS gets there in a fraction of the iterations. Most features have a weight for one label only. The rest
    share a dense table, which is then small enough for the CPU's cache.
    """

    def __init__(
        self,
        rows: CSRMatrix,
        targets: Targets,
        cells: sparse.csr_array,
        learnt: np.ndarray,
        c2: float,
        n_hmms: int = 0,
    ) -> None:
        """`cells[feature, label]` counts how often the two co-occur. For real values it is their sum of squares."""
        self.cells, self._targets, self._learnt, self._c2 = cells, targets, learnt, c2
        self.hmms: Hmms | None = None
        width, sizes = targets.width, np.diff(cells.indptr)
        is_shared = sizes > 1
        self._shared = rows.with_columns(np.flatnonzero(is_shared))
        self._shared_weights = np.flatnonzero(np.repeat(is_shared, sizes))
        self._shared_cells = np.repeat(np.arange(is_shared.sum()) * width, sizes[is_shared])
        self._shared_cells += cells.indices[self._shared_weights]

        singles = rows.with_columns(lone := np.flatnonzero(sizes == 1))
        self._single_values, self._single_weights = (
            singles.values,
            cells.indptr[lone].astype(np.uint32)[singles.columns],
        )
        self._single_cells = np.repeat(np.arange(len(rows), dtype=np.uint64) * width, np.diff(singles.starts))
        self._single_cells += cells.indices[self._single_weights].astype(np.uint64)
        self._pieces = [
            _Piece(
                slice(*(ends := targets.starts[[a, b]])),
                targets.starts[a : b + 1] - ends[0],
                slice(*singles.starts[ends]),
            )
            for a, b in cut_evenly(targets.starts, _PIECE_CELLS // width)
        ]

        self._label_penalties = pad(np.where(targets.label_sets, 0, FORBIDDEN))
        self._is_partial, self._true_transitions = (
            len(targets.label_sets) > targets.n_labels,
            targets.transition_counts(),
        )
        self._true_cells = np.arange(len(rows)) * width + targets.labels
        # The curvature grows only with the root of a feature's count, since the model is sure of most tokens that have
        # a common feature.
        curvatures = np.r_[
            np.sqrt(cells.data) * np.repeat(largest_values(rows), sizes), np.sqrt(self._true_transitions[learnt])
        ]
        curvatures = np.r_[0.05 * curvatures, [0.01 * len(rows)] * n_hmms]
        self.scales = ((2 * c2 + 0.01 + curvatures) ** -0.5).astype(np.float32)

    def unpack(self, vector: np.ndarray) -> Weights:
        allowed = self._targets.scheme.allowed
        cells, learnt, hmm_weights = np.split(vector * self.scales, np.cumsum([self.cells.nnz, self._learnt.sum()]))
        transitions = np.zeros(allowed.shape) + (hmm_weights.sum() * self.hmms.transitions if self.hmms else 0)
        transitions[self._learnt] += learnt
        return Weights(
            cells.astype(np.float32, copy=False),
            np.where(allowed, transitions, FORBIDDEN).astype(np.float32),
            hmm_weights,
        )

    def __call__(self, vector: np.ndarray) -> tuple[float, np.ndarray]:
        weights, hmms = self.unpack(vector), self.hmms
        loss, errors, transition_errors = self._errors(weights)
        gradient = np.zeros(len(vector), np.float32)
        gradient[self._shared_weights] = (self._shared.T @ errors).ravel()[self._shared_cells]
        add_products(gradient, self._single_weights, self._single_values, errors.ravel(), self._single_cells)
        first_hmm_weight = len(vector) - len(weights.hmm_weights)
        gradient[self.cells.nnz : first_hmm_weight] = transition_errors[self._learnt]
        if hmms:
            by_feature = np.einsum("fy,fy->f", hmms.emitted.T @ errors, hmms.log_theta)
            gradient[first_hmm_weight:] = np.bincount(hmms.owners, by_feature, len(weights.hmm_weights))
            gradient[first_hmm_weight:] += (transition_errors * hmms.transitions).sum()
        plain = vector * self.scales
        loss += self._c2 * float(np.square(plain).sum(dtype=np.float64))
        return loss, ((gradient + 2 * self._c2 * plain) * self.scales).astype(vector.dtype, copy=False)

    def _errors(self, weights: Weights) -> tuple[float, np.ndarray, np.ndarray]:
        """Return -Σ log P(y | x), and the expected minus the observed counts of each token's labels and each
        transition.
        """
        shared, hmms, chain = self._shared, self.hmms, chain_of(weights.transitions)
        table = matrix(shared.n_columns, self._targets.width)
        table.ravel()[self._shared_cells] = weights.cells[self._shared_weights]
        errors = matrix(len(shared), table.shape[1], np.empty)
        generative = hmms.emitted @ (hmms.log_theta * weights.hmm_weights[hmms.owners, None]) if hmms else None

        def run(piece: _Piece) -> tuple[float, np.ndarray]:
            tokens, starts, singles = piece
            scores, flat = errors[tokens], errors.ravel()
            multiply(shared.starts[tokens.start : tokens.stop + 1], shared.columns, shared.values, table, scores)
            add_products(
                flat,
                self._single_cells[singles],
                self._single_values[singles],
                weights.cells,
                self._single_weights[singles],
            )
            if generative is not None:
                scores += generative[tokens]
            transitions = matrix(*chain.transitions.shape)
            if self._is_partial:
                true = scores + self._label_penalties[self._targets.labels[tokens]]
                loss = _expect(scores, starts, chain, transitions, 1.0) - _expect(
                    true, starts, chain, transitions, -1.0
                )
                scores -= true
            else:
                loss = -flat[self._true_cells[tokens]].sum(dtype=np.float64) + _expect(
                    scores, starts, chain, transitions, 1.0
                )
                flat[self._true_cells[tokens]] -= 1
            return loss, transitions[:, : weights.transitions.shape[1]]

        losses, transitions = zip(*ordered_map(run, self._pieces, shared.n_jobs), strict=True)
        true_transitions = self._true_transitions * (not self._is_partial)
        loss = sum(losses) - (true_transitions * weights.transitions).sum()
        return loss, errors, np.sum(transitions, axis=0, dtype=np.float64) - true_transitions


def _expect(scores: np.ndarray, starts: np.ndarray, chain: Chain, transitions: np.ndarray, factor: float) -> float:
    """Turn scores into marginals, add `factor` times the transitions' expected counts, and return log Z."""
    lattice, log_z = forward_backward(scores, starts, chain)
    count_transitions(starts, chain, lattice, transitions, factor)
    return log_z

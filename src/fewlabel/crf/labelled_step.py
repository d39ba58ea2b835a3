"""The supervised step: fitting the weights to the labels, by L-BFGS, OWL-QN or AdaGrad."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from fewlabel import progress
from fewlabel.chain import online
from fewlabel.chain.objective import Hmms, Objective, largest_values
from fewlabel.chain.targets import Targets
from fewlabel.crf.attributes import Attributes
from fewlabel.crf.dicts import FALSE_SALT
from fewlabel.crf.options import CrfOptions
from fewlabel.kernels.attributes import FALSE
from fewlabel.kernels.lanes import matrix
from fewlabel.kernels.online import Ragged
from fewlabel.kernels.rows import N_VECTORS
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.lbfgs import Stalled, descend, has_settled
from fewlabel.text.keys import KeyTable

_ONLINE = online.Settings(epochs=12, rate=0.1, margin=3, miss_margin=0)


class CrfWeights(NamedTuple):
    weights: sparse.csr_array  # [attribute, label], without the HMMs' part
    transitions: np.ndarray
    hmm_weights: np.ndarray


# This is called after each iteration, with its entry in the training log and a function that returns its weights.
OnIteration = Callable[[dict[str, Any], Callable[[], CrfWeights]], None]


def weighted_cells(rows: CSRMatrix, targets: Targets, attributes: Attributes, options: CrfOptions) -> sparse.csr_array:
    """The state features: each pair of attribute and label that gets a weight, with the sum of its squared values."""
    is_false = attributes.kinds[: rows.n_columns] == FALSE
    is_plain = not is_false.any() and bool((rows.values == 1).all())
    values = rows.values if is_plain else rows.values * ~is_false[rows.columns]
    if is_false.any():  # as in CRFsuite, False pairs its attribute with the label, with the value 0
        keys = attributes.keys[: rows.n_columns]
        twins = KeyTable(keys).find(keys ^ FALSE_SALT) - 1
        owners = np.where(is_false & (twins >= 0), twins, np.arange(len(keys))).astype(np.int32)
        rows = replace(rows, columns=owners[rows.columns])
    # A tiny value is added, since products of sparse matrices drop their zeros.
    cells = targets.sums_by_label(rows if is_plain else replace(rows, values=np.square(values) + np.float32(1e-20)))
    kept = np.repeat(~is_false, np.diff(cells.indptr))
    if options.min_freq:
        counts = targets.sums_by_label(replace(rows, values=(values != 0) + np.float32(1e-20)))
        kept &= counts.data >= options.min_freq
    cells.data *= kept
    cells.eliminate_zeros()
    if options.all_possible_states:
        cells = sparse.csr_array(cells.toarray() + np.float32(1e-20) * (np.diff(cells.indptr) > 0)[:, None])
    return cells


def learnt_transitions(targets: Targets, options: CrfOptions) -> np.ndarray:
    counts = targets.transition_counts()
    learnt = (counts > 0) & (counts >= options.min_freq) | bool(options.all_possible_transitions)
    learnt[-2:] = False  # CRFsuite has no weights for a sentence's first and last label
    return learnt


class LbfgsStep:
    """Minimises CRFsuite's objective: -Σ log P(y | x) + c1 Σ|w| + c2 Σw²."""

    def __init__(
        self, rows: CSRMatrix, targets: Targets, cells: sparse.csr_array, n_hmms: int, options: CrfOptions
    ) -> None:
        self._options, self._n_hmms = options, n_hmms
        self._objective = Objective(rows, targets, cells, learnt_transitions(targets, options), options.c2, n_hmms)
        self._vector = np.zeros_like(self._objective.scales)
        self.stop_reason = ""

    def __call__(self, hmms: Hmms | None, on_iteration: OnIteration) -> CrfWeights:
        try:
            self._descend(hmms, on_iteration)
        except Stalled:
            self.stop_reason = "reached max_linesearch"
            message = "L-BFGS stopped short of the optimum, as a line search ran out of trials. Raise max_linesearch."
            warnings.warn(message, ConvergenceWarning, stacklevel=4)
        return self._solution()

    def _descend(self, hmms: Hmms | None, on_iteration: OnIteration) -> None:
        options, objective, scales = self._options, self._objective, self._objective.scales
        objective.hmms, l1 = hmms, options.c1 * scales
        l1[len(l1) - self._n_hmms :] = 0
        points = descend(
            objective, self._vector, l1 if options.c1 else None, options.num_memories, options.max_linesearch
        )
        losses, self.stop_reason = [next(points).loss], "converged: no step lowers the loss"
        with progress.task("Training", options.max_iterations or None, "iterations") as advance:
            for point in points:
                self._vector = point.weights
                losses.append(point.loss)
                size, error = (float(np.linalg.norm(v)) for v in (point.weights * scales, point.slope / scales))
                entry = {"loss": point.loss, "feature_norm": size, "error_norm": error}
                entry |= {"active_features": int((point.weights != 0).sum()), "linesearch_trials": point.n_trials}
                on_iteration(entry | {"linesearch_step": 0.5 ** (point.n_trials - 1)}, self._solution)
                advance(1)
                if error <= options.epsilon * max(size, 1) or has_settled(losses, options.period, options.delta):
                    self.stop_reason = "converged"
                    break
                if len(losses) - 1 == options.max_iterations:
                    self.stop_reason = "reached max_iterations"
                    break

    def _solution(self) -> CrfWeights:
        cells, (weights, transitions, hmm_weights) = self._objective.cells, self._objective.unpack(self._vector)
        return CrfWeights(
            sparse.csr_array((weights, cells.indices, cells.indptr), cells.shape), transitions, hmm_weights
        )


class OnlineStep:
    """Trains with the tagger's online trainer. Each attribute is scaled to at most 1, as its learning rates assume."""

    stop_reason = "ran its epochs"

    def __init__(
        self, rows: CSRMatrix, targets: Targets, cells: sparse.csr_array, n_hmms: int, options: CrfOptions
    ) -> None:
        self._rows, self._targets, self._options = rows, targets, options
        self._scales = 1 / largest_values(rows)
        self._learnt = cells.astype(bool).toarray()
        self._n_hmms = n_hmms

    def __call__(self, hmms: Hmms | None, on_iteration: OnIteration) -> CrfWeights:
        rows, targets, options = self._rows, self._targets, self._options
        owners, log_theta = np.zeros(rows.n_columns, np.int32), None
        if hmms:
            owners, log_theta = hmms.owners, hmms.log_theta
        ragged = Ragged(rows.starts, rows.values * self._scales[rows.columns], owners)
        no_vectors = np.empty((0, N_VECTORS), np.int32), matrix(1, 0)
        n_slots, transitions = int(np.diff(rows.starts).max()), learnt_transitions(targets, options)
        inputs = online.Inputs(
            rows.columns.view(np.uint32)[None],
            ragged,
            *no_vectors,
            rows.n_columns,
            n_slots,
            self._n_hmms,
            transitions,
            self._learnt,
        )
        settings = replace(_ONLINE, epochs=options.max_iterations or _ONLINE.epochs)

        def solution(found: online.OnlineWeights) -> CrfWeights:
            shrinkage = np.float32(2 / settings.margin)  # undo the margin's inflation of all scores
            weights = found.table[:, : targets.n_labels] * self._learnt * (self._scales * shrinkage)[:, None]
            return CrfWeights(sparse.csr_array(weights), found.transitions * shrinkage, found.hmm_weights * shrinkage)

        def on_epoch(found: online.OnlineWeights, shortfall: float) -> None:
            on_iteration({"loss": shortfall * len(rows)}, lambda: solution(found))

        everything, trainer = np.arange(len(targets.starts) - 1), online.OnlineTrainer(inputs, targets)
        return solution(trainer.run(everything, settings, options.random_state, log_theta, on_epoch=on_epoch))

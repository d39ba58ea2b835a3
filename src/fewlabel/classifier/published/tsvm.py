"""A linear transductive SVM by the concave-convex procedure (Collobert et al., 2006), one against the rest.

Each raw document appears once with each sign, under the ramp loss `min(1 − s, max(0, 1 − margin))`. A round
replaces the ramp's concave part with its tangent, which leaves an SVM whose dual has shifted bounds. One more
example, the mean raw row, holds the mean score of the raw documents at the mean label.
"""

import numpy as np
from scipy.sparse import csr_array

from fewlabel import progress
from fewlabel.classifier.problem import Problem, Solution
from fewlabel.classifier.published.supervised import bias_feature, svm, with_constant
from fewlabel.kernels.lanes import pad
from fewlabel.kernels.sparse import ascend_dual
from fewlabel.numerics.csr import CSRMatrix, stacked

_MAX_ROUNDS = 15
_EPOCHS_A_ROUND = 10


def tsvm(problem: Problem, c: float, raw_weight: float, s: float) -> Solution:
    """`raw_weight` is the paper's C* / C."""
    start = svm(problem, c)
    n_labelled, n_raw, n_classes = len(problem.targets), len(problem.raw), problem.n_classes
    if not n_raw:
        return start
    constant = bias_feature(problem)
    mean_row = (problem.raw.T @ np.full(n_raw, 1 / n_raw))[None]
    rows = with_constant(stacked(problem.rows, CSRMatrix.of(csr_array(mean_row))), constant)
    raw_rows = np.arange(n_labelled, n_labelled + n_raw)
    row_of = np.concatenate([np.arange(n_labelled), raw_rows, raw_rows, [n_labelled + n_raw]])

    labels, positive = np.where(problem.targets > 0, 1.0, -1.0), np.ones((n_raw, n_classes))
    mean_label = np.average(labels, axis=0, weights=problem.labelled.weight)
    signs = np.concatenate([labels, positive, -positive])
    costs = c * np.concatenate([problem.labelled.weight, np.full(2 * n_raw, raw_weight)])[:, None]
    targets, unbounded = pad(np.vstack([signs, mean_label])), np.full(n_classes, np.inf)
    alpha, weights = np.zeros_like(targets), pad(np.zeros((rows.n_columns, n_classes)))

    random = np.random.default_rng(problem.seed)
    scores = rows @ np.vstack([start.weights, start.bias / constant])
    flat: np.ndarray | None = None
    history, reason = [], "reached the last round"
    with progress.task("Learning from raw text", _MAX_ROUNDS, "rounds") as advance:
        for _ in range(_MAX_ROUNDS):
            previous, flat = flat, signs * scores[row_of[:-1]] < s
            flat[:n_labelled] = False
            if previous is not None and (flat == previous).all():
                reason = "converged"
                break
            ends = -signs * costs * flat, signs * costs * ~flat
            lower = pad(np.vstack([np.minimum(*ends), -unbounded]))
            upper = pad(np.vstack([np.maximum(*ends), unbounded]))
            for _ in range(_EPOCHS_A_ROUND):
                # Every step disturbs the mean score, so its example comes round often.
                order = np.insert(random.permutation(len(signs)), slice(None, None, 200), len(signs))
                order = np.append(order, len(signs))
                ascend_dual(
                    rows.starts, rows.columns, rows.values, row_of, order, targets, lower, upper, alpha, weights
                )
            scores = (rows @ weights)[:, :n_classes]
            losses = np.maximum(1 - signs * scores[row_of[:-1]], 0)
            losses[n_labelled:] = np.minimum(losses[n_labelled:], 1 - s)
            history.append({"objective": -float(np.square(weights).sum() / 2 + (costs * losses).sum())})
            advance(1)
    return Solution(weights[:-1, :n_classes], weights[-1, :n_classes] * constant, history, reason)

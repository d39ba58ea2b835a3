"""Late fusion of a table's columns: each gets a small model of its own, stacked on the model of the joined text.

Held-out labels set the weight of each, so a short subject is not drowned by a long body, and a column that says
nothing about the labels counts for nothing.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from fewlabel.classifier.columns import TableColumns, column_numbers
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.multilabel.regression import fit_regressions, likelihood_ratio_bias
from fewlabel.classifier.multilabel.rule import best_threshold
from fewlabel.classifier.problem import Judged, LabelledRows
from fewlabel.classifier.stacking import fit_stack
from fewlabel.metrics.folds import held_out_masks
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.term_counts import Counted

_JOINED_TEXT, _COLUMN = (1.0, 0.4), (0.5, 0.7)  # priors on the scales
_SMOOTHINGS = np.geomspace(1, 0.01, 9)  # shares of the joined text's own smoothing
_NO_BIAS = 1e-6


def with_features(counted: Counted, columns: TableColumns, rows: list[str]) -> Counted:
    """The counts of the rows' joined texts, followed by the features of their columns."""
    places, keys, values = columns.features(rows)
    keys, ids = np.unique(keys, return_inverse=True)
    features = sparse.csr_array((values, (places, ids)), (len(rows), len(keys)))
    return Counted(
        CSRMatrix.of(sparse.hstack([counted.rows.to_scipy(), features], "csr"), counted.rows.n_jobs),
        np.append(counted.keys, keys),
        np.pad(counted.spellings, [(0, len(keys)), (0, 0)]),
    )


def column_scores(columns: TableColumns, rows: CSRMatrix, keys: np.ndarray) -> np.ndarray:
    """What the columns add to the scores of rows that `with_features` made."""
    ids = columns.ids(keys)
    return rows.with_columns(np.flatnonzero(ids >= 0)) @ columns.weights[ids[ids >= 0]]


def fuse(
    model: ClassifierModel,
    judged: Judged,
    columns: TableColumns,
    keys: np.ndarray,
    labelled: LabelledRows,
    dev: LabelledRows,
    folds: np.ndarray,
) -> tuple[ClassifierModel, Judged]:
    """The model and its held-out scores with the columns added. The rows are over `keys`, with their features."""
    y = labelled.y if model.multilabel else labelled.y[:, None] == np.arange(len(model.classes))
    weight, numbers = (labelled.weight / labelled.weight.mean()).astype(np.float32), column_numbers(keys)
    known = np.bincount(labelled.rows.columns, minlength=len(keys)) > 0
    places = [np.flatnonzero(known & (numbers == number)) for number in columns.featured]
    fits, parts = [], [judged.scores + model.bias]
    masks = [] if len(dev.y) else held_out_masks(folds, len(judged.scores))
    held_out = np.flatnonzero(np.any(masks, axis=0))  # `judged` has the first folds' documents, in their own order.
    for own in places:
        column = LabelledRows(labelled.rows.with_columns(own), y, weight)
        fits.append(fit := _fit(column))
        if len(dev.y):
            parts.append(dev.rows.with_columns(own) @ fit[0] + fit[1])
            continue
        parts.append(scores := np.zeros_like(parts[0]))
        for mask in masks if len(scores) else ():
            weights, bias = _fit(column.select(~mask))
            scores[mask[held_out]] = column.rows[mask] @ weights + bias
    gold = judged.held_out.y
    scales = fit_stack(parts, gold, [_JOINED_TEXT, *[_COLUMN] * len(fits)], _NO_BIAS)[0]
    weights = np.concatenate([scale * fit[0] for scale, fit in zip(scales[1:], fits, strict=True)])
    added = scales[1:] @ np.array([fit[1] for fit in fits])
    is_used = weights.any(axis=1)
    fused = replace(
        model,
        weights=scales[0] * model.weights,
        bias=scales[0] * model.bias + added,
        columns=replace(columns, keys=keys[np.concatenate(places)][is_used], weights=weights[is_used]),
    )
    scores = np.tensordot(scales, parts, 1)
    judged = judged._replace(scores=scores - fused.bias, intercept=scales[0] * judged.intercept + added)
    return _recalibrated(fused, scores, gold), judged


def _fit(column: LabelledRows) -> tuple[np.ndarray, np.ndarray]:
    """Weights and a bias that give the log-likelihood ratio of each class, which adds to another model's log odds."""
    no_names = np.zeros((column.rows.n_columns, column.y.shape[1]), np.float32)
    found = fit_regressions(column, np.zeros((len(column.y), 0), np.float32), no_names)
    return found.terms, likelihood_ratio_bias(found, column)


def _recalibrated(model: ClassifierModel, scores: np.ndarray, gold: np.ndarray) -> ClassifierModel:
    """Labels that looked arbitrary from the text alone may follow from the columns."""
    if model.multilabel:
        threshold = best_threshold(model.probabilities(scores), gold)
        return replace(model, multilabel=model.multilabel._replace(threshold=threshold))
    candidates = [replace(model, smoothing=float(model.smoothing * share)) for share in _SMOOTHINGS]
    fits = [np.log(c.probabilities(scores)[np.arange(len(gold)), gold]).sum() for c in candidates]
    # The prior leans toward more smoothing, or a few flawless answers would make the model certain.
    return candidates[int(np.argmax(fits + np.log(_SMOOTHINGS)))]

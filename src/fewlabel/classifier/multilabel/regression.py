"""Binary relevance: a logistic regression for each label, with a prior that favours the label's own terms.

Most labels hang on a few words, and a plain regression spreads its weight over all the words of a few examples. So a
term's prior variance grows with its correlation with the label, much as NBSVM (Wang and Manning, 2012) scales terms.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from fewlabel.classifier.problem import LabelledRows
from fewlabel.numerics.csr import CSRMatrix

_VARIANCE, _STEPS = 5.0, 12
_ANY_TERM = 0.2  # the relative variance of a term that shows no correlation
_BALANCE = 0.75  # A label's examples are weighted by the odds against it, to this power.
_NAME_MEAN, _NAME_VARIANCE = 9.0, 1.0  # of the terms in a label's own name


class Regressions(NamedTuple):
    """The scores are `rows @ terms + points @ axes + bias`, with a column for each label."""

    terms: np.ndarray
    axes: np.ndarray
    bias: np.ndarray


def log_odds(labelled: LabelledRows) -> np.ndarray:
    """Of each label, smoothed."""
    n_with = labelled.weight @ labelled.y
    return np.log((n_with + 0.5) / (labelled.weight.sum() - n_with + 0.5)).astype(np.float32)


def likelihood_ratio_bias(found: Regressions, labelled: LabelledRows) -> np.ndarray:
    """The bias without what is left in it of each label's prior odds."""
    return found.bias - (1 - _BALANCE) * log_odds(labelled)


def fit_regressions(labelled: LabelledRows, points: np.ndarray, names: np.ndarray) -> Regressions:
    """`points` has each text's place along LSA's axes, and `names[term, label]` the terms of each label's name.

    This is conjugate gradient on the dual coefficients, with a step length of its own for each label.
    """
    rows, y, weight = labelled
    variances = _ANY_TERM + _relevance(rows, y * weight[:, None], weight) + np.float32(_NAME_VARIANCE) * (names > 0)
    costs = weight[:, None] * np.where(y, np.exp(-_BALANCE * log_odds(labelled)), np.float32(1))

    def primal(coefficients: np.ndarray) -> Regressions:
        return Regressions(variances * (rows.T @ coefficients), points.T @ coefficients, coefficients.sum(axis=0))

    scores = rows @ (_NAME_MEAN * names)
    coefficients, direction, change, previous = np.zeros((4, *y.shape), np.float32)
    previous_norm = np.float32(np.inf)
    for _ in range(_STEPS):
        probabilities = expit(scores)
        gradient = costs * (probabilities - y) + coefficients / _VARIANCE
        terms, axes, bias = primal(gradient)
        image = rows @ terms + points @ axes + bias
        norm = (gradient * image).sum(axis=0)
        momentum = np.maximum(norm - (previous * image).sum(axis=0), 0) / previous_norm
        direction, change = momentum * direction - gradient, momentum * change - image
        # One Newton step along the direction. The floor on the curvature keeps it from overshooting.
        curvature = costs * np.maximum(probabilities * (1 - probabilities), 0.02) * change + direction / _VARIANCE
        step = -(gradient * change).sum(axis=0) / ((curvature * change).sum(axis=0) + 1e-12)
        coefficients += step * direction
        scores += step * change
        previous, previous_norm = gradient, norm + 1e-12
    found = primal(coefficients)
    return found._replace(terms=found.terms + _NAME_MEAN * names)


def _relevance(rows: CSRMatrix, targets: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """Each term's squared correlation with each label where that is positive, scaled to 1 over a typical example."""
    squares = replace(rows.T, values=np.square(rows.T.values)) @ targets
    # Words are present or absent, but a dense matrix's values say everything.
    is_dense = 4 * len(rows.values) > len(rows) * rows.n_columns
    amounts = np.abs(rows.T.values) / (np.abs(rows.values).mean() + 1e-20) if is_dense else np.ones_like(rows.T.values)
    present = replace(rows.T, values=amounts)
    n_texts, n_with = (present @ weight)[:, None], targets.sum(axis=0)
    relevance = np.square(np.maximum(present @ targets - n_texts * n_with / weight.sum(), 0)) / (n_texts + 1)
    return relevance * (n_with / ((relevance * squares).sum(axis=0) + 1e-9))

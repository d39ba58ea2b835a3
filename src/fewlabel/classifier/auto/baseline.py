"""The safe model, which guesses no label: logistic regression over terms and topics."""

import numpy as np

from fewlabel.classifier.auto.blend import Prior, fit_scales
from fewlabel.classifier.auto.folds import Folds
from fewlabel.classifier.auto.logistic import fit_dual
from fewlabel.classifier.auto.lsa import directions
from fewlabel.classifier.problem import Problem
from fewlabel.classifier.softmax import softmax

_SIGMA2 = 20.0
_STEPS = 20
_TOPIC_WEIGHT = np.float32(0.7)
_SCALE, _LABEL_MIX = Prior(1.3, 0.4), Prior(0.6, 0.5)


def fit_baseline(problem: Problem, folds: Folds, topics: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every copy's weights in two parts, for terms and for topics. A topic is a sum of terms, so both are."""
    rows = problem.labelled.rows
    narrow, points = rows.without_empty_columns()[0], directions(rows, topics)[0]

    def topic_weights(coefficients: np.ndarray) -> np.ndarray:
        return _TOPIC_WEIGHT * np.tensordot(points.T, coefficients, 1)

    def similarities(coefficients: np.ndarray) -> np.ndarray:
        return narrow @ (narrow.T @ coefficients) + np.tensordot(points, topic_weights(coefficients), 1)

    coefficients = fit_dual(similarities, folds.evened_targets(), 0, _SIGMA2, _STEPS)
    return rows.T @ coefficients, np.tensordot(topics, topic_weights(coefficients), 1)


def scale_baseline(
    problem: Problem, folds: Folds, baseline: np.ndarray, shifted: float
) -> tuple[np.ndarray, np.ndarray]:
    """The anchor's weights at an honest scale, and a bias for the labels' mix, which a shift fades."""
    sizes = problem.targets.sum(axis=0) + 0.5
    bias = np.float32(1 - shifted) * np.log(sizes / sizes.mean())
    scores = folds.scores(baseline)
    parts = [scores, np.broadcast_to(bias, scores.shape)]
    scale, mix = fit_scales(parts, folds.held_out.y, folds.weight_for(softmax(bias)), [_SCALE, _LABEL_MIX])
    return scale * baseline, mix * bias

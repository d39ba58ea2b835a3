"""Calibration: temperature scaling, a weight for the class priors, and a share of probability spread evenly.

A temperature alone cannot say that some labels are arbitrary however plain the text looks, and would make up for
them by being unsure of everything.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.classifier.auto.blend import Prior, fit_scales
from fewlabel.classifier.auto.class_priors import evenness
from fewlabel.classifier.auto.folds import weight_for
from fewlabel.classifier.softmax import softmax

_SCALE, _SMOOTHING = Prior(1.05, 0.3), Prior(0.04, 1.2)
_SCALES, _SMOOTHINGS = np.geomspace(0.3, 3.5, 17, dtype=np.float32), np.geomspace(0.002, 0.6, 12)
_FREE_SCALE, _BIAS_SCALE = Prior(1, 0.5), Prior(1, 0.3)


class Calibration(NamedTuple):
    """The probabilities are `softmax(scale * scores + bias)`, with the share `smoothing` spread evenly."""

    scale: np.float32
    bias: np.ndarray
    smoothing: float


def calibrate(scores: np.ndarray, bias: np.ndarray, y: np.ndarray, priors: np.ndarray) -> Calibration:
    """For documents with these class priors, given held-out scores, their classes and a first guess at the bias."""
    weight = weight_for(y, priors)
    of_scores, of_bias = fit_scales(
        [scores, np.broadcast_to(bias, scores.shape)], y, weight, [_FREE_SCALE, _BIAS_SCALE]
    )
    bias = bias * of_bias / of_scores
    # The scale and the smoothing are posterior means. An even share would swamp a rare class, so it is kept smaller.
    own = np.array([softmax(scale * scores, scale * bias)[np.arange(len(y)), y] for scale in _SCALES])
    smoothings = evenness(priors) * _SMOOTHINGS
    log_posterior = np.log((1 - smoothings[:, None, None]) * own + smoothings[:, None, None] / len(priors)) @ weight
    log_posterior += _SCALE.log_density(_SCALES) + _SMOOTHING.log_density(_SMOOTHINGS)[:, None]
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    scale = np.float32(np.exp(posterior.sum(axis=0) @ np.log(_SCALES)))
    return Calibration(scale, scale * bias, float(posterior.sum(axis=1) @ smoothings))

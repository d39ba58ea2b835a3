"""Making probabilities honest, with a scale on the scores and a share spread evenly over the classes.

A scale alone cannot say that some labels are arbitrary however plain the text looks, and makes up for them by
being unsure of everything.
"""

import numpy as np

from fewlabel.classifier.auto.blend import Prior
from fewlabel.classifier.softmax import softmax

_SCALE, _SMOOTHING = Prior(1.05, 0.3), Prior(0.04, 1.2)
_SCALES, _SMOOTHINGS = np.geomspace(0.3, 3.5, 17, dtype=np.float32), np.geomspace(0.002, 0.6, 12)


def calibrate(scores: np.ndarray, y: np.ndarray, weight: np.ndarray) -> tuple[np.float32, float]:
    """The posterior means of the scale and of the smoothing, given held-out scores and classes."""
    own = np.array([softmax(scale * scores)[np.arange(len(y)), y] for scale in _SCALES])
    smoothings = _SMOOTHINGS[:, None, None]
    log_posterior = np.log((1 - smoothings) * own + smoothings / scores.shape[1]) @ weight
    log_posterior += _SCALE.log_density(_SCALES) + _SMOOTHING.log_density(_SMOOTHINGS)[:, None]
    posterior = np.exp(log_posterior - log_posterior.max())
    posterior /= posterior.sum()
    return np.float32(np.exp(posterior.sum(axis=0) @ np.log(_SCALES))), float(posterior.sum(axis=1) @ _SMOOTHINGS)

"""Stacking: how much of the semi-supervised model to keep beside the labels-only baseline.

EM follows the strongest clusters, which may be products where the labels are sentiments, or have nothing to do with
the labels. Held-out labels decide, and every class counts alike there, so that the rare ones are seen.
"""

import numpy as np
from scipy.special import expit

from fewlabel.classifier.auto.blend import Prior, fit_scales, log_likelihood
from fewlabel.classifier.auto.class_priors import evenness
from fewlabel.classifier.auto.folds import Folds, weight_for
from fewlabel.numerics.csr import CSRMatrix

_CANDIDATES = np.linspace(0, 1, 5, dtype=np.float32)
_SCALE = Prior(0.92, 0.3)
_FEW_RAW = 160  # raw documents in even classes that earn half trust
_LEAD_ON_CHANCE = 3.0  # in nats over all held-out labels, what EM must gain on guessing
_LEAN = 4.0  # the prior log-odds of full trust against none, within the labels' domain
# Under a shift, those log-odds by split-half correlation. Raw text is unrelated up to the first correlation, and so
# plainly related from the last that the held-out labels are overruled.
UNRELATED = 0.06
_CORRELATIONS, _LEANS = (UNRELATED, 0.08, 0.25, 0.37), (-6.0, 6.0, 6.0)
_MIN_TRUST = 0.15
_SIGNIFICANT = 1.645  # standard errors, for a one-sided test at 5 %


def choose_trust(
    scores: np.ndarray, baseline: np.ndarray, folds: Folds, n_raw: int, priors: np.ndarray, shift: float, related: float
) -> float:
    """From 0 to 1, given both models' held-out scores.

    `shift` is how surely the held-out labels are of another domain. They then have less say if the raw text is
    closely `related` to their classes, and must show a gain if it is unrelated.
    """
    y, weight, n_classes = folds.held_out.y, folds.balanced_weight, len(priors)
    mixes = (share * scores + (1 - share) * baseline for share in _CANDIDATES)
    fits = np.array([log_likelihood(fit_scales([mix], y, weight, [_SCALE]) * mix, y, weight) for mix in mixes])
    lean = (1 - shift) * _LEAN + shift * np.interp(related, _CORRELATIONS, [*_LEANS, _LEAN + len(y)])
    posterior = np.exp((log_posterior := fits + lean * _CANDIDATES) - log_posterior.max())
    beats_chance = expit(fits[-1] + weight.sum() * np.log(n_classes) - _LEAD_ON_CHANCE * (1 - shift * (lean > 0)))
    untested = 1 - len(np.unique(y)) / n_classes
    trust = max(min(posterior @ _CANDIDATES / posterior.sum(), beats_chance), untested**2 / 2 * (lean > 0))
    trust *= enough_raw(n_raw, priors)
    while trust >= _MIN_TRUST and is_worse(trust * scores + (1 - trust) * baseline, baseline, y, _SIGNIFICANT / 2):
        trust *= 0.75
    return float(trust) if trust >= _MIN_TRUST else 0.0


def enough_raw(n_raw: int, priors: np.ndarray) -> float:
    """From 0 to 1. Uneven classes need more raw documents, since the rare ones get only a few of them."""
    return 1 / (1 + (_FEW_RAW / (n_raw * evenness(priors) ** 1.25)) ** 2)


def is_worse(scores: np.ndarray, rival: np.ndarray, y: np.ndarray, errors: float = _SIGNIFICANT) -> bool:
    """Whether the balanced accuracy is lower than the rival's by that many standard errors, in a paired test."""
    gains = weight_for(y, np.ones(scores.shape[1])) * ((scores.argmax(axis=1) == y) * 1 - (rival.argmax(axis=1) == y))
    return bool(gains.sum() < -errors * np.sqrt(gains @ gains))


def relatedness(raw: CSRMatrix, weights: np.ndarray) -> float:
    """How plainly the baseline's classes are found in the raw documents, as a correlation.

    If they are, one half of a document's words points to the same class as the other half: split-half reliability.
    Dense features would agree in any case, and so show nothing.
    """
    if 4 * len(raw.values) > len(raw) * raw.n_columns:
        return 0.0
    weights = weights[: raw.n_columns] - weights[: raw.n_columns].mean(axis=1, keepdims=True)
    is_even = (np.arange(len(weights)) % 2 == 0)[:, None]
    first, second = (scores - scores.mean(axis=0) for scores in (raw @ (weights * is_even), raw @ (weights * ~is_even)))
    return float(np.vdot(first, second) / (np.linalg.norm(first) * np.linalg.norm(second) + 1e-20))

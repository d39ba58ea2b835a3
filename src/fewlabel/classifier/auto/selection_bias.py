"""Sample selection bias: labelled documents that are harder than the raw ones, as after rounds of `suggest`.

Their confusions would otherwise be taken for those of the raw documents, and the class priors would be corrected for
mistakes that are not made.
"""

import numpy as np

from fewlabel.classifier.softmax import softmax

_USUAL_RANK = 0.49  # short of a half, or with very many labels a slight difference would count
_CHANCE, _CLEAR = 3.0, 4.0  # standard errors below it
_USUAL_RATIO = 0.55  # labels that were drawn at random come this low, since EM has trained on the raw documents


def chosen_by_uncertainty(held_out: np.ndarray, raw: np.ndarray) -> float:
    """How surely, from 0 to 1, the labels were chosen so, given the scores of a model that has trained on neither set.

    This is a rank test on the margin of the best class. Documents are ranked among those with the same answer, so that
    another class mix does not count.
    """
    (answers, margins), (raw_answers, raw_margins) = _margins(held_out), _margins(raw)
    ranks = np.full(len(answers), 0.5)
    for answer in np.intersect1d(answers, raw_answers):
        others, own = np.sort(raw_margins[raw_answers == answer]), margins[answers == answer]
        ranks[answers == answer] = (others.searchsorted(own) + others.searchsorted(own, "right")) / (2 * len(others))
    # The mean of even ranks has this variance, as in the Mann-Whitney test.
    excess = (_USUAL_RANK - ranks).sum() / np.sqrt(max(len(ranks), 1) * (1 + len(ranks) / len(raw)) / 12)
    return float(np.clip((excess - _CHANCE) / (_CLEAR - _CHANCE), 0, 1))


def error_ratio(held_out: np.ndarray, raw: np.ndarray, bias: np.ndarray) -> float:
    """The raw documents' rate of errors over the held-out ones', as the scores expect them; 1 if it is usual."""
    theirs, own = (1 - softmax(scores, bias).max(axis=1).mean() for scores in (raw, held_out))
    return float(max(theirs, 0) / own) if _USUAL_RATIO * own > max(theirs, 0) else 1.0


def _margins(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    second, best = np.partition(scores, -2, axis=1)[:, -2:].T
    return scores.argmax(axis=1), best - second

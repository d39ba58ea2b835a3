"""From probabilities to answers, with selective prediction: a model may abstain where it is not sure enough."""

import logging
import math
import numbers

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.errors import InputError

_log = logging.getLogger(__name__)


def answers_of(model: ClassifierModel, probabilities: np.ndarray, least: float = 0.0) -> tuple[list, np.ndarray]:
    """Each text's label, or its list of labels with the likeliest first, and the answer's confidence.

    A label whose probability is below `least` is left out, and the answer is None if that leaves nothing of it.
    A list is as sure as its least probable label, and an empty one as the likeliest label is improbable.
    """
    best = probabilities.max(axis=1)
    if not model.multilabel:
        labels = model.classes[probabilities.argmax(axis=1)].tolist()
        for index in np.flatnonzero(best < least).tolist():
            labels[index] = None
        return labels, best
    chosen = model.chosen(probabilities)
    kept = chosen & (probabilities >= least)
    texts, columns = kept.nonzero()
    order = np.lexsort((-probabilities[kept], texts))
    labels = [[] if is_answered else None for is_answered in (kept.any(axis=1) | ~chosen.any(axis=1)).tolist()]
    for text, label in zip(texts[order].tolist(), model.classes[columns[order]].tolist(), strict=True):
        labels[text].append(label)
    lowest = np.minimum(probabilities.min(axis=1, where=kept, initial=1), best)
    return labels, np.where(chosen.any(axis=1), lowest, 1 - best)


def held_out_answers(model: ClassifierModel, probabilities: np.ndarray, y: np.ndarray) -> np.ndarray:
    """A row for each label that the model gives, surest first: its probability, and whether it is right."""
    texts, columns = model.chosen(probabilities).nonzero()
    right = y[texts, columns] if y.ndim == 2 else y[texts] == columns
    answers = np.column_stack([probabilities[texts, columns], right]).astype(np.float32)
    return answers[np.lexsort((answers[:, 1], -answers[:, 0]))]


def least_confidence(model: ClassifierModel, min_confidence: float = 0.0, precision: float | None = None) -> float:
    """The probability that an answer needs to meet both demands."""
    if not isinstance(min_confidence, numbers.Real) or not 0 <= min_confidence <= 1:
        raise InputError(f"The least confidence is {min_confidence!r}. Give a probability from 0 to 1, such as 0.8.")
    if precision is None:
        return min_confidence
    if not isinstance(precision, numbers.Real) or not 0 < precision < 1:
        raise InputError(f"The precision is {precision!r}. Give a share above 0 and below 1, such as 0.95.")
    return max(min_confidence, _threshold_for(model, precision))


def _threshold_for(model: ClassifierModel, precision: float) -> float:
    """The lowest confidence above which the held-out answers were right often enough.

    Their precision must clear the one asked for by a standard error and one more mistake, since the best of many
    thresholds is partly luck.
    """
    if model.held_out is None:
        raise InputError(
            "This model keeps no held-out answers to set a precision by. Train it again, with a dev set if the method "
            "is a published one, or give a least confidence instead."
        )
    confidence, right = model.held_out.astype(np.float64).T
    deviation, wanted = math.sqrt(precision * (1 - precision)), f"{100 * precision:g} %"
    # The fewest answers that would pass if all were right.
    needed = math.ceil(((deviation + math.sqrt(deviation**2 + 4 * (1 - precision))) / (2 * (1 - precision))) ** 2)
    if len(right) < needed:
        raise InputError(
            f"The model has {len(right):,} held-out answers, which are too few to vouch for a precision of {wanted}: "
            f"that takes {needed:,} or more. Label more texts, ask for less, or give a least confidence instead."
        )
    n = np.arange(1, len(right) + 1)
    is_enough = np.cumsum(right) - 1 >= n * precision + deviation * np.sqrt(n)
    is_enough[:-1] &= confidence[1:] < confidence[:-1]  # A threshold cannot part equal confidences.
    if not is_enough.any():
        _log.warning(
            f"Warning: of the model's {len(right):,} held-out answers, too few are surely right to vouch for a "
            f"precision of {wanted}, so it answers nothing. Label more texts, or ask for less."
        )
        return math.inf
    if model.training["options"]["shift"] and not model.training["n_dev"]:
        _log.warning("Warning: the precision was measured in the labels' domain only. Train with a dev set.")
    return float(confidence[np.flatnonzero(is_enough)[-1]])

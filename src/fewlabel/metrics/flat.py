"""scikit-learn's scores over the tokens of sentences, under the names that `sklearn_crfsuite.metrics` uses."""

import itertools
from collections.abc import Iterable
from typing import Any

from fewlabel.errors import InputError

Labels = Iterable[Iterable[Any]]


def flatten(y: Labels) -> list[Any]:
    return list(itertools.chain.from_iterable(y))


def _paired(y_true: Labels, y_pred: Labels) -> list[list[tuple[Any, Any]]]:
    """For each sentence, the true and the predicted label of each token whose true label is known."""
    true, predicted = list(map(list, y_true)), list(map(list, y_pred))
    if len(true) != len(predicted):
        raise InputError(f"There are {len(true)} sentences of true labels, but {len(predicted)} of predicted ones.")
    for i, (a, b) in enumerate(zip(true, predicted, strict=True)):
        if len(a) != len(b):
            raise InputError(f"Sentence {i} has {len(a)} true labels, but {len(b)} predicted ones.")
    return [
        [pair for pair in zip(*rows, strict=True) if pair[0] is not None] for rows in zip(true, predicted, strict=True)
    ]


def _flat(name: str, y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    from sklearn import metrics  # imported late, since `fewlabel predict` must not wait for it

    pairs = flatten(_paired(y_true, y_pred))
    return getattr(metrics, name)([true for true, _ in pairs], [predicted for _, predicted in pairs], **options)


def flat_accuracy_score(y_true: Labels, y_pred: Labels) -> float:
    return _flat("accuracy_score", y_true, y_pred)


def flat_precision_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    return _flat("precision_score", y_true, y_pred, **options)


def flat_recall_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    return _flat("recall_score", y_true, y_pred, **options)


def flat_f1_score(y_true: Labels, y_pred: Labels, **options: Any) -> Any:
    return _flat("f1_score", y_true, y_pred, **options)


def flat_fbeta_score(y_true: Labels, y_pred: Labels, beta: float, **options: Any) -> Any:
    return _flat("fbeta_score", y_true, y_pred, beta=beta, **options)


def flat_classification_report(y_true: Labels, y_pred: Labels, labels: Any = None, **options: Any) -> Any:
    return _flat("classification_report", y_true, y_pred, labels=labels, **options)


def sequence_accuracy_score(y_true: Labels, y_pred: Labels) -> float:
    """The share of sentences with no wrong label."""
    sentences = _paired(y_true, y_pred)
    return sum(all(true == predicted for true, predicted in pairs) for pairs in sentences) / max(len(sentences), 1)

"""Classification, behind the interface of `fewlabel.api`. Only training and matrices import scikit-learn."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.errors import InputError, OptionError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import CLASSIFICATION, ReadOptions
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.answers import Answer
from fewlabel.metrics.classes import Confusions, label_indices
from fewlabel.numerics.seeds import seed_of
from fewlabel.text.duplicates import document_keys
from fewlabel.text.term_counts import count_all

from_stored, to_stored = ClassifierModel.from_stored, ClassifierModel.to_stored


def check_method(method: str) -> None:
    from fewlabel.classifier.options import ClassifierOptions

    ClassifierOptions(method)


def fit(
    data: LabelledData,
    raw: Any = None,
    dev: LabelledData | None = None,
    *,
    method: str = "auto",
    shift: bool = False,
    binary: bool = False,
    class_weight: Mapping[Any, float] | str | None = None,
    min_overlap: float = 0.0,
    settings: Mapping[str, float] | None = None,
    search: bool = False,
    n_jobs: int | None = None,
    random_state: Any = 0,
    sample_weight: Any = None,
    cross_validate: bool = False,
    checkpoint: Callable[[ClassifierModel], None] = lambda model: None,
) -> ClassifierModel:
    """`Classifier` documents the parameters."""
    from fewlabel.classifier import training
    from fewlabel.classifier.dataset import gather
    from fewlabel.classifier.diagnostics import with_diagnostics
    from fewlabel.classifier.options import ClassifierOptions
    from fewlabel.classifier.validation import validate
    from fewlabel.corpus.documents import raw_documents

    options = ClassifierOptions(
        method, shift, binary, class_weight, min_overlap, settings, search, seed_of(random_state)
    )
    if data.unlabelled:
        raw = itertools.chain(data.unlabelled, raw_documents(() if raw is None else raw))
    held_out = None if dev is None else (dev.X, _spelt_like(dev, data))
    dataset = gather(data.X, data.y, raw, held_out, sample_weight, n_jobs, options.seed)
    fitted, validation = training.fit(dataset, options), None
    if cross_validate:
        checkpoint(fitted.model)  # nothing is lost if the longer scoring is cut short
        validation = validate(dataset, options.settled(fitted.model.training["findings"]))
    checkpoint(model := with_diagnostics(fitted, dataset, validation))
    return model


def _spelt_like(dev: LabelledData, data: LabelledData) -> Any:
    """A dev file's labels as the training data has them, since a CSV cannot tell 1 from "1"."""
    if not dev.is_read:
        return dev.y
    known = list(dict.fromkeys(data.y))
    with dev.named_in_errors():
        names, indices = label_indices(known, dev.y, len(dev.y))
    labels = [*known, *names[len(known) :]]
    return [labels[i] for i in indices]


def predictor(
    model: ClassifierModel, to: str = "same", confidence: bool = False, n_jobs: int | None = None
) -> Callable[[list[Record]], Iterator[Answer]]:
    """Every answer has its probability, so `confidence` matters only to the writers."""
    if to in ("table", "fields", "redacted"):
        raise OptionError(f"to {to}", "taggers, and this is a classifier")

    def answers(records: list[Record]) -> Iterator[Answer]:
        found = model.probabilities(model.text_scores([record.as_text() for record in records], n_jobs))
        labels, confidences = model.classes[found.argmax(axis=1)].tolist(), found.max(axis=1).round(4).tolist()
        return map(Answer, itertools.repeat("label"), labels, confidences)

    return answers


def scores(model: ClassifierModel, X: Any, n_jobs: int | None = None) -> np.ndarray:
    """For texts or for a matrix, whichever the model was trained on."""
    if model.terms is None:
        from fewlabel.classifier import inputs

        if inputs.texts_or_matrix(X, "X")[0] is not None:
            raise InputError("this classifier was trained on a feature matrix, and cannot read texts.")
        return model.scores(inputs.checked_rows(X, "X", model.n_features, n_jobs))
    if isinstance(X, str) or not all(isinstance(text, str) for text in X):
        raise InputError("this classifier was trained on texts. Pass a list of strings.")
    return model.text_scores(list(X), n_jobs)


def duplicate_keys(X: Any) -> np.ndarray:
    """A key for each text or row of a matrix, which its duplicates share."""
    if getattr(X, "ndim", 1) == 1 and all(isinstance(text, str) for text in X):
        return document_keys(*count_all(X, None))
    from fewlabel.classifier import inputs

    return document_keys(inputs.checked_rows(X, "X", None, None))


def evaluate(model: ClassifierModel, data: LabelledData, *, check_labels: bool = True) -> Confusions:
    """Without `check_labels`, labels of which the model knows none count as its mistakes, and are not refused."""
    answers = scores(model, data.X).argmax(axis=1)
    names, gold = label_indices(model.classes.tolist(), data.y, len(answers), check_labels)
    return Confusions([names[i] for i in gold], [names[i] for i in answers], names[len(model.classes) :])


def suggest(model: ClassifierModel, items: Any, n: int, n_jobs: int | None, exclude: Any) -> Any:
    from fewlabel.classifier import suggesting

    return suggesting.suggest(model, items, n, n_jobs, exclude)


def parameters(model: ClassifierModel) -> dict[str, Any]:
    from fewlabel.classifier.options import ClassifierOptions

    found = dict(vars(ClassifierOptions.from_json(model.training["options"])))
    return {"random_state": found.pop("seed"), **found}


def read_options(model: ClassifierModel, options: ReadOptions) -> ReadOptions:
    for name in ("feature_columns", "unknown_tag"):
        if getattr(options, name):
            raise OptionError(name, "taggers")
    if model.terms is None:
        raise InputError("This classifier was trained on a feature matrix, and cannot read texts. Use it in Python.")
    return replace(options, task=CLASSIFICATION)

"""Classification, behind the interface of `fewlabel.api`. Only training and matrices import scikit-learn."""

import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.classifier.answers import answers_of, least_confidence
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.multilabel.targets import indicators, label_sets, one_hot
from fewlabel.errors import InputError, OptionError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import CLASSIFICATION, ReadOptions
from fewlabel.io.readers.records import Record
from fewlabel.io.readers.table_rows import TableRow, columns_of, frame_rows, is_frame
from fewlabel.io.writers.answers import Answer
from fewlabel.metrics.classes import Confusions, label_indices
from fewlabel.metrics.label_sets import LabelSetScores
from fewlabel.metrics.ranking import RankingScores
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
    """Train a classifier. `Classifier` documents the parameters."""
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
        raw = itertools.chain(data.unlabelled, raw_documents(() if raw is None else raw, columns_of(data.X)))
    held_out = None if dev is None else (dev.X, _spelt_like(dev, data))
    dataset = gather(data.X, data.y, raw, held_out, sample_weight, n_jobs, options.seed)
    fitted, validation = training.fit(dataset, options), None
    if cross_validate:
        checkpoint(fitted.model)  # nothing is lost if the longer scoring is cut short
        validation = validate(dataset, options.settled(fitted.model.training["findings"]))
    model = with_diagnostics(fitted, dataset, validation)
    if model.multilabel and one_hot(data.y) is not None and not is_frame(data.y):
        model = replace(model, multilabel=model.multilabel._replace(one_hot=True))
    checkpoint(model)
    return model


def _spelt_like(dev: LabelledData, data: LabelledData) -> Any:
    """A dev file's labels as the training data has them, since a CSV cannot tell 1 from "1"."""
    if not dev.is_read:
        return dev.y
    known = list(dict.fromkeys(data.labels))
    if dev.is_multilabel:
        spelt = {str(label): label for label in known}
        return [[spelt.get(str(label), label) for label in labels] for labels in dev.y]
    with dev.named_in_errors():
        names, indices = label_indices(known, dev.y, len(dev.y))
    labels = [*known, *names[len(known) :]]
    return [labels[i] for i in indices]


def predictor(
    model: ClassifierModel,
    to: str = "same",
    confidence: bool = False,
    min_confidence: float = 0.0,
    precision: float | None = None,
    explain: bool = False,
    n_jobs: int | None = None,
) -> Callable[[list[Record]], Iterator[Answer]]:
    """Every answer has its probability, so `confidence` matters only to the writers."""
    if to in ("table", "fields", "redacted"):
        raise OptionError(f"to {to}", "taggers, and this is a classifier")
    least = least_confidence(model, min_confidence, precision)

    def answers(records: list[Record]) -> Iterator[Answer]:
        texts = texts_for(model, [record.as_text() for record in records])
        found = model.probabilities(model.text_scores(texts, n_jobs))
        labels, confidences = answers_of(model, found, least)
        words = map(_words_only, explanations(model, texts, found), labels) if explain else itertools.repeat(None)
        return map(Answer, itertools.repeat("label"), labels, confidences.round(4).tolist(), words)

    return answers


def explanations(model: ClassifierModel, texts: list[str], probabilities: np.ndarray, n: int = 5) -> list[Any]:
    from fewlabel.classifier.explaining import explain

    return explain(model, texts, probabilities, n)


def _words_only(explanation: Any, answer: Any) -> list[Any]:
    """An explanation for a file: the words without their weights, and none for what is not answered."""
    if isinstance(explanation, dict):
        return [{"label": label, "words": _words_only(explanation[label], label)} for label in answer or ()]
    return [] if answer is None else [word for word, _ in explanation]


def texts_for(model: ClassifierModel, X: Any) -> list[str]:
    """Check that `X` holds texts, or rows of a table, for a model that reads them."""
    if model.terms is None:
        raise InputError("this classifier was trained on a feature matrix, and cannot read texts.")
    names = model.columns.names if model.columns else ()
    if is_frame(X):
        return list(frame_rows(X, "X", names))
    texts = X if isinstance(X, list | str) or not hasattr(X, "__iter__") else list(X)
    if isinstance(texts, list) and set(map(type, texts)) <= {str}:
        return texts
    if not isinstance(texts, list) or not all(isinstance(text, str | Mapping) for text in texts):
        raise InputError("this classifier was trained on texts. Pass a list of strings.")
    texts = [text if isinstance(text, str) else TableRow.of(text) for text in texts]
    if not names and len(given := columns_of(texts)) > 1:
        raise InputError(f"this classifier was trained on one text, and is given {len(given)} columns. Choose one.")
    return texts


def scores(model: ClassifierModel, X: Any, n_jobs: int | None = None) -> np.ndarray:
    """The scores of texts or of a matrix's rows, whichever the model was trained on."""
    if model.terms is None:
        from fewlabel.classifier import inputs

        if inputs.texts_or_matrix(X, "X")[0] is None:
            return model.scores(inputs.checked_rows(X, "X", model.n_features, n_jobs))
    return model.text_scores(texts_for(model, X), n_jobs)


def duplicate_keys(X: Any) -> np.ndarray:
    """A key for each text or row of a matrix, which its duplicates share."""
    if getattr(X, "ndim", 1) == 1 and all(isinstance(text, str) for text in X):
        return document_keys(*count_all(X, None))
    from fewlabel.classifier import inputs

    return document_keys(inputs.checked_rows(X, "X", None, None))


def evaluate(model: ClassifierModel, data: LabelledData, *, check_labels: bool = True) -> Confusions | LabelSetScores:
    """Labels of which the model knows none are refused, or without `check_labels` count as its mistakes."""
    found, n_known = model.probabilities(scores(model, data.X)), len(model.classes)
    names, gold = gold_labels(model.classes, bool(model.multilabel), data.y, len(found), check_labels)
    if model.multilabel:
        return LabelSetScores(names, gold, np.pad(model.chosen(found), [(0, 0), (0, len(names) - n_known)]), found)
    labels, answers = ([names[i] for i in part] for part in (gold, found.argmax(axis=1)))
    return Confusions(labels, answers, names[n_known:], RankingScores.of(names, gold, found))


def gold_labels(
    known: np.ndarray, is_multilabel: bool, y: Any, n_documents: int, check: bool = True
) -> tuple[list[str], np.ndarray]:
    """The names of the known classes and then of any others, and each document's index or row of booleans."""
    classes = known.tolist()
    rows = label_sets(y, "y", classes)
    if not is_multilabel:
        if rows is not None and set(map(len, rows)) != {1}:
            raise InputError("has several labels a text, and this classifier gives one. Give each text one label.")
        return label_indices(classes, y if rows is None else rows, n_documents, check)
    rows = [[label] for label in np.ravel(y).tolist()] if rows is None else rows
    if len(rows) != n_documents or not rows:
        raise InputError(
            f"there are {n_documents} documents and {len(rows)} lists of labels. Give some, with one each."
        )
    flat = [label for row in rows for label in row] or classes
    names = label_indices(classes, flat, len(flat), check)[0]
    return names, indicators([[*map(str, row)] for row in rows], names)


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
    return replace(
        options,
        task=CLASSIFICATION,
        classes=list(map(str, model.classes.tolist())),
        multilabel=bool(model.multilabel),
        text_column=options.text_column
        or (model.columns and len(model.columns.names) > 1 and model.columns.names)
        or None,
    )

"""What a fit adds to its linear model: the multi-label rule, a table's columns, and its held-out answers."""

from dataclasses import replace

from fewlabel.classifier.answers import held_out_answers
from fewlabel.classifier.column_training import fuse
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.multilabel.rule import LabelRule
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.problem import Judged, Problem
from fewlabel.errors import InputError, OptionError


def check_supported(data: Dataset, options: ClassifierOptions) -> None:
    is_multilabel = data.labelled.y.ndim == 2
    if options.method != "auto" and (is_multilabel or (data.columns and len(data.columns.names) > 1)):
        kind = "labels a text" if is_multilabel else "columns"
        raise InputError(f"The method {options.method!r} is as published, and cannot take several {kind}. Use 'auto'.")
    if is_multilabel and options.shift:
        raise OptionError("shift", "one label a text, and these texts have several")


def finished(
    model: ClassifierModel, judged: Judged | None, data: Dataset, problem: Problem
) -> tuple[ClassifierModel, Judged | None]:
    """The whole model, and its held-out scores."""
    if (y := data.labelled.y).ndim == 2:
        model = replace(model, multilabel=LabelRule(model.training["findings"]["threshold"], bool(y.any(axis=1).all())))
    if data.columns and data.terms is not None:
        model = replace(model, columns=replace(data.columns, weights=model.weights[:0]))
        if judged and data.columns.featured:
            model, judged = fuse(model, judged, data.columns, data.terms, data.labelled, data.dev, problem.folds())
    if not (judged or len(data.dev.y)):
        return model, judged
    # A published method holds nothing out by itself, but it never learns from a dev set.
    gold, scores = (judged.held_out.y, judged.scores) if judged else (data.dev.y, problem.dev.rows @ model.weights)
    answers = held_out_answers(model, model.probabilities(scores + model.bias), gold)
    return replace(model, held_out=answers, training=model.training | {"n_dev": len(data.dev.y)}), judged

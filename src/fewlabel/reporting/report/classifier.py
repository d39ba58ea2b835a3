"""A classifier's side of the report."""

from collections.abc import Iterator

import numpy as np

from fewlabel.classifier import task
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.record import accuracy_curves, objective_curves, remarks_on_fit, remarks_on_scores
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Quote, Text, TextRun, pieces_of
from fewlabel.metrics.classes import label_indices
from fewlabel.metrics.diagnostics import FOLDS, OWN_FOLDS, Curve, Diagnostics
from fewlabel.metrics.outcomes import Outcomes
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.model_info import ModelInfo, TestResults, confidence_text, worst_first
from fewlabel.text.keys import KeyTable
from fewlabel.text.terms import located_terms

_CHARACTERS_QUOTED = 420
_WORDS_MARKED = 4


def describe(model: ClassifierModel) -> ModelInfo:
    record, diagnostics = model.training, Diagnostics.unpacked(model.diagnostics)
    method, n_raw = record["options"]["method"], record["n_raw"]
    how_to_hold_out = "There were too few labels to hold any out: a score needs two examples of two classes."
    if method != "auto":
        how_to_hold_out = (
            "No labels were held out, since a published method does that only when asked. Use `fewlabel train`, "
            "or pass `cross_validate=True` or `dev=` to `fit`. A score needs two examples of a class."
        )
    remarks, history = list(remarks_on_fit(model)), record["history"]
    if diagnostics and diagnostics.held_out and diagnostics.source in (FOLDS, OWN_FOLDS):
        remarks += remarks_on_scores(model, diagnostics.held_out)
    curves = [*(diagnostics.curves if diagnostics else ()), *accuracy_curves([history])]
    return ModelInfo(
        kind="Classifier",
        facts=[
            f"Classifier, method {method}",
            f"{len(model.classes):,} classes",
            counted(record["n_labelled"], "distinct labelled texts"),
            counted(n_raw, "raw texts"),
        ],
        measure="accuracy",
        items="texts",
        answers="answers",
        has_raw=n_raw > 0,
        uses_raw=n_raw > 0,
        diagnostics=diagnostics,
        how_to_hold_out=how_to_hold_out,
        remarks=remarks,
        curves=[*curves, *objective_curves(history)],
        on_curves=_on_curves(method, len(history), curves),
    )


def _on_curves(method: str, n_rounds: int, accuracies: list[Curve]) -> list[Text]:
    if not n_rounds:
        return [Text("This model was fitted in one step, with no rounds over raw text, so it has no curve.")]
    if not accuracies and method in ("mlr-mer", "tsvm"):
        return [Text("This method has no two halves, and records only its objective.", "note")]
    if not accuracies:
        missing = "The accuracy per round was not kept. It needs held-out labels, as `fewlabel train` has them."
        return [Text(missing, "missing")]
    halves = "The discriminative half is logistic regression, and the generative half naive Bayes."
    if method == "auto":
        halves += " The default keeps the first half fixed, and after the last round blends in one more regression."
    return [Text(halves, "note")] if len(accuracies[0].lines) > 1 else []


def test(model: ClassifierModel, info: ModelInfo, examples: LabelledData) -> TestResults:
    probabilities = model.probabilities(task.scores(model, examples.X))
    names, gold = label_indices(model.classes.tolist(), examples.y, len(probabilities))
    texts, groups = [] if model.terms is None else list(examples.X), task.duplicate_keys(examples.X)
    answers = probabilities.argmax(axis=1)

    def quote(i: int) -> Quote:
        details = [f"Gold: {names[gold[i]]}", f"Answer: {names[answers[i]]}", confidence_text(probabilities[i].max())]
        lines = [("", _marked(model, texts[i], answers[i], gold[i]))] if texts else []
        return Quote(lines, [*details, examples.place(i)])

    remarks = []
    if n_unknown := int((gold >= len(model.classes)).sum()):
        remarks.append(
            f"The model has no class for the label of {counted(n_unknown, 'texts')}, which count as mistakes."
        )
    return TestResults(
        info.paired_of(Outcomes.of_classes(names, gold, probabilities), groups),
        [quote(i) for i in worst_first(probabilities.max(axis=1) * (answers != gold), groups)],
        remarks,
    )


def _marked(model: ClassifierModel, text: str, answer: int, gold: int) -> list[TextRun]:
    """The part of a text around the word that pushed most toward the wrong answer, with such words marked."""
    text, keys, extents = located_terms(text)
    distinct, firsts = np.unique(keys, return_index=True)
    found = KeyTable(distinct).find(np.asarray(model.terms))
    features = np.flatnonzero(found)
    weights = model.weights[features]
    rival = weights[:, gold] if gold < weights.shape[1] else weights.mean(axis=1)
    pushes = (weights[:, answer] - rival) * model.weighting.scale[features]
    places = extents[firsts[found[features] - 1]]

    focus = int(places[pushes.argmax(), 0]) if len(pushes) else 0
    start = max(min(focus - _CHARACTERS_QUOTED // 3, len(text) - _CHARACTERS_QUOTED), 0)
    start = start and max(text.find(" ", start, min(start + 20, focus)) + 1, start)
    end = start + _CHARACTERS_QUOTED
    pushes *= (places[:, 0] >= start) & (places[:, 1] <= end)
    strongest = [i for i in np.argsort(-pushes, kind="stable")[:_WORDS_MARKED] if pushes[i] > 0]
    before, after = "… " * (start > 0), " …" * (end < len(text))
    marks = _joined(sorted((places[strongest] - start + len(before)).tolist()))
    return pieces_of(before + text[start:end] + after, ((begin, stop, "", "wrong") for begin, stop in marks))


def _joined(extents: list[list[int]]) -> Iterator[list[int]]:
    """Merge the extents that overlap, as pairs of characters do."""
    for extent, following in zip(extents, [*extents[1:], None], strict=False):
        if following and following[0] <= extent[1]:
            following[:] = extent[0], max(extent[1], following[1])
        else:
            yield extent

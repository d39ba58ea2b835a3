"""A classifier's side of the report."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fewlabel.classifier import task
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.record import (
    ACCURACY_CURVE,
    accuracy_curves,
    diagnostics_of,
    keeps_raw,
    objective_curves,
    remark_on_missed_classes,
    remarks_on_fit,
    remarks_on_scores,
)
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.markup.blocks import Quote, Text, TextRun, percent, pieces_of
from fewlabel.metrics import bootstrap
from fewlabel.metrics.classes import label_indices
from fewlabel.metrics.diagnostics import Curve
from fewlabel.metrics.imbalance import is_uneven
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.model_info import (
    CLASSES_SHOWN,
    ModelInfo,
    TestResults,
    confidence_text,
    weakest_first,
    worst_first,
)

_CHARACTERS_QUOTED = 420
_WORDS_MARKED = 4


def describe(model: ClassifierModel) -> ModelInfo:
    record, diagnostics = model.training, diagnostics_of(model)
    method, n_raw = record["options"]["method"], record["n_raw"]
    how_to_hold_out = "There were too few labels to hold any out: a score needs two examples of two classes."
    if method != "auto":
        how_to_hold_out = (
            "No labels were held out, since a published method does that only when asked. Use `fewlabel train`, "
            "or pass `cross_validate=True` or `dev=` to `fit`. A score needs two examples of a class."
        )
    history, paired = record["history"], diagnostics.held_out if diagnostics else None
    curves = [*(diagnostics.curves if diagnostics else ()), *accuracy_curves([history])]
    on_curves, levels = _on_curves(method, len(history), curves), {}
    if model.training["findings"].get("raw_dropped"):
        curves, on_curves = [], [Text("The model leaves the raw text out, so it has no rounds over it, and no curve.")]
    elif curves and paired and paired.with_raw:
        levels[ACCURACY_CURVE] = 100 * paired.with_raw.score
        curves, on_curves = _beside_the_headline(curves, on_curves, paired, paired.with_raw, method == "auto")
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
        uses_raw=keeps_raw(model),
        diagnostics=diagnostics,
        how_to_hold_out=how_to_hold_out,
        remarks=[*remarks_on_scores(model, diagnostics), *remarks_on_fit(model)],
        curves=[*curves, *objective_curves(history)],
        on_curves=on_curves,
        levels=levels,
    )


def _beside_the_headline(
    curves: list[Curve], notes: list[Text], paired: PairedOutcomes, finished: Outcomes, is_steered: bool
) -> tuple[list[Curve], list[Text]]:
    """The accuracy curves on the same texts as the headline's score, or else why they are not drawn."""
    answered = 1 - finished.n_singletons / len(paired)
    curves = [c._replace(lines={name: [answered * y for y in ys] for name, ys in c.lines.items()}) for c in curves]
    peak = max(next(iter(curves[0].lines.values()))) / 100
    if is_steered and peak > bootstrap.score(finished.counts, paired.groups).high:
        reason = (
            f"The accuracy per round is not drawn. The fit measured it on the labels that also steered it, and there "
            f"it overstates the finished model's {percent(finished.score)} by more than chance would."
        )
        return [], [Text(reason, "missing")]
    level = f"The dashed line is the finished model's held-out accuracy, {percent(finished.score)}."
    if is_steered:
        level += " The rounds were scored on labels that also steered the fit, so they may lie a little above it."
    if paired.strata is not None:
        level += " This is plain accuracy, and not the balanced accuracy of the verdict."
    return curves, [Text(level, "note"), *notes]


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
    outcomes, severities = (
        Outcomes.of_classes(names, gold, probabilities),
        probabilities.max(axis=1) * (answers != gold),
    )
    paired = info.paired_of(outcomes, groups)
    if is_uneven(gold) or (info.held_out and info.held_out.strata is not None):  # then the two scores compare
        paired = replace(paired, strata=gold)

    def typical_mistake(label: int) -> int:
        """The surest case of the class's commonest confusion, or else of a text that it wrongly got."""
        if (missed := (gold == label) & (answers != gold)).any():
            return int((severities * missed * (answers == np.bincount(answers[missed]).argmax())).argmax())
        return int((severities * (answers == label)).argmax())

    weakest = [label for label, counts in weakest_first(outcomes).items() if counts.f1 < 1][:CLASSES_SHOWN]
    return TestResults(
        paired,
        [quote(i) for i in worst_first(severities, groups)],
        [*remarks, *remark_on_missed_classes(outcomes)],
        {label: quote(typical_mistake(names.index(label))) for label in weakest},
    )


def _marked(model: ClassifierModel, text: str, answer: int, gold: int) -> list[TextRun]:
    """The part of a text around the word that pushed most toward the wrong answer, with such words marked."""
    text, columns, extents = model.vocabulary.locate(text)
    features, firsts = np.unique(columns, return_index=True)
    weights = model.weights[features]
    rival = weights[:, gold] if gold < weights.shape[1] else weights.mean(axis=1)
    pushes = (weights[:, answer] - rival) * model.weighting.scale[features]
    places = extents[firsts]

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

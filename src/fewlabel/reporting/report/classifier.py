"""A classifier's side of the report."""

from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.record import (
    ACCURACY_CURVE,
    accuracy_curves,
    diagnostics_of,
    keeps_raw,
    objective_curves,
    remarks_on_fit,
    remarks_on_scores,
    usual_measure,
)
from fewlabel.io.markup.blocks import Text, percent
from fewlabel.metrics import bootstrap
from fewlabel.metrics.diagnostics import Curve
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.classifier_mistakes import test
from fewlabel.reporting.report.model_info import (
    ModelInfo,
)

__all__ = ["describe", "test"]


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
            f"{len(model.classes):,} {'labels, any number a text' if model.multilabel else 'classes'}",
            counted(record["n_labelled"], "distinct labelled texts"),
            counted(n_raw, "raw texts"),
        ],
        measure=usual_measure(model),
        items="texts",
        answers="labels" if model.multilabel else "answers",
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

"""A classifier's training record as sentences and curves, for `train` and for the report."""

from collections.abc import Iterator, Sequence

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.problem import CLEAR_DISTANCE
from fewlabel.metrics.diagnostics import Curve
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes

_OTHER_MIX = 0.15  # the share of texts that would have to change class to turn one mix into the other
_HALVES = {
    "accuracy": "whole model",
    "discriminative_accuracy": "discriminative half",
    "generative_accuracy": "generative half",
}

History = Sequence[dict[str, float]]


def remarks_on_fit(model: ClassifierModel) -> Iterator[str]:
    options, findings = model.training["options"], model.training["findings"]
    if options["search"]:
        settings = ", ".join(f"{name}={value:g}" for name, value in findings["settings"].items())
        yield f"Chose {settings}, on the same labels that cross-validation scores."
    if options["min_overlap"]:
        yield f"{model.training['n_raw']:,} of the raw texts have enough overlap, and were used."
    if n_off_topic := findings.get("n_off_topic"):
        yield f"{n_off_topic:,} of the raw texts seem to be on other topics, and were set aside. --shift keeps them."


def remarks_on_scores(model: ClassifierModel, paired: PairedOutcomes) -> Iterator[str]:
    """Warnings that the scores on the labelled texts may not hold for the raw ones."""
    findings, names = model.training["findings"], list(map(str, model.classes.tolist()))
    if model.training["options"]["shift"]:
        yield "These scores describe the labels' domain only. For the raw text's domain, pass --dev."
    elif findings.get("domain_distance", 0) > CLEAR_DISTANCE:
        yield "The raw text seems to be of another domain, and these scores describe the labels' only. See --shift."
    elif "class_shares" in findings and paired.with_raw and paired.without_raw:
        shares = dict(zip(names, findings["class_shares"], strict=True))
        sizes = {name: counts.gold for name, counts in paired.with_raw.per_label().items()}
        if sum(abs(share - sizes.get(name, 0) / len(paired)) for name, share in shares.items()) / 2 > _OTHER_MIX:
            commonest = max(shares, key=shares.__getitem__)
            yield (
                f"The model is set for the raw text's class mix, which seems to differ from the labels' "
                f"({commonest}: {shares[commonest]:.0%}). At that mix the scores are "
                f"{_percent_at(paired.without_raw, shares):.1f} without and {_percent_at(paired.with_raw, shares):.1f} "
                "with it."
            )


def _percent_at(outcomes: Outcomes, shares: dict[str, float]) -> float:
    """The accuracy to expect where the classes have these shares."""
    recalls = {name: counts.recall for name, counts in outcomes.per_label().items() if counts.gold}
    return 100 * float(np.average([*recalls.values()], weights=[shares[name] for name in recalls]))


def accuracy_curves(histories: Sequence[History]) -> list[Curve]:
    """Accuracy per round (MHLE's figure 3), averaged over fits. A fit that stopped early keeps its last value."""
    n_rounds = max(map(len, histories), default=0)
    lines = {
        name: [100 * float(np.mean([h[min(i, len(h) - 1)][key] for h in histories])) for i in range(n_rounds)]
        for key, name in _HALVES.items()
        if n_rounds and all(history and all(key in record for record in history) for history in histories)
    }
    if generative := lines.get(_HALVES["generative_accuracy"]):
        del generative[0]  # Before the first round it is at chance, which would flatten the chart.
    return [Curve("Held-out accuracy per round, %", "round", 0, lines)] if lines else []


def objective_curves(history: History) -> list[Curve]:
    values = [record["objective"] for record in history if "objective" in record]
    return [Curve("Objective, which training raises", "round", 0, {"": values})] if values else []

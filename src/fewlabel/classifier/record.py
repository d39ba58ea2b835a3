"""A classifier's training record as sentences and curves, for `train` and for the report."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.problem import CLEAR_DISTANCE
from fewlabel.io.markup.blocks import percent
from fewlabel.metrics.diagnostics import FOLDS, OWN_FOLDS, Curve, Diagnostics
from fewlabel.metrics.imbalance import is_uneven
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes

_OTHER_MIX = 0.15  # the share of texts that would have to change class to turn one mix into the other
_SELDOM_FOUND = 0.25  # a class's recall
ACCURACY_CURVE = "Held-out accuracy per round, %"
_HALVES = {
    "accuracy": "whole model",
    "discriminative_accuracy": "discriminative half",
    "generative_accuracy": "generative half",
}

History = Sequence[dict[str, float]]


def keeps_raw(model: ClassifierModel) -> bool:
    """Whether the model is the one that learnt from raw text, and not the labels-only one that replaced it."""
    return model.training["n_raw"] > 0 and not model.training["findings"].get("raw_dropped")


def usual_measure(model: ClassifierModel) -> str:
    return "micro-F1" if model.multilabel else "accuracy"


def diagnostics_of(model: ClassifierModel) -> Diagnostics | None:
    """A model's diagnostics, in which uneven classes are judged by balanced accuracy even if the file is older."""
    kept = Diagnostics.unpacked(model.diagnostics)
    if model.multilabel or not (kept and (paired := kept.held_out) and paired.without_raw and paired.strata is None):
        return kept
    sizes = {label: counts.gold for label, counts in paired.without_raw.per_label().items() if counts.gold}
    strata = np.repeat(np.arange(len(sizes)), np.array([*sizes.values()], int))
    if len(strata) != len(paired) or not is_uneven(strata):
        return kept

    def by_class(outcomes: Outcomes, step: int) -> Outcomes:
        # The file does not say which texts both sides got right. Assuming the fewest gives the widest interval.
        found = outcomes.per_label()
        right = np.concatenate([np.arange(size)[::step] < found[label].correct for label, size in sizes.items()])
        return replace(outcomes, counts=np.column_stack([right, np.ones((len(right), 2), int)]))

    sides = by_class(paired.without_raw, 1), paired.with_raw and by_class(paired.with_raw, -1)
    return replace(kept, held_out=PairedOutcomes(*sides, np.arange(len(strata)), strata=strata))


def raw_did_harm(model: ClassifierModel, paired: PairedOutcomes, on_dev: bool) -> bool:
    """Whether the verdict is against the raw text. A model that is set for another class mix must lose there too."""
    if not (paired.with_raw and paired.without_raw and paired.verdict and paired.verdict.tone == "bad"):
        return False
    mix = None if on_dev else other_class_mix(model, paired)
    return mix is None or _percent_at(paired.with_raw, mix) < _percent_at(paired.without_raw, mix)


def remark_on_saved_model(model: ClassifierModel, paired: PairedOutcomes | None) -> list[str]:
    """Which of the two models was kept, wherever the verdict does not make that plain."""
    verdict = paired.verdict if paired else None
    tone = verdict.tone if verdict else ""
    if model.training["findings"].get("raw_dropped"):
        why = {
            "good": " The fit's own check on all of the labels went against it, though these folds do not.",
            "unsure": " The fits behind the second score could leave it out too, so the two scores may be alike.",
        }
        return [
            f"The model that was kept learnt from the labels alone, and leaves the raw text out.{why.get(tone, '')}"
        ]
    if tone == "bad":
        return ["The model that was kept still uses the raw text. For the other, train without it."]
    return ["The model that was kept uses the raw text."] * (tone == "unsure")


def remarks_on_measure(paired: PairedOutcomes, uses_raw: bool) -> Iterator[str]:
    """How singletons and uneven classes enter the held-out scores."""
    own = (uses_raw and paired.with_raw) or paired.without_raw
    if not own:
        return

    def scores(n_items: int) -> str:
        """Each side's plain accuracy, over this many texts."""
        values = [percent(side.exact_match.sum() / n_items) for side in paired.sides.values()]
        return values[0] if len(values) == 1 else "{} without raw text and {} with it".format(*values)

    if n := own.n_singletons:
        yield (
            f"{n:,} of these texts {'is' if n == 1 else 'are each'} the only example of a class, and cannot be held "
            "out. Such texts count as mistakes, as will new texts of classes that the labels lack. "
            f"On the others, accuracy is {scores(len(paired) - n)}."
        )
    if paired.strata is not None:
        yield (
            "The classes are uneven, so the score is balanced accuracy: the mean share of each class that is found. "
            f"Plain accuracy is {scores(len(paired))}, and always answering the majority class would score "
            f"{percent(np.bincount(paired.strata).max() / len(paired))}."
        )
        yield from remark_on_missed_classes(own)


def remark_on_missed_classes(outcomes: Outcomes) -> list[str]:
    found = outcomes.per_label()
    if not any(found[label].recall < _SELDOM_FOUND for label in outcomes.average_precisions):
        return []
    return [
        "The model seldom answers a rare class. To find more of it, rank the texts by their probability, "
        "or train with --class-weight balanced."
    ]


def remarks_on_fit(model: ClassifierModel) -> Iterator[str]:
    options, findings = model.training["options"], model.training["findings"]
    if model.columns and len(model.columns.names) > 1:
        kinds = (f"{c.name!r} as {'text' if c.kind == 'text' else f'a {c.kind}'}" for c in model.columns.columns)
        yield f"It reads {', '.join(kinds)}."
    if options["search"]:
        settings = ", ".join(f"{name}={value:g}" for name, value in findings["settings"].items())
        yield f"Chose {settings}, on the same labels that cross-validation scores."
    if options["min_overlap"]:
        yield f"{model.training['n_raw']:,} of the raw texts have enough overlap, and were used."
    if n_off_topic := findings.get("n_off_topic"):
        yield f"{n_off_topic:,} of the raw texts seem to be on other topics, and were set aside. --shift keeps them."


def remarks_on_scores(model: ClassifierModel, kept: Diagnostics | None) -> Iterator[str]:
    """All that a reader of the held-out scores needs to know."""
    paired = kept.held_out if kept else None
    yield from remark_on_saved_model(model, paired)
    if not (kept and paired):
        return
    yield from remarks_on_measure(paired, keeps_raw(model))
    if kept.source in (FOLDS, OWN_FOLDS):
        if paired.strata is not None and (n := kept.n_labelled - len(paired)) > 0:
            yield f"The scores leave out {n:,} of the labelled texts. A class with one example cannot be held out."
        yield from _remarks_on_shift(model, paired)


def _remarks_on_shift(model: ClassifierModel, paired: PairedOutcomes) -> Iterator[str]:
    """Warnings that the scores on the labelled texts may not hold for the raw ones."""
    findings = model.training["findings"]
    if model.training["options"]["shift"]:
        yield "These scores describe the labels' domain only. For the raw text's domain, pass --dev."
    elif findings.get("domain_distance", 0) > CLEAR_DISTANCE:
        yield "The raw text seems to be of another domain, and these scores describe the labels' only. See --shift."
    elif keeps_raw(model) and (mix := other_class_mix(model, paired)) and paired.with_raw and paired.without_raw:
        commonest = max(mix, key=mix.__getitem__)
        yield (
            f"The model is set for the raw text's class mix, which seems to differ from the labels' "
            f"({commonest}: {mix[commonest]:.0%}). At that mix, accuracy is "
            f"{_percent_at(paired.without_raw, mix):.1f} without and {_percent_at(paired.with_raw, mix):.1f} with it."
        )


def other_class_mix(model: ClassifierModel, paired: PairedOutcomes) -> dict[str, float] | None:
    """The class priors that the model is set for, if the labels' own differ from them by more than chance."""
    if not (paired.without_raw and (priors := model.training["findings"].get("class_shares"))):
        return None
    mix, found = dict(zip(map(str, model.classes.tolist()), priors, strict=True)), paired.without_raw.per_label()
    sizes, shares = np.array([found[name].gold if name in found else 0 for name in mix]), np.array(priors)
    by_chance = np.sqrt(shares * (1 - shares) / sizes.sum()).sum() / 2
    is_other = np.abs(shares - sizes / sizes.sum()).sum() / 2 > max(_OTHER_MIX, by_chance)
    return mix if is_other and not paired.without_raw.n_singletons else None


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
    return [Curve(ACCURACY_CURVE, "round", 0, lines)] if lines else []


def objective_curves(history: History) -> list[Curve]:
    values = [record["objective"] for record in history if "objective" in record]
    return [Curve("Objective, which training raises", "round", 0, {"": values})] if values else []

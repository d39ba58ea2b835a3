"""The advice of a comparison: which method to use, and whether to get more labels or more raw text."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fewlabel.io.markup.blocks import signed
from fewlabel.metrics.bootstrap import Interval
from fewlabel.reporting.compare.experiment import Resampling, Result, Setting
from fewlabel.reporting.page import counted

_WORTH_HAVING = 0.03
_FOLD = 4  # Each curve is judged by its last increase of about this factor.
_SMALL_FOLD = 2.5  # A smaller increase that shows no gain says little.
_ALIKE = 1.15  # Two increases whose logarithms are within this ratio are weighed as equal.


class Recommendation(NamedTuple):
    method: str
    uses_raw: bool
    headline: str
    reason: str


class Advice(NamedTuple):
    """`choice` is "labels", "raw text", "either" or "unclear". The gains are those of each curve's last step."""

    choice: str
    headline: str
    reasons: list[str]
    from_labels: Interval | None
    from_raw: Interval | None


def recommend(results: Mapping[Setting, Result], resampling: Resampling) -> Recommendation:
    """The default method, or else the first, unless another clearly beats it. The best of many is often just lucky."""

    def name(setting: Setting) -> str:
        return f"{setting.method} with{'' if setting.raw else 'out'} raw text"

    usual = next((setting for setting in results if setting.method == "auto"), next(iter(results)))
    others = sorted((setting for setting in results if setting != usual), key=lambda s: -results[s].score.value)
    leads = {setting: resampling.gain(results[setting], results[usual]) for setting in others}
    chosen = next((setting for setting in others if leads[setting].low > 0 and resampling.has_enough), usual)
    if not others:
        reason = "It is the only method that was run."
    elif chosen != usual:
        reason = f"It beat {name(usual)} by {_points(leads[chosen])}."
    elif (lead := leads[others[0]]).value > 0:
        why = "that may be chance" if resampling.has_enough else "there are too few labels to trust that"
        reason = f"The highest score is that of {name(others[0])}, which leads by {_points(lead)}, but {why}."
    elif not lead.value:
        reason = f"No method scored higher, though {name(others[0])} scored the same."
    else:
        lead = resampling.gain(results[usual], results[others[0]])
        reason = f"No method scored higher. It leads the next, {name(others[0])}, by {_points(lead)}."
    if resampling.majority_baseline and results[chosen].score.low <= resampling.majority_baseline:
        reason += " It is not clearly better than always answering the majority class."
    return Recommendation(chosen.method, bool(chosen.raw), f"Use {name(chosen)}.", reason)


class _Step(NamedTuple):
    """The end of a learning curve. `start` is where it is measured from, and `fold` how many times the data grew."""

    start: Result
    fold: float
    gain: Interval
    reasons: list[str]


def advise(
    by_labels: Sequence[Result],
    labels_alone: Sequence[Result],
    by_raw: Sequence[Result],
    resampling: Resampling,
    items: str,
    raw_items: str,
) -> Advice:
    """Each curve runs from least to most. `by_raw` starts with no raw text, and is empty if the method uses none."""
    full, alone = by_labels[-1], labels_alone[-1]
    labels = _last_step(by_labels, [point.n_labelled for point in by_labels], f"labelled {items}", resampling)
    raw = _last_step(by_raw, [point.n_raw for point in by_raw], f"raw {raw_items}", resampling)
    reasons = [reason for step in (labels, raw) if step for reason in step.reasons]

    lead = None
    if labels and raw:
        ratio = math.log(raw.fold) / math.log(labels.fold)
        if 1 / _ALIKE < ratio < _ALIKE:
            ratio = 1
        elif labels.gain.low > 0 and raw.gain.low > 0:
            each = (signed(step.gain.value / math.log2(step.fold)) for step in (labels, raw))
            reasons.append(
                "The two steps differ in size. Each doubling brought {} for labels, and {} for raw text.".format(*each)
            )
        lead = resampling.weighted_sum([ratio - 1, -ratio, 1], [full, labels.start, raw.start])
    enough = [point for point in by_labels[:-1] if point.score.value >= alone.score.value]
    if raw and enough and resampling.gain(full, alone).low > 0:
        reasons.append(
            f"With the raw text, {counted(enough[0].n_labelled, f'labelled {items}')} scored at least as well as "
            f"{alone.n_labelled:,} without it."
        )

    if not (resampling.has_enough and labels):
        choice, headline = "labels", "Label more: there are too few labels even to measure what helps."
    elif resampling.majority_baseline and full.score.low <= resampling.majority_baseline:
        choice, headline = "labels", "Label more of the rare classes: the model hardly finds them yet."
    elif labels.fold < _SMALL_FOLD and labels.gain.low <= 0:
        choice, headline = "labels", "Label more: with so few labels of each class, their curve shows little."
        reasons.append(
            "The step in labels is small. In cross-validation it also adds examples mostly to classes other than the "
            "held-out text's own, so the curve can even fall."
        )
    else:
        choice, headline = _choose(labels.gain, raw.gain if raw else None, lead)
    if choice == "unclear" and labels and labels.gain.high > _WORTH_HAVING:
        reasons.append("The intervals still allow a good gain. More labels to score on would narrow them.")
    return Advice(choice, headline, reasons, labels.gain if labels else None, raw.gain if raw else None)


def _last_step(curve: Sequence[Result], sizes: Sequence[int], what: str, resampling: Resampling) -> _Step | None:
    """From the point nearest to a quarter of the data. If less data scored better, the gain counts from there."""
    if len(curve) < 2:
        return None
    folds = [sizes[-1] / size if size else math.inf for size in sizes[:-1]]
    at = min(range(len(folds)), key=lambda i: abs(math.log(folds[i] / _FOLD)))
    gain = resampling.gain(curve[-1], curve[at])
    reasons = [f"Going from {sizes[at]:,} to {sizes[-1]:,} {what} brought {_points(gain)}."]
    best = max(range(at, -1, -1), key=lambda i: curve[i].score.value)
    if best != at and gain.value > 0:
        gain = resampling.gain(curve[-1], curve[best])
        reasons.append(
            f"That step climbs out of a dip. Counted from {sizes[best]:,} {what}, the change is {_points(gain)}."
        )
    else:
        best = at
    return _Step(curve[best], folds[at] if sizes[at] else _FOLD, gain, reasons)


def _points(gain: Interval) -> str:
    return f"{signed(gain.value)} points ({gain.ends(signed)})"


def _choose(from_labels: Interval, from_raw: Interval | None, lead: Interval | None) -> tuple[str, str]:
    """`lead` is how much more the labels brought than the raw text, for an increase of the same size."""
    labels_help = from_labels.low > 0
    if from_labels.high < 0:
        return "unclear", "More labels lowered the score, so check the labels for mistakes."
    if from_raw is None or lead is None:
        if labels_help:
            return "labels", "More labels are still paying off. These curves use no raw text."
        return "unclear", "More labels have brought no clear gain of late. These curves use no raw text."
    if labels_help and from_raw.low > 0:
        if lead.low > 0:
            return "labels", "Label more. More raw text helps too, but less."
        if lead.high < 0:
            return "raw text", "Get more raw text. More labels help too, but less."
        return "either", "More labels and more raw text both help, so get whichever is cheaper."
    if from_raw.low > 0:
        return "raw text", "Get more raw text. More labels show no clear gain."
    of_raw = f"More raw text of this kind {'does harm' if from_raw.high < 0 else 'shows no clear gain'}."
    if labels_help:
        return "labels", f"Label more. {of_raw}"
    if from_raw.high < 0:
        return "unclear", f"{of_raw} More labels show no clear gain."
    return "unclear", "Neither more labels nor more raw text shows a clear gain."

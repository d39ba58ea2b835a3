"""More raw text, or more labels? The answer comes from the last stretch of each learning curve."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.io.markup.blocks import signed
from fewlabel.metrics import bootstrap
from fewlabel.metrics.bootstrap import FEW_ITEMS, Interval
from fewlabel.reporting.compare.experiment import Result
from fewlabel.reporting.page import counted

_WORTH_HAVING = 0.03


class Advice(NamedTuple):
    """`choice` is "labels", "raw text", "either" or "unclear". The gains are those of each curve's last stretch."""

    choice: str
    headline: str
    reasons: list[str]
    from_labels: Interval | None
    from_raw: Interval | None


def advise(
    by_labels: Sequence[Result],
    labels_alone: Sequence[Result],
    by_raw: Sequence[Result],
    groups: np.ndarray,
    items: str,
    raw_items: str,
) -> Advice:
    """Each curve runs from least to most. `by_raw` starts with no raw text, and is empty if the method uses none."""
    full = by_labels[-1]

    def gain_on(earlier: Result | None) -> Interval | None:
        return earlier and bootstrap.difference(full.counts, earlier.counts, groups)

    # Both stretches start at a quarter where they can, so that their gains compare.
    fewer = next(iter(by_labels[-3:-1]), None)
    less = next(iter(by_raw[-2:-1]), None)
    from_labels, from_raw, reasons = gain_on(fewer), gain_on(less), []
    if fewer and from_labels:
        reasons.append(_stretch(fewer.n_labelled, full.n_labelled, f"labelled {items}", from_labels))
    if less and from_raw:
        reasons.append(_stretch(less.n_raw, full.n_raw, f"raw {raw_items}", from_raw))
    alone = labels_alone[-1]
    if by_raw and (enough := [part for part in by_labels[:-1] if part.score.value >= alone.score.value]):
        reasons.append(
            f"With the raw text, {counted(enough[0].n_labelled, f'labelled {items}')} scored at least as well as "
            f"{alone.n_labelled:,} without it."
        )

    if len(np.unique(groups)) < FEW_ITEMS or not (fewer and from_labels):
        choice, headline = "labels", "Label more: there are too few labels even to measure what helps."
    else:
        lead = less and bootstrap.difference(less.counts, fewer.counts, groups)
        choice, headline = _choose(from_labels, from_raw, lead)
    if choice == "unclear" and from_labels and from_labels.high > _WORTH_HAVING:
        reasons.append("The intervals still allow a good gain. More labels to score on would narrow them.")
    return Advice(choice, headline, reasons, from_labels, from_raw)


def _stretch(before: int, after: int, what: str, gain: Interval) -> str:
    return f"Going from {before:,} to {after:,} {what} brought {signed(gain.value)} points ({gain.ends(signed)})."


def _choose(from_labels: Interval, from_raw: Interval | None, lead: Interval | None) -> tuple[str, str]:
    """`lead` is how much more the labels brought than the raw text."""
    labels_help, raw_helps = from_labels.low > 0, from_raw is not None and from_raw.low > 0
    if from_raw is None or lead is None:
        if labels_help:
            return "labels", "More labels are still paying off. These curves use no raw text."
        return "unclear", "More labels have brought no clear gain of late. These curves use no raw text."
    if labels_help and raw_helps:
        if lead.low > 0:
            return "labels", "Label more. More raw text helps too, but less."
        if lead.high < 0:
            return "raw text", "Get more raw text. More labels help too, but less."
        return "either", "More labels and more raw text both help, so get whichever is cheaper."
    if labels_help:
        return "labels", "Label more. More raw text of this kind shows no clear gain."
    if raw_helps:
        return "raw text", "Get more raw text. More labels show no clear gain."
    return "unclear", "Neither more labels nor more raw text shows a clear gain."

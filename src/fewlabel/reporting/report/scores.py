"""The sections that break a score down. Each is made once for the test data and once for the held-out labels."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fewlabel.io.markup.blocks import Folded, Heatmap, Section, SideBySide, Table, Text, percent, signed
from fewlabel.io.markup.charts import LineChart, Series
from fewlabel.metrics.outcomes import N_BINS, Label
from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, label_table
from fewlabel.reporting.page import partly_folded
from fewlabel.reporting.report.model_info import NOT_KEPT, ModelInfo, ScoredSet

_CONFUSIONS_SHOWN, _MAX_IN_A_GRID = 12, 24
_FEW_IN_A_BIN = 5
_NOT_LABELS: dict[Label, str] = {OTHER_ENDS: "(other ends)", NO_SPAN: "(no span)"}


def section(
    title: str, blocks_of: Callable[[ModelInfo, ScoredSet], list[Any]], info: ModelInfo, sources: Sequence[ScoredSet]
) -> Section:
    """Show the first of the scored sets, and fold the other away."""
    if not sources:
        return Section(title, [Text("This needs labelled data: `fewlabel report MODEL FILE`.", "missing")])
    others = (
        Folded(f"The same for the {other.name.split(':')[0].lower()}", blocks_of(info, other)) for other in sources[1:]
    )
    return Section(title, [*blocks_of(info, sources[0]), *others], sources[0].name)


def per_label(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    labels, baseline = scored.outcomes.per_label(), scored.paired.without_raw
    if not labels:
        return [Text("There are no spans, gold or predicted.")]
    labels = dict(sorted(labels.items(), key=lambda item: 2 * item[1].correct - item[1].gold - item[1].predicted))
    table = label_table(labels, baseline.per_label() if baseline and baseline is not scored.outcomes else None)
    note = Text("Labels with the most mistakes come first.", "note")
    return [note, *partly_folded(table.rows, lambda rows: table._replace(rows=rows))]


def confusions(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    counts = scored.outcomes.confusions

    def name(label: Label) -> str:
        return _NOT_LABELS.get(label, str(label))

    # A span with the wrong ends is listed once, on the gold side.
    wrong = sorted((-n, name(g), name(a)) for (g, a), n in counts.items() if g not in (a, OTHER_ENDS))
    if not wrong:
        return [Text("There were no mistakes.")]
    labels: list[Label] = [*scored.outcomes.per_label()]
    commonest = wrong[: min(len(labels) + 3, _CONFUSIONS_SHOWN)]
    table = Table(["Gold", "Answer", "Times"], [[gold, answer, f"{-n:,}"] for n, gold, answer in commonest], n_names=2)
    if len(labels) > _MAX_IN_A_GRID:
        blocks: list[Any] = [Text(f"The commonest of {len(wrong):,} kinds of mistake.", "note"), table]
    else:
        axis = [*labels, *(_NOT_LABELS if info.answers == "spans" else ())]
        names, cells = list(map(name, axis)), [[counts[gold, answer] for answer in axis] for gold in axis]
        grid = Heatmap("gold ↓ answer →", names, cells)
        blocks = [SideBySide([grid, table])] if len(axis) <= _MAX_IN_A_GRID // 2 else [table, grid]
    if info.answers == "spans":
        blocks.append(
            Text(
                "Gold and answer are spans with the same ends. A span that only overlaps one on the other side counts "
                "under (other ends), and one that meets none under (no span).",
                "note",
            )
        )
    return blocks


def calibration(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    n, confidence, right = scored.outcomes.calibration.T
    if not (total := n.sum()):
        return [Text(f"The model found no {info.answers}.")]
    shown = np.flatnonzero(n >= min(_FEW_IN_A_BIN, n.max()))
    sure, accuracy = ((100 * column[shown] / n[shown]).tolist() for column in (confidence, right))
    series = [
        Series("this model", sure, accuracy),
        Series("perfectly calibrated", [0, 100], [0, 100], is_reference=True),
    ]
    rows = [
        [f"{100 * i // N_BINS} to {100 * (i + 1) // N_BINS}", f"{n[i]:,.0f}", percent(right[i] / n[i])]
        for i in np.flatnonzero(n)[::-1].tolist()
    ]
    return [
        Text(
            f"On average the model was {percent(confidence.sum() / total)} % sure of its {info.answers}, and "
            f"{percent(right.sum() / total)} % were right. The mean gap between the two, taken bin by bin, is "
            f"{percent(np.abs(confidence - right).sum() / total)} points."
        ),
        SideBySide(
            [
                LineChart(f"Share of {info.answers} that were right, %", "confidence, %", series),
                Table(["Confidence, %", info.answers.title(), "Right, %"], rows),
            ]
        ),
    ]


def unseen_words(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    """JESS-CM's table 4."""
    paired = scored.paired
    if paired.unseen is None:
        return [Text(NOT_KEPT.format("the keys of its labelled words"), "missing")]
    exact_match = {name: outcomes.exact_match for name, outcomes in paired.sides.items()}
    parts = {"With unseen words": paired.unseen, "All words seen": ~paired.unseen}
    parts = {name: part for name, part in parts.items() if part.any()}
    rows = [["Sentences", *(f"{part.sum():,} ({100 * part.mean():.0f} %)" for part in parts.values())]]
    rows += [
        [f"Right {name.lower()}, %", *(percent(right[part].mean()) for part in parts.values())]
        for name, right in exact_match.items()
    ]
    if len(exact_match) > 1:
        without, with_raw = exact_match.values()
        rows.append(["Difference", *(signed(with_raw[part].mean() - without[part].mean()) for part in parts.values())])
    note = "A sentence is right if all of it is, and a word is unseen if the labelled data lacks it in that spelling."
    if paired.covered is not None:
        rows.append(["Covered by the raw text, %", *(percent(paired.covered[part].mean()) for part in parts.values())])
        note += " A sentence is covered if the raw text has all of its words. Where few are, find more like them."
    return [Table(["", *parts], rows), Text(note, "note")]

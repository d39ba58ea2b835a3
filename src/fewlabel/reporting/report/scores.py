"""The sections that break a score down. Each is made once for the test data and once for the held-out labels."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from fewlabel.io.markup.blocks import Bar, Card, Folded, Heatmap, Section, SideBySide, Table, Text, percent, signed
from fewlabel.io.markup.charts import LineChart, Series
from fewlabel.metrics.outcomes import N_BINS, Label
from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, label_table
from fewlabel.reporting.page import counted, partly_folded
from fewlabel.reporting.report.model_info import CLASSES_SHOWN, NOT_KEPT, ModelInfo, ScoredSet, weakest_first

_CONFUSIONS_SHOWN, _MAX_IN_A_GRID = 12, 24
_FEW_IN_A_BIN = 5
_CARDS_IN_VIEW, _RIVALS_SHOWN = 5, 4
_NOT_LABELS: dict[Label, str] = {OTHER_ENDS: "(other ends)", NO_SPAN: "(no span)"}


Breakdown = Callable[[ModelInfo, ScoredSet], list[Any]]


def breakdowns(info: ModelInfo, sources: Sequence[ScoredSet]) -> list[tuple[str, Breakdown]]:
    """The titles and the makers of the sections that suit this model."""
    is_classifier = info.kind == "Classifier"
    sections: list[tuple[str, Breakdown, bool]] = [
        ("Weakest classes", weakest_classes, is_classifier),
        ("Scores per label", per_label, True),
        ("Rare classes", rare_classes, any(scored.outcomes.average_precisions for scored in sources)),
        ("Confusions", confusions, info.answers != "labels"),
        ("Calibration", calibration, True),
        ("Precision against coverage", coverage, is_classifier),
    ]
    return [(title, blocks_of) for title, blocks_of, is_wanted in sections if is_wanted]


def section(title: str, blocks_of: Breakdown, info: ModelInfo, sources: Sequence[ScoredSet]) -> Section:
    """Show the first of the scored sets, and fold the other away."""
    if not sources:
        return Section(title, [Text("This needs labelled data: `fewlabel report MODEL FILE`.", "missing")])

    def blocks(scored: ScoredSet) -> list[Any]:
        n = scored.outcomes.n_singletons
        note = f"This leaves out {counted(n, 'texts')} of classes with one example, which the headline counts as wrong."
        return [*blocks_of(info, scored), *[Text(note, "note")] * (n > 0)]

    others = (Folded(f"The same for the {other.name.split(':')[0].lower()}", blocks(other)) for other in sources[1:])
    return Section(title, [*blocks(sources[0]), *others], sources[0].name)


def weakest_classes(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    taken_for, given_to = defaultdict[Label, Counter[str]](Counter), defaultdict[Label, Counter[str]](Counter)
    for (gold, answer), n in sorted(scored.outcomes.confusions.items(), key=repr):
        if gold != answer and isinstance(gold, str) and isinstance(answer, str):
            taken_for[gold][answer] = given_to[answer][gold] = n
    cards = [
        Card(
            label,
            f"F1 {percent(c.f1)} · found {c.correct:,} of {c.gold:,} · "
            f"given wrongly {counted(c.predicted - c.correct, 'times')}",
            [
                (heading, [(name, f"{n:,}") for name, n in rivals[label].most_common(_RIVALS_SHOWN)])
                for heading, rivals in (("Mistaken for", taken_for), ("Wrongly given to", given_to))
                if rivals[label]
            ],
            scored.examples.get(label),
        )
        for label, c in weakest_first(scored.outcomes).items()
        if c.f1 < 1
    ][:CLASSES_SHOWN]
    if not cards:
        return [Text("There were no mistakes.")]
    note = "The lowest F1 comes first. More examples of these classes, or clearer lines between them, help most."
    if not scored.examples:
        note += " The model file holds no text, so only test data can give an example of each."
    rest = cards[_CARDS_IN_VIEW:]
    return [Text(note, "note"), *cards[:_CARDS_IN_VIEW], *[Folded(f"{len(rest):,} more", rest)] * bool(rest)]


def per_label(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    labels, baseline = weakest_first(scored.outcomes), scored.paired.without_raw
    if not labels:
        return [Text(f"There are no {info.answers}, gold or predicted.")]
    table = label_table(labels, baseline.per_label() if baseline and baseline is not scored.outcomes else None)
    note = Text("The weakest labels come first.", "note")
    return [note, *partly_folded(table.rows, lambda rows: table._replace(rows=rows))]


def rare_classes(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    found, rows, n = scored.outcomes.per_label(), [], len(scored.paired)
    baseline = scored.paired.without_raw if scored.paired.without_raw is not scored.outcomes else None
    for label, value in scored.outcomes.average_precisions.items():
        c, alone = found[label], [percent(baseline.average_precisions.get(label))] if baseline else []
        rows.append([label, f"{c.correct:,} of {c.gold:,}", percent(value), Bar(value), *alone, percent(c.gold / n)])
    if not rows:
        return [Text("No class is rare among these texts.")]
    head = ["Class", "Found", "Average precision", "", *(["Without raw text"] if baseline else []), "By chance"]
    note = (
        "Average precision scores the order of the texts when they are sorted by their probability of the class. "
        "It can be far above chance even if the class is seldom the most probable answer."
    )
    return [*partly_folded(rows, lambda rows: Table(head, rows)), Text(note, "note")]


def coverage(info: ModelInfo, scored: ScoredSet) -> list[Any]:
    if not (curve := scored.outcomes.coverage):
        lacking = Text(NOT_KEPT.format("the confidence of its held-out answers"), "missing")
        return [lacking if scored.outcomes.counts[:, 1].any() else Text("The model gave no labels.")]
    _, answered, right = (100 * np.array(curve).T).tolist()
    # A threshold is rounded down, so that using it answers at least the share that is shown.
    rows = [
        [f"{np.floor(1e4 * least) / 1e4:.4f}", percent(share), percent(precision)] for least, share, precision in curve
    ]
    unit = "labels kept" if info.answers == "labels" else "texts answered"
    note = (
        "The model can abstain, and give only the answers that it is surest of. Use `predict --min-confidence` with a "
        "threshold from this table, or let `predict --precision` choose one."
    )
    if scored.paired.strata is not None:
        note += " Every text counts the same here, so the last row is the plain accuracy, and not the balanced one."
    chart = LineChart("Share of answers that were right, %", f"{unit}, %", [Series("", answered, right)])
    return [SideBySide([chart, Table(["Least confidence", "Coverage, %", "Right, %"], rows, 0)]), Text(note, "note")]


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

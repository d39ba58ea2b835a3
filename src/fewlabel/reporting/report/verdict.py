"""The top of the page: whether the raw text helped, and the score on the test data."""

from statistics import fmean
from typing import Any

from fewlabel.io.markup.blocks import Headline, Section, Text, Tile, Tiles, percent, signed
from fewlabel.metrics import diagnostics
from fewlabel.metrics.bloom import share_seen
from fewlabel.metrics.outcomes import Trial
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.subject import NOT_KEPT, Scored, Subject

_SOURCES = {
    diagnostics.FOLDS: "They are part of the labelled data, and each was answered by a new fit without its label.",
    diagnostics.OWN_FOLDS: (
        "They are part of the labelled data, and each was answered by a model trained without its label. "
        "The same labels also steered a few choices of the fit, which flatters the scores slightly."
    ),
    diagnostics.DEV: "They are the dev set, and no answer comes from a fit that saw its label.",
    diagnostics.OWN_DEV: "They are the dev set, which also steered the fit. That flatters the scores slightly.",
}


def headline(subject: Subject) -> Headline:
    trial, recorded = subject.held_out, subject.recorded
    if not subject.has_raw:
        return Headline("This model learnt from no raw text.", "unsure")
    if trial and (found := trial.verdict):
        return found
    if recorded and recorded.with_raw is not None and recorded.without_raw is not None:
        change = signed(recorded.with_raw - recorded.without_raw)
        return Headline(f"The raw text changed the held-out score by {change} points.", "unsure")
    return Headline("This model cannot tell whether its raw text helped.", "unsure")


def verdict(subject: Subject, held_out: Scored | None) -> Section:
    blocks: list[Any] = [headline(subject)]
    if held_out and subject.diagnostics:
        trial = held_out.trial
        bootstrap = "paired bootstrap" if trial.with_raw and trial.without_raw else "bootstrap"
        blocks += [
            trial.tiles(),
            Text(
                f"Scores are {subject.measure} on {counted(len(trial), f'held-out {subject.items}')}, with 95 % "
                f"intervals from a {bootstrap}. {_SOURCES.get(subject.diagnostics.source, '')}",
                "note",
            ),
        ]
    elif recorded := subject.recorded:
        scores = {"Without raw text": recorded.without_raw, "With raw text": recorded.with_raw}
        blocks += [
            Tiles([Tile(name, percent(score)) for name, score in scores.items() if score is not None]),
            Text(f"Scores are {subject.measure} on {counted(recorded.n_items, f'held-out {subject.items}')}.", "note"),
            Text(NOT_KEPT.format("the counts that an interval needs"), "missing"),
        ]
    else:
        blocks.append(subject.nothing_held_out())
    return Section("Did the raw text help?", [*blocks, *map(Text, subject.remarks)], held_out.name if held_out else "")


def _share_in(subject: Subject, name: str, trial: Trial) -> float:
    sketch = subject.keys.get(name)
    return 0.0 if sketch is None else share_seen(sketch, trial.groups)


def share_trained_on(subject: Subject, trial: Trial) -> float:
    """About what share of the trial's items the model was trained on."""
    return min(
        sum(_share_in(subject, name, trial) for name in (diagnostics.TRAINING_ITEMS, diagnostics.EARLIER_ITEMS)), 1
    )


def flattery(subject: Subject, trial: Trial) -> list[str]:
    """Warnings for test data that the model has met before."""
    shares = {
        "trained on, so their scores are too high. Judge it on other data": share_trained_on(subject, trial),
        "given as its dev set, so they are no second opinion": _share_in(subject, diagnostics.DEV_ITEMS, trial),
    }
    return [
        f"{'All' if share > 0.97 else f'About {100 * share:.0f} %'} of these {subject.items} seem to be ones that "
        f"the model was {use}."
        for use, share in shares.items()
        if share
    ]


def on_test_data(subject: Subject, test: Scored, remarks: list[str]) -> Section:
    trial, outcomes = test.trial, test.outcomes
    score = trial.score(outcomes)
    tiles = [Tile(subject.measure[0].upper() + subject.measure[1:], percent(score.value), score.ends())]
    if subject.kind == "Tagger":
        tiles.append(Tile("Sentence accuracy", percent(outcomes.flawless.mean())))
    else:
        tiles.append(Tile("Macro-F1", percent(fmean(counts.f1 for counts in outcomes.per_label().values()))))
    note = f"The model itself on {counted(len(trial), subject.items)}, with a 95 % bootstrap interval."
    if subject.uses_raw:
        note += " For the score without raw text on them, run `fewlabel compare` with `--test`."
    if not subject.diagnostics:
        note += " This model file cannot tell whether it was trained on them."
    warnings = [Text(warning, "warning") for warning in (*flattery(subject, trial), *remarks)]
    return Section("Score on the test data", [*warnings, Tiles(tiles), Text(note, "note")], test.name)

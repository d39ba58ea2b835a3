"""The top of the page: whether the raw text helped, and the score on the test data."""

from statistics import fmean
from typing import Any

import numpy as np

from fewlabel.io.markup.blocks import Headline, Section, Text, Tile, Tiles, capitalised, percent, signed
from fewlabel.metrics import diagnostics
from fewlabel.metrics.bloom import share_seen
from fewlabel.metrics.bootstrap import FEW_ITEMS
from fewlabel.metrics.outcomes import PairedOutcomes
from fewlabel.reporting.page import counted
from fewlabel.reporting.report.model_info import NOT_KEPT, ModelInfo, ScoredSet

_NOTABLE_GAP = 0.05
_SOURCES = {
    diagnostics.FOLDS: "They are part of the labelled data, and each was answered by a new fit without its label.",
    diagnostics.OWN_FOLDS: (
        "They are part of the labelled data, and each was answered by a model trained without its label. "
        "The same labels also steered a few choices of the fit, so the scores are slightly optimistic."
    ),
    diagnostics.DEV: "They are the dev set, and no answer comes from a fit that saw its label.",
    diagnostics.OWN_DEV: "They are the dev set, which also steered the fit, so the scores are slightly optimistic.",
}


def headline(info: ModelInfo) -> Headline:
    paired, stored_scores = info.held_out, info.stored_scores
    if not info.has_raw:
        return Headline("This model learnt from no raw text.", "unsure")
    if paired and (found := paired.verdict):
        return found
    if stored_scores and stored_scores.with_raw is not None and stored_scores.without_raw is not None:
        change = signed(stored_scores.with_raw - stored_scores.without_raw)
        return Headline(f"The raw text changed the held-out score by {change} points.", "unsure")
    return Headline("This model cannot tell whether its raw text helped.", "unsure")


def verdict(info: ModelInfo, held_out: ScoredSet | None) -> Section:
    blocks: list[Any] = [headline(info)]
    if held_out and info.diagnostics:
        paired = held_out.paired
        bootstrap = "paired bootstrap" if paired.with_raw and paired.without_raw else "bootstrap"
        too_few = f" On fewer than {FEW_ITEMS} distinct {info.items}, an interval is itself too unsure to judge by."
        too_few *= len(np.unique(paired.groups)) < FEW_ITEMS
        blocks += [
            paired.tiles(),
            Text(
                f"Scores are {paired.measure(info.measure)} on {counted(len(paired), f'held-out {info.items}')}, "
                f"with 95 % intervals from a {bootstrap}. {_SOURCES.get(info.diagnostics.source, '')}{too_few}",
                "note",
            ),
        ]
    elif stored_scores := info.stored_scores:
        scores = {"Without raw text": stored_scores.without_raw, "With raw text": stored_scores.with_raw}
        blocks += [
            Tiles([Tile(name, percent(score)) for name, score in scores.items() if score is not None]),
            Text(f"Scores are {info.measure} on {counted(stored_scores.n_items, f'held-out {info.items}')}.", "note"),
            Text(NOT_KEPT.format("the counts that an interval needs"), "missing"),
        ]
    else:
        blocks.append(info.nothing_held_out())
    return Section("Did the raw text help?", [*blocks, *map(Text, info.remarks)], held_out.name if held_out else "")


def _share_in(info: ModelInfo, name: str, paired: PairedOutcomes) -> float:
    bloom = info.keys.get(name)
    return 0.0 if bloom is None else share_seen(bloom, paired.groups)


def share_trained_on(info: ModelInfo, paired: PairedOutcomes) -> float:
    """An estimate of the share of these items that the model was trained on."""
    return min(
        sum(_share_in(info, name, paired) for name in (diagnostics.TRAINING_ITEMS, diagnostics.EARLIER_ITEMS)), 1
    )


def leakage_warnings(info: ModelInfo, paired: PairedOutcomes) -> list[str]:
    """Warnings about test data that the model was trained or tuned on."""
    shares = {
        "trained on, so their scores are too high. Judge it on other data": share_trained_on(info, paired),
        "given as its dev set, so they are no second opinion": _share_in(info, diagnostics.DEV_ITEMS, paired),
    }
    return [
        f"{'All' if share > 0.97 else f'About {100 * share:.0f} %'} of these {info.items} seem to be ones that "
        f"the model was {use}."
        for use, share in shares.items()
        if share
    ]


def on_test_data(info: ModelInfo, test: ScoredSet, held_out: ScoredSet | None, remarks: list[str]) -> Section:
    paired, outcomes = test.paired, test.outcomes
    score = paired.score(outcomes)
    tiles = [Tile(capitalised(paired.measure(info.measure)), percent(score.value), score.ends())]
    note = f"The model itself on {counted(len(paired), info.items)}, with a 95 % bootstrap interval."
    if paired.strata is not None:
        tiles.append(Tile("Accuracy", percent(outcomes.score)))
        note += (
            f" Always answering the majority class would have a balanced accuracy of "
            f"{percent(paired.majority_baseline)}, and an accuracy of "
            f"{percent(np.bincount(paired.strata).max() / len(paired))}."
        )
    if info.kind == "Tagger":
        tiles.append(Tile("Sentence accuracy", percent(outcomes.exact_match.mean())))
    else:
        tiles.append(Tile("Macro-F1", percent(fmean([counts.f1 for counts in outcomes.per_label().values()] or [0]))))
    if info.uses_raw:
        note += " For the score without raw text on them, run `fewlabel compare` with `--test`."
    if not info.diagnostics:
        note += " This model file cannot tell whether it was trained on them."
    leaks = leakage_warnings(info, paired)
    warnings = [Text(warning, "warning") for warning in (*leaks, *remarks)]
    gap = _why_they_differ(info, test, held_out) if held_out and not leaks else []
    return Section("Score on the test data", [*warnings, Tiles(tiles), *map(Text, gap), Text(note, "note")], test.name)


def _why_they_differ(info: ModelInfo, test: ScoredSet, held_out: ScoredSet) -> list[str]:
    """A sentence, if the test score is far from the headline's score, or outside its interval."""
    ours, theirs = (scored.paired.score(scored.outcomes) for scored in (test, held_out))
    if test.paired.measure(info.measure) != held_out.paired.measure(info.measure):
        return ["These classes are uneven and the held-out ones are not, so this score is the balanced accuracy."]
    if theirs.low <= ours.value <= theirs.high and abs(ours.value - theirs.value) < _NOTABLE_GAP:
        return []
    source, is_higher = info.diagnostics and info.diagnostics.source, ours.value > theirs.value
    if ours.low <= theirs.high and theirs.low <= ours.high:
        reason = "The two intervals overlap, so that may be chance."
    elif not is_higher:
        reason = f"These {info.items} may be harder than the held-out ones, or of another kind."
    elif source in (diagnostics.FOLDS, diagnostics.OWN_FOLDS):
        reason = f"The held-out fits had only part of the labels, and these {info.items} may also be easier."
    else:
        reason = f"These {info.items} may be easier than the dev set."
    side = "above" if is_higher else "below"
    return [
        f"That is {side} the held-out score of {percent(theirs.value)}. {reason} "
        f"For {info.items} like these, go by this score."
    ]

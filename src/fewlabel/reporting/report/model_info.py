"""What a report knows about a model and its test data, in a form that suits both tasks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fewlabel.io.markup.blocks import Quote, Table, Text
from fewlabel.metrics.diagnostics import Curve, Diagnostics
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.metrics.tagging import Counts

MISTAKES_SHOWN, CLASSES_SHOWN, _WORDS_A_LABEL = 12, 100, 10
LONGEST_WORD = 30  # characters; anything longer is more likely a phrase, a key or an address

WordLists = dict[str, list[tuple[str, str]]]  # per label: a word or a part of one, and how the feature reads it

NOT_KEPT = (
    "This model file does not keep {}: it is compact, or from an earlier release. "
    "Train it again and save it without `--compact`."
)


class StoredScores(NamedTuple):
    """Held-out scores without intervals, which a tagger's file has even if it keeps no diagnostics."""

    n_items: int
    without_raw: float | None
    with_raw: float | None


@dataclass(frozen=True)
class ModelInfo:
    kind: str  # "Tagger" or "Classifier"
    facts: Sequence[str]
    measure: str  # "span F1" or "accuracy", which becomes balanced accuracy on items of uneven classes
    items: str  # "sentences" or "texts"
    answers: str  # what a confidence is given for: "spans", "tags", "answers", or "labels" if a text has several
    has_raw: bool  # Training read raw text.
    uses_raw: bool  # The saved model is the one that learnt from it.
    diagnostics: Diagnostics | None
    how_to_hold_out: str  # why no labels were held out, if so, and how to get some
    remarks: Sequence[str] = ()
    stored_scores: StoredScores | None = None
    curves: Sequence[Curve] = ()
    on_curves: Sequence[Text] = ()  # what they mean, or why some are missing
    levels: Mapping[str, float] = field(default_factory=dict)  # by a curve's title: the finished model's value
    stages: Table | None = None
    is_inherited: bool = False  # the held-out numbers are those of an earlier fit

    @property
    def held_out(self) -> PairedOutcomes | None:
        return self.diagnostics.held_out if self.diagnostics else None

    @property
    def keys(self) -> dict[str, np.ndarray]:
        return self.diagnostics.keys if self.diagnostics else {}

    def own(self, paired: PairedOutcomes) -> Outcomes:
        """The outcomes, with or without raw text, that stand for the saved model."""
        outcomes = paired.with_raw if self.uses_raw else paired.without_raw
        return outcomes or paired.with_raw or paired.without_raw  # type: ignore[return-value]

    def paired_of(self, outcomes: Outcomes, groups: np.ndarray, *flags: np.ndarray | None) -> PairedOutcomes:
        return (
            PairedOutcomes(None, outcomes, groups, *flags)
            if self.uses_raw
            else PairedOutcomes(outcomes, None, groups, *flags)
        )

    def nothing_held_out(self) -> Text:
        return Text(self.how_to_hold_out if self.diagnostics else NOT_KEPT.format("its held-out counts"), "missing")


@dataclass(frozen=True)
class TestResults:
    """The model's outcomes on the test data, its worst mistakes there, and a typical mistake for each class."""

    paired: PairedOutcomes
    mistakes: Sequence[Quote]
    remarks: Sequence[str] = ()
    examples: Mapping[str, Quote] = field(default_factory=dict)


class TopWords(NamedTuple):
    """The given text's strongest words. `raw_only` is None if the model cannot tell which ones its labels lacked."""

    strongest: WordLists
    raw_only: WordLists | None


class ScoredSet(NamedTuple):
    """Some labelled items with the model's outcomes. `name` says which, wherever their numbers are shown."""

    name: str
    paired: PairedOutcomes
    outcomes: Outcomes
    examples: Mapping[str, Quote]


def weakest_first(outcomes: Outcomes) -> dict[str, Counts]:
    """The labels by F1, and then by their number of mistakes. Those that are only ever a wrong answer come last."""

    def weakness(item: tuple[str, Counts]) -> tuple[bool, float, int]:
        counts = item[1]
        return not counts.gold, counts.f1, 2 * counts.correct - counts.gold - counts.predicted

    return dict(sorted(outcomes.per_label().items(), key=weakness))


def confidence_text(probability: float) -> str:
    return "over 99 % sure" if probability > 0.99 else f"{100 * probability:.0f} % sure"


def strongest_first(strengths: np.ndarray) -> list[int]:
    """The indices of the highest positive strengths, with some to spare for those that `top_words` drops."""
    positive = np.flatnonzero(strengths > 0)
    return positive[np.argsort(-strengths[positive], kind="stable")[: 4 * _WORDS_A_LABEL]].tolist()


def top_words(features: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    """The first few that differ in more than case."""
    distinct: dict[tuple[str, str], tuple[str, str]] = {}
    for text, how in features:
        distinct.setdefault((text.lower(), how), (text, how))
    return list(distinct.values())[:_WORDS_A_LABEL]


def worst_first(severities: np.ndarray, groups: np.ndarray) -> list[int]:
    """The mistakes to quote, worst first and without duplicates. A mistake has a positive severity."""
    order = np.argsort(-severities, kind="stable")[: np.count_nonzero(severities > 0)]
    return order[np.sort(np.unique(groups[order], return_index=True)[1])][:MISTAKES_SHOWN].tolist()

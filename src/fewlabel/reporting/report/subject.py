"""What a report knows of a model and of its test data, in terms that suit both tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel.markup.blocks import Quote, Table, Text
from fewlabel.metrics.evidence import Curve, Evidence, WordLists
from fewlabel.metrics.outcomes import Outcomes, Trial

MISTAKES_SHOWN = 12

NOT_KEPT = (
    "This model file does not keep {}: it is compact, or from an earlier release. "
    "Train it again and save it without `--compact`."
)


class Recorded(NamedTuple):
    """Bare held-out scores, which a tagger's file has even without its evidence."""

    n_items: int
    without_raw: float | None
    with_raw: float | None


@dataclass(frozen=True)
class Subject:
    kind: str  # "Tagger" or "Classifier"
    facts: Sequence[str]
    measure: str  # "span F1" or "accuracy"
    items: str  # "sentences" or "texts"
    answers: str  # what a confidence is given for: "spans", "tags" or "answers"
    has_raw: bool  # training read some
    uses_raw: bool  # and the model kept what it taught
    evidence: Evidence | None
    how_to_hold_out: str  # why no labels were held out, if so, and how to get some
    remarks: Sequence[str] = ()
    recorded: Recorded | None = None
    curves: Sequence[Curve] = ()
    on_curves: Sequence[Text] = ()  # what they mean, or why some are missing
    stages: Table | None = None
    is_inherited: bool = False  # the held-out numbers are those of an earlier fit

    @property
    def held_out(self) -> Trial | None:
        return self.evidence.held_out if self.evidence else None

    def own(self, trial: Trial) -> Outcomes:
        """The side of a trial that stands for this model."""
        outcomes = trial.with_raw if self.uses_raw else trial.without_raw
        return outcomes or trial.with_raw or trial.without_raw  # type: ignore[return-value]

    def trial_of(self, outcomes: Outcomes, groups: np.ndarray, *flags: np.ndarray | None) -> Trial:
        return Trial(None, outcomes, groups, *flags) if self.uses_raw else Trial(outcomes, None, groups, *flags)

    def nothing_held_out(self) -> Text:
        return Text(self.how_to_hold_out if self.evidence else NOT_KEPT.format("its held-out counts"), "missing")


@dataclass(frozen=True)
class Tested:
    """The model on the test data. `strongest` is there if the model's file has no words of its own."""

    trial: Trial
    mistakes: Sequence[Quote]
    strongest: WordLists
    remarks: Sequence[str] = ()


class Scored(NamedTuple):
    """Some labelled items with the model's outcomes. `name` says which, wherever their numbers are shown."""

    name: str
    trial: Trial
    outcomes: Outcomes


def sureness(probability: float) -> str:
    return "over 99 % sure" if probability > 0.99 else f"{100 * probability:.0f} % sure"


def worst_first(severities: np.ndarray, groups: np.ndarray) -> list[int]:
    """The items to quote: the wrong ones, whose severity is positive, without their copies."""
    order = np.argsort(-severities, kind="stable")[: np.count_nonzero(severities > 0)]
    return order[np.sort(np.unique(groups[order], return_index=True)[1])][:MISTAKES_SHOWN].tolist()

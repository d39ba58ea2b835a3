"""What a training run did, and how its stages scored on held-out labels."""

from dataclasses import dataclass
from typing import Any

from fewlabel.io.markup import notebook
from fewlabel.io.markup.blocks import Bar, Table, Text, percent

LABELS_ONLY = "labels only"
WARM_START = "warm start"


@dataclass(frozen=True)
class Summary:
    """Scores are span F1, or accuracy for plain tags, from 0 to 1. They are None if no labels were held out."""

    method: str
    seed: int
    stage: str  # the one that the model comes from
    stop_reason: str
    n_rounds: int  # of HMM training in the model
    n_raw_tokens: int
    n_held_out: int  # sentences
    scores: dict[str, float]  # per stage, in order

    @property
    def is_inherited(self) -> bool:
        """The stage and the scores are those of the model that a warm start began from."""
        return self.stop_reason == WARM_START

    @property
    def without_raw(self) -> float | None:
        return self.scores.get(LABELS_ONLY)

    @property
    def raw_stage(self) -> str | None:
        """The chosen stage; or, if the raw text was left out, the best stage that used it."""
        if self.stage != LABELS_ONLY:
            return self.stage
        return max((stage for stage in self.scores if stage != LABELS_ONLY), key=self.scores.__getitem__, default=None)

    @property
    def with_raw(self) -> float | None:
        return self.scores.get(self.raw_stage or "")

    def stage_table(self) -> Table:
        rows: list[list[str | Bar]] = [
            [name + " (chosen)" * (name == self.stage), percent(score), Bar(score)]
            for name, score in self.scores.items()
        ]
        return Table(["Stage, on held-out labels", "Score", ""], rows)

    def _repr_html_(self) -> str:
        sizes = f"Method {self.method}, {self.n_raw_tokens:,} raw words, {self.n_held_out:,} held-out sentences."
        return notebook.html(Text(sizes, "note"), *([self.stage_table()] if self.scores else []))

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "scores": list(self.scores.items())}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Summary":
        return cls(**{**fields, "scores": dict(fields["scores"])})

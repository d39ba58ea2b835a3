"""What a training run did, and how its stages scored on held-out labels."""

from dataclasses import dataclass
from typing import Any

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
    def with_raw(self) -> float | None:
        """The score of the chosen stage; or, if the raw text was left out, of the best stage that used it."""
        if self.stage != LABELS_ONLY:
            return self.scores.get(self.stage)
        return max((score for stage, score in self.scores.items() if stage != LABELS_ONLY), default=None)

    def as_dict(self) -> dict[str, Any]:
        return {**vars(self), "scores": list(self.scores.items())}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Summary":
        return cls(**{**fields, "scores": dict(fields["scores"])})

"""The training log, with the keys that python-crfsuite's log has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fewlabel.metrics.tagging import Evaluation


class LabelScore(NamedTuple):
    match: int
    model: int
    ref: int
    precision: float
    recall: float
    f1: float


@dataclass
class TrainingLog:
    iterations: list[dict[str, Any]] = field(default_factory=list)
    stop_reason: str = ""

    @property
    def last_iteration(self) -> dict[str, Any] | None:
        return self.iterations[-1] if self.iterations else None

    def as_dict(self) -> dict[str, Any]:
        """The log in Python's built-in types only."""
        return {"iterations": _with_scores_as(tuple, self.iterations), "stop_reason": self.stop_reason}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "TrainingLog":
        return cls(_with_scores_as(LabelScore._make, fields["iterations"]), fields["stop_reason"])


def _with_scores_as(kind: Callable[[Any], Any], iterations: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        entry | {"scores": {label: kind(s) for label, s in entry["scores"].items()}} if "scores" in entry else entry
        for entry in iterations
    ]


def dev_entries(result: Evaluation) -> dict[str, Any]:
    scores = {
        n: LabelScore(c.correct, c.predicted, c.gold, c.precision, c.recall, c.f1) for n, c in result.types.items()
    }
    precision, recall, f1 = np.mean([score[3:] for score in scores.values()], axis=0).tolist()
    return {
        "scores": scores,
        "avg_precision": precision,
        "avg_recall": recall,
        "avg_f1": f1,
        "item_accuracy_float": result.tokens.recall,
        "instance_accuracy_float": result.sentences.recall,
    }


def as_line(entry: dict[str, Any]) -> str:
    shown = {
        "time": "time",
        "loss": "loss",
        "active": "active_features",
        "F1": "avg_f1",
        "accuracy": "item_accuracy_float",
    }
    return f"Iter {entry['num']:<4}" + "".join(
        f" {name}={entry[key]:<9.6g}" for name, key in shown.items() if key in entry
    )

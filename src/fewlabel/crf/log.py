"""The record of a fit, with the keys of python-crfsuite's log."""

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

"""The EM loop that the default, MHLE, JESS-CM and NB/EM share, and the naive Bayes M-step."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel import progress
from fewlabel.classifier.problem import LabelledRows, Problem, Solution, accuracy
from fewlabel.classifier.softmax import softmax

_TOLERANCE = 1e-4


class Halves(NamedTuple):
    """Each half's scores for held-out documents."""

    held_out: LabelledRows
    discriminative: np.ndarray
    generative: np.ndarray


@dataclass(frozen=True)
class Hybrid:
    """A model in two halves: `scores = rows @ (discriminative + beta * generative) + bias` (eq. 4).

    `raw_scores` are the raw rows' scores without the bias. `objective` is what the method maximises, if any.
    """

    discriminative: np.ndarray
    generative: np.ndarray
    beta: float
    bias: np.ndarray
    raw_scores: np.ndarray
    objective: float | None = None
    halves: Halves | None = None  # if the method holds documents out by itself

    @property
    def weights(self) -> np.ndarray:
        return self.discriminative + np.float32(self.beta) * self.generative


def alternate(
    problem: Problem, start: Hybrid, maximise: Callable[[Hybrid, np.ndarray], Hybrid], max_rounds: int
) -> tuple[Hybrid, Solution]:
    """Give `maximise` the model and its posteriors on the raw rows, until the posteriors stop moving."""
    model, history = start, [_record(problem, start)]
    posteriors = softmax(model.raw_scores, model.bias)
    reason = "reached the last round"
    with progress.task("Learning from raw text", max_rounds, "rounds") as advance:
        for _ in range(max_rounds):
            model = maximise(model, posteriors)
            history.append(_record(problem, model))
            advance(1)
            previous, posteriors = posteriors, softmax(model.raw_scores, model.bias)
            if np.abs(posteriors - previous).sum() * problem.n_classes <= _TOLERANCE * posteriors.size:
                reason = "converged"
                break
    return model, Solution(model.weights, model.bias, history, reason)


def _record(problem: Problem, model: Hybrid) -> dict[str, float]:
    """The objective, and the held-out accuracy of the whole model and of each half (the paper's figure 3)."""
    record = {} if model.objective is None else {"objective": model.objective}
    dev = problem.dev
    if len((model.halves.held_out if model.halves else dev).y):
        held_out, first, second = model.halves or (dev, dev.rows @ model.discriminative, dev.rows @ model.generative)
        record["accuracy"] = accuracy(first + model.beta * second + model.bias, held_out)
        if model.discriminative.any():
            record["discriminative_accuracy"] = accuracy(first, held_out)
            record["generative_accuracy"] = accuracy(second, held_out)
    return record


def log_theta(counts: np.ndarray, xi: float) -> np.ndarray:
    """Each class's log-probability of each term, from a column of counts a class (eq. 10)."""
    smoothed = counts + np.float32(xi)
    return np.log(smoothed / smoothed.sum(axis=0, dtype=np.float64).astype(np.float32))

"""The EM loop that the default, MHLE, JESS-CM and NB/EM share, and the naive Bayes M-step."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fewlabel import progress
from fewlabel.classifier.problem import Problem, Solution, accuracy
from fewlabel.classifier.softmax import softmax

_TOLERANCE = 1e-4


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
    """The objective, and the dev accuracy of the whole model and of each half (the paper's figure 3)."""
    record = {} if model.objective is None else {"objective": model.objective}
    if len(problem.dev.y):
        first, second = problem.dev.rows @ model.discriminative, problem.dev.rows @ model.generative
        record["accuracy"] = accuracy(first + model.beta * second + model.bias, problem.dev)
        if model.discriminative.any():
            record["discriminative_accuracy"] = accuracy(first, problem.dev)
            record["generative_accuracy"] = accuracy(second, problem.dev)
    return record


def log_theta(counts: np.ndarray, xi: float) -> np.ndarray:
    """Each class's log-probability of each term, from a column of counts a class (eq. 10)."""
    smoothed = counts + np.float32(xi)
    return np.log(smoothed / smoothed.sum(axis=0, dtype=np.float64).astype(np.float32))

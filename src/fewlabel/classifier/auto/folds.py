"""Cross-validation with all the fold models trained at once, as columns of the same matrices.

Weights, scores and posteriors have a middle axis with an entry per model. The last model trains on every label and
becomes the result. Each of the others leaves one fold out. A dev set is held out instead, and needs only one model.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.classifier.problem import Problem
from fewlabel.metrics.folds import N_FOLDS, NO_FOLD, held_out_masks

# Enough held-out documents. Each fold costs as much as the final model, which is much with many classes.
_ENOUGH, _ENOUGH_IF_MANY = 1000, 500
MANY_CLASSES = 50


class LinearPart(NamedTuple):
    """The final model's weights for the first columns and its bias, and the fold models' held-out scores."""

    weights: np.ndarray
    bias: np.ndarray
    held_out: np.ndarray


class Folds:
    """`targets` has the labels that each model trains on, and `held_out` the documents that judge them.

    `raw_held_out` indexes the raw documents that a fold model leaves out of EM, each with that model.
    """

    def __init__(self, problem: Problem) -> None:
        if len(problem.dev.y):
            self.targets, self.held_out = problem.targets[:, None], problem.dev
            self._models = np.zeros(len(problem.dev.y), int)
        else:
            folds = problem.folds()
            # Held-out labels of a single class would reward a model that always gives that class.
            has_two_classes = len(np.unique(problem.labelled.y[folds != NO_FOLD])) > 1
            enough = _ENOUGH if problem.n_classes < MANY_CLASSES else _ENOUGH_IF_MANY
            masks = held_out_masks(folds, enough) if has_two_classes else []
            left_out = np.column_stack([*masks, np.zeros(len(folds), bool)])  # [document, model]
            documents, self._models = left_out.nonzero()
            self.targets = problem.targets[:, None] * ~left_out[..., None]
            self.held_out = problem.labelled.select(documents)
        self.balanced_weight = self.weight_for(np.ones(problem.n_classes))
        raw_folds = np.arange(len(problem.raw)) % N_FOLDS
        documents = np.flatnonzero(raw_folds < self.targets.shape[1] - 1)
        self.raw_held_out = documents, raw_folds[documents]

    def balanced_targets(self) -> np.ndarray:
        """The same total weight, spread evenly over the classes. The class priors are left to the bias."""
        sizes = self.targets.sum(axis=0)
        return self.targets * (sizes.mean(axis=-1, keepdims=True) / sizes)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """Each held-out document's scores by the model that left it out, given weights for the first columns."""
        rows = self.held_out.rows.with_columns(slice(len(weights)))
        return (rows @ weights)[np.arange(len(self._models)), self._models]

    def part(self, weights: np.ndarray, bias: np.ndarray | None = None) -> LinearPart:
        """From every model's weights and bias."""
        bias = np.zeros(weights.shape[1:], np.float32) if bias is None else bias
        return LinearPart(weights[:, -1].copy(), bias[-1], self.scores(weights) + bias[self._models])

    def weight_for(self, priors: np.ndarray) -> np.ndarray:
        return weight_for(self.held_out.y, priors)


def weight_for(y: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """Importance weights that give these documents the class priors. They sum to the effective sample size."""
    weight = priors[y] / np.bincount(y)[y]
    return (weight * weight.sum() / (weight @ weight + 1e-30)).astype(np.float32)

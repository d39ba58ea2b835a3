"""Cross-validation at the price of wider matrices.

Weights, scores and posteriors all have a middle axis with an entry per *copy* of the model. The last copy
trains on every label and becomes the result. Each other copy leaves one fold out, so that every labelled
document has a copy that never saw its label. A dev set is held out instead, and needs only one copy.
"""

import numpy as np

from fewlabel.classifier.problem import Problem
from fewlabel.metrics.folds import NO_FOLD, held_out_masks

_MAX_HELD_OUT = 1000


class Folds:
    """`targets` has the labels that each copy trains on. `held_out` are the documents that judge them."""

    def __init__(self, problem: Problem) -> None:
        if len(problem.dev.y):
            self.targets, self.held_out = problem.targets[:, None], problem.dev
            self._copies = np.zeros(len(problem.dev.y), int)
        else:
            folds = problem.folds()
            # Held-out labels of one class would reward always saying it.
            has_two_classes = len(np.unique(problem.labelled.y[folds != NO_FOLD])) > 1
            masks = held_out_masks(folds, _MAX_HELD_OUT) if has_two_classes else []
            left_out = np.column_stack([*masks, np.zeros(len(folds), bool)])  # [document, copy]
            documents, self._copies = left_out.nonzero()
            self.targets = problem.targets[:, None] * ~left_out[..., None]
            self.held_out = problem.labelled.select(documents)
        self.even_weight = self.weight_for(np.ones(problem.n_classes))
        self._copy_shares = np.bincount(self._copies, minlength=self.targets.shape[1]) / max(len(self._copies), 1)

    def evened_targets(self) -> np.ndarray:
        """The same total weight, spread evenly over the classes. Class shares are left to the bias."""
        sizes = self.targets.sum(axis=0)
        return self.targets * (sizes.mean(axis=-1, keepdims=True) / sizes)

    def scores(self, weights: np.ndarray) -> np.ndarray:
        """Each held-out document's scores, by the copy that did not train on it."""
        return (self.held_out.rows @ weights)[np.arange(len(self._copies)), self._copies]

    def mean(self, predictions: np.ndarray) -> np.ndarray:
        """The mean of predictions over documents, by the same copies that predict the held-out ones."""
        return self._copy_shares @ predictions.mean(axis=0)

    def weight_for(self, shares: np.ndarray) -> np.ndarray:
        """Weights that give the held-out documents these class shares. They sum to the effective count."""
        y = self.held_out.y
        weight = shares[y] / np.bincount(y)[y]
        return (weight * weight.sum() / (weight @ weight + 1e-30)).astype(np.float32)

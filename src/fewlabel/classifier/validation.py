"""Whether the raw text helped. Every fold is a whole new fit, so no label has a say in its own answer."""

from dataclasses import dataclass, replace

import numpy as np

from fewlabel import progress
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.options import Options
from fewlabel.classifier.problem import Labelled, deal_folds
from fewlabel.classifier.training import train, uses_raw
from fewlabel.text.keys import KeyTable

_N_FOLDS = 5
_ENOUGH = 2000  # held-out documents, after which no more folds are run


@dataclass(frozen=True)
class Validation:
    """Whether each held-out document was answered rightly, by models with and without the raw text.

    `with_raw` is None if no raw text is used. `y` has each document's index in the classes.
    """

    y: np.ndarray
    without_raw: np.ndarray
    with_raw: np.ndarray | None
    on_dev: bool

    def gain(self) -> tuple[float, float]:
        """The raw text's gain in accuracy, and the half-width of its 95 % interval."""
        if self.with_raw is None or not len(self.y):
            return 0.0, 1.0
        changes = self.with_raw.astype(int) - self.without_raw
        # Half a document is added to each of the four outcomes, or few changes would look like certainty.
        changed, net, n = int(np.abs(changes).sum()) + 1, int(changes.sum()), len(changes) + 2
        return float(changes.mean()), 1.96 * (changed - net**2 / n) ** 0.5 / n

    def accuracy_at(self, right: np.ndarray, shares: np.ndarray) -> float:
        """The accuracy to expect where the classes have these shares."""
        return float(np.average(right, weights=shares[self.y] / np.bincount(self.y)[self.y]))


def validate(data: Dataset, options: Options) -> Validation:
    """Score on the dev set if there is one, and otherwise by five-fold cross-validation on the labels."""
    on_dev = len(data.dev.y) > 0
    judges = data.dev if on_dev else data.labelled
    folds = deal_folds(judges.y, _N_FOLDS, options.seed)
    if on_dev and options.method != "auto":  # only the default learns from a dev set
        folds[:] = 0
    elif on_dev:
        folds[folds < 0] = 0
    n_folds = min(folds.max() + 1, -(-_ENOUGH * _N_FOLDS // len(folds)))
    raws = [data.raw[:0], data.raw][: 1 + (len(data.raw) > 0 and uses_raw(options.method))]
    right = np.zeros((len(raws), len(folds)), bool)
    with progress.task("Scoring on held-out labels", n_folds, "folds") as advance:
        for fold in range(n_folds):
            held_out, rest = judges.select(folds == fold), judges.select(folds != fold)
            part = replace(data, dev=rest) if on_dev else replace(data, labelled=rest)
            with progress.shown_by(progress.silent):
                right[:, folds == fold] = [_right(replace(part, raw=raw), options, held_out) for raw in raws]
            advance(1)
    scored = (folds >= 0) & (folds < n_folds)
    return Validation(judges.y[scored], right[0, scored], right[1, scored] if len(raws) > 1 else None, on_dev)


def _right(data: Dataset, options: Options, held_out: Labelled) -> np.ndarray:
    model, rows = train(data, options), held_out.rows
    if data.terms is not None and model.terms is not None:
        rows = rows.with_columns(KeyTable(data.terms).find(model.terms) - 1)
    return model.scores(rows).argmax(axis=1) == held_out.y

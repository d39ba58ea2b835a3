"""Whether the raw text helped. Every fold is a whole new fit, so no label has a say in its own answer."""

from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel import progress
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import Options
from fewlabel.classifier.problem import Labelled, deal_folds
from fewlabel.classifier.record import accuracy_curves
from fewlabel.classifier.sampling import most_fits_at_once
from fewlabel.classifier.training import fit, probabilities, uses_raw
from fewlabel.engines.threads import ordered_map, thread_count
from fewlabel.features.terms import copy_groups
from fewlabel.markup import notebook
from fewlabel.markup.blocks import Text
from fewlabel.metrics.evidence import Curve
from fewlabel.metrics.outcomes import Outcomes, Trial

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
    trial: Trial | None = field(repr=False)
    curves: list[Curve] = field(repr=False)  # those that a model's own history cannot give

    def gain(self) -> tuple[float, float]:
        """The raw text's gain in accuracy, and the half-width of its 95 % interval."""
        if self.with_raw is None or not len(self.y):
            return 0.0, 1.0
        changes = self.with_raw.astype(int) - self.without_raw
        # Half a document is added to each of the four outcomes, or few changes would look like certainty.
        changed, net, n = int(np.abs(changes).sum()) + 1, int(changes.sum()), len(changes) + 2
        return float(changes.mean()), 1.96 * (changed - net**2 / n) ** 0.5 / n

    def _repr_html_(self) -> str:
        if not self.trial:
            return notebook.html(Text("There are too few labels for a score: it needs two examples of a class."))
        scored = f"Accuracy on {len(self.y):,} {'dev' if self.on_dev else 'cross-validated'} texts"
        return notebook.html(self.trial.tiles(), Text(f"{scored}, with 95 % bootstrap intervals.", "note"))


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
    names, trials, histories = list(map(str, data.classes.tolist())), [], []
    right = np.zeros((len(raws), len(folds)), bool)

    def fit_fold(fold: int) -> tuple[Labelled, list[ClassifierModel]]:
        held_out, rest = judges.select(folds == fold), judges.select(folds != fold)
        part = replace(data, dev=rest) if on_dev else replace(data, labelled=rest)
        if options.method != "auto":  # it only records its rounds' accuracy on a dev set
            part = replace(part, dev=held_out)
        with progress.shown_by(progress.silent):
            return held_out, [fit(replace(part, raw=raw), options).model for raw in raws]

    # The published methods change the filters of warnings, which threads share.
    room = most_fits_at_once(data.labelled.rows, data.raw, len(names)) if options.method == "auto" else 1
    n_jobs = min(room, thread_count(data.raw.n_jobs))
    # The limit is set around all the fits, or the first to end would lift it for the others.
    with progress.task("Scoring on held-out labels", n_folds, "folds") as advance, threadpool_limits(1, "blas"):
        for fold, (held_out, models) in enumerate(ordered_map(fit_fold, range(n_folds), n_jobs)):
            sides = [Outcomes.of_classes(names, held_out.y, probabilities(m, data, held_out.rows)) for m in models]
            right[:, folds == fold] = [side.flawless for side in sides]
            trials.append(Trial(sides[0], sides[1] if len(raws) > 1 else None, copy_groups(held_out.rows, None)))
            histories.append(models[-1].training["history"])
            advance(1)
    scored = (folds >= 0) & (folds < n_folds)
    return Validation(
        judges.y[scored],
        right[0, scored],
        right[1, scored] if len(raws) > 1 else None,
        on_dev,
        sum(trials[1:], trials[0]) if trials else None,
        [] if on_dev or options.method == "auto" else accuracy_curves(histories),
    )

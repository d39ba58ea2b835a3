"""Cross-validation with and without raw text. Each fold is a new fit, so no label affects its own prediction."""

import math
from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel import progress
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.problem import LabelledRows
from fewlabel.classifier.record import accuracy_curves
from fewlabel.classifier.sampling import max_fits_at_once
from fewlabel.classifier.training import fit, probabilities, uses_raw
from fewlabel.io.markup import notebook
from fewlabel.io.markup.blocks import Text
from fewlabel.metrics.diagnostics import Curve
from fewlabel.metrics.folds import NO_FOLD, assign_folds, held_out_masks
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.numerics.threads import ordered_map, thread_count
from fewlabel.text.duplicates import document_keys

_ENOUGH = 2000  # No more folds are run once this many documents have been held out.


@dataclass(frozen=True)
class Validation:
    """Whether each held-out document was answered rightly, by models with and without the raw text.

    `with_raw` is None if no raw text is used. `y` has each document's index in the classes.
    """

    y: np.ndarray
    without_raw: np.ndarray
    with_raw: np.ndarray | None
    on_dev: bool
    paired: PairedOutcomes | None = field(repr=False)
    curves: list[Curve] = field(repr=False)  # per-round curves that the model's own history lacks

    def gain(self) -> tuple[float, float]:
        """The raw text's gain in accuracy, and the half-width of its 95 % interval."""
        if self.paired is None or (gain := self.paired.gain) is None:
            return 0.0, 1.0
        # The bootstrap sees no spread where no answer changed, so the variance of one changed answer is added.
        return gain.value, math.hypot((gain.high - gain.low) / 2, 1.96 / len(self.y))

    def _repr_html_(self) -> str:
        if not self.paired:
            return notebook.html(Text("There are too few labels for a score: it needs two examples of a class."))
        scored = f"Accuracy on {len(self.y):,} {'dev' if self.on_dev else 'cross-validated'} texts"
        return notebook.html(self.paired.tiles(), Text(f"{scored}, with 95 % bootstrap intervals.", "note"))


def validate(data: Dataset, options: ClassifierOptions) -> Validation:
    """Score on the dev set if there is one, and otherwise by five-fold cross-validation on the labels."""
    on_dev = len(data.dev.y) > 0
    scored_rows = data.dev if on_dev else data.labelled
    folds = assign_folds(document_keys(scored_rows.rows), scored_rows.y, options.seed)
    if on_dev and options.method != "auto":  # only the default learns from a dev set
        folds[:] = 0
    elif on_dev:
        folds[folds == NO_FOLD] = 0
    masks = held_out_masks(folds, _ENOUGH)
    raws = [data.raw[:0], data.raw][: 1 + (len(data.raw) > 0 and uses_raw(options.method))]
    names, per_fold, histories = list(map(str, data.classes.tolist())), [], []
    right, scored = np.zeros((len(raws), len(folds)), bool), np.zeros(len(folds), bool)

    def fit_fold(mask: np.ndarray) -> tuple[LabelledRows, list[ClassifierModel]]:
        held_out, rest = scored_rows.select(mask), scored_rows.select(~mask)
        part = replace(data, dev=rest) if on_dev else replace(data, labelled=rest)
        if options.method != "auto":  # it only records its rounds' accuracy on a dev set
            part = replace(part, dev=held_out)
        with progress.shown_by(progress.silent):
            return held_out, [fit(replace(part, raw=raw), options).model for raw in raws]

    # The published methods change the filters of warnings, which threads share.
    room = max_fits_at_once(data.labelled.rows, data.raw, len(names)) if options.method == "auto" else 1
    n_jobs = min(room, thread_count(data.raw.n_jobs))
    # The limit is set around all the fits, or the first to end would lift it for the others.
    with progress.task("Scoring on held-out labels", len(masks), "folds") as advance, threadpool_limits(1, "blas"):
        for mask, (held_out, models) in zip(masks, ordered_map(fit_fold, masks, n_jobs), strict=True):
            sides = [Outcomes.of_classes(names, held_out.y, probabilities(m, data, held_out.rows)) for m in models]
            right[:, mask], scored[mask] = [side.exact_match for side in sides], True
            per_fold.append(PairedOutcomes(sides[0], sides[1] if len(raws) > 1 else None, document_keys(held_out.rows)))
            histories.append(models[-1].training["history"])
            advance(1)
    return Validation(
        scored_rows.y[scored],
        right[0, scored],
        right[1, scored] if len(raws) > 1 else None,
        on_dev,
        sum(per_fold[1:], per_fold[0]) if per_fold else None,
        [] if on_dev or options.method == "auto" else accuracy_curves(histories),
    )

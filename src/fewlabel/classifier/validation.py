"""Cross-validation with and without raw text. Each fold is a new fit, so no label affects its own prediction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel import progress
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.problem import LabelledRows
from fewlabel.classifier.record import accuracy_curves, remarks_on_measure, usual_measure
from fewlabel.classifier.sampling import max_fits_at_once
from fewlabel.classifier.training import FittedClassifier, fit, probabilities, uses_raw
from fewlabel.io.markup import notebook
from fewlabel.io.markup.blocks import Text, capitalised
from fewlabel.metrics.diagnostics import Curve
from fewlabel.metrics.folds import NO_FOLD, assign_folds, held_out_masks
from fewlabel.metrics.imbalance import singletons
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.numerics.threads import ordered_map, thread_count
from fewlabel.text.duplicates import document_keys

_ENOUGH = 2000  # No more folds are run once this many documents have been held out.


@dataclass(frozen=True)
class Validation:
    """Whether each labelled or dev document was answered rightly, by models with and without the raw text.

    `with_raw` is None if no raw text is used. `y` has each document's index in the classes. `measure` names the score
    that `gain` compares: accuracy, balanced accuracy if the classes are uneven, or micro-F1 for several labels a text.
    """

    y: np.ndarray
    without_raw: np.ndarray
    with_raw: np.ndarray | None
    on_dev: bool
    measure: str
    paired: PairedOutcomes | None = field(repr=False)
    curves: list[Curve] = field(repr=False)  # per-round curves that the model's own history lacks

    def gain(self) -> tuple[float, float]:
        """The raw text's gain in `measure`, and the half-width of its 95 % interval."""
        if self.paired is None or (gain := self.paired.gain) is None:
            return 0.0, 1.0
        # The bootstrap sees no spread where no answer changed, so the variance of one changed answer is added.
        return gain.value, math.hypot((gain.high - gain.low) / 2, 1.96 / len(self.y))

    def _repr_html_(self) -> str:
        if not self.paired:
            return notebook.html(Text("There are too few labels for a score: it needs two examples of a class."))
        scored = f"{capitalised(self.measure)} on {len(self.y):,} {'dev' if self.on_dev else 'cross-validated'} texts"
        notes = f"{scored}, with 95 % bootstrap intervals.", *remarks_on_measure(self.paired, uses_raw=True)
        return notebook.html(self.paired.tiles(), *(Text(note, "note") for note in notes))


def paired_outcomes(
    classes: np.ndarray, y: np.ndarray, groups: np.ndarray, sides: Sequence[Sequence[np.ndarray]], n_singletons: int
) -> PairedOutcomes:
    """`sides` has the answers and the probabilities without raw text and, if any was used, those with it."""
    without, *with_raw = (Outcomes.of_classifier(list(map(str, classes.tolist())), y, *side) for side in sides)
    paired = PairedOutcomes(without, with_raw[0] if with_raw else None, groups)
    return paired if y.ndim == 2 else paired.judged_for(y, n_singletons)


def without_raw(fitted: FittedClassifier, data: Dataset, options: ClassifierOptions) -> FittedClassifier:
    """The same method's fit on the labels alone, which the default has already made."""
    with progress.shown_by(progress.silent):
        return fitted.labels_only or fit(replace(data, raw=data.raw[:0]), options)


def validate(data: Dataset, options: ClassifierOptions) -> Validation:
    """Score on the dev set if there is one, and otherwise by five-fold cross-validation on the labels."""
    on_dev = len(data.dev.y) > 0
    scored_rows = data.dev if on_dev else data.labelled
    keys = document_keys(scored_rows.rows, data.terms)
    folds = assign_folds(keys, scored_rows.y, options.seed)
    if on_dev and options.method != "auto":  # only the default learns from a dev set
        folds[:] = 0
    elif on_dev:
        folds[folds == NO_FOLD] = 0
    masks = held_out_masks(folds, _ENOUGH)
    uses_raw_text = len(data.raw) > 0 and uses_raw(options.method)
    per_fold, histories = [], []

    def fit_fold(mask: np.ndarray) -> tuple[LabelledRows, list[ClassifierModel]]:
        held_out, rest = scored_rows.select(mask), scored_rows.select(~mask)
        part = replace(data, dev=rest) if on_dev else replace(data, labelled=rest)
        if options.method != "auto":  # it only records its rounds' accuracy on a dev set
            part = replace(part, dev=held_out)
        with progress.shown_by(progress.silent):
            fitted = fit(part if uses_raw_text else replace(part, raw=data.raw[:0]), options)
            sides = [without_raw(fitted, part, options), fitted] if uses_raw_text else [fitted]
        return held_out, [side.model for side in sides]

    # The published methods change the filters of warnings, which threads share.
    room = max_fits_at_once(data.labelled.rows, data.raw, len(data.classes)) if options.method == "auto" else 1
    n_jobs = min(room, thread_count(data.raw.n_jobs))
    # The limit is set around all the fits, or the first to end would lift it for the others.
    with progress.task("Scoring on held-out labels", len(masks), "folds") as advance, threadpool_limits(1, "blas"):
        for held_out, models in ordered_map(fit_fold, masks, n_jobs):
            found = [probabilities(model, data, held_out.rows) for model in models]
            per_fold.append([(model.chosen(side), side) for model, side in zip(models, found, strict=True)])
            histories.append(models[-1].training["history"])
            advance(1)
    if not masks:
        nothing = np.zeros(0, bool)
        return Validation(scored_rows.y[:0], nothing, nothing if uses_raw_text else None, on_dev, "accuracy", None, [])

    scored = np.concatenate([np.flatnonzero(mask) for mask in masks])
    order, lone = np.argsort(scored), singletons(scored_rows.y, len(scored)) if not on_dev else scored[:0]
    sides = [[np.vstack(part)[order] for part in zip(*side, strict=True)] for side in zip(*per_fold, strict=True)]
    paired = paired_outcomes(data.classes, scored_rows.y[scored[order]], keys[scored[order]], sides, len(lone))
    without, *with_raw = (side.exact_match for side in paired.sides.values())
    y = scored_rows.y[np.r_[scored[order], lone][: len(paired)]]
    curves = [] if on_dev or options.method == "auto" else accuracy_curves(histories)
    measure = paired.measure(usual_measure(models[-1]))
    return Validation(y, without, with_raw[0] if with_raw else None, on_dev, measure, paired, curves)

"""Diagnostics for a classifier's report: held-out outcomes, vocabulary sizes and hashes of the training data."""

from dataclasses import replace

import numpy as np

from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.overlap import vocabulary_sizes
from fewlabel.classifier.record import raw_did_harm
from fewlabel.classifier.training import FittedClassifier, can_judge_raw_text, probabilities
from fewlabel.classifier.validation import Validation, paired_outcomes, without_raw
from fewlabel.classifier.weighting import document_frequencies
from fewlabel.metrics import diagnostics
from fewlabel.metrics.bloom import bloom_filter
from fewlabel.metrics.diagnostics import Diagnostics
from fewlabel.metrics.imbalance import singletons
from fewlabel.metrics.outcomes import PairedOutcomes
from fewlabel.text.duplicates import document_keys
from fewlabel.text.terms import WORD, kinds_of


def with_diagnostics(fitted: FittedClassifier, data: Dataset, validation: Validation | None) -> ClassifierModel:
    """The model to keep, which is the default's labels-only one if the held-out scores show that raw text did harm.

    Without a `validation`, those scores come from the dev set or from the fit's own folds.
    """
    options, on_dev = ClassifierOptions.from_json(fitted.model.training["options"]), len(data.dev.y) > 0
    if validation:
        held_out, curves = validation.paired, validation.curves
        source = diagnostics.DEV if on_dev else diagnostics.FOLDS
    else:
        held_out, curves = _own_outcomes(fitted, data, options), []
        source = (
            (diagnostics.OWN_DEV if options.method == "auto" else diagnostics.DEV) if on_dev else diagnostics.OWN_FOLDS
        )
    if held_out and can_judge_raw_text(data, options) and raw_did_harm(fitted.model, held_out, on_dev):
        fitted = fitted.without_raw_text()
    parts = {diagnostics.TRAINING_ITEMS: data.labelled.rows, diagnostics.DEV_ITEMS: data.dev.rows}
    keys = {name: bloom_filter(document_keys(rows, data.terms)) for name, rows in parts.items() if len(rows)}
    sizes = vocabulary_sizes(data.labelled.rows, data.raw, data.terms) if fitted.model.training["n_raw"] else ()
    if sizes and data.terms is not None:
        in_labelled = (document_frequencies(data.labelled.rows) > 0) & (kinds_of(data.terms) == WORD)
        keys[diagnostics.LABELLED_WORDS] = np.unique(data.terms[in_labelled].astype(np.uint32))
    return replace(
        fitted.model, diagnostics=Diagnostics(len(data.labelled.y), held_out, source, curves, sizes, keys).packed()
    )


def _own_outcomes(fitted: FittedClassifier, data: Dataset, options: ClassifierOptions) -> PairedOutcomes | None:
    """Score on the dev set, or else on the folds that the default method holds out while it trains."""
    scored_rows = data.dev if len(data.dev.y) else fitted.judged and fitted.judged.held_out
    if not (scored_rows and len(scored_rows.y)):
        return None

    def answers(side: FittedClassifier) -> tuple[np.ndarray, np.ndarray]:
        if side.judged and scored_rows is not data.dev:
            found = side.model.probabilities(side.judged.scores + side.model.bias)
        else:
            found = probabilities(side.model, data, scored_rows.rows)
        return side.model.chosen(found), found

    sides = [fitted]
    if fitted.model.training["n_raw"]:
        sides.insert(0, without_raw(fitted, data, options.settled(fitted.model.training["findings"])))
    n_singletons = 0 if scored_rows is data.dev else len(singletons(data.labelled.y, len(scored_rows.y)))
    # The rows of the fit's own folds have the model's columns, and not the data's.
    groups = document_keys(scored_rows.rows, data.terms if scored_rows is data.dev else None)
    return paired_outcomes(data.classes, scored_rows.y, groups, [*map(answers, sides)], n_singletons)

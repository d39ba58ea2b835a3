"""Feature importance for a classifier. Its terms are hashes, so those of the given text are looked up in it."""

import re
from collections.abc import Sequence

import numpy as np

from fewlabel.classifier import task
from fewlabel.classifier.model import ClassifierModel
from fewlabel.io.labelled.data import LabelledData
from fewlabel.metrics.diagnostics import LABELLED_WORDS
from fewlabel.reporting.report.model_info import (
    LONGEST_WORD,
    ModelInfo,
    TopWords,
    WordLists,
    strongest_first,
    top_words,
)
from fewlabel.text.normalisation import normalise_in
from fewlabel.text.rewriting import Rewrite
from fewlabel.text.terms import NGRAM, WORD, kinds_of

_RECURRING = 3  # A pair or a symbol that occurs less often in the given text is not listed.


def located(model: ClassifierModel, text: str) -> tuple[str, np.ndarray, np.ndarray]:
    """As `Vocabulary.locate`, but in the text as the user wrote it, and not in its normalised form."""
    prepared, columns, extents = model.vocabulary.locate(text)
    if prepared == text or not model.is_normalised:
        return prepared, columns, extents
    normalise_in(rewrite := Rewrite(text))
    return text, columns, np.column_stack(rewrite.original(extents[:, 0], extents[:, 1]))


def items_of(model: ClassifierModel, examples: LabelledData) -> list[str]:
    """The test data's texts. A matrix has none."""
    return [] if model.terms is None else task.texts_for(model, examples.X)


def look_up(model: ClassifierModel, info: ModelInfo, items: Sequence[str]) -> TopWords:
    """A model of matrices needs no texts, since its features are column numbers."""
    if model.terms is None:
        n, sides = model.n_features, ("",) if model.weighting.centre is None else ("high", "low")
        names = [(f"column {i}", side) for side in sides for i in range(n)]
        return TopWords(_by_class(model, np.arange(len(names)), names), {})
    text, features, extents = located(model, "\n".join(model.joined(list(items))))
    kinds, line_ends = kinds_of(model.terms[features]), [match.start() for match in re.finditer("\n", text)]
    is_shown = (kinds == WORD) | ((kinds != NGRAM) & (np.bincount(features)[features] >= _RECURRING))
    is_shown &= (features != model.weighting.unknown) & (np.diff(extents)[:, 0] <= LONGEST_WORD)
    is_shown &= np.diff(np.searchsorted(line_ends, extents))[:, 0] == 0  # A pair must not span two texts.
    features, firsts = np.unique(features[is_shown], return_index=True)
    names = [(text[begin:end].lower(), "") for begin, end in extents[is_shown][firsts].tolist()]
    if LABELLED_WORDS not in info.keys:
        return TopWords(_by_class(model, features, names), None)
    is_new = ~np.isin(model.terms[features].astype(np.uint32), info.keys[LABELLED_WORDS])
    is_new &= kinds_of(model.terms[features]) == WORD
    return TopWords(_by_class(model, features, names), _by_class(model, features, names, is_new))


def _by_class(
    model: ClassifierModel, features: np.ndarray, names: list[tuple[str, str]], wanted: np.ndarray | bool = True
) -> WordLists:
    """Ranked by how far one occurrence puts the class ahead of the mean of all classes, unless they are no rivals."""
    weights = model.weights[features].T
    strengths = (weights - weights.mean(axis=0) * (not model.multilabel)) * model.weighting.scale[features] * wanted
    return {
        str(label): top_words(names[i] for i in strongest_first(strength))
        for label, strength in zip(model.classes.tolist(), strengths, strict=True)
    }

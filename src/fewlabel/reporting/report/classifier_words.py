"""Feature importance for a classifier. Its terms are hashes, so those of the given text are looked up in it."""

from collections.abc import Sequence

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.metrics.diagnostics import LABELLED_WORDS
from fewlabel.reporting.report.model_info import (
    LONGEST_WORD,
    ModelInfo,
    TopWords,
    WordLists,
    strongest_first,
    top_words,
)
from fewlabel.text.terms import WORD, kinds_of


def look_up(model: ClassifierModel, info: ModelInfo, items: Sequence[str]) -> TopWords:
    """A model of matrices needs no texts, since its features are column numbers."""
    if model.terms is None:
        n, sides = model.n_features, ("",) if model.weighting.centre is None else ("high", "low")
        names = [(f"column {i}", side) for side in sides for i in range(n)]
        return TopWords(_by_class(model, np.arange(len(names)), names), {})
    text, features, extents = model.vocabulary.locate("\n".join(items))
    is_shown = (kinds_of(model.terms[features]) == WORD) & (np.diff(extents)[:, 0] <= LONGEST_WORD)
    features, firsts = np.unique(features[is_shown], return_index=True)
    names = [(text[begin:end].lower(), "") for begin, end in extents[is_shown][firsts].tolist()]
    if LABELLED_WORDS not in info.keys:
        return TopWords(_by_class(model, features, names), None)
    is_new = ~np.isin(model.terms[features].astype(np.uint32), info.keys[LABELLED_WORDS])
    return TopWords(_by_class(model, features, names), _by_class(model, features, names, is_new))


def _by_class(
    model: ClassifierModel, features: np.ndarray, names: list[tuple[str, str]], wanted: np.ndarray | bool = True
) -> WordLists:
    """Ranked by how far one occurrence puts the class ahead of the mean of all classes."""
    weights = model.weights[features].T
    strengths = (weights - weights.mean(axis=0)) * model.weighting.scale[features] * wanted
    return {
        str(label): top_words(names[i] for i in strongest_first(strength))
        for label, strength in zip(model.classes.tolist(), strengths, strict=True)
    }

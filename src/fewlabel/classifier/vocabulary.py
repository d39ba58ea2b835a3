"""Which terms a model keeps."""

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fewlabel.features.sparse import Rows
from fewlabel.features.terms import keys_of
from fewlabel.features.weighting import document_frequencies


def useful_columns(
    labelled: Rows, raw: Rows, terms: np.ndarray, stop_words: bool, most: int | None = None
) -> np.ndarray:
    """The terms of a labelled document or of two raw ones, without English stop words if asked.

    Past the `most` commonest, only the labelled documents' terms are kept. The commonest come first,
    so that the weights that are read most share the cache.
    """
    in_labelled = document_frequencies(labelled)
    frequencies = 2 * in_labelled + document_frequencies(raw)
    if stop_words:
        frequencies[np.isin(terms, keys_of(list(ENGLISH_STOP_WORDS))[0])] = 0
    kept = np.flatnonzero(frequencies >= 2)
    kept = kept[np.lexsort((terms[kept], -frequencies[kept]))]
    return kept if most is None else kept[(np.arange(len(kept)) < most) | (in_labelled[kept] > 0)]

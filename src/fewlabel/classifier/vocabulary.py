"""Which terms a model keeps."""

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from fewlabel.classifier.weighting import document_frequencies
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.keys import KeyTable
from fewlabel.text.terms import keys_of


def usefulness(in_labelled: np.ndarray, in_raw: np.ndarray, terms: np.ndarray, stop_words: bool) -> np.ndarray:
    """From each term's document frequencies: how common it is, or 0 if it is of no use."""
    frequencies = 2 * in_labelled + in_raw
    if stop_words:
        frequencies[KeyTable(keys_of(list(ENGLISH_STOP_WORDS))[0]).find(terms) > 0] = 0
    return frequencies * (frequencies >= 2)


def useful_columns(
    labelled: CSRMatrix, raw: CSRMatrix, terms: np.ndarray, stop_words: bool, most: int | None = None
) -> np.ndarray:
    """The terms of a labelled document or of two raw ones, without English stop words if asked.

    Past the `most` commonest, only the labelled documents' terms are kept. The commonest come first,
    so that the weights that are read most share the cache.
    """
    in_labelled = document_frequencies(labelled)
    frequencies = usefulness(in_labelled, document_frequencies(raw), terms, stop_words)
    kept = np.flatnonzero(frequencies)
    kept = kept[np.lexsort((terms[kept], -frequencies[kept]))]
    return kept if most is None else kept[(np.arange(len(kept)) < most) | (in_labelled[kept] > 0)]

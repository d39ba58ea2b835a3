"""Vocabulary overlap between the labelled and the raw documents (the paper's table 2 and section 4.4)."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fewlabel.classifier.dataset import count, count_raw
from fewlabel.classifier.vocabulary import published_columns, usefulness
from fewlabel.classifier.weighting import document_frequencies
from fewlabel.numerics.csr import CSRMatrix


class VocabularyOverlap(NamedTuple):
    """The words in both sets, as a share of the labelled set's (r_l), the raw set's (r_u) and all (r_a)."""

    labelled: float
    raw: float
    all: float


def vocabulary_overlap(X: Any, raw: Any) -> VocabularyOverlap:
    """The three overlaps of labelled and raw documents, given as `Classifier.fit` takes them."""
    n_labelled, n_raw, n_shared = vocabulary_sizes(*_counted(X, raw))
    return VocabularyOverlap(*(n_shared / max(n, 1) for n in (n_labelled, n_raw, n_labelled + n_raw - n_shared)))


def vocabulary_sizes(labelled: CSRMatrix, raw: CSRMatrix, terms: np.ndarray | None) -> tuple[int, int, int]:
    """How many of the paper's words the labelled documents have, the raw ones, and both."""
    frequencies = document_frequencies(labelled), document_frequencies(raw)
    useful = True if terms is None else usefulness(*frequencies, terms, published=True) > 0
    in_labelled, in_raw = ((counts > 0) & useful for counts in frequencies)
    return int(in_labelled.sum()), int(in_raw.sum()), int((in_labelled & in_raw).sum())


def document_overlap(X: Any, raw: Any) -> np.ndarray:
    """For each raw document that is not blank, the share of its distinct words in labelled ones."""
    labelled, unlabelled, terms = _counted(X, raw)
    if terms is not None:
        columns = published_columns(labelled, unlabelled, terms, len(terms))
        labelled, unlabelled = labelled.with_columns(columns), unlabelled.with_columns(columns)
    return known_shares(labelled, unlabelled)


def known_shares(labelled: CSRMatrix, raw: CSRMatrix) -> np.ndarray:
    known = np.concatenate([[0], np.cumsum((document_frequencies(labelled) > 0)[raw.columns])])
    return np.diff(known[raw.starts]) / np.maximum(np.diff(raw.starts), 1)


def _counted(X: Any, raw: Any) -> tuple[CSRMatrix, CSRMatrix, np.ndarray | None]:
    labelled, _, terms = count(X, None, None)
    unlabelled, terms = count_raw(raw, labelled, terms, None)
    return replace(labelled, n_columns=unlabelled.n_columns), unlabelled, None if terms is None else terms.keys

"""How much vocabulary the labelled and the raw documents share (the paper's table 2 and section 4.4)."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from fewlabel.classifier.dataset import count, count_raw
from fewlabel.classifier.vocabulary import useful_columns
from fewlabel.features.sparse import Rows
from fewlabel.features.weighting import document_frequencies


class Overlap(NamedTuple):
    """The words in both sets, as a share of the labelled set's (r_l), the raw set's (r_u) and all (r_a)."""

    labelled: float
    raw: float
    all: float


def vocabulary_overlap(X: Any, raw: Any) -> Overlap:
    """The three overlaps of labelled and raw documents, given as `Classifier.fit` takes them."""
    in_labelled, in_raw = (document_frequencies(rows) > 0 for rows in _published_rows(X, raw))
    n_shared = int((in_labelled & in_raw).sum())
    return Overlap(*(n_shared / max(int(words.sum()), 1) for words in (in_labelled, in_raw, in_labelled | in_raw)))


def document_overlap(X: Any, raw: Any) -> np.ndarray:
    """For each raw document that is not blank, the share of its distinct words in labelled ones."""
    return known_shares(*_published_rows(X, raw))


def known_shares(labelled: Rows, raw: Rows) -> np.ndarray:
    known = np.concatenate([[0], np.cumsum((document_frequencies(labelled) > 0)[raw.columns])])
    return np.diff(known[raw.starts]) / np.maximum(np.diff(raw.starts), 1)


def _published_rows(X: Any, raw: Any) -> tuple[Rows, Rows]:
    labelled, _, terms = count(X, None, None)
    unlabelled, terms = count_raw(raw, labelled, terms, None)
    labelled = replace(labelled, n_columns=unlabelled.n_columns)
    if terms is None:
        return labelled, unlabelled
    columns = useful_columns(labelled, unlabelled, terms, stop_words=True)
    return labelled.with_columns(columns), unlabelled.with_columns(columns)

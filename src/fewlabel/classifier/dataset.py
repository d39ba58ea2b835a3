"""Vectorising: users' documents as unweighted rows over one set of features, so that texts are read only once."""

import functools
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fewlabel.classifier import inputs
from fewlabel.classifier.column_training import with_features
from fewlabel.classifier.columns import TableColumns
from fewlabel.classifier.problem import LabelledRows
from fewlabel.classifier.sampling import Sampler
from fewlabel.classifier.weighting import are_long
from fewlabel.corpus.documents import raw_documents
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.io.readers.table_rows import frame_rows, is_frame
from fewlabel.metrics.folds import fair_to_score
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.duplicates import bag_keys, document_keys
from fewlabel.text.keys import KeyTable
from fewlabel.text.term_counts import Counted, counted_batches, merged
from fewlabel.text.terms import PAIR, WORD, TermRules, kinds_of

_ALL_TERMS = TermRules(symbols=True, pairs=True, spellings=True)
_FEW_CLASSES = 5
_MATRIX_AMONG_TEXTS = "X is text, but raw or dev is a table or a matrix. Give all of them as texts."


@dataclass(frozen=True)
class Dataset:
    """`terms` holds each column's key, or is None if the user gave matrices. `spellings` has each term's letters.

    `raw` is a uniform sample of the `n_raw_given` documents if they were too many to hold.
    """

    labelled: LabelledRows
    raw: CSRMatrix
    dev: LabelledRows
    classes: np.ndarray
    terms: np.ndarray | None
    n_raw_given: int = 0
    spellings: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.uint16))
    columns: TableColumns | None = None  # of a table, whose features follow the labelled and the dev rows' terms


def gather(
    X: Any,
    y: Any,
    raw: Any = None,
    dev: Any = None,
    sample_weight: Any = None,
    n_jobs: int | None = None,
    seed: int = 0,
) -> Dataset:
    """From the arguments of `Classifier.fit`."""
    if dev is not None and not (isinstance(dev, tuple | list) and len(dev) == 2):
        raise InputError("dev must be a pair: dev=(documents, labels).")
    texts, matrix = inputs.texts_or_matrix(X, "X")
    columns = TableColumns.learnt(texts or [])
    rows, dev_rows, counted = count(matrix if texts is None else texts, dev and dev[0], n_jobs, columns)
    weight = inputs.checked_weights(sample_weight, len(rows))
    classes, y, dev_y = inputs.encoded_labels(y, weight, dev and dev[1], len(dev_rows))
    if raw is not None and texts is not None and (columns or is_frame(raw)):
        raw = map(columns.text_of if columns else str, raw_documents(raw, columns.names if columns else ()))
    if counted and not columns and len(classes) > _FEW_CLASSES and are_long(rows, kinds_of(counted.keys) != PAIR):
        rows, dev_rows, counted = _on_words(rows, dev_rows, counted)
    sampler = Sampler(len(classes), seed)
    raw_rows, counted = count_raw(raw, rows, counted, n_jobs, sampler)
    terms = None if counted is None else counted.keys
    rows, dev_rows = (replace(part, n_columns=raw_rows.n_columns) for part in (rows, dev_rows))
    labelled = LabelledRows(rows, y, weight).select(weight > 0)
    dev_set = LabelledRows(dev_rows, dev_y, np.ones(len(dev_y), np.float32))
    fair = fair_to_score(document_keys(dev_rows, terms), document_keys(labelled.rows, terms))
    dev_set = dev_set.select(fair & (len(np.unique(dev_y[fair])) > 1))
    data = Dataset(_distinct(labelled, terms), raw_rows, dev_set, classes, terms, sampler.n_given, columns=columns)
    return data if counted is None else replace(data, spellings=counted.spellings)


def count(
    X: Any, dev: Any, n_jobs: int | None, columns: TableColumns | None = None
) -> tuple[CSRMatrix, CSRMatrix, Counted | None]:
    """The rows of the labelled and the dev documents; and for texts, their terms with no rows."""
    texts, matrix = inputs.texts_or_matrix(X, "X")
    if texts is None:
        rows = inputs.checked_rows(matrix, "X", None, n_jobs)
        return rows, rows[:0] if dev is None else inputs.checked_rows(dev, "dev[0]", rows.n_columns, n_jobs), None
    dev = list(frame_rows(dev, "dev[0]", columns.names if columns else ())) if is_frame(dev) else dev
    dev_texts = [] if dev is None else inputs.texts_or_matrix(dev, "dev[0]")[0]
    if dev_texts is None:
        raise InputError(_MATRIX_AMONG_TEXTS)
    both = texts + dev_texts
    counted = merged(list(counted_batches(map(columns.text_of, both) if columns else both, n_jobs, _ALL_TERMS)), n_jobs)
    counted = with_features(counted, columns, both) if columns else counted
    return counted.rows[: len(texts)], counted.rows[len(texts) :], counted._replace(rows=counted.rows[:0])


def count_raw(
    raw: Any,
    labelled: CSRMatrix,
    terms: Counted | None,
    n_jobs: int | None,
    sampler: Sampler | None = None,
) -> tuple[CSRMatrix, Counted | None]:
    """The rows of the raw documents or of a sample, and `terms` with their tokens added. They add no pairs."""
    if raw is None:
        return labelled[:0], terms
    if terms is None:
        if isinstance(raw, Corpus | str) or (isinstance(raw, list) and raw and isinstance(raw[0], str)):
            raise InputError("X is a feature matrix, but raw is text. Give both as texts, or both as matrices.")
        matrix = inputs.checked_matrix(raw, "raw")
        if sampler and len(kept := sampler.of_rows(inputs.row_lengths(matrix))) < matrix.shape[0]:
            matrix = matrix[kept]
        return inputs.checked_rows(matrix, "raw", labelled.n_columns, n_jobs), None
    if getattr(raw, "ndim", 1) != 1:
        raise InputError(_MATRIX_AMONG_TEXTS)
    rules = _ALL_TERMS if terms.spellings.shape[1] else TermRules()
    counter = functools.partial(counted_batches, n_jobs=n_jobs, rules=rules, known_pairs=KeyTable(terms.keys))
    parts = sampler.of_texts(raw_documents(raw), counter) if sampler else counter(raw_documents(raw))
    counted = merged([terms, *parts], n_jobs)
    return counted.rows, counted._replace(rows=counted.rows[:0])


def _on_words(rows: CSRMatrix, dev: CSRMatrix, terms: Counted) -> tuple[CSRMatrix, CSRMatrix, Counted]:
    """Long texts in many classes are told apart by topic. Other terms would triple the time, and gain nothing."""
    words = np.flatnonzero(kinds_of(terms.keys) == WORD)
    rows, dev = rows.with_columns(words), dev.with_columns(words)
    return rows, dev, Counted(rows[:0], terms.keys[words], terms.spellings[words, :0].copy())


def _distinct(labelled: LabelledRows, terms: np.ndarray | None) -> LabelledRows:
    """Each example once, with the weight of all its duplicates, in an order that depends only on the content.

    A duplicate of a held-out document would otherwise reward a model that has merely memorised it.
    """
    rows = labelled.rows
    examples = [
        (np.packbits(labelled.y, axis=1) if labelled.y.ndim == 2 else labelled.y).astype(np.uint64),
        document_keys(rows, terms),
    ]
    if terms is not None:  # the same words may come in another order, or with other symbols
        examples.append(bag_keys(terms[rows.columns] ^ rows.values.view(np.uint32), rows.starts))
    _, firsts, ids = np.unique(np.column_stack(examples), axis=0, return_index=True, return_inverse=True)
    return LabelledRows(rows[firsts], labelled.y[firsts], np.bincount(ids.ravel(), labelled.weight).astype(np.float32))

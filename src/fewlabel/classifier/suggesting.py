"""The documents most worth labelling: of those that the classifier doubts, the ones that stand for most others."""

import itertools
import os
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from fewlabel.active_learning.pool import Entry, reservoir_for
from fewlabel.active_learning.selection import check_count, choose
from fewlabel.active_learning.sources import items_in
from fewlabel.active_learning.submodular import greedy_coverage
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.weighting import Weighting
from fewlabel.corpus.sampling import sample_rows
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.text.duplicates import document_keys
from fewlabel.text.terms import batches

_DOUBTFUL = 0.4  # the share of a pool that counts as doubtful
_CANDIDATES_A_CHOICE, _CANDIDATES = 10, (1600, 3000)
_LEAST_OWN_LIKENESS = 0.1
_MAX_VALUES = 10_000_000  # of a matrix's sampled rows


def suggest(model: ClassifierModel, items: Any, n: int = 50, n_jobs: int | None = None, exclude: Any = None) -> Any:
    """The arguments are those of `Classifier.suggest`."""
    if model.terms is None:
        return _rows_to_label(model, items, n, n_jobs, exclude)
    vocabulary = model.vocabulary

    def ranked(entries: list[Entry]) -> Iterator[int]:
        return _ranked(model, stacked(*map(vocabulary.count, batches(entry.text for entry in entries))), n)

    return choose(items, exclude, n, partial(items_in, documents=True), ranked)


def _ranked(model: ClassifierModel, features: CSRMatrix, n: int) -> Iterator[int]:
    """The candidates are a random part of the doubtful documents. Other parts follow if those run out.

    The very most doubtful of a large pool would be a worse choice: they are those whose labels are arbitrary.
    """
    probabilities = model.probabilities(model.scores(features))
    rising = np.sort(probabilities, axis=1)
    doubt = rising[:, :-1].sum(axis=1) + rising[:, -2] + 1e-9  # 1 less the best class's lead
    # A label teaches more the more it is in doubt, and the more words it is about. The powers were chosen by trial.
    costs = doubt**-0.5 * np.maximum(np.diff(features.starts), 1) ** -0.3
    doubtful, others = np.split(np.argsort(-doubt, kind="stable"), [max(int(_DOUBTFUL * len(doubt)), 2 * n)])
    size = int(np.clip(_CANDIDATES_A_CHOICE * n, *_CANDIDATES))
    for order in (np.sort(doubtful), others):  # the rows come in a random order
        for first in range(0, len(order), size):
            candidates = order[first : first + size]
            likeness = _likeness(model.weighting(features[candidates]), probabilities[candidates])
            yield from (int(candidates[i]) for i in greedy_coverage(likeness, doubt[candidates], costs[candidates]))


def _likeness(rows: CSRMatrix, probabilities: np.ndarray) -> CSRMatrix:
    """How far each two documents share words that the others lack, and are in doubt between the same classes.

    One counts for itself only as much as for its nearest neighbour, or one that is like no other would look good.
    """
    unit = Weighting("none", np.ones(rows.n_columns, np.float32), norm=2)(rows).to_scipy()
    n, likeness, roots = len(rows), (unit @ unit.T).toarray(), np.sqrt(probabilities, dtype=np.float32)
    for axis in (0, 1):
        likeness -= likeness.mean(axis, keepdims=True)
    likeness = np.maximum(likeness, 0) * (roots @ roots.T)
    np.fill_diagonal(likeness, _LEAST_OWN_LIKENESS)
    np.fill_diagonal(likeness, likeness.max(axis=1))
    return CSRMatrix(n * np.arange(n + 1), np.tile(np.arange(n, dtype=np.int32), n), likeness.ravel(), n)


def _rows_to_label(model: ClassifierModel, items: Any, n: int, n_jobs: int | None, exclude: Any) -> Any:
    from fewlabel.classifier import inputs  # the command reads only text, and should not wait for scikit-learn

    check_count(n)
    items = list(items) if isinstance(items, Iterator) else items
    if isinstance(items, Corpus | str | os.PathLike) or inputs.texts_or_matrix(items, "items")[0] is not None:
        raise InputError("This classifier was trained on a feature matrix, and cannot read texts. Pass a matrix.")
    matrix = inputs.checked_matrix(items, "items")
    sample = sample_rows(reservoir_for(n, _MAX_VALUES), inputs.row_lengths(matrix), seed=0)
    rows = inputs.checked_rows(matrix[sample], "items", model.n_features, n_jobs)
    labelled = rows[:0] if exclude is None else inputs.checked_rows(exclude, "exclude", model.n_features, n_jobs)
    keys, firsts = np.unique(document_keys(rows), return_index=True)
    kept = np.sort(firsts[(np.diff(rows.starts)[firsts] > 0) & ~np.isin(keys, document_keys(labelled))])
    chosen = sample[kept[list(itertools.islice(_ranked(model, rows[kept], n), n))]]
    if isinstance(items, list | tuple):
        return [items[index] for index in chosen]
    return items.iloc[chosen] if hasattr(items, "iloc") else matrix[chosen]

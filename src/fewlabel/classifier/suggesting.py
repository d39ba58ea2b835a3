"""Active learning for a classifier: uncertainty sampling, followed by submodular selection for diversity."""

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
from fewlabel.corpus.documents import with_table_columns
from fewlabel.corpus.sampling import sample_rows
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.io.readers.table_rows import frame_at, frame_rows, is_frame
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.text.duplicates import document_keys
from fewlabel.text.terms import batches

_UNCERTAIN = 0.4  # the share of a pool that counts as uncertain
_CANDIDATES_PER_CHOICE, _CANDIDATES = 10, (1600, 3000)
_MIN_SELF_SIMILARITY = 0.1
_MAX_VALUES = 10_000_000  # of a matrix's sampled rows


def suggest(model: ClassifierModel, items: Any, n: int = 50, n_jobs: int | None = None, exclude: Any = None) -> Any:
    """The arguments are those of `Classifier.suggest`."""
    if model.terms is None:
        return _rows_to_label(model, items, n, n_jobs, exclude)
    names = model.columns.names if model.columns else ()

    def ranked(entries: list[Entry]) -> Iterator[int]:
        texts = [entry.text for entry in entries]
        features = stacked(*map(model.vocabulary.count, batches(model.joined(texts))))
        return _ranked(model, features, model.text_scores(texts, n_jobs) if names else model.scores(features), n)

    def readable(documents: Any, name: str) -> Any:
        is_table = is_frame(documents) or isinstance(documents, Corpus | str | os.PathLike)
        return with_table_columns(documents, names, name) if is_table else documents

    if isinstance(exclude, tuple) and exclude and is_frame(exclude[0]):
        exclude = exclude[0]
    pool = list(frame_rows(items, "items", names)) if is_frame(items) else readable(items, "items")
    chosen = choose(pool, readable(exclude, "exclude"), n, partial(items_in, documents=True), ranked)
    if not is_frame(items):
        return chosen
    places = {id(row): index for index, row in enumerate(pool)}
    return frame_at(items, [places[id(row)] for row in chosen])


def _uncertainty(model: ClassifierModel, probabilities: np.ndarray) -> np.ndarray:
    """1 less the best class's lead; or with several labels a text, the sum of their variances."""
    if model.multilabel:
        return (probabilities * (1 - probabilities)).sum(axis=1) + 1e-9
    rising = np.sort(probabilities, axis=1)
    return rising[:, :-1].sum(axis=1) + rising[:, -2] + 1e-9


def _ranked(model: ClassifierModel, features: CSRMatrix, scores: np.ndarray, n: int) -> Iterator[int]:
    """Rank a random part of the uncertain documents, and then further parts if that one runs out.

    The very most uncertain of a large pool would be a worse choice, since their labels tend to be arbitrary.
    """
    probabilities = model.probabilities(scores)
    uncertainty = _uncertainty(model, probabilities)
    probabilities /= probabilities.sum(axis=1, keepdims=True) + 1e-300
    # A label teaches more if the text is uncertain, and if it has many words. The powers were chosen by trial.
    costs = uncertainty**-0.5 * np.maximum(np.diff(features.starts), 1) ** -0.3
    uncertain, others = np.split(
        np.argsort(-uncertainty, kind="stable"), [max(int(_UNCERTAIN * len(uncertainty)), 2 * n)]
    )
    size = int(np.clip(_CANDIDATES_PER_CHOICE * n, *_CANDIDATES))
    for order in (np.sort(uncertain), others):  # the rows come in a random order
        for first in range(0, len(order), size):
            candidates = order[first : first + size]
            similarity = _similarity(model.weighting(features[candidates]), probabilities[candidates])
            yield from (
                int(candidates[i]) for i in greedy_coverage(similarity, uncertainty[candidates], costs[candidates])
            )


def _similarity(rows: CSRMatrix, probabilities: np.ndarray) -> CSRMatrix:
    """The similarity of each two documents: how far they share rare words and likely classes.

    A document counts for itself only as much as for its nearest neighbour. Otherwise outliers would be chosen.
    """
    unit = Weighting("none", np.ones(rows.n_columns, np.float32), norm=2)(rows).to_scipy()
    n, similarity, roots = len(rows), (unit @ unit.T).toarray(), np.sqrt(probabilities, dtype=np.float32)
    for axis in (0, 1):
        similarity -= similarity.mean(axis, keepdims=True)
    similarity = np.maximum(similarity, 0) * (roots @ roots.T)
    np.fill_diagonal(similarity, _MIN_SELF_SIMILARITY)
    np.fill_diagonal(similarity, similarity.max(axis=1))
    return CSRMatrix(n * np.arange(n + 1), np.tile(np.arange(n, dtype=np.int32), n), similarity.ravel(), n)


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
    chosen = sample[kept[list(itertools.islice(_ranked(model, rows[kept], model.scores(rows[kept]), n), n))]]
    if isinstance(items, list | tuple):
        return [items[index] for index in chosen]
    return frame_at(items, chosen.tolist()) if is_frame(items) else matrix[chosen]

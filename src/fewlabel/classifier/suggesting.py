"""The documents most worth labelling: of those that the classifier doubts, the ones that stand for most others."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.selection.choice import check_count, choose
from fewlabel.classifier.selection.coverage import by_coverage
from fewlabel.classifier.selection.pool import ITEMS_A_CHOICE, MOST_ITEMS, Entry, source_of
from fewlabel.corpus.documents import raw_documents
from fewlabel.corpus.source import Corpus
from fewlabel.features.sparse import Rows, stacked
from fewlabel.features.terms import Vocabulary, batches
from fewlabel.features.weighting import Weighting

_CANDIDATES_A_CHOICE, _FEWEST_CANDIDATES, _MOST_CANDIDATES = 15, 300, 2000
_MOST_VALUES = 10_000_000  # of a matrix's sampled rows


def suggest(model: ClassifierModel, items: Any, n: int = 50, n_jobs: int | None = None, exclude: Any = None) -> Any:
    """The arguments are those of `Classifier.suggest`."""
    if model.terms is None:
        return _rows_to_label(model, items, n, n_jobs, exclude)
    vocabulary = Vocabulary(model.terms)

    def ranked(entries: list[Entry]) -> Iterator[int]:
        return _ranked(model, stacked(*map(vocabulary.count, batches(entry.text for entry in entries))), n)

    return choose(_documents(items, "items"), () if exclude is None else _documents(exclude, "exclude"), n, ranked)


def _documents(items: Any, name: str) -> Iterator[Any]:
    source = source_of(items, name)
    return raw_documents(source) if isinstance(source, Corpus) else source


def _ranked(model: ClassifierModel, features: Rows, n: int) -> Iterator[int]:
    """The most doubtful documents are the candidates. The next most doubtful follow if those run out."""
    probabilities = np.sort(model.probabilities(model.scores(features)), axis=1)
    doubt = probabilities[:, :-1].sum(axis=1) + probabilities[:, -2]  # 1 less the best class's lead
    order = np.argsort(-doubt, kind="stable")
    size = min(max(_CANDIDATES_A_CHOICE * n, _FEWEST_CANDIDATES), _MOST_CANDIDATES)
    for candidates in np.split(order, range(size, len(order), size)):
        likeness = _likeness(model.weighting(features[candidates]))
        yield from candidates[list(by_coverage(likeness, doubt[candidates], np.ones(len(candidates))))].tolist()


def _likeness(rows: Rows) -> Rows:
    """The cosine of each two rows."""
    unit = Weighting("none", np.ones(rows.n_columns, np.float32), norm=2)(rows).to_scipy()
    return Rows.of(unit @ unit.T)


def _rows_to_label(model: ClassifierModel, items: Any, n: int, n_jobs: int | None, exclude: Any) -> Any:
    from fewlabel.classifier import inputs  # the command reads only text, and should not wait for scikit-learn

    check_count(n)
    items = list(items) if isinstance(items, Iterator) else items
    matrix = inputs.checked_matrix(items, "items")
    order = np.random.default_rng(0).permutation(matrix.shape[0])
    n_fitting = np.searchsorted(np.cumsum(inputs.row_lengths(matrix)[order]), _MOST_VALUES)
    sample = order[: max(min(int(n_fitting), MOST_ITEMS), ITEMS_A_CHOICE * n)]
    rows = inputs.checked_rows(matrix[sample], "items", model.n_features, n_jobs)
    labelled = rows[:0] if exclude is None else inputs.checked_rows(exclude, "exclude", model.n_features, n_jobs)
    unwanted = {b"", *_contents(labelled)}
    distinct = {content: index for index, content in enumerate(_contents(rows)) if content not in unwanted}
    kept = np.array([*distinct.values()], int)
    chosen = sample[kept[list(itertools.islice(_ranked(model, rows[kept], n), n))]]
    if isinstance(items, list | tuple):
        return [items[index] for index in chosen]
    return items.iloc[chosen] if hasattr(items, "iloc") else matrix[chosen]


def _contents(rows: Rows) -> Iterator[bytes]:
    for begin, end in itertools.pairwise(rows.starts.tolist()):
        yield rows.columns[begin:end].tobytes() + rows.values[begin:end].tobytes()

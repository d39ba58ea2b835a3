"""Input validation: the documents, labels and weights that users pass in Python."""

import logging
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import type_of_target

from fewlabel.classifier.multilabel.targets import indicators, label_sets, one_hot
from fewlabel.errors import InputError
from fewlabel.io.labelled.checks import looks_unlabelled
from fewlabel.io.labelled.label_sets import joined_cells
from fewlabel.io.readers.table_rows import TableRow, frame_rows, holds_text, is_frame
from fewlabel.limits import MAX_CLASSES
from fewlabel.numerics.csr import CSRMatrix

MATRIX_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float32}

_log = logging.getLogger(__name__)


def texts_or_matrix(documents: Any, name: str) -> tuple[list[str] | None, Any]:
    """The documents as a list of texts, or else None and the documents to be read as a matrix.

    The rows of a data frame that holds text, and dicts, become texts that keep their cells.
    """
    if isinstance(documents, str | bytes):
        raise InputError(f"{name} is a single string. Pass a list of texts, even if there is only one.")
    if holds_text(documents, name):
        return list(frame_rows(documents, name)), None
    if sparse.issparse(documents) or is_frame(documents) or not hasattr(documents, "__iter__"):
        return None, documents
    if getattr(documents, "ndim", 1) != 1:
        if any(isinstance(cell, str) for cell in np.asarray(documents[:1]).flat):
            raise InputError(f"{name} is an array that holds text. Pass the column itself, or a data frame.")
        return None, documents
    items: list[Any] = list(documents)
    if set(map(type, items)) <= {str}:
        return items, None
    items = [TableRow.of(item) if isinstance(item, Mapping) else item for item in items]
    if items and not any(isinstance(item, str | bytes) for item in items):
        if isinstance(items[0], list | tuple) and any(isinstance(token, str) for token in items[0]):
            raise InputError(f"{name}[0] is a list of tokens. Pass each document as one string.")
        return None, items if isinstance(documents, Iterator) else documents
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise InputError(f"{name}[{index}] is {repr(item)[:60]}, not a string. Pass '' for a missing text.")
    return items, None


def rows_of(matrix: Any, n_jobs: int | None) -> CSRMatrix:
    """Convert a matrix that has passed scikit-learn's checks."""
    canonical = sparse.csr_array(matrix, copy=True)
    canonical.check_format()
    canonical.sum_duplicates()
    canonical.eliminate_zeros()
    return CSRMatrix.of(canonical, n_jobs)


def checked_matrix(matrix: Any, name: str) -> Any:
    """Return a CSR or dense matrix of finite numbers. Only a matrix of another kind is copied."""
    return check_array(matrix, input_name=name, ensure_min_samples=0, accept_sparse="csr")


def row_lengths(matrix: Any) -> np.ndarray:
    """How many values each row holds. A dense row counts twice, since centring splits its columns."""
    return np.diff(matrix.indptr) if sparse.issparse(matrix) else np.full(len(matrix), 2 * matrix.shape[1])


def checked_rows(matrix: Any, name: str, n_features: int | None, n_jobs: int | None) -> CSRMatrix:
    rows = rows_of(check_array(matrix, input_name=name, ensure_min_samples=0, **MATRIX_CHECKS), n_jobs)
    if n_features not in (None, rows.n_columns):
        raise InputError(f"{name} has {rows.n_columns} features, but X has {n_features}. Make them the same way.")
    return rows


def encoded_labels(y: Any, weight: np.ndarray, dev: Any, n_dev: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes, and the labels of the training and the dev documents in terms of them.

    A document's label is the index of its class. With several labels a text, it is a row of booleans.
    """
    y, dev = (list(labels) if isinstance(labels, Iterator) else labels for labels in (y, dev))
    if (rows := label_sets(y, "y")) is not None:
        matrix = None if is_frame(y) else one_hot(y)
        return _encoded_sets(rows, [] if matrix is None else [*range(matrix.shape[1])], weight, dev, n_dev)
    labels = checked_labels(y, len(weight), "y")
    if len(classes := _within_limit(np.unique(labels[weight > 0]))) < 2:
        found = f"only one class, {classes.tolist()[0]!r}" if len(classes) else "no document"
        raise InputError(f"The labelled data has {found}. Label examples of two classes or more.")
    if dev is not None and label_sets(dev, "dev[1]") is not None:
        raise InputError("The dev set has a list of labels a text, and the training data one label. Label them alike.")
    dev_labels = classes[:0] if dev is None else checked_labels(dev, n_dev, "dev[1]")
    if unknown := set(dev_labels.tolist()) - set(classes.tolist()):
        raise InputError(f"The dev set has the label {min(unknown)!r}, and the training data does not. Add an example.")
    if len(np.unique(dev_labels)) == 1:
        raise InputError("The dev set has only one class, so always answering that would look best. Add others.")
    return classes, np.searchsorted(classes, labels), np.searchsorted(classes, dev_labels.astype(classes.dtype))


def _encoded_sets(
    rows: list[list[Any]], unused: list[Any], weight: np.ndarray, dev: Any, n_dev: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    _check_count(len(rows), len(weight), "y")
    labels = [label for row, counts in zip(rows, weight > 0, strict=True) if counts for label in row]
    if bad := [label for label in labels if not np.isscalar(label) or label != label or label == ""]:
        raise InputError(f"y has a list that holds {bad[0]!r:.60}. A label is a string or a whole number.")
    if not labels:
        raise InputError("No text has a label in y. Label some examples.")
    # A one-hot column is a label even if no text has it, so that the answers' columns match those of `y`.
    classes = _within_limit(np.unique(checked_labels(labels + unused, len(labels + unused), "the labels of y")))
    if (y := indicators(rows, classes.tolist()))[weight > 0].all():
        raise InputError("Every text has the same labels. Label examples with other labels, or with none.")
    dev_rows = [] if dev is None else label_sets(dev, "dev[1]", classes)
    dev_rows = [[label] for label in checked_labels(dev, n_dev, "dev[1]").tolist()] if dev_rows is None else dev_rows
    _check_count(len(dev_rows), n_dev, "dev[1]")
    if not (dev_y := indicators(dev_rows, classes.tolist())).any() and n_dev:
        raise InputError("The dev set has none of the training data's labels. Label the two alike.")
    return classes, y, dev_y


def _within_limit(classes: np.ndarray) -> np.ndarray:
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"y has {len(classes):,} classes, and the limit is {MAX_CLASSES:,}. Check that it holds labels."
        )
    return classes


def _check_count(n_labels: int, n_documents: int, name: str) -> None:
    if n_labels != n_documents:
        raise InputError(f"There are {n_documents} documents, but {n_labels} labels in {name}. Give one each.")


def warn_of_odd_labels(y: Any) -> None:
    """Say so where single labels may not mean what they are taken for. Files get notes of their own."""
    labels = np.asarray(y, dtype=object).ravel().tolist()
    if looks_unlabelled(labels):
        _log.warning(
            "Warning: the commonest label in y is -1, and it is learnt as a class. If it means 'unlabelled', as in "
            "scikit-learn's semi-supervised estimators, leave those documents out of X and y, and pass them as raw=."
        )
    if joined := joined_cells(labels):
        _log.warning(
            f"Warning: the label {min(joined)!r} is learnt as a class of its own. For several labels a text, give "
            "each text a list of them, or read the file with fewlabel.read, which splits such cells."
        )


def checked_labels(labels: Any, n_documents: int, name: str) -> np.ndarray:
    if labels is None:
        raise InputError("Classifier requires y to be passed, but the target y is None. Pass a label a document.")
    labels = list(labels) if isinstance(labels, Iterator) else labels
    # As objects first, since NumPy would turn a NaN or a -1 among strings into a class of that name.
    items = column_or_1d(np.asarray(labels, dtype=object), warn=True).tolist()
    _check_count(len(items), n_documents, name)
    for index, item in enumerate(items):
        if item is None or item != item or item == "":
            raise InputError(f"{name}[{index}] is {item!r} (empty or NaN). Unlabelled texts go in raw=.")
        if isinstance(item, str) != isinstance(items[0], str):
            raise InputError(
                f"{name}[{index}] is {item!r} and {name}[0] is {items[0]!r}. Use strings or numbers, not both; "
                "documents with no label go in raw=."
            )
    array = np.array(items)
    if array.dtype.kind not in "Ubiu" and (array.dtype.kind != "f" or type_of_target(array, name) == "continuous"):
        raise InputError(f"Unknown label type in {name}: continuous values or objects. Use strings or whole numbers.")
    return array


def checked_weights(sample_weight: Any, n_documents: int) -> np.ndarray:
    if sample_weight is None:
        return np.ones(n_documents)
    weights = np.asarray(sample_weight, np.float64)
    if weights.shape != (n_documents,):
        raise InputError(f"sample_weight has shape {weights.shape}. Give one for each of {n_documents} documents.")
    if not (np.isfinite(weights) & (weights >= 0)).all() or not weights.any():
        raise InputError("sample_weight must be finite and not negative, and not every weight can be zero.")
    return weights

"""Checks on what users pass as documents, labels and weights."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import type_of_target

from fewlabel.errors import InputError
from fewlabel.numerics.csr import CSRMatrix

MATRIX_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float32}


def texts_or_matrix(documents: Any, name: str) -> tuple[list[str] | None, Any]:
    """The documents as a list of texts, or else None and the documents to be read as a matrix."""
    if isinstance(documents, str | bytes):
        raise InputError(f"{name} is a single string. Pass a list of texts, even if there is only one.")
    if sparse.issparse(documents) or not hasattr(documents, "__iter__"):
        return None, documents
    if getattr(documents, "ndim", 1) != 1:
        if any(isinstance(cell, str) for cell in np.asarray(documents[:1]).flat):
            raise InputError(f"{name} is a table that holds text. Pass the column itself, as in table['text'].")
        return None, documents
    items = list(documents)
    if items and not any(isinstance(item, str | bytes) for item in items):
        if isinstance(items[0], list | tuple) and any(isinstance(token, str) for token in items[0]):
            raise InputError(f"{name}[0] is a list of tokens. Pass each document as one string.")
        return None, items if isinstance(documents, Iterator) else documents
    for index, item in enumerate(items):
        if not isinstance(item, str):
            raise InputError(f"{name}[{index}] is {repr(item)[:60]}, not a string. Pass '' for a missing text.")
    return items, None


def rows_of(matrix: Any, n_jobs: int | None) -> CSRMatrix:
    """From a matrix that has passed scikit-learn's checks."""
    canonical = sparse.csr_array(matrix, copy=True)
    canonical.check_format()
    canonical.sum_duplicates()
    canonical.eliminate_zeros()
    return CSRMatrix.of(canonical, n_jobs)


def checked_matrix(matrix: Any, name: str) -> Any:
    """A CSR or dense matrix of finite numbers, which is a copy only if it was neither."""
    return check_array(matrix, input_name=name, ensure_min_samples=0, accept_sparse="csr")


def row_lengths(matrix: Any) -> np.ndarray:
    """How many values each row holds. A dense row counts twice, since centring splits its columns."""
    return np.diff(matrix.indptr) if sparse.issparse(matrix) else np.full(len(matrix), 2 * matrix.shape[1])


def checked_rows(matrix: Any, name: str, n_features: int | None, n_jobs: int | None) -> CSRMatrix:
    rows = rows_of(check_array(matrix, input_name=name, ensure_min_samples=0, **MATRIX_CHECKS), n_jobs)
    if n_features not in (None, rows.n_columns):
        raise InputError(f"{name} has {rows.n_columns} features, but X has {n_features}. Make them the same way.")
    return rows


def checked_labels(labels: Any, n_documents: int, name: str) -> np.ndarray:
    if labels is None:
        raise InputError("Classifier requires y to be passed, but the target y is None. Pass a label a document.")
    labels = list(labels) if isinstance(labels, Iterator) else labels
    # As objects first, since NumPy would turn a NaN or a -1 among strings into a class of that name.
    items = column_or_1d(np.asarray(labels, dtype=object), warn=True).tolist()
    if len(items) != n_documents:
        raise InputError(f"There are {n_documents} documents, but {len(items)} labels in {name}. Give one each.")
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

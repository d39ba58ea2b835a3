"""Label sets as users pass them in Python: a list for each text, or a one-hot matrix or data frame."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from fewlabel.errors import InputError

_COLLECTIONS = (list, tuple, set, frozenset, np.ndarray)


def one_hot(y: Any) -> np.ndarray | None:
    """`y` as a boolean matrix, if it holds only zeros and ones in two columns or more."""
    if hasattr(y, "toarray"):
        y = y.toarray()
    elif isinstance(y, list | tuple):
        if not all(isinstance(row, list | tuple | np.ndarray) for row in y) or len(set(map(len, y))) != 1:
            return None
    elif len(getattr(y, "shape", ())) != 2:
        return None
    cells = np.asarray(y)
    if cells.ndim != 2 or cells.shape[1] < 2 or cells.dtype.kind in "US":
        return None
    is_flags = all(isinstance(cell, numbers.Number | np.bool_) and cell in (0, 1) for cell in set(cells.flat))
    return cells.astype(bool) if is_flags else None


def label_sets(y: Any, name: str, names: Any = None) -> list[list[Any]] | None:
    """A list of labels for each text, or None if `y` has one label a text.

    One-hot columns are named as in their data frame, or by `names`, or else by their numbers.
    """
    matrix = one_hot(y)
    if matrix is not None and names is not None and len(names) != matrix.shape[1] and not hasattr(y, "columns"):
        if not isinstance(y, list | tuple):
            raise InputError(f"{name} has {matrix.shape[1]} columns for {len(names)} labels. Give one for each.")
        matrix = None  # These are lists of the labels 0 and 1.
    if matrix is not None:
        usual = range(matrix.shape[1]) if names is None else names
        columns = np.array(list(getattr(y, "columns", usual)))
        return [columns[row].tolist() for row in matrix]
    shape: tuple[int, ...] = getattr(y, "shape", ())
    if len(shape) == 2 and shape[1] > 1:
        raise InputError(f"{name} has {shape[1]} columns, but not of zeros and ones. Give each text a list of labels.")
    if len(shape) == 2 or isinstance(y, str) or not isinstance(y, Iterable):
        return None
    rows = y.to_list() if hasattr(y, "to_list") else list(y)
    if not any(isinstance(row, _COLLECTIONS) for row in rows):
        return None
    for index, row in enumerate(rows):
        if not isinstance(row, _COLLECTIONS):
            raise InputError(
                f"{name}[{index}] is {row!r:.60}, while other texts have lists of labels. Give each text a list, "
                "which is empty if no label applies. Unlabelled texts go in raw=."
            )
    return [row.tolist() if isinstance(row, np.ndarray) else list(row) for row in rows]


def indicators(rows: list[list[Any]], classes: Iterable[Any]) -> np.ndarray:
    """`[text, class]` says whether the text has that label. Other labels are left out."""
    index = {label: i for i, label in enumerate(classes)}
    matrix = np.zeros((len(rows), len(index)), bool)
    for flags, row in zip(matrix, rows, strict=True):
        flags[[index[label] for label in row if label in index]] = True
    return matrix

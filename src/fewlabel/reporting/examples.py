"""Labelled data as `report` and `compare` take it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, NamedTuple

import numpy as np

from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData


class Examples(NamedTuple):
    X: Any
    y: Any
    name: str  # with no folder, since pages get passed on
    places: Sequence[str] = ()
    path: str = ""
    unlabelled: Sequence[str] = ()
    splitter: str = "auto"
    feature_columns: Sequence[str] = ()

    @property
    def caption(self) -> str:
        return f"Test data: {self.name}" if self.path else "Test data"

    def place(self, index: int) -> str:
        return self.places[index].replace(self.path, self.name, 1) if self.places else f"item {index}"

    def class_indices(self, classes: np.ndarray, n_documents: int) -> tuple[list[str], np.ndarray]:
        """The names of the classes and then of any other labels, and each document's index in those.

        A label is matched by how it is written, since a CSV cannot tell 1 from "1".
        """
        known = list(map(str, classes.tolist()))
        labels = list(map(str, np.asarray(self.y, object).ravel().tolist()))
        if len(labels) != n_documents or not labels:
            raise InputError(f"there are {n_documents} documents and {len(labels)} labels. Give some, with one each.")
        if set(known).isdisjoint(labels):
            raise InputError(
                f"has labels such as {labels[0]!r}, and none of the model's, such as {known[0]!r}. "
                "Use the training data's labels."
            )
        index = {name: i for i, name in enumerate(dict.fromkeys(known + labels))}
        return list(index), np.array([index[label] for label in labels])

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path or self.name}: {error}") from None


def examples_of(data: Any, name: str) -> Examples:
    if isinstance(data, LabelledData):
        name, more = PurePath(data.name).name or data.name, (data.unlabelled, data.splitter, data.feature_columns)
        return Examples(data.X, data.y, name, data.places, data.name, *more)
    if not (isinstance(data, tuple | list) and len(data) == 2):
        raise InputError(f"{name} is {data!r:.60}. Pass a pair (X, y), or a file as fewlabel.read(path).")
    X, y = (list(part) if isinstance(part, Iterator) else part for part in data)
    return Examples(X, y, name)

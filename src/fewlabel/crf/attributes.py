"""Numbering the attributes of training data, to make a sparse matrix of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fewlabel.crf.dicts import Dicts, batches, picked
from fewlabel.kernels import hashing
from fewlabel.kernels.attributes import FALSE, NUMBER, TEXT
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.keys import KeyTable


class Sequences(NamedTuple):
    """A row of attributes per token. Sentence k has tokens `starts[k] : starts[k + 1]`."""

    starts: np.ndarray
    rows: CSRMatrix


class Attributes:
    """Every attribute that has been read, numbered in the order of first appearance."""

    def __init__(self) -> None:
        self.dict_keys: list[str] = []
        self._given: list[Any] = []
        self._table = KeyTable(np.empty(0, np.uint64))
        self._keys: list[np.ndarray] = []
        self._kinds: list[np.ndarray] = []
        self._numeric: list[np.ndarray] = []

    def __len__(self) -> int:
        return len(self.dict_keys)

    @property
    def keys(self) -> np.ndarray:
        return np.concatenate(self._keys)

    @property
    def kinds(self) -> np.ndarray:
        """Each attribute's kind of value. One that ever had a real value counts as a number."""
        kinds = np.concatenate(self._kinds)
        kinds[np.concatenate(self._numeric)] = NUMBER
        return kinds

    def names(self, chosen: np.ndarray) -> list[str]:
        kinds = np.concatenate(self._kinds)[chosen].tolist()
        parts = zip(picked(self.dict_keys, chosen), picked(self._given, chosen), kinds, strict=True)
        return [
            f"{key}:{text}" if kind == TEXT else f"{key}=False" if kind == FALSE else key for key, text, kind in parts
        ]

    def read(self, sentences: Dicts, argument: str, n_jobs: int | None) -> Sequences:
        """Read sentences into rows, which have a column for every attribute that has been read so far."""
        lengths, sizes, ids, values = [], [], [], []
        for batch in batches(sentences, argument):
            if len(self._table.slots) < 2 * (len(self) + len(batch.keys)):
                known = self.keys if self._keys else batch.keys[:0]
                self._table = KeyTable(known, room=2 * (len(self) + len(batch.keys)))
            numbers, firsts = np.empty(len(batch.keys), np.int32), np.empty(len(batch.keys), np.int64)
            firsts = firsts[: hashing.enrol(self._table.slots, batch.keys, len(self), numbers, firsts)]
            self.dict_keys += picked(batch.names, firsts)
            self._given += picked(batch.given, firsts)
            self._keys.append(batch.keys[firsts])
            self._kinds.append(batch.kinds[firsts])
            self._numeric.append(numbers[batch.kinds == NUMBER])
            lengths.append(np.diff(batch.starts))
            sizes.append(np.diff(batch.token_starts))
            ids.append(numbers)
            values.append(batch.values)
        rows = CSRMatrix(_ends(sizes), np.concatenate(ids), np.concatenate(values), len(self), n_jobs)
        return Sequences(_ends(lengths), rows)


def _ends(lengths: Sequence[np.ndarray]) -> np.ndarray:
    return np.r_[0, np.cumsum(np.concatenate(lengths))]

"""Features from a table's columns: a bag of words for a text, one-hot for a category, and quantile bins for a number.

The texts of a row are also joined into one, for the usual model, which learns from raw text. The features here add
to its scores. They are stored as hashes, so a model file spells no category.
"""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import xxhash

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.table_rows import TableRow, as_number, columns_of
from fewlabel.modelfile.quantised import restored
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text import keys as hashed
from fewlabel.text.terms import keys_of

TEXT, CATEGORY, NUMBER = "text", "category", "number"
MAX_COLUMNS = 200
_N_BINS = 24
_MOSTLY = 0.9  # of a column's cells are numbers, and the others are remarks such as "n/a"
# A key is a column's number above a hash of this many bits. Its top bits are zero, unlike those of any term.
_HASH_BITS = 48
_MASK = np.uint64((1 << _HASH_BITS) - 1)


class TableColumn(NamedTuple):
    """`edges` part a number's bins. A column that is `joined` is part of the row's one text."""

    name: str
    kind: str
    joined: bool
    edges: Sequence[float] = ()


@dataclass(frozen=True)
class TableColumns:
    """A model's columns, the `keys` of the features that it knows, and their `weights` for each class."""

    columns: Sequence[TableColumn]
    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    weights: np.ndarray = field(default_factory=lambda: np.empty((0, 0), np.float32))

    @classmethod
    def learnt(cls, rows: list[Any]) -> "TableColumns | None":
        """From the labelled documents, or None if they are plain texts."""
        if not (names := columns_of(rows)):
            return None
        if len(names) > MAX_COLUMNS:
            raise InputError(
                f"There are {len(names):,} columns, and the limit beside text is {MAX_COLUMNS}. Choose fewer, or make "
                "them a feature matrix."
            )
        columns = [_learnt(name, [cell for cell in _cells(rows, name, names) if cell]) for name in names]
        # The usual model needs some words, which may have to come from categories or even numbers.
        joined = min((column.kind for column in columns), key=(TEXT, CATEGORY, NUMBER).index)
        return cls([column._replace(joined=column.kind == joined) for column in columns])

    @classmethod
    def from_stored(cls, header: list[dict[str, Any]], arrays: Mapping[str, np.ndarray]) -> "TableColumns":
        columns = [
            TableColumn(str(own["name"]), own["kind"], bool(own["joined"]), list(map(float, own["edges"])))
            for own in header
        ]
        if len(columns) > MAX_COLUMNS or any(column.kind not in (TEXT, CATEGORY, NUMBER) for column in columns):
            raise ValueError("The classifier's columns are not of known kinds.")
        return cls(columns, arrays["column_keys"].astype(np.uint64).ravel(), restored(arrays, "column_weights"))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @functools.cached_property
    def featured(self) -> dict[int, TableColumn]:
        """The columns with features of their own, by number. A sole text needs none beside the usual model's."""
        is_sole = sum(column.kind == TEXT for column in self.columns) == 1
        return {i: column for i, column in enumerate(self.columns, 1) if not (is_sole and column.kind == TEXT)}

    def text_of(self, row: str) -> str:
        """The one text of a row. Raw rows may lack columns, or be plain texts."""
        if not isinstance(row, TableRow):
            return row
        return "\n".join(filter(None, (row.cell(column.name) for column in self.columns if column.joined)))

    def features(self, rows: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each feature of each row: the row's index, the key and the value. Each cell has unit length."""
        found = [(np.empty(0, np.int64), np.empty(0, np.uint64), np.empty(0, np.float32))]
        cells = {name: _cells(rows, name, self.names) for name in self.names}
        for number, column in self.featured.items():
            for places, hashes, share in _hashed(column, cells[column.name]):
                firsts = hashed.number(hashed.row_keys(np.column_stack([places.astype(np.uint64), hashes])))[1]
                places, hashes = places[firsts], hashes[firsts]  # A word counts once in a cell.
                values = np.sqrt(share / np.bincount(places)[places], dtype=np.float32)
                found.append((places, word_keys(number, hashes), values))
        return tuple(map(np.concatenate, zip(*found, strict=True)))  # type: ignore[return-value]

    def rows(self, documents: Sequence[str]) -> CSRMatrix:
        """A row of the known features' values for each document."""
        places, keys, values = self.features(documents)
        ids = self.ids(keys)
        order = np.flatnonzero(ids >= 0)[np.argsort(places[ids >= 0], kind="stable")]
        starts = np.searchsorted(places[order], np.arange(len(documents) + 1))
        return CSRMatrix(starts, ids[order], values[order], len(self.keys))

    def ids(self, keys: np.ndarray) -> np.ndarray:
        """Each key's row of `weights`, or -1."""
        return self._table.find(keys) - 1

    @functools.cached_property
    def _table(self) -> hashed.KeyTable:
        return hashed.KeyTable(self.keys)


def column_numbers(keys: np.ndarray) -> np.ndarray:
    """The number of the column that each key belongs to, or 0 for a term of the usual model."""
    numbers = keys >> np.uint64(_HASH_BITS)
    return np.where(numbers <= MAX_COLUMNS, numbers, 0).astype(np.int64)


def word_keys(number: int, hashes: np.ndarray) -> np.ndarray:
    """The keys that words or values with these hashes have within a column."""
    return hashes & _MASK | np.uint64(number << _HASH_BITS)


def _cells(rows: Iterable[str], name: str, names: Sequence[str]) -> list[str]:
    cells = [row.cell(name) if isinstance(row, TableRow) else row if len(names) == 1 else None for row in rows]
    if None in cells:
        raise InputError(
            f"The classifier reads the columns {fields.listed(names)}, and the texts come without {name!r}. "
            "Give a table that has them all; a cell may be empty."
        )
    return cells  # type: ignore[return-value]


def _learnt(name: str, cells: list[str]) -> TableColumn:
    numbers = _numbers(cells)
    numbers = np.sort(numbers[np.isfinite(numbers)])
    if not cells or len(numbers) < _MOSTLY * len(cells):
        is_text = fields.is_prose(cells) or not fields.repeats(cells)
        return TableColumn(name, TEXT if is_text else CATEGORY, False)
    # Edges lie between neighbouring values, so that none of them is a value of the data.
    values = np.unique(numbers)
    below = np.searchsorted(values, numbers[np.arange(_N_BINS) * len(numbers) // _N_BINS])
    below = np.unique(below[below < len(values) - 1]) if len(values) > _N_BINS else np.arange(len(values) - 1)
    return TableColumn(name, NUMBER, False, (values[below] / 2 + values[below + 1] / 2).tolist())


def _numbers(cells: list[str]) -> np.ndarray:
    return np.array(list(map(as_number, cells)), float)


def _hashed(column: TableColumn, cells: list[str]) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Groups of features: each one's row and hash, and the group's share of a cell's squared length."""
    share = {TEXT: 0.0, CATEGORY: 0.8, NUMBER: 0.3}[column.kind]
    if share:  # A number may be a code, and an empty cell may say something too.
        values = (" ".join(cell.casefold().split()) if (n := as_number(cell)) is None else repr(n) for cell in cells)
        hashes = [xxhash.xxh3_64_intdigest(value.encode(errors="surrogatepass")) for value in values]
        yield np.arange(len(cells)), np.array(hashes, np.uint64), share
    if column.kind == NUMBER:  # Thermometer coding: a feature for the side of each edge that the number is on.
        numbers, n_edges = _numbers(cells), len(column.edges)
        places = np.flatnonzero(~np.isnan(numbers))
        sides = 2 * np.arange(n_edges) + (numbers[places, None] > np.array(column.edges))
        yield np.repeat(places, n_edges), sides.ravel().astype(np.uint64), 1 - share
    else:
        words, ends = keys_of(cells)
        yield np.repeat(np.arange(len(cells)), np.diff(ends, prepend=0)), words, 1 - share

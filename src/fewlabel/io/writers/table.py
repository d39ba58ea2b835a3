"""Merging the rows of several inputs into one table, and writing it as CSV or TSV."""

import pickle
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from fewlabel.io.readers.cells import quoted, with_guard
from fewlabel.io.writers.answers import as_json
from fewlabel.io.writers.rows import Columns, Row, Rows, free_names


class OutputTable(NamedTuple):
    """A table in batches. Each row has a value for every column, and a missing value is None."""

    columns: Columns
    batches: Iterator[list[list[Any]]]


class _Heading:
    """The columns of all the rows so far. A column keeps its type only if every input agrees on it."""

    def __init__(self) -> None:
        self.given: Columns = {}
        self.added: Columns = {}
        self._without_rows: Rows | None = None

    def add(self, rows: Rows) -> None:
        if not rows.cells:
            self._without_rows = self._without_rows or rows
        for side, (columns, types) in enumerate([(self.given, rows.given), (self.added, rows.added)]):
            for name in dict.fromkeys(name for cells in rows.cells for name in cells[side]):
                columns[name] = types.get(name) if columns.get(name, types.get(name)) == types.get(name) else None

    def table(self, batches: Iterable[list[tuple[Row, Row]]]) -> OutputTable:
        if not (self.given or self.added) and self._without_rows:
            self.given, self.added = self._without_rows.given, self._without_rows.added
        given, added = self.given, self.added
        columns = dict(zip(free_names([*given, *added], ()), [*given.values(), *added.values()], strict=True))
        return OutputTable(columns, ([[*map(a.get, given), *map(b.get, added)] for a, b in cells] for cells in batches))


@contextmanager
def gathered(batches: Iterable[Rows]) -> Iterator[OutputTable]:
    """Spool all rows to a private, nameless file before making the table, since the last row may add a column."""
    heading, n_batches = _Heading(), 0
    with tempfile.TemporaryFile() as waiting:
        for rows in batches:
            heading.add(rows)
            pickle.dump(rows.cells, waiting)
            n_batches += 1
        waiting.seek(0)
        yield heading.table(pickle.load(waiting) for _ in range(n_batches))


def streamed(batches: Iterator[Rows]) -> OutputTable:
    """Make a table without spooling, from rows that all have the same columns."""
    heading, first = _Heading(), []
    for rows in batches:
        heading.add(rows)
        if first := rows.cells:
            break

    def every() -> Iterator[list[tuple[Row, Row]]]:
        yield first
        yield from (rows.cells for rows in batches)

    return heading.table(every())


def as_string(value: Any) -> str:
    """Format a value as the text of a cell."""
    return "" if value is None else as_json(value) if isinstance(value, list | tuple | dict | bool) else str(value)


def delimited_lines(table: OutputTable, separator: str, ending: str = "") -> Iterator[list[str]]:
    """Yield the table's lines in batches. `ending` goes before each line feed."""
    needs_quotes = re.compile(f'[{re.escape(separator)}"\r\n]').search

    def line(values: Sequence[Any]) -> str:
        texts = [with_guard(value) if isinstance(value, str) else as_string(value) for value in values]
        cells = [quoted(text) if needs_quotes(text) else text for text in texts]
        return (separator.join(cells) or '""') + ending

    yield [line(list(table.columns))]
    yield from (list(map(line, rows)) for rows in table.batches)

"""Answers as rows: the input's own columns, which travel with each record, followed by the added columns."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from fewlabel.io.readers import fields
from fewlabel.io.readers.cells import Typed
from fewlabel.io.readers.records import Lines, Object, Reading, Record
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.io.writers.answers import Answered

Row = dict[str, Any]
Columns = dict[str, str | None]  # each column's DuckDB type, or None if it must be inferred from the values

SPAN_COLUMNS: Columns = {
    "start": "BIGINT",
    "end": "BIGINT",
    "text": "VARCHAR",
    "label": "VARCHAR",
    "confidence": "DOUBLE",
}
_ID = re.compile(r"(^|_)(id|doc|document|file)$")
_SPANS = "STRUCT(" + ", ".join(f'"{name}" {kind}' for name, kind in SPAN_COLUMNS.items()) + ")[]"


class Rows(NamedTuple):
    """One batch's rows. The input's cells and the added ones stay apart until all the inputs' names are known."""

    given: Columns  # the rows may have further columns
    added: Columns
    cells: list[tuple[Row, Row]]


class Shape:
    """The shape of the output: what each row stands for, and what it holds."""

    def rows(self, batch: Answered) -> Rows:
        raise NotImplementedError

    def objects(self, batch: Answered) -> Iterator[Row]:
        """The rows as JSON objects, each of which has its own keys."""
        return itertools.starmap(joined, self.rows(batch).cells)


def free_names(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    """Number the names that are taken. Case is ignored, as it is by Parquet and spreadsheets."""
    used, free = {name.lower() for name in taken}, []
    for name in names:
        candidates = itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2)))
        free.append(next(candidate for candidate in candidates if candidate.lower() not in used))
        used.add(free[-1].lower())
    return free


def joined(given: Row, added: Row) -> Row:
    if given.keys().isdisjoint(added):
        return given | added
    return given | dict(zip(free_names(added, given), added.values(), strict=True))


def origin(batch: Answered, record: Record) -> Row:
    """A column with the file's name, if the records come from more than one file."""
    file = str(record.original) if isinstance(record.original, Path) else batch.file
    return {} if file is None else {"file": file}


class Carried:
    """The input's columns for the records of one batch. `text` names the one with the texts or the words."""

    def __init__(self, reading: Reading, records: Sequence[Record]) -> None:
        self._reading, place = reading, reading.text_column
        self.text = "token" if reading.layout and any(record.tokens for record in records) else "text"
        self._names = list(reading.types or [self.text])
        if isinstance(place, str):
            self.text, self._names = place, list(reading.types or [place])
        elif reading.layout and place is not None:
            rows = (row for record in records if isinstance(record.original, Lines) for row in _cells(record.original))
            header = reading.layout.names or [""] * max(len(next(filter(None, rows), ())), place + 1)
            self._names = free_names(
                (name or (self.text if i == place else f"column_{i + 1}") for i, name in enumerate(header)), ()
            )
            self.text = self._names[place]
        plain = {name: fields.plain_name(name) for name in self._names if name != self.text}
        self.has_sentence_numbers = not fields.SENTENCE_NAMES.isdisjoint(plain.values())
        self._ids = [name for name in plain if plain[name] in fields.SENTENCE_NAMES or _ID.search(plain[name])]
        self.columns: Columns = {name: reading.types.get(name) for name in self._names}
        if reading.layout and any(record.tokens for record in records):
            self.beside: Columns = dict.fromkeys(self._ids)
        else:
            self.beside = {name: kind for name, kind in self.columns.items() if name != self.text}

    def whole(self, record: Record) -> Row:
        """All of a record's columns. For a sentence with one token per line, each column is a list."""
        original = record.original
        if isinstance(original, Object):
            return original.fields
        if record.tokens is not None:
            rows = self.by_token(record)
            return {"tokens" if name == self.text else name: [row.get(name) for row in rows] for name in rows[0]}
        if isinstance(original, Lines) and original.rows:
            return self._named(original.rows[0])
        return {"text": record.text}

    def by_token(self, record: Record) -> list[Row]:
        original, tokens = record.original, record.tokens or []
        if not isinstance(original, Lines):
            return [{self.text: token} for token in tokens]
        if self._reading.text_column is not None:
            return list(map(self._named, _cells(original)))
        return [
            {self.text: token} | {f"column_{number}": cell for number, cell in enumerate(cells, 1)}
            for token, cells in zip(tokens, _cells(original), strict=True)
        ]

    def others(self, record: Record) -> Row:
        """The columns other than the text. For a sentence with one token per line, these are the first token's ids."""
        if record.tokens is not None and not isinstance(record.original, Object):
            return {name: self.by_token(record)[0][name] for name in self._ids}
        row = self.whole(record)
        if self.text not in row and isinstance(row.get("data"), dict):  # this is a Label Studio task
            row = {name: row[name] for name in row.keys() & {"id"}} | row["data"]
        if isinstance(record.text, TableRow):  # Its text joins several columns, which are all kept.
            return row
        text = self.text if self.text in row else _spelling_of(self.text, row)
        return {name: value for name, value in row.items() if name != text}

    def _named(self, cells: Sequence[str]) -> Row:
        values = [cell.value if type(cell) is Typed else cell for cell in cells]
        return dict(zip(self._names, values, strict=False))


def _cells(original: Lines) -> Sequence[Sequence[str]]:
    """The cells of each token's line. A column file's lines are split at tabs, or else at spaces."""
    lines = (original.lines[slot].strip("\t\r") for slot in original.slots)
    return original.rows or [line.split("\t") if "\t" in line else [*filter(None, line.split(" "))] for line in lines]


def _spelling_of(key: str, row: Mapping[str, Any]) -> str | None:
    return next((name for name in row if fields.plain_name(name) == fields.plain_name(key)), None)


class Same(Shape):
    """The input's rows, with a `prediction` for each. Without `token_rows`, a sentence is one row of lists."""

    def __init__(self, extras: Sequence[str] = (), token_rows: bool = True) -> None:
        self.extras, self._token_rows = extras, token_rows  # `extras` are further fields of `Answer` to write.
        self._next_sentence: Callable[[], int] = itertools.count(1).__next__

    def rows(self, batch: Answered) -> Rows:
        carried, cells = Carried(batch.reading, batch.records), []
        added: Columns = {"prediction": None} | {name: SPAN_COLUMNS.get(name) for name in self.extras}
        for record, answer in batch.pairs():
            if answer.kind == "tags" and self._token_rows and isinstance(record.original, Lines):
                number = {} if carried.has_sentence_numbers else {"sentence_id": self._next_sentence()}
                pairs = zip(carried.by_token(record), answer.value, strict=True)
                cells += [(number | row, {"prediction": tag} | origin(batch, record)) for row, tag in pairs]
                continue
            if answer.kind == "spans":
                added["prediction"] = _SPANS
            cells.append(
                (
                    carried.whole(record),
                    dict(zip(added, answer.cells(self.extras), strict=True)) | origin(batch, record),
                )
            )
        return Rows(carried.columns, added, cells)

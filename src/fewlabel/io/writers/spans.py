"""Span tables: a tagger's spans as one row per span, or as one row per text with a column per type."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.io.readers.cells import quoted
from fewlabel.io.readers.records import Reading
from fewlabel.io.writers.answers import Answered
from fewlabel.io.writers.rows import SPAN_COLUMNS, Carried, Columns, Row, Rows, Shape, free_names, joined, origin
from fewlabel.text.schemes import PLAIN, Scheme

_DTYPES = {"BIGINT": "int64", "DOUBLE": "float64", "VARCHAR": "U1"}


def span_types(scheme: Scheme) -> list[str]:
    """The types of span in a scheme. Among plain tags, O is not a type."""
    return [kind for kind in scheme.kinds if kind != "O" or scheme.name != PLAIN]


def field_cells(spans: Iterable[Row], types: Sequence[str]) -> dict[str, str]:
    """Join the texts of each type's spans with "; ". A text that holds ; or " is quoted, as in CSV."""
    found: dict[str, list[str]] = {name: [] for name in types}
    for span in spans:
        text = span["text"]
        found[span["label"]].append(quoted(text) if ";" in text or '"' in text else text)
    return {name: "; ".join(texts) for name, texts in found.items()}


class SpanTable(Shape):
    """A row per span. The whole text is left out, since it would be repeated for every span."""

    def __init__(self) -> None:
        self._reading: Reading | None = None
        self._row = 0

    def rows(self, batch: Answered) -> Rows:
        if batch.reading is not self._reading:
            self._reading, self._row = batch.reading, 0
        carried, cells = Carried(batch.reading, batch.records), []
        for record, answer in batch.pairs():
            self._row += 1
            if answer.value:
                given, place = carried.others(record), {"row": self._row} | dict.fromkeys(SPAN_COLUMNS)
                cells += [(given, place | span | origin(batch, record)) for span in answer.value]
        file: Columns = {"file": "VARCHAR"} if batch.file or not batch.reading.source else {}
        return Rows(carried.beside, {"row": "BIGINT", **SPAN_COLUMNS, **file}, cells)


class Fields(Shape):
    """A row per text, with a column per type. A text that is a whole file is shown by its name."""

    def __init__(self, types: Sequence[str]) -> None:
        self._types = types

    def rows(self, batch: Answered) -> Rows:
        carried, cells = Carried(batch.reading, batch.records), []
        names = free_names(self._types, ["file"] if batch.file or not batch.reading.source else [])
        for record, answer in batch.pairs():
            if record.tokens is None:
                given = {} if isinstance(record.original, Path) else carried.whole(record)
            else:
                given = joined(carried.others(record), {"text": record.as_text()})
            found = field_cells(answer.value, self._types).values()
            cells.append((given, origin(batch, record) | dict(zip(names, found, strict=True))))
        return Rows(carried.columns, dict.fromkeys(names, "VARCHAR"), cells)


def table_columns(found: Iterable[Iterable[Row]]) -> dict[str, Any]:
    """The columns of `SpanTable` for a data frame, from each text's spans."""
    rows = [{"text_index": index} | span for index, spans in enumerate(found) for span in spans]
    return _by_column(rows, {"text_index": "BIGINT", **SPAN_COLUMNS})


def field_columns(texts: Sequence[str], found: Iterable[Iterable[Row]], types: Sequence[str]) -> dict[str, Any]:
    """The columns of `Fields` for a data frame."""
    names = free_names(["text", *types], ())
    cells = ([text, *field_cells(spans, types).values()] for text, spans in zip(texts, found, strict=True))
    return _by_column([dict(zip(names, row, strict=True)) for row in cells], dict.fromkeys(names, "VARCHAR"))


def _by_column(rows: list[Row], columns: Columns) -> dict[str, Any]:
    """Turn rows into columns. An empty column is an array, since an empty list would have no type."""
    return {name: [row[name] for row in rows] or np.empty(0, _DTYPES[str(kind)]) for name, kind in columns.items()}

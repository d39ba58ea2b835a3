"""Choosing the output format, by the output's name or else by the first input, and writing answers in it."""

import codecs
import itertools
import os
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any, BinaryIO

from fewlabel.errors import InputError
from fewlabel.io.readers.formats import excel
from fewlabel.io.readers.records import Object, Reading
from fewlabel.io.writers import in_kind
from fewlabel.io.writers.annotation import Doccano, LabelStudio
from fewlabel.io.writers.answers import Answered, as_json
from fewlabel.io.writers.redacted import Redacted, redacted
from fewlabel.io.writers.rows import Same, Shape
from fewlabel.io.writers.spans import Fields, SpanTable
from fewlabel.io.writers.terminal import write_lines

_LINES = "lines"  # the input's own lines, or plain text


def shape_of(
    to: str, format: str | None, extras: Sequence[str] = (), types: Sequence[str] = (), finding: Any = None
) -> Shape:
    """The shape that `--to` names. `types` are a tagger's span types, and `finding` predicts the spans to redact."""
    if to == "label-studio" and format not in (None, ".json", ".jsonl"):
        raise InputError(f"--to label-studio writes JSON, since Label Studio takes no predictions from {format}.")
    return {
        "same": Same(extras, token_rows=format != ".parquet"),
        "table": SpanTable(),
        "fields": Fields(types),
        "redacted": Redacted(finding),
        "doccano": Doccano(),
        "label-studio": LabelStudio(),
    }[to]


def write(batches: Iterator[Answered], shape: Shape, format: str | None, file: BinaryIO, alike: bool = False) -> None:
    """Write each batch as soon as the format allows.

    `format` is the suffix of the output's name, if it names a format. `alike` says that all inputs share a first line.
    """
    first = next(batches)
    batches = itertools.chain([first], batches)
    layout = first.reading.layout
    separator = layout and layout.separator
    own_format = separator and (".tsv" if separator == "\t" else ".csv")
    format = format or _own_format(first, shape, own_format)
    source = first.reading.source
    has_one_header = alike and layout and layout.header and not layout.title and source and not excel.fits(source)
    is_in_kind = format == (own_format or (source and source.suffix)) and (not first.file or has_one_header)

    if format in (".csv", ".tsv") and _came_from_excel(first.reading) and _is_at_start(file):
        file.write(codecs.BOM_UTF8)  # without it, Excel takes UTF-8 for the system's legacy code page
    if isinstance(shape, Same) and layout and (format == _LINES or (is_in_kind and format in (".csv", ".tsv"))):
        return _write_batches(in_kind.table_lines(batches, shape.extras), file)
    if format == _LINES:
        return _write_batches(([redacted(r.as_text(), a.value) for r, a in batch.pairs()] for batch in batches), file)
    if format in (".json", ".jsonl"):
        lines = (_json_lines(batch, shape) for batch in batches)
        return _write_batches(_as_array(lines) if format == ".json" else lines, file)

    from fewlabel.io.writers import parquet, table, workbook

    rows = map(shape.rows, batches)
    if format in (".xlsx", ".parquet"):
        with table.gathered(rows) as whole:
            return (workbook if format == ".xlsx" else parquet).write(whole, file)
    separator = separator if separator and format == own_format else "\t" if format == ".tsv" else ","
    ending = "\r" if layout and (layout.header or "").endswith("\r") else ""
    if first.file or _holds_objects(first) or not source:
        with table.gathered(rows) as whole:
            return _write_batches(table.delimited_lines(whole, separator, ending), file)
    _write_batches(table.delimited_lines(table.streamed(rows), separator, ending), file)


def _own_format(first: Answered, shape: Shape, table_format: str | None) -> str:
    """The format for an output whose name does not tell one. `table_format` is the input's, if it is a spreadsheet."""
    reading = first.reading
    if isinstance(shape, Doccano | LabelStudio):
        return ".jsonl" if isinstance(shape, Doccano) else ".json"
    if table_format:
        return table_format
    if reading.is_array:
        return ".json"
    if isinstance(shape, Same):
        return _LINES if reading.layout else ".jsonl"
    if isinstance(shape, Redacted):
        return ".jsonl" if _holds_objects(first) or first.file or not reading.source else _LINES
    return ".jsonl" if _holds_objects(first) else ".csv"


def _holds_objects(batch: Answered) -> bool:
    return any(isinstance(record.original, Object) for record in batch.records[:1])


def _came_from_excel(reading: Reading) -> bool:
    """Whether the input is a workbook, or is in an encoding that Excel saves."""
    source = reading.source
    with suppress(InputError):  # raised for other binary files
        return source is not None and (excel.fits(source) or source.has_bom or source.encoding != "utf-8")
    return False


def _is_at_start(file: BinaryIO) -> bool:
    """Whether a byte order mark may be written. It has no place on a terminal, or in a file that is appended to."""
    with suppress(OSError):  # raised for a file in memory
        status = os.fstat(file.fileno())
        return not file.isatty() and not (stat.S_ISREG(status.st_mode) and status.st_size)
    return True


def _json_lines(batch: Answered, shape: Shape) -> Iterable[str]:
    if isinstance(shape, Same):
        return in_kind.json_lines(batch, shape.extras)
    return map(as_json, shape.objects(batch))


def _as_array(batches: Iterable[Iterable[str]]) -> Iterator[list[str]]:
    """Write the lines as a JSON array. Each item waits for the next, which shows whether a comma follows it."""
    yield ["["]
    last: list[str] = []
    for lines in batches:
        items = [*last, *map(str.strip, lines)]
        yield [f"{item}," for item in items[:-1]]
        last = items[-1:]
    yield [*last, "]"]


def _write_batches(batches: Iterable[Iterable[str]], file: BinaryIO) -> None:
    for lines in batches:
        write_lines(lines, file)

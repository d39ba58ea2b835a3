"""Writing an Excel workbook in which text stays text, and never becomes a formula, a number or a link."""

import datetime
import math
import shutil
from typing import Any, BinaryIO

from fewlabel.errors import InputError
from fewlabel.io.scratch import scratch_folder
from fewlabel.io.writers.table import OutputTable, as_string

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 1_048_576, 16_384, 32_767
_LARGEST_WHOLE = 10**15  # Excel keeps 15 digits
_TIMES = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def write(table: OutputTable, file: BinaryIO) -> None:
    import xlsxwriter

    names = list(table.columns)
    if len(names) > _MAX_COLUMNS:
        raise _too_large(f"The answers have {len(names):,} columns", _MAX_COLUMNS)
    with scratch_folder() as folder:
        path = folder / "answers.xlsx"
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book:
            book.set_properties({"created": datetime.datetime(2000, 1, 1)})  # equal answers then give equal files
            sheet = book.add_worksheet()
            formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _TIMES.items()}
            rows = (row for batches in ([[names]], table.batches) for batch in batches for row in batch)
            for number, row in enumerate(rows):
                if number == _MAX_ROWS:
                    raise _too_large("The answers have too many rows", _MAX_ROWS)
                for column, value in enumerate(row):
                    if not _write_cell(sheet, number, column, value, formats):
                        place = f"Row {number + 1:,} has too many characters under {names[column]!r:.60}"
                        raise _too_large(place, _MAX_CHARACTERS)
        with path.open("rb") as finished:
            shutil.copyfileobj(finished, file)


def _too_large(problem: str, limit: int) -> InputError:
    return InputError(f"{problem}: Excel's limit is {limit:,}. Write .csv, .parquet or .jsonl in place of .xlsx.")


def _write_cell(sheet: Any, row: int, column: int, value: Any, formats: dict[Any, Any]) -> bool:
    """Write one cell. Return False if the value is too long for it."""
    kind = type(value)
    if kind is bool:
        sheet.write_boolean(row, column, value)
    elif (kind is int and abs(value) < _LARGEST_WHOLE) or (kind is float and math.isfinite(value)):
        sheet.write_number(row, column, value)
    elif kind in formats:
        sheet.write_datetime(row, column, value, formats[kind])
    elif text := as_string(value).encode(errors="backslashreplace").decode():
        if 2 * len(text) > _MAX_CHARACTERS and len(text.encode("utf-16-le")) > 2 * _MAX_CHARACTERS:
            return False
        if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would take it for its own markup
            sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            sheet.write_string(row, column, text)
    return True

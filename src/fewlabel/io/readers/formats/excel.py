"""Excel and OpenDocument workbooks."""

import io
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.cells import Typed, as_cell
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.formats.delimited import read_grid
from fewlabel.io.readers.grid import Grid
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading

_SAMPLE_ROWS = 1000


def fits(source: Source) -> bool:
    return source.start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def _as_text(value: Any) -> str:
    """A value as the sheet shows it. A workbook stores the label 1 as 1.0."""
    if isinstance(value, bool):
        return str(value).upper()
    return str(_whole(value))


def _whole(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _typed(value: Any) -> str:
    """A cell's text together with its value, so that a number or a date keeps its type in the output."""
    if value and isinstance(value, str):
        return value
    cell = Typed(_as_text(value))
    cell.value = None if value == "" else _whole(value)
    return cell


def _grid(values: list[list[Any]], sheet: str, name: str, options: ReadOptions) -> Grid:
    texts = (list(map(_as_text if options.labelled else _typed, row)) for row in values)
    rows = [
        (number, cells, "" if options.labelled else ",".join(map(as_cell, cells)))
        for number, cells in enumerate(texts, 1)
    ]

    def put(line: str, answer: str) -> str:
        return f"{line},{as_cell(answer)}"

    return Grid(name, f"the sheet {sheet!r} of a workbook", rows[:_SAMPLE_ROWS], iter(rows), put, True, options)


def read(source: Source, options: ReadOptions) -> Reading:
    import python_calamine as calamine

    try:
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(b"".join(source.chunks())))
        visible = [sheet.name for sheet in book.sheets_metadata if sheet.visible == calamine.SheetVisibleEnum.Visible]
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise InputError(
                f"{source.name}: has no sheet {options.sheet!r}. Give --sheet one of {fields.listed(book.sheet_names)}."
            )
        wanted = visible if options.sheet is None else [options.sheet]
        sheets = {
            sheet: book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)
            for sheet in wanted
        }
    except calamine.CalamineError as error:
        raise InputError(
            f"{source.name}: is not a workbook that can be read ({error}). If it is a zip archive, unpack it."
        ) from None
    grids = {sheet: _grid(values, sheet, source.name, options) for sheet, values in sheets.items() if values}
    candidates = [sheet for sheet, grid in grids.items() if grid.has_known_names] or list(grids)
    if len(candidates) > 1:
        raise InputError(
            f"{source.name}: the data could be in any of the sheets {fields.listed(candidates)}. "
            "Choose one with --sheet (in Python, sheet=)."
        )
    return read_grid(grids[candidates[0]], ",") if candidates else Reading("a workbook", iter(()))

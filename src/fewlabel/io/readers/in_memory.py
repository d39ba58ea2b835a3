"""Reading data from Python objects: a list of dicts, a data frame, or a Hugging Face dataset."""

from collections.abc import Iterable, Mapping
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import fields, keys, objects, token_rows
from fewlabel.io.readers.formats import json_text, parquet
from fewlabel.io.readers.grid import Grid
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading

NAME = "the data"
_SAMPLE_ROWS = 1000


def read(data: Any, options: ReadOptions) -> Reading:
    if options.format != "auto":
        raise InputError(f"format={options.format!r} is for files. Leave it out for data from Python.")
    format, rows, label_names = _rows(data)
    try:
        values = [(f"{NAME}, row {number}", _plain(row)) for number, row in enumerate(rows, 1)]
    except RecursionError:
        raise InputError(f"{NAME}: has a row that holds itself, or is nested too deeply. Flatten it.") from None
    if values and all(isinstance(value, str) for _, value in values):
        raise InputError(f"{NAME}: holds only strings. Give one path, or a dict for each text with its label.")
    items = [json_text.as_item(value, place) for place, value in values if value is not None]
    if grid := _token_table([item.fields for _, item in items], format, options):
        return token_rows.read(grid)
    return objects.read(items, len(items), format, NAME, options, label_names)


def _is_dataset(data: Any) -> bool:
    return hasattr(type(data), "with_format") and not isinstance(data, Mapping)


def _rows(data: Any) -> tuple[str, Iterable[Any], dict[str, list[str]]]:
    """Return a description of the data, its rows, and the names of any numbered labels."""
    import narwhals

    if _is_dataset(data):
        names = parquet.label_names(data.features.to_dict() if data.features else {})
        return "a Hugging Face dataset", data.with_format(None), names
    if isinstance(data, Mapping):
        if data and all(map(_is_dataset, data.values())):
            splits = list(map(str, data))
            raise InputError(f"{NAME}: holds the splits {fields.listed(splits)}. Give one, as in data[{splits[0]!r}].")
        columns = [_plain(column) for column in data.values()]
        if not all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
            raise InputError(f"{NAME}: is a dict, but not of lists of one length. Give a list with a dict a row.")
        return "a dict of columns", fields.as_rows(dict(zip(data, columns, strict=True))), {}
    try:
        frame = narwhals.from_native(data, pass_through=True)
    except narwhals.exceptions.DuplicateError:
        raise InputError(f"{NAME}: has two columns of one name. Rename or drop one.") from None
    if isinstance(frame, narwhals.DataFrame | narwhals.LazyFrame):
        table = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
        return "a data frame", table.iter_rows(named=True), {}
    if not isinstance(data, Iterable) or isinstance(data, bytes) or hasattr(data, "read"):
        raise InputError(
            f"Cannot read a {type(data).__name__}. Give a path, a list of dicts, a data frame or a dataset."
        )
    return "a list of rows", data, {}


def _plain(value: Any) -> Any:
    """Convert a value to JSON's types, with None for every kind of missing value."""
    if value is None or type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    if hasattr(value, "_asdict"):  # such as a Span
        return _plain(value._asdict())
    if isinstance(value, list | tuple | set):
        return list(map(_plain, value))
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        return _plain(value.tolist())
    if isinstance(value, float):
        return None if value != value else value
    return None if type(value).__name__ in ("NAType", "NaTType") else str(value)


def _token_table(rows: list[keys.Row], format: str, options: ReadOptions) -> Grid | None:
    """The rows as a table, if each row holds one token."""
    names = keys.names_in(rows)
    words = [names[i] for i in fields.named(names, fields.WORD_NAMES)]
    if not words or any(isinstance(value, list | dict) for row in rows[:_SAMPLE_ROWS] for value in row.values()):
        return None
    cells = [names, *(["" if row.get(name) is None else str(row[name]) for name in names] for row in rows)]
    table = [(number, row, "") for number, row in enumerate(cells)]
    grid = Grid(NAME, format, table[:_SAMPLE_ROWS], iter(table), lambda line, _: line, True, options)
    return grid if grid.holds_tokens else None

"""Documents with several columns, such as a subject, a body and a channel, from files and from data frames."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers.fields import listed, plain_name

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_UNITS = str.maketrans("", "", "$€£¥% \xa0\u202f")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class TableRow(str):
    """A document whose `cells` are strings, by column name. As a string it is those that are not numbers, a line each.

    So whatever samples, compares or shows documents takes it as a text, and only a classifier reads the cells.
    """

    cells: dict[str, str]

    @classmethod
    def of(cls, values: Mapping[Any, Any]) -> "TableRow":
        cells = {str(name): _as_cell(value) for name, value in values.items()}
        filled = [cell for cell in cells.values() if cell]
        row = cls("\n".join([cell for cell in filled if as_number(cell) is None] or filled))
        row.cells = cells
        return row

    def cell(self, name: str) -> str | None:
        """A later file may spell a column's name in another case. None means that there is no such column."""
        if name in self.cells:
            return self.cells[name]
        return next((cell for own, cell in self.cells.items() if plain_name(own) == plain_name(name)), None)


def as_number(cell: str) -> float | None:
    """A number as spreadsheets write it, such as `$1,200.50` or `1.200,50 €`, or None for anything else."""
    if len(cell) > 40:
        return None
    if "," in (cell := cell.translate(_UNITS)):
        cell = cell.replace(",", "") if _GROUPED.fullmatch(cell) else cell.replace(".", "").replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else None


def _as_cell(value: Any) -> str:
    """Every kind of missing value becomes an empty cell."""
    if isinstance(value, str):
        return value.strip()
    is_missing = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if is_missing or (text := str(value)) == "nan" else text


def columns_of(documents: Any) -> tuple[str, ...]:
    """The names of the columns that a list of documents has, or none for plain texts and for a matrix."""
    first = documents[0] if isinstance(documents, list) and documents else None
    return tuple(first.cells) if isinstance(first, TableRow) else ()


def is_frame(data: Any) -> bool:
    return hasattr(type(data), "columns") and not hasattr(data, "with_format")


def _frame(data: Any, name: str) -> Any:
    import narwhals

    try:
        return narwhals.from_native(data).lazy().collect()
    except narwhals.exceptions.DuplicateError:
        raise InputError(f"{name} has two columns of one name. Rename or drop one.") from None
    except TypeError:
        raise InputError(f"{name} is a {type(data).__name__}. Pass a pandas or polars frame, or a list.") from None


def frame_at(data: Any, places: list[int]) -> Any:
    """These rows of a data frame, as a frame of the same library."""
    return _frame(data, "items")[places, :].to_native()


def holds_text(data: Any, name: str) -> bool:
    """Whether this is a data frame with more than numbers. One of numbers alone is a feature matrix."""
    if not is_frame(data):
        return False
    frame = _frame(data, name)
    others = [column for column, kind in frame.schema.items() if not (kind.is_numeric() or kind.is_boolean())]
    return any(isinstance(value, str) for column in others for value in frame.get_column(column).to_list())


def frame_rows(data: Any, name: str, wanted: Sequence[str] | None = None) -> Iterable[TableRow]:
    """The rows of a pandas, polars or Arrow table. Given `wanted` columns, they hold those of them that it has.

    If none are wanted, the model reads plain texts, and so the frame must have a single column.
    """
    frame = _frame(data, name)
    names = frame.columns
    if wanted is not None and len(wanted) <= 1 == len(names):
        return (TableRow.of({wanted[0] if wanted else names[0]: value}) for (value,) in frame.iter_rows())
    if wanted is not None and not wanted:
        raise InputError(
            f"{name} is a table with the columns {listed([*map(str, names)])}, and the classifier reads one text. "
            "Pass the column itself, as in table['text']."
        )
    if wanted:
        spelt = {plain_name(str(own)): own for own in names} | {str(own): own for own in names}
        found = {column: spelt.get(column, spelt.get(plain_name(column))) for column in wanted}
        if not (names := [own for own in found.values() if own is not None]):
            raise InputError(f"{name} has none of the classifier's columns, which are {listed(wanted)}.")
    return (TableRow.of({own: row[own] for own in names}) for row in frame.iter_rows(named=True))

"""Parsing the lists and objects in a table's cells, which are written as JSON or as Python and NumPy print them."""

import ast
import itertools
import json
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import regex

from fewlabel.errors import InputError
from fewlabel.io.readers import fields, keys
from fewlabel.io.readers.cells import unfenced
from fewlabel.io.readers.keys import Row
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import brief

_LABEL_NAMES = keys.SPAN_NAMES | keys.CHOICE_NAMES | fields.LABEL_NAMES
# This matches a list's item, and the space after it if the next follows without a comma, as in NumPy's output.
_ITEM = regex.compile(r"""('(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?|[\d.}\]])(\s++(?=['"\d{\[-]))?""")


def columns(names: Sequence[str], values: fields.Values, options: ReadOptions) -> list[str]:
    """The columns whose cells are to be parsed. A text column is never parsed, whatever it looks like."""
    asked = fields.split(options.text_column, names)
    texts = fields.named(names, fields.TEXT_NAMES | {fields.plain_name(str(name)) for name in asked})
    texts = [i for i in texts if i not in fields.named(names, fields.WORD_NAMES)]
    labels = fields.named(names, _LABEL_NAMES | {fields.plain_name(str(options.label_column))})

    def is_nested(cells: Iterable[Any], holds_labels: bool) -> bool:
        filled = (cell for cell in cells if cell not in (None, ""))
        return any(map(_looks_nested, filled if holds_labels else itertools.islice(filled, 1)))

    return [name for i, name in enumerate(names) if i not in texts and is_nested(values(i), i in labels)]


def _looks_nested(cell: Any) -> bool:
    return isinstance(cell, str) and cell[0] in "[{`" and bool(fields.NESTED.match(unfenced(cell).lstrip()))


def parsed(rows: list[Row], options: ReadOptions) -> list[Row]:
    """Parse the nested cells. One that fails becomes a `Broken`, which is an error only if it is used."""
    names = keys.names_in(rows)
    nested = columns(names, lambda i: [row.get(names[i]) for row in rows], options)
    return [row | {name: _parsed(row.get(name)) for name in nested} for row in rows] if nested else rows


class Broken(str):
    """A cell that starts like a list or an object, but cannot be parsed."""

    def error(self, place: str) -> InputError:
        return InputError(f"{place}: the cell {brief(str(self))} is not a whole list or object. Write it as JSON.")


def _parsed(cell: Any) -> Any:
    if isinstance(cell, str) and cell.startswith("```"):
        cell = unfenced(cell).strip()
    if not isinstance(cell, str) or not fields.NESTED.match(cell):
        return None if isinstance(cell, str) and not cell.strip() else cell
    try:
        return json.loads(cell, strict=False)
    except (ValueError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of invalid escapes
            value = ast.literal_eval(_ITEM.sub(lambda item: item[1] + "," * bool(item[2]), cell))
        return json.loads(json.dumps(value))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return Broken(cell)

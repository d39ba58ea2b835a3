"""Cells and their quotes; adding a cell to a row, and leaving the rest of its line alone."""

import re

UNCLOSED = r'"[^"]*+(?:""[^"]*+)*+'  # patterns for a cell in CSV's quotes
QUOTED = UNCLOSED + '"'

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_QUOTED = re.compile(QUOTED)
_NEEDS_QUOTES = re.compile(r'[,;|\t"\r\n]')


class Typed(str):
    """A workbook's cell as the sheet shows it. Its `value` is the number, date or truth value, or None if empty."""

    value: object


def as_text(text: str) -> str:
    """A leading apostrophe makes a spreadsheet show what it would otherwise run."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def without_guard(label: str) -> str:
    """A label that `as_text` wrote."""
    return label[1:] if label[:1] == "'" and as_text(label[1:]) == label else label


def unquoted(cell: str) -> str:
    """What a cell in CSV's quotes holds. Any other stays as it is."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def as_cell(text: str) -> str:
    """For CSV."""
    text = as_text(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def extended(line: str, ending: str, dropped: str = "") -> str:
    """`line` with `ending` before its carriage return, in place of any `dropped` characters there."""
    body = line.rstrip("\r")
    return body.rstrip(dropped) + ending + line[len(body) :]

"""CSV cells: quoting, guarding against formula injection, and appending a cell to a line."""

import re

import regex

# Patterns for a cell in CSV's quotes. They need `regex`: before Python 3.11.5, `re` mismatches a possessive group.
UNCLOSED = r'"[^"]*+(?:""[^"]*+)*+'
QUOTED = UNCLOSED + '"'

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")
_QUOTED = regex.compile(QUOTED)
_FENCE = re.compile(r"\A```\w*|```\s*\Z")
_NEEDS_QUOTES = re.compile(r'[,;|\t"\r\n]')


class Typed(str):
    """A workbook's cell as the sheet shows it. Its `value` is the number, date or Boolean, or None if it is empty."""

    value: object


def with_guard(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def without_guard(label: str) -> str:
    """Undo `with_guard`."""
    return label[1:] if label[:1] == "'" and with_guard(label[1:]) == label else label


def quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def unquoted(cell: str) -> str:
    """Remove a cell's CSV quotes, if it has them."""
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell


def unfenced(text: str) -> str:
    """Remove the Markdown fence that language models put around JSON."""
    return _FENCE.sub("", text) if text.startswith("```") else text


def as_cell(text: str) -> str:
    """Guard a text and, where necessary, quote it for CSV."""
    text = with_guard(text)
    return quoted(text) if _NEEDS_QUOTES.search(text) else text


def extended(line: str, ending: str, dropped: str = "") -> str:
    """Append `ending` to a line, before any carriage return, after stripping the characters in `dropped`."""
    body = line.rstrip("\r")
    return body.rstrip(dropped) + ending + line[len(body) :]

"""Escaping control characters, so that a label or a file's name cannot control the terminal that shows it."""

import itertools
import re
from collections.abc import Iterable
from typing import BinaryIO

# These are the C0 and C1 controls except tab and line feed, the line separators, and the marks of direction.
_CONTROLS = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Escape control characters as JSON does, so that a line of JSON keeps its meaning."""
    return _CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def as_line(text: str) -> str:
    """Escape tabs and line feeds too, with which a label could forge a line of its own."""
    return printable(text).replace("\n", "\\n").replace("\t", "\\t")


def write_lines(lines: Iterable[str], file: BinaryIO) -> None:
    """Write lines in UTF-8, whatever the locale. Control characters are escaped only for a terminal."""
    lines = (printable(line.removesuffix("\r")) for line in lines) if file.isatty() else iter(lines)
    while batch := list(itertools.islice(lines, 4096)):
        file.write("\n".join([*batch, ""]).encode(errors="backslashreplace"))
    file.flush()

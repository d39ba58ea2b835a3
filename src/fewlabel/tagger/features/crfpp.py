"""CRF++ template files, as patterns."""

import os
import re
from collections.abc import Iterable
from typing import NamedTuple

from fewlabel.errors import InputError
from fewlabel.io.readers.listing import Listing, lines_of
from fewlabel.kernels.words import FORM, N_ATTRIBUTES
from fewlabel.limits import MAX_FEATURE_COLUMNS, MAX_TEMPLATES
from fewlabel.tagger.features.templates import MAX_REACH, Pattern

_MACRO = re.compile(r"%x\[ *([-+]?\d{1,9}) *, *(\d{1,9}) *\]")
_PLACEHOLDER = "%x"  # any other % is refused, so this cannot be a line's own text


class TemplateFile(NamedTuple):
    lines: tuple[str, ...]  # without comments
    patterns: tuple[Pattern, ...]
    has_transitions: bool  # a bare B
    n_columns: int  # how many columns it reads beside the word


def read_templates(source: Listing | TemplateFile, encoding: str | None = None) -> TemplateFile:
    """Read CRF++ templates from a path, a list of lines, or one string of lines."""
    if isinstance(source, TemplateFile):
        return source
    if isinstance(source, str) and ("\n" in source or "%x[" in source):
        source = source.split("\n")
    name = os.fspath(source) if isinstance(source, str | os.PathLike) else "templates"
    return _parsed(lines_of(source, name, encoding), name)


def _parsed(lines: Iterable[str], name: str) -> TemplateFile:
    kept: dict[str, Pattern | None] = {}
    for number, line in enumerate(map(str.strip, lines), 1):
        if line and not line.startswith("#"):
            kept[line] = _pattern(line, f"{name}, line {number}")
        if len(kept) > MAX_TEMPLATES:
            raise InputError(f"{name}: has more templates than the limit of {MAX_TEMPLATES}. Use fewer.")
    if not (patterns := tuple(filter(None, kept.values()))):
        raise InputError(f"{name}: holds no U template. Give lines such as U01:%x[-1,0].")
    highest = max(read for pattern in patterns for read in (FORM, *pattern.reads))
    return TemplateFile(tuple(kept), patterns, None in kept.values(), max(highest + 1 - N_ATTRIBUTES, 0))


def _pattern(line: str, place: str) -> Pattern | None:
    """Parse one template line. A bare B, which only asks for transitions, gives None."""
    if line[0] in "Bb" and re.fullmatch(r"[Bb]\d*:?", line):
        return None
    if line[0] in "Bb*" and "%" in line:
        raise InputError(
            f"{place}: {line[:60]!r} gives weights to pairs of tags by what the tokens hold, which is not supported. "
            "Write it as a U line, and keep a bare B for the pairs."
        )
    if line[0] not in "Uu":
        raise InputError(f"{place}: {line[:60]!r} is no template. Start it with U, or with # if it is a comment.")
    if "%" in _MACRO.sub("", line):
        raise InputError(
            f"{place}: {line[:60]!r} has a macro other than %x[row,column], the only one that is supported. "
            "Put what it works out in a column of its own."
        )
    macros = [(int(row), int(column)) for row, column in _MACRO.findall(line)]
    if len(macros) > 2 * MAX_REACH + 1 or any(abs(r) > MAX_REACH or c > MAX_FEATURE_COLUMNS for r, c in macros):
        raise InputError(
            f"{place}: {line[:60]!r} reads too far. A line may have {2 * MAX_REACH + 1} macros, with rows from "
            f"-{MAX_REACH} to {MAX_REACH} and columns up to {MAX_FEATURE_COLUMNS}."
        )
    # As in CRF++, a feature is the expanded line, so lines that differ only in their macros share weights.
    reads = tuple(N_ATTRIBUTES + column - 1 if column else FORM for _, column in macros)
    return Pattern(_MACRO.sub(_PLACEHOLDER, line), reads, (0,), tuple(row for row, _ in macros))

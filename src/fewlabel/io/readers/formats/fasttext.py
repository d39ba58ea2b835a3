"""fastText's format: one document per line, in which a word that starts with `__label__` is the label.

doccano and data frames write them through a CSV writer, which quotes a text, or the whole line, where it must.
"""

import re
from collections.abc import Iterable, Iterator

import regex

from fewlabel.io.readers.cells import QUOTED, UNCLOSED, unquoted
from fewlabel.io.readers.classes import label_set
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Notes, Reading, Record

_MARK = "__label__"
_LABEL = re.compile(rf"(?<!\S){_MARK}(\S+?),?(?:\s+,)?(?:\s+|$)")
_LABEL_CELL = re.compile(rf'^({_MARK}[^\s,;"]+)[,;](?=\S)')
_LABELS_FIRST = rf"((?:{_MARK}\S+\s+(?:,\s*)?)*+)"
_OPEN_RECORD = regex.compile(_LABELS_FIRST + UNCLOSED)
_QUOTED_RECORD = regex.compile(rf"{_LABELS_FIRST}({QUOTED})((?:[\s,;]+{_MARK}\S+)*)\s*")
_STARTS_RECORD = re.compile(rf'"?{_MARK}')
_COMMENTS = re.compile(r"(?<!\S)__comment__.*", re.DOTALL)  # doccano puts them last


def fits(source: Source, options: ReadOptions) -> bool:
    if not any(_MARK in line for line in source.head):
        return False
    marked = [bool(_LABEL.search(line)) for _, line in _lines(source.head, source.head) if line.strip()]
    return any(marked) and (options.labelled or 2 * sum(marked) >= len(marked))


def read(source: Source, options: ReadOptions) -> Reading:
    notes = Notes()
    return Reading("fastText lines", _documents(source, options, notes), notes)


def _lines(lines: Iterable[str], head: list[str]) -> Iterator[tuple[int, str]]:
    """Yield each document without CSV's quoting, with the number of its first line."""
    marked = [line for line in head if _MARK in line]
    if 2 * sum(bool(_LABEL_CELL.match(line)) for line in marked) > len(marked):
        lines, head = (
            (_LABEL_CELL.sub(r"\1 ", line) for line in lines),
            [_LABEL_CELL.sub(r"\1 ", line) for line in head],
        )
    # A quote that no CSV writer would leave shows that the quotes belong to the texts, as in "Jaws".
    records = [record for _, record in _joined(head)][:-1]
    keeps_quotes = any('"' in record and not _QUOTED_RECORD.fullmatch(record) for record in records)
    for number, record in _joined(lines):
        match = _QUOTED_RECORD.fullmatch(record) if '"' in record else None
        if match and not (keeps_quotes and "\n" not in record and _MARK not in match[2]):
            record = f"{match[1]}{unquoted(match[2])} {match[3].lstrip(',;')}"
        yield number, record


def _joined(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Join the lines of a quoted text, if its quote is closed before the next label."""
    first = 0
    taken: list[str] = []
    for number, line in enumerate(lines, 1):
        if taken and not _STARTS_RECORD.match(line):
            taken.append(line)
            if line.count('"') % 2 or _MARK in line:
                record = "\n".join(taken)
                yield from [(first, record)] if _QUOTED_RECORD.fullmatch(record) else enumerate(taken, first)
                taken = []
            continue
        if taken:
            yield from enumerate(taken, first)
            taken = []
        if '"' in line and _OPEN_RECORD.fullmatch(line):
            first, taken = number, [line]
        else:
            yield number, line
    yield from enumerate(taken, first)


def _documents(source: Source, options: ReadOptions, notes: Notes) -> Iterator[Record]:
    for number, line in _lines(source.lines(), source.head):
        if "__comment__" in line:
            line = _COMMENTS.sub("", line)
        parts = _LABEL.split(line)  # text and labels alternate
        record = Record(f"{source.name}, line {number}", text := "".join(parts[::2]).strip())
        if options.labelled and parts[1::2]:
            record.label = label_set(parts[1::2], options.label_names, record.place)
        if options.labelled and _MARK in text:
            notes.add(f"Texts in which {_MARK} gives no label (put a space before it, and none after)", record.place)
        yield record

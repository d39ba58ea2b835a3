"""Splitting sentences at blank lines, for formats that have their own syntax for a token's line."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from fewlabel.io.readers.document_marks import in_documents
from fewlabel.io.readers.records import Lines, Record, check_length
from fewlabel.limits import MAX_SENTENCE_TOKENS

# This takes a line and its number, and returns the token, its tag and its feature cells, or None for no token.
Parse = Callable[[str, int], tuple[Any, ...] | None]


def sentences(lines: Iterable[str], name: str, parse: Parse) -> Iterator[Record]:
    return in_documents(_sentences(lines, name, parse))


def _sentences(lines: Iterable[str], name: str, parse: Parse) -> Iterator[Record]:
    original = Lines(1, [], [])
    pairs: list[tuple[Any, ...]] = []
    for number, line in enumerate(lines, 1):
        original.lines.append(line)
        if not line.strip("\t\r "):
            yield _record(name, original, pairs)
            original, pairs = Lines(number + 1, [], []), []
        elif pair := parse(line.rstrip("\r"), number):
            original.slots.append(number - original.first)
            pairs.append(pair)
            if len(pairs) > MAX_SENTENCE_TOKENS:
                break
    if original.lines:
        yield _record(name, original, pairs)


def _record(name: str, original: Lines, pairs: list[tuple[Any, ...]]) -> Record:
    record = Record(f"{name}, line {original.first + sum(original.slots[:1])}", original=original)
    check_length(len(pairs), record.place)
    if pairs:
        record.tokens, record.tags, *cells = map(list, zip(*pairs, strict=True))
        record.cells = [column if any(column) else None for column in cells]
    return record

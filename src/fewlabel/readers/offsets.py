"""Character offsets as annotation tools count them, turned into code points."""

import functools
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate

from fewlabel.errors import InputError
from fewlabel.readers.fields import is_unspaced
from fewlabel.readers.records import Mark, Notes, brief

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def checked_marks(text: str, marks: list[Mark], quotes: Sequence[str | None], place: str, notes: Notes) -> list[Mark]:
    """`quotes` holds each span's own text, where the file gives it. Without any, word edges show how to count."""
    fault = _fault(text, marks, quotes)
    n_ragged = 2 * len(marks) + 1 if fault else 0 if any(quotes) else _n_ragged(text, marks)
    if not n_ragged:
        return marks
    for way, recounted in _other_counts(text, marks, any(quotes)):
        if not _fault(text, recounted, quotes):
            if any(quotes):
                return recounted
            if _n_ragged(text, recounted) < n_ragged:
                notes.add(f"Offsets that fit the words only if they count {way}, and are read so", place)
                return recounted
    if fault:
        raise InputError(f"{place}: {fault}. Offsets count characters from 0, and exclude the end.")
    return marks


def _squeezed(text: str) -> str:
    """Tools quote a line break as a space, or as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())


def _fault(text: str, marks: list[Mark], quotes: Sequence[str | None]) -> str | None:
    for (start, end, *_), quote in zip(marks, quotes, strict=True):
        if not 0 <= start <= end <= len(text):
            return f"the span {start}-{end} does not lie in the text, which has {len(text):,} characters"
        if quote and text[start:end] != quote and _squeezed(text[start:end]) != _squeezed(quote):
            return f"the span {start}-{end} covers {brief(text[start:end])}, but is quoted as {brief(quote)}"
    return None


def _n_ragged(text: str, marks: list[Mark]) -> int:
    """How many edges lie inside a word, or on the wrong side of a space."""

    def is_ragged(inside: str, outside: str) -> bool:
        pair = inside + outside
        return inside.isspace() or (len(pair) == 2 and pair.isalnum() and not is_unspaced(pair))

    return sum(
        is_ragged(text[start : start + 1], text[start - 1 : start])
        + is_ragged(text[end - 1 : end], text[end : end + 1])
        for start, end, *_ in marks
    )


@functools.lru_cache(maxsize=1)  # brat's spans come one by one, for the same text
def _countings(text: str) -> dict[str, Sequence[int]]:
    """For each other way of counting that makes a difference here, the offset of every character."""
    astral, returns = bool(_ASTRAL.search(text)), "\r\n" in text
    ways = {
        "UTF-16 units": (astral, 2, 1),
        "CRLF as one character": (returns, 1, 0),
        "UTF-16 units, and CRLF as one": (astral and returns, 2, 0),
    }
    return {
        way: array("q", accumulate((wide if c > "\uffff" else cr if c == "\r" else 1 for c in text), initial=0))
        for way, (applies, wide, cr) in ways.items()
        if applies
    }


def _other_counts(text: str, marks: list[Mark], quoted: bool) -> Iterator[tuple[str, list[Mark]]]:
    for way, counts in _countings(text).items() if all(mark.start >= 0 for mark in marks) else ():
        yield way, [m._replace(start=bisect_left(counts, m.start), end=bisect_left(counts, m.end)) for m in marks]
    if quoted:
        yield "a byte order mark", [mark._replace(start=mark.start - 1, end=mark.end - 1) for mark in marks]

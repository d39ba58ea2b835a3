"""Converting character offsets, which tools may count in UTF-16 units or without CRs, to code points."""

import enum
import functools
import re
import unicodedata
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate

from fewlabel.errors import InputError
from fewlabel.io.readers.fields import is_inside_word
from fewlabel.io.readers.records import Mark, Notes, brief

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_CODE_POINTS, _UTF16 = "code points", "UTF-16 units"


class Utf16(enum.Enum):
    """Whether a file's offsets count UTF-16 units, as browsers do, so that an emoji counts as two."""

    RULED_OUT = enum.auto()
    UNLIKELY = enum.auto()
    LIKELY = enum.auto()
    KNOWN = enum.auto()
    DECLARED = enum.auto()  # the file itself says so


def counting_of(documents: Iterable[tuple[str, list[Mark]]], expected: Utf16) -> Utf16:
    """Decide how a whole file counts: by word edges, or else by the tool that wrote it, or else by script changes."""
    if expected is Utf16.DECLARED:
        return Utf16.KNOWN
    by_words, by_script = [], 0
    for text, marks in documents:
        if (recounted := _from_utf16(text, marks)) != marks:
            if gain := _misfit(text, marks) - _misfit(text, recounted):
                by_words.append(gain > 0)
            elif expected is not Utf16.RULED_OUT:
                by_script += _n_unlikely(text, marks) - _n_unlikely(text, recounted)
    if len(set(by_words)) == 1:
        return Utf16.KNOWN if by_words[0] else Utf16.UNLIKELY if expected is Utf16.KNOWN else Utf16.RULED_OUT
    if expected is Utf16.KNOWN:
        return Utf16.LIKELY if by_words or by_script < 0 else expected
    lead = 2 * sum(by_words) - len(by_words) or by_script
    return expected if not lead else Utf16.LIKELY if lead > 0 else Utf16.UNLIKELY


def checked_marks(
    text: str,
    marks: list[Mark],
    quotes: Sequence[str | None],
    place: str,
    notes: Notes,
    utf16: Utf16 = Utf16.UNLIKELY,
) -> list[Mark]:
    """Return the spans with offsets in code points, or raise an error if they do not fit the text.

    `quotes` holds each span's own text, where the file gives it. Without quotes, word edges show how to count.
    """
    fault = _fault(text, marks, quotes)
    if any(quotes):
        ways = [way for way in _all_counts(text, marks) if not _fault(text, way, quotes)] if fault else [marks]
    elif not text.isascii() or "\r" in text:
        ways = [best] if (best := _best_fit(text, marks, place, notes, utf16)) else []
    else:
        ways = [] if fault else [marks]
    if not ways:
        raise InputError(f"{place}: {fault}. Offsets count characters from 0, and exclude the end.")
    return ways[0]


def _best_fit(text: str, marks: list[Mark], place: str, notes: Notes, utf16: Utf16) -> list[Mark] | None:
    """Recount the spans in the way that fits the word edges best. The file's usual way wins a tie."""
    others = {way: recounted for way, recounted in _other_counts(text, marks) if recounted != marks}
    ways = {_CODE_POINTS: marks} | others
    usual = _UTF16 if _UTF16 in ways and utf16 in (Utf16.LIKELY, Utf16.KNOWN) else _CODE_POINTS
    if not others:
        return None if _fault(text, marks, [None] * len(marks)) else marks
    misfits = {way: _misfit(text, recounted) for way, recounted in ways.items()}
    best = min(ways, key=lambda way: (misfits[way], way != usual))
    if misfits[best] > 2 * len(marks):
        return None
    if best != usual:
        notes.add(f"Offsets that fit the words only if they count {best}, and are read so", place)
    elif misfits.get(_UTF16) == misfits[_CODE_POINTS] and utf16 in (Utf16.LIKELY, Utf16.UNLIKELY):
        pairs = zip(ways[best], ways[_UTF16 if best == _CODE_POINTS else _CODE_POINTS], strict=True)
        taken, other = (brief(text[mark.start : mark.end]) for mark in next(p for p in pairs if p[0] != p[1]))
        notes.add(
            f"Offsets that may count an emoji as one or as two, and are read as {best} (a span's 'text' settles it)",
            f"{place}: {taken}, and not {other}",
        )
    return ways[best]


def _squeezed(text: str) -> str:
    """Remove white space. Tools quote a line break as a space, or as a backslash and an n."""
    return "".join(text.replace("\\n", "").split())


def _fault(text: str, marks: list[Mark], quotes: Sequence[str | None]) -> str | None:
    for (start, end, *_), quote in zip(marks, quotes, strict=True):
        if not 0 <= start <= end <= len(text):
            return f"the span {start}-{end} does not lie in the text, which has {len(text):,} characters"
        if quote and text[start:end] != quote and _squeezed(text[start:end]) != _squeezed(quote):
            return f"the span {start}-{end} covers {brief(text[start:end])}, but is quoted as {brief(quote)}"
    return None


def _misfit(text: str, marks: list[Mark]) -> int:
    """Count the edges that lie inside a word or on the wrong side of a space. An impossible span scores worst."""
    if _fault(text, marks, [None] * len(marks)):
        return 2 * len(marks) + 1
    return sum(inside.isspace() or is_inside_word(inside + outside) for inside, outside in _edges(text, marks))


def _n_unlikely(text: str, marks: list[Mark]) -> int:
    """Score unlikely edges in text without spaces: those at punctuation or an emoji, or within a run of one script."""

    def script(character: str) -> str:
        return unicodedata.name(character, "")[:4] if character else ""

    return sum(2 * (not inside.isalnum()) + (script(inside) == script(out)) for inside, out in _edges(text, marks))


def _edges(text: str, marks: list[Mark]) -> Iterator[tuple[str, str]]:
    """The characters just inside and just outside each end of each span."""
    for start, end, *_ in marks:
        yield text[start : start + 1], text[start - 1 : start]
        yield text[end - 1 : end], text[end : end + 1]


@functools.lru_cache(maxsize=1)  # brat's spans come one by one, for the same text
def _countings(text: str) -> dict[str, Sequence[int]]:
    """The offset of every character, under each other way of counting that makes a difference for this text."""
    astral, returns = bool(_ASTRAL.search(text)), "\r\n" in text
    ways = {
        _UTF16: (astral, 2, 1),
        "CRLF as one character": (returns, 1, 0),
        "UTF-16 units, and CRLF as one": (astral and returns, 2, 0),
    }
    return {
        way: array("q", accumulate((wide if c > "\uffff" else cr if c == "\r" else 1 for c in text), initial=0))
        for way, (applies, wide, cr) in ways.items()
        if applies
    }


def _shifted(marks: list[Mark], move: Callable[[int], int]) -> list[Mark]:
    return [mark._replace(start=move(mark.start), end=move(mark.end)) for mark in marks]


def _recounted(marks: list[Mark], counts: Sequence[int]) -> list[Mark]:
    """Convert offsets to code points. One that lies outside the text, or in the middle of an emoji, becomes -1."""

    def position(offset: int) -> int:
        found = bisect_left(counts, offset)
        return found if found < len(counts) and counts[found] == offset else -1

    return _shifted(marks, position)


def _from_utf16(text: str, marks: list[Mark]) -> list[Mark]:
    return marks if text.isascii() or not _ASTRAL.search(text) else _recounted(marks, _countings(text)[_UTF16])


def _all_counts(text: str, marks: list[Mark]) -> Iterator[list[Mark]]:
    """Yield every way of counting, including shifts by one, which only a quote can confirm."""
    yield from (recounted for _, recounted in _other_counts(text, marks))
    yield _shifted(marks, lambda offset: offset - 1)  # a byte order mark was counted
    if text.startswith("'"):  # the apostrophe was added later, to keep the cell from running as a formula
        yield _shifted(marks, lambda offset: offset + 1)


def _other_counts(text: str, marks: list[Mark]) -> Iterator[tuple[str, list[Mark]]]:
    return ((way, _recounted(marks, counts)) for way, counts in _countings(text).items())

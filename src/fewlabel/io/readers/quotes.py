"""String matching for entities that are quoted without offsets, as language models give them."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from fewlabel.io.readers.fields import is_inside_word
from fewlabel.io.readers.records import Mark, Notes, brief

_ALIKE = {mark: f"[{marks}]" for marks in ("'’‘", '"“”', "-‐‑–") for mark in marks}


class Mention(NamedTuple):
    quote: str
    label: str


def found(text: str, mentions: list[Mention], place: str, notes: Notes) -> list[Mark]:
    """Find every whole-word occurrence of each quote, except those inside a longer quote.

    A quote that has several labels takes them in turn, if it occurs as often as it is listed.
    """
    labels_of: dict[str, list[str]] = {}
    for quote, label in mentions:
        labels_of.setdefault(quote.strip(), []).append(label)
    marks, taken = [], bytearray(len(text))
    for quote in sorted(labels_of, key=len, reverse=True):
        labels = labels_of[quote]
        places = _whole_words(text, _exact(text, quote)) or _whole_words(text, _loose(text, quote))
        if not places:
            notes.add("Spans whose quote is not in the text, and are left out", f"{place}: {labels[0]} {brief(quote)}")
        # A quote that occurs only inside a longer one is kept here, so that the overlap is reported later.
        places = [(start, end) for start, end in places if not (taken[start] or taken[end - 1])] or places[:1]
        for number, (start, end) in enumerate(places):
            taken[start:end] = b"\1" * (end - start)
            given = [labels[number]] if len(labels) == len(places) else dict.fromkeys(labels)
            marks += [Mark(start, end, label, place) for label in given]
    return sorted(marks, key=lambda mark: mark.start)


def _exact(text: str, quote: str) -> Iterator[tuple[int, int]]:
    start = text.find(quote) if quote else -1
    while start >= 0:
        yield start, start + len(quote)
        start = text.find(quote, start + len(quote))


def _loose(text: str, quote: str) -> Iterator[tuple[int, int]]:
    """Match a quote despite changes of case, spacing, quotation marks and Unicode composition, which models make."""
    for form in dict.fromkeys(unicodedata.normalize(form, quote) for form in ("NFC", "NFD")) if quote else ():
        words = ("".join(_ALIKE.get(mark) or re.escape(mark) for mark in word) for word in form.split())
        yield from (match.span() for match in re.finditer(r"\s*+".join(words), text, re.IGNORECASE))


def _whole_words(text: str, places: Iterator[tuple[int, int]]) -> list[tuple[int, int]]:
    def cuts_word(edge: int) -> bool:
        return edge > 0 and is_inside_word(text[edge - 1 : edge + 1])

    # Korean writes its particles onto the end of a name.
    return [(a, b) for a, b in places if not cuts_word(a) and (not cuts_word(b) or "가" <= text[b] <= "힣")]

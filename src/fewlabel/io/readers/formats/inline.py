"""Inline markup: one text per line, with spans marked as `[Oslo](city)`. Rasa's training files use it too."""

import json
import re
from collections.abc import Iterable, Iterator

from fewlabel.errors import InputError
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Mark, Reading, Record, brief

# The type may be followed by Rasa's synonym, as in (city:Oslo). A link's address is not a type.
_MARK = re.compile(
    r"\[(?P<text>[^\[\]]++)\]"
    r"(?:\((?!www\.|mailto:)(?P<type>\w[^():/\[]*+)(?::(?!//)[^()\[]*+)?\)|(?P<json>\{[^{}\[]*+\}|\[\{[^\[\]]*+\]))"
)
_RASA = re.compile(r"nlu:\s*$|##\s*intent:")
_SECTION = re.compile(r"(?:\s*-|##)\s*(intent|synonym|regex|lookup)\s*:|\w+:")
_EXAMPLE = re.compile(r"\s*[-*+]\s+(.*)")


def refuse_unasked(source: Source) -> None:
    """Refuse a file with inline marks. They look like Markdown's links, so they are read only on request."""
    lines = [line for line in source.head[:200] if line.strip()]
    marked = [match[0] for line in lines if "\t" not in line and (match := _MARK.search(line))]
    if marked and (4 * len(marked) >= len(lines) or any(map(_RASA.match, lines))):
        raise InputError(
            f"{source.name}: has marks such as {brief(marked[0])}. If they are labelled spans, give --format inline "
            "(in Python, format='inline'). If not, name the file's format with --format."
        )


def read(source: Source, options: ReadOptions) -> Reading:
    lines: Iterable[tuple[int, str]] = enumerate((line.removesuffix("\r") for line in source.lines()), 1)
    if any(map(_RASA.match, source.head)):
        lines = _rasa_examples(lines, source.name)
    return Reading("text with inline marks", (_record(line, f"{source.name}, line {n}") for n, line in lines))


def _rasa_examples(lines: Iterable[tuple[int, str]], file: str) -> Iterator[tuple[int, str]]:
    """Yield the examples of the intents. The other sections list synonyms, patterns and responses."""
    in_intent = False
    for number, line in lines:
        if section := _SECTION.match(line):
            in_intent = section[1] == "intent"
        elif in_intent and (example := _EXAMPLE.match(line)):
            if example[1].startswith("text:"):
                raise InputError(f"{file}, line {number}: the example has metadata. Write it as '- ' and its text.")
            yield number, example[1].rstrip()


def _record(line: str, place: str) -> Record:
    parts, marks, done, length = [], [], 0, 0
    for match in _MARK.finditer(line):
        parts += [line[done : match.start()], match["text"]]
        start, done = length + len(parts[-2]), match.end()
        length = start + len(parts[-1])
        marks += [Mark(start, length, label, place) for label in _types(match, place)]
    text = "".join([*parts, line[done:]])
    if broken := re.search(r"\]\((?!www\.|mailto:|\w+://)\w|\]\(\)|\]\{", text):
        shown = brief(text[max(broken.start() - 20, 0) : broken.end() + 20])
        raise InputError(f"{place}: cannot read the mark in {shown}. Write [Oslo](city), with no mark inside another.")
    return Record(place, text, marks=marks)


def _types(match: re.Match[str], place: str) -> list[str]:
    if match["type"]:
        return [match["type"].strip()]
    try:
        given = json.loads(match["json"])
        return [entity["entity"].strip() for entity in (given if isinstance(given, list) else [given])]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f'{place}: cannot read {brief(match[0])}. Write [Oslo]{{"entity": "city"}}.') from None

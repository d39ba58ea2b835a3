"""JSONL, which is streamed, and JSON, which is read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any

import regex

from fewlabel.errors import InputError
from fewlabel.io.readers import fields, objects
from fewlabel.io.readers.cells import unfenced
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Object, Reading, brief
from fewlabel.limits import MAX_NESTING

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = regex.compile(
    rf"[\s\[]*+\{{\s*{_STRING}\s*:|\s*(?:\[\s*)++{_STRING}\s*[,\]]|\s*\[\s*\]\s*$|\[{{{MAX_NESTING}}}"
)
_LINE = re.compile(r'\s*(?:[\[\]{}",]|(?:-?[\d.eE+-]+|true|false|null)\s*(?:[,\]]|$))')  # as any line of JSON starts
_SPACE = re.compile(r"\s*")
_SAMPLE_ITEMS = 1000
_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab in a string


def fits(source: Source, options: ReadOptions) -> bool:
    lines = [line for line in source.head[:50] if (unfenced(line) if options.labelled else line).strip()]
    if source.suffix in (".json", ".jsonl", ".ndjson") and any(line.lstrip()[0] in "[{" for line in lines):
        return True
    if not _START.match("\n".join(lines)):
        return 2 * sum(line.lstrip()[0] == "{" and bool(_START.match(line)) for line in lines) > len(lines)
    # A log or a note may begin with a piece of JSON.
    return options.labelled or 2 * sum(bool(_LINE.match(line)) for line in lines) > len(lines)


def read(source: Source, options: ReadOptions) -> Reading:
    lines = [line for line in source.head if unfenced(line).strip()]
    if options.format == "jsonl" or (lines and _is_row(lines[0], len(lines) > 1)):
        return objects.read(_line_items(source), len(lines), "JSONL", source.name, options)
    reading = objects.read(_whole_items(source), _SAMPLE_ITEMS, "JSON", source.name, options)
    reading.is_array = True
    return reading


def _is_row(line: str, has_more: bool) -> bool:
    try:
        value = _DECODER.decode(line)
    except (ValueError, RecursionError):
        return False
    return _is_pair(value) or (isinstance(value, dict) and (has_more or _rows_within(value) is None))


def _is_pair(value: Any) -> bool:
    """Whether a value is one of spaCy's examples, which are a text and its annotations."""
    return isinstance(value, list) and len(value) == 2 and isinstance(value[0], str) and isinstance(value[1], dict)


def _rows_within(value: dict[str, Any]) -> list[Any] | None:
    """The rows of an object that only wraps them, or that holds a data frame's columns."""
    parts = list(value.values())
    if parts and all(isinstance(part, dict) and part and all(map(str.isdecimal, part)) for part in parts):
        return [{key: part.get(index) for key, part in value.items()} for index in parts[0]]
    texts = [parts[i] for i in fields.named(list(value), fields.TEXT_NAMES | fields.WORD_NAMES)]
    if texts and all(isinstance(part, list) and len(part) == len(texts[0]) for part in parts):
        return fields.as_rows(value) if fields.is_prose(texts[0]) else None
    if texts or any(fields.is_prose([part]) for key, part in value.items() if key == "data"):
        return None
    lists = [part for part in parts if isinstance(part, list) and _has_text(next(filter(None, part), None))]
    return lists[0] if len(lists) == 1 else None


def _has_text(row: Any) -> bool:
    names = fields.TEXT_NAMES | fields.WORD_NAMES
    return _is_pair(row) or (isinstance(row, dict) and "start" not in row and bool(fields.named(list(row), names)))


def _decoded(text: str, start: int, name: str, first_line: int) -> tuple[Any, int]:
    """Decode the value at `start`, and return where it ends too. `text` begins on `first_line`."""
    try:
        value, end = _DECODER.raw_decode(text, start)
        if text.count("[", start, end) + text.count("{", start, end) > MAX_NESTING and _is_too_deep(value):
            raise RecursionError
    except json.JSONDecodeError as error:
        raise _invalid(name, first_line + error.lineno - 1, f"{error.msg}, at character {error.colno}") from None
    except RecursionError:
        line = first_line + text.count("\n", 0, start)
        raise InputError(
            f"{name}, line {line}: is nested deeper than the limit of {MAX_NESTING}. Flatten it."
        ) from None
    except ValueError:
        raise _invalid(name, first_line + text.count("\n", 0, start), "a number is too long") from None
    return value, end


def _is_too_deep(value: Any) -> bool:
    level: list[Any] = [[value]]
    for _ in range(MAX_NESTING + 1):
        inner = (item for box in level for item in (box.values() if isinstance(box, dict) else box))
        if not (level := [item for item in inner if isinstance(item, list | dict)]):
            return False
    return True


def _invalid(name: str, line: int, reason: str) -> InputError:
    return InputError(f"{name}, line {line}: is not valid JSON ({reason}). Write one array, or a whole object a line.")


def as_item(value: Any, place: str, line: str | None = None) -> objects.Item:
    if isinstance(value, dict):
        return place, Object(value, line)
    if isinstance(value, str):
        return place, Object({"text": value}, None)
    if _is_pair(value):
        return place, Object({"text": value[0], **value[1]}, None)
    raise InputError(f"{place}: holds {brief(value)}, not an object. Give each row as an object, with its text.")


def _past_space(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    return match.end() if match else start


def _line_items(source: Source) -> Iterator[objects.Item]:
    for number, line in enumerate(source.lines(), 1):
        if stripped := unfenced(line).strip():
            value, end = _decoded(stripped, 0, source.name, number)
            if end < len(stripped):
                raise _invalid(source.name, number, f"{brief(stripped[end:])} follows the object")
            if value is not None:
                yield as_item(value, f"{source.name}, line {number}", line)


def _whole_items(source: Source) -> Iterator[objects.Item]:
    """Decode the items of an array one by one, so that their line numbers are known."""
    text = unfenced(source.text())
    start = _past_space(text, 0)
    in_array = text.startswith("[", start)
    start, counted, line, number = _past_space(text, start + in_array), 0, 1, 0
    while start < len(text):
        if in_array and text[start] == "]":
            in_array, start = False, _past_space(text, start + 1)
            continue
        line, counted = line + text.count("\n", counted, start), start
        value, end = _decoded(text, start, source.name, 1)
        within = value if isinstance(value, list) and not in_array and not _is_pair(value) else None
        if isinstance(value, dict) and not in_array:
            within = _rows_within(value)
        for row in [value] if within is None else within:
            number += 1
            if row is not None:  # annotation tools write null for a text that was skipped
                yield as_item(row, f"{source.name}, line {line}, item {number}")
        start = _past_space(text, end)
        start = _past_space(text, start + text.startswith(",", start))
    if in_array:
        raise _invalid(source.name, text.count("\n") + 1, "the array is not closed")

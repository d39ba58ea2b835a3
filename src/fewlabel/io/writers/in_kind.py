"""Writing answers in the input's own format: one more column or key, with everything else left as it was."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import Any

from fewlabel.io.readers.records import Layout, Lines, Object, Reading
from fewlabel.io.writers.answers import Answer, Answered, as_json
from fewlabel.io.writers.rows import Carried, free_names, joined, origin


def _new_names(extras: Sequence[str], taken: Container[str]) -> list[str]:
    """The names of the added columns. They are numbered if the input has them already, so that none is replaced."""
    names = usual = ["prediction", *extras]
    number = 2
    while any(name in taken for name in names):
        names, number = [f"{name}_{number}" for name in usual], number + 1
    return names


def _members(answer: Answer, names: Sequence[str], extras: Sequence[str]) -> str:
    """An answer as the members of a JSON object. Encoding a whole dict would take longer than classifying its text."""
    members = f'"{names[0]}": {as_json(answer.value)}'
    if answer.confidence is not None and "confidence" in extras:
        members += f', "{names[1]}": {answer.confidence}'
    return members if answer.explanation is None else f'{members}, "{names[-1]}": {as_json(answer.explanation)}'


def json_lines(batch: Answered, extras: Sequence[str]) -> Iterator[str]:
    """Yield a JSON object for each record. A record that had a line to itself keeps that line's text."""
    carried = Carried(batch.reading, batch.records)
    every = list(dict.fromkeys(["confidence", *extras]))  # Plain text always gets its confidence.
    for record, answer in batch.pairs():
        original = record.original
        if original is None and record.tokens is None and not batch.file:
            yield f'{{"text": {as_json(record.text)}, {_members(answer, (answer.kind, *every), every)}}}'
        elif isinstance(original, Object) and original.line is not None and original.fields:
            body, added = original.line.rstrip(), _members(answer, _new_names(extras, original.fields), extras)
            if batch.file:
                added += f', "{free_names(["file"], original.fields)[0]}": {as_json(batch.file)}'
            yield f"{body[:-1]}, {added}}}{original.line[len(body) :]}"
        else:
            row = carried.whole(record)
            if isinstance(original, Object | Lines):
                cells = dict(zip(_new_names(extras, row), answer.cells(extras), strict=True))
            else:
                given = [name for name in every if getattr(answer, name) is not None]
                cells = dict(zip([answer.kind, *given], answer.cells(given), strict=True))
            yield as_json(joined(row | cells, origin(batch, record)))


def table_lines(batches: Iterable[Answered], extras: Sequence[str]) -> Iterator[list[str]]:
    """For each batch, the input's own lines with the answers in them."""
    reading: Reading | None = None
    heading: Any = None
    is_open = False  # whether the last sentence has no blank line after it
    for batch in batches:
        lines, layout = [], batch.reading.layout
        is_named = bool(batch.file and layout and layout.separator)  # a column file must end with its tags
        if batch.reading is not reading:
            reading, lines, is_open = batch.reading, [""] * is_open, False
            if layout and layout.header is not None and heading != (heading := (layout.names, layout.put("x", "x"))):
                header = layout.header
                for name in [*_new_names(extras, layout.names), *free_names(["file"] * is_named, layout.names)]:
                    header = layout.put(header, name)
                lines += [*layout.title, header]
        if layout is None:
            yield [*lines, *json_lines(batch, extras)]
            continue
        for record, answer in zip(batch.records, batch.answers, strict=True):
            if isinstance(original := record.original, Lines):
                filled = _filled(original, answer, layout, extras) if answer else original.lines
                if is_named and filled is original.lines:  # the n best repeat the lines, and get no file name
                    for slot in original.slots:
                        filled[slot] = layout.put(filled[slot], batch.file or "")
                lines += filled
        if batch.records and isinstance(last := batch.records[-1].original, Lines):
            is_open = bool(batch.records[-1].tokens) and last.slots[-1] == len(last.lines) - 1
        if len(lines) > 1 and lines[-2].endswith("\r") and not lines[-1].endswith("\r") and layout.separator:
            lines[-1] += "\r"  # the last line of a file may have had no end
        yield lines


def _filled(original: Lines, answer: Answer, layout: Layout, extras: Sequence[str]) -> list[str]:
    lines, slots, put = original.lines, original.slots, layout.put
    if answer.kind == "nbest" and "tags" in answer.value[0]:
        return _ranked(original, answer.value, layout)
    if answer.kind == "tags":
        is_safe = layout.separator or "".join(answer.value).isprintable()  # only a spreadsheet can quote a line break
        for slot, tag in zip(slots, answer.value if is_safe else map(_unbroken, answer.value), strict=True):
            lines[slot] = put(lines[slot], tag)
        return lines
    for slot in slots:
        for value in answer.cells(extras):
            lines[slot] = put(lines[slot], _cell(value))
    return lines


def _unbroken(tag: str) -> str:
    return re.sub("[\t\n\r]", "_", tag)


def _cell(value: Any) -> str:
    return "" if value is None else as_json(value) if isinstance(value, list | dict) else str(value)


def _ranked(original: Lines, ranking: list[dict[str, Any]], layout: Layout) -> list[str]:
    """Write the n best as CRF++ does: the sentence once for each answer, under its rank and probability."""
    first, last = original.slots[0], original.slots[-1]
    out = original.lines[:first]
    for rank, answer in enumerate(ranking):
        tagged = _filled(original._replace(lines=original.lines.copy()), Answer("tags", answer["tags"]), layout, ())
        out += [""] * (rank > 0) + [f"# {rank} {answer['probability']:.6g}", *tagged[first : last + 1]]
    return out + original.lines[last + 1 :]

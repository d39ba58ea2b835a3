"""Writing answers in the input's own format: one more column or key, with everything else left as it was."""

from collections.abc import Container, Iterable, Iterator
from typing import Any

from fewlabel.io.readers.records import Layout, Lines, Object, Reading
from fewlabel.io.writers.answers import Answer, Answered, as_json
from fewlabel.io.writers.rows import Carried, free_names, joined, origin


def _new_names(confidence: bool, taken: Container[str]) -> list[str]:
    """The names of the added columns. They are numbered if the input has them already, so that none is replaced."""
    names = usual = ["prediction", "confidence"][: 1 + confidence]
    number = 2
    while names[0] in taken or names[-1] in taken:
        names, number = [f"{name}_{number}" for name in usual], number + 1
    return names


def _members(answer: Answer, name: str, confidence_name: str | None = None) -> str:
    """An answer as the members of a JSON object. Encoding a whole dict would take longer than classifying its text."""
    members = f'"{name}": {as_json(answer.value)}'
    if confidence_name is None or answer.confidence is None:
        return members
    return f'{members}, "{confidence_name}": {answer.confidence}'


def json_lines(batch: Answered, confidence: bool) -> Iterator[str]:
    """Yield a JSON object for each record. A record that had a line to itself keeps that line's text."""
    carried = Carried(batch.reading, batch.records)
    for record, answer in batch.pairs():
        original = record.original
        if original is None and record.tokens is None and not batch.file:
            yield f'{{"text": {as_json(record.text)}, {_members(answer, answer.kind, "confidence")}}}'
        elif isinstance(original, Object) and original.line is not None and original.fields:
            body, added = original.line.rstrip(), _members(answer, *_new_names(confidence, original.fields))
            if batch.file:
                added += f', "{free_names(["file"], original.fields)[0]}": {as_json(batch.file)}'
            yield f"{body[:-1]}, {added}}}{original.line[len(body) :]}"
        else:
            row = carried.whole(record)
            if isinstance(original, Object | Lines):
                names = _new_names(confidence, row)
            else:
                names = [answer.kind, "confidence"][: 1 + (answer.confidence is not None)]
            yield as_json(joined(row | dict(zip(names, answer[1:], strict=False)), origin(batch, record)))


def table_lines(batches: Iterable[Answered], confidence: bool) -> Iterator[list[str]]:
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
                for name in [*_new_names(confidence, layout.names), *free_names(["file"] * is_named, layout.names)]:
                    header = layout.put(header, name)
                lines += [*layout.title, header]
        if layout is None:
            yield [*lines, *json_lines(batch, confidence)]
            continue
        for record, answer in zip(batch.records, batch.answers, strict=True):
            if isinstance(original := record.original, Lines):
                filled = _filled(original, answer, layout, confidence) if answer else original.lines
                if is_named and filled is original.lines:  # the n best repeat the lines, and get no file name
                    for slot in original.slots:
                        filled[slot] = layout.put(filled[slot], batch.file or "")
                lines += filled
        if batch.records and isinstance(last := batch.records[-1].original, Lines):
            is_open = bool(batch.records[-1].tokens) and last.slots[-1] == len(last.lines) - 1
        if len(lines) > 1 and lines[-2].endswith("\r") and not lines[-1].endswith("\r") and layout.separator:
            lines[-1] += "\r"  # the last line of a file may have had no end
        yield lines


def _filled(original: Lines, answer: Answer, layout: Layout, confidence: bool) -> list[str]:
    lines, slots, put = original.lines, original.slots, layout.put
    if answer.kind == "nbest" and "tags" in answer.value[0]:
        return _ranked(original, answer.value, layout)
    if answer.kind == "tags":
        for slot, tag in zip(slots, answer.value, strict=True):
            lines[slot] = put(lines[slot], tag)
        return lines
    for slot in slots:
        lines[slot] = put(lines[slot], str(answer.value) if answer.kind == "label" else as_json(answer.value))
        if confidence:
            lines[slot] = put(lines[slot], str(answer.confidence))
    return lines


def _ranked(original: Lines, ranking: list[dict[str, Any]], layout: Layout) -> list[str]:
    """Write the n best as CRF++ does: the sentence once for each answer, under its rank and probability."""
    first, last = original.slots[0], original.slots[-1]
    out = original.lines[:first]
    for rank, answer in enumerate(ranking):
        tagged = _filled(original._replace(lines=original.lines.copy()), Answer("tags", answer["tags"]), layout, False)
        out += [""] * (rank > 0) + [f"# {rank} {answer['probability']:.6g}", *tagged[first : last + 1]]
    return out + original.lines[last + 1 :]

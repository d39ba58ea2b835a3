"""Answers in the format that was given: one more column or key, with everything else left as it was."""

import logging
from collections.abc import Container, Iterable
from typing import Any

from fewlabel.readers.records import Layout, Lines, Object, Reading, Record
from fewlabel.writers.answers import Answer, Writer, as_json

_log = logging.getLogger(__name__)


def _members(answer: Answer, name: str, confidence_name: str | None) -> str:
    """The inside of a JSON object. Encoding a whole dict would take longer than classifying its text."""
    members = f'"{name}": {as_json(answer.value)}'
    if confidence_name is None or answer.confidence is None:
        return members
    return f'{members}, "{confidence_name}": {answer.confidence}'


class InKind(Writer):
    def __init__(self, confidence: bool) -> None:
        super().__init__()
        self._names = ["prediction", "confidence"][: 1 + confidence]
        self._layout: Layout | None = None
        self._gap: list[str] = []  # closes a sentence, should another file follow

    def start(self, reading: Reading) -> Iterable[str]:
        lines = [*self._gap, *self._set_array(reading.is_array)]
        previous, layout = self._layout, reading.layout
        self._layout, self._gap = layout, []
        if layout is None or layout.header is None:
            return lines
        if previous and previous.header is not None:
            if (previous.names, previous.put("x", "x")) == (layout.names, layout.put("x", "x")):
                return lines
            _log.warning("The files differ in their columns or separators, so each table keeps its own header.")
        header = layout.header
        for name in self._new_names(layout.names):
            header = layout.put(header, name)
        return [*lines, *layout.title, header]

    def lines(self, record: Record, answer: Answer | None) -> Iterable[str]:
        original = record.original
        if isinstance(original, Lines):
            return self._rows(original, answer)
        if answer is None:
            return ()
        if isinstance(original, Object):
            names = self._new_names(original.fields)
            if original.line is None or not original.fields:
                return self._item(as_json(original.fields | dict(zip(names, answer[1:], strict=False))))
            body = original.line.rstrip()
            added = _members(answer, names[0], names[1] if len(names) > 1 else None)
            return [f"{body[:-1]}, {added}}}{original.line[len(body) :]}"]
        file = "" if original is None else f', "file": {as_json(str(original))}'
        return [f'{{"text": {as_json(record.text)}, {_members(answer, answer.kind, "confidence")}{file}}}']

    def _rows(self, original: Lines, answer: Answer | None) -> list[str]:
        lines, slots = original.lines, original.slots
        self._gap = []
        if answer is None or self._layout is None:
            return lines
        put = self._layout.put
        if answer.kind == "nbest" and "tags" in answer.value[0]:
            return self._ranked(original, answer.value)
        if answer.kind == "tags":
            for slot, tag in zip(slots, answer.value, strict=True):
                lines[slot] = put(lines[slot], tag)
            self._gap = [""] * (slots[-1] == len(lines) - 1)
            return lines
        cells = [as_json(answer.value) if answer.kind != "label" else answer.value, answer.confidence]
        for slot in slots:
            for cell in cells[: len(self._names)]:
                lines[slot] = put(lines[slot], str(cell))
        return lines

    def _ranked(self, original: Lines, ranking: list[dict[str, Any]]) -> list[str]:
        """As CRF++ does: the sentence once for each answer, under its rank and probability."""
        first, last = original.slots[0], original.slots[-1]
        out = original.lines[:first]
        for rank, answer in enumerate(ranking):
            tagged = self._rows(original._replace(lines=original.lines.copy()), Answer("tags", answer["tags"]))
            out += [""] * (rank > 0) + [f"# {rank} {answer['probability']:.6g}", *tagged[first : last + 1]]
        return out + original.lines[last + 1 :]

    def _new_names(self, taken: Container[str]) -> list[str]:
        """Numbered if the user has them already, so that nothing of theirs is replaced."""
        names, number = self._names, 2
        while names[0] in taken or names[-1] in taken:
            names, number = [f"{name}_{number}" for name in self._names], number + 1
        return names

"""A model's answers, and the step that adds them to a stream of records."""

import itertools
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from fewlabel import progress
from fewlabel.io.readers.batches import Batch
from fewlabel.io.readers.records import Reading, Record

# Values that JSON lacks, such as dates, are written as text.
as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Answer(NamedTuple):
    """One prediction. `kind` is `label`, `spans`, `tags` or `nbest`.

    A span is a dict with the fields of `Span`. Each of the n best is a dict with `probability`, and `tags` or `spans`.
    """

    kind: str
    value: Any
    confidence: float | None = None
    explanation: Any = None

    def cells(self, extras: Iterable[str]) -> list[Any]:
        """The value, and then these further fields."""
        return [self.value, *(getattr(self, name) for name in extras)]


Answering = Callable[[list[Record]], Iterable[Answer]]


class Answered(NamedTuple):
    """A `Batch` with an answer for each record, or None for a record that holds nothing to answer."""

    reading: Reading
    records: list[Record]
    file: str | None
    answers: list[Answer | None]

    def pairs(self) -> Iterator[tuple[Record, Answer]]:
        return ((record, answer) for record, answer in zip(self.records, self.answers, strict=True) if answer)


def answered(batches: Iterable[Batch], answering: Answering) -> Iterator[Answered]:
    for batch in batches:
        asks = [record.text is not None or record.tokens is not None for record in batch.records]
        questions = list(itertools.compress(batch.records, asks))
        with progress.shown_by(progress.silent):
            answers = iter(answering(questions) if questions else ())
        yield Answered(*batch, [next(answers) if asked else None for asked in asks])

"""Streaming records through a model: whatever has been read is answered before more is asked for."""

import itertools
from collections.abc import Callable, Iterable, Sequence

from fewlabel import progress
from fewlabel.readers.choices import Choices
from fewlabel.readers.files import name_of, size_of
from fewlabel.readers.opening import opened
from fewlabel.readers.records import Record
from fewlabel.writers.answers import Answer, Writer

_MOST_RECORDS, _MOST_CHARACTERS = 20_000, 4_000_000  # a batch

Answering = Callable[[list[Record]], Iterable[Answer]]


def stream(
    paths: Sequence[str], choices: Choices, answering: Answering, writer: Writer, write: Callable[[Iterable[str]], None]
) -> None:
    waiting: list[Record] = []
    n_characters = 0

    def flush() -> None:
        nonlocal n_characters
        asks = [record.text is not None or record.tokens is not None for record in waiting]
        questions = list(itertools.compress(waiting, asks))
        with progress.shown_by(progress.silent):
            answers = iter(answering(questions) if questions else ())
        replies = [next(answers) if asked else None for asked in asks]
        write(itertools.chain.from_iterable(map(writer.lines, waiting, replies)))
        waiting.clear()
        n_characters = 0

    for path in paths:
        # Someone may be typing, or reading the answers as they come, so only files show their progress.
        size = size_of(path)
        with (progress.task if size else progress.silent)(name_of(path), size, "B") as advance:

            def on_block(n_bytes: int) -> None:
                flush()
                advance(n_bytes)

            with opened(path, choices, on_block) as reading:
                write(writer.start(reading))
                for record in reading.records:
                    waiting.append(record)
                    n_characters += len(record.text or "")
                    if len(waiting) >= _MOST_RECORDS or n_characters >= _MOST_CHARACTERS:
                        flush()
            flush()
    write(writer.finish())

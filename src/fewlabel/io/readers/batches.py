"""Reading records in batches for prediction. A batch from a pipe ends whenever the next record has yet to arrive."""

import queue
import threading
from collections.abc import Generator, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from fewlabel import progress
from fewlabel.io.readers.files import name_of, size_of, suffix_of
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading, Record

_MAX_RECORDS, _MAX_CHARACTERS = 20_000, 4_000_000


class Batch(NamedTuple):
    """Consecutive records of one input. `file` is its name, if there are several inputs."""

    reading: Reading
    records: list[Record]
    file: str | None = None


def read_batches(paths: Sequence[str], options: ReadOptions) -> Generator[Batch, None, None]:
    """Yield the inputs' batches. Every input gives at least one, which may be empty, and then logs its notes."""
    for path in paths:
        # Only files show their progress. With a pipe, someone may be typing or reading the answers as they come.
        size, file = size_of(path), name_of(path) if len(paths) > 1 else None
        task = (progress.task if size else progress.silent)(name_of(path), size, "B")
        with task as advance, opened(path, options, advance) as reading:
            items = _with_ends(reading.records)
            if reading.source and reading.source.is_live:
                items = _with_pauses(items)
            records: list[Record] = []
            is_empty = True
            for item in items:
                if item is not None:
                    records.append(item)
                elif n_ready := _n_ready(records) if options.batch_by_document else len(records):
                    yield Batch(reading, records[:n_ready], file)
                    records, is_empty = records[n_ready:], False
            if records or is_empty:
                yield Batch(reading, records, file)
            reading.notes.log()


def _n_ready(records: list[Record]) -> int:
    """How many records come before the last document, whose end may not have been read yet."""
    n = len(records)
    while n and records[n - 1].document is not None and records[n - 1].document == records[-1].document:
        n -= 1
    return n


def start_alike(paths: Sequence[str]) -> bool:
    """Whether the inputs are files with the same first line, as the parts of one table are."""
    if not all(map(size_of, paths)):
        return False
    lines = set()
    for path in paths:
        with Path(path).open("rb") as file:
            lines.add(file.readline(_MAX_CHARACTERS))
    return len(lines) == 1 and all(suffix_of(path) == Path(path).suffix.lower() for path in paths)  # none is compressed


def _with_ends(records: Iterator[Record]) -> Iterator[Record | None]:
    """Yield the records, with None after each full batch."""
    n_records = n_characters = 0
    for record in records:
        yield record
        n_records += 1
        n_characters += len(record.text) if record.text else 8 * len(record.tokens or ())
        if n_records >= _MAX_RECORDS or n_characters >= _MAX_CHARACTERS:
            yield None
            n_records = n_characters = 0


def _with_pauses(items: Iterator[Record | None]) -> Iterator[Record | None]:
    """Also yield None wherever the next record has yet to arrive. A thread reads at most one batch ahead."""
    arrived: queue.SimpleQueue[Record | BaseException | None] = queue.SimpleQueue()
    taken = threading.Semaphore(0)

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
                if item is None:
                    taken.acquire()
            arrived.put(StopIteration())
        except BaseException as error:
            arrived.put(error)

    threading.Thread(target=read, daemon=True).start()
    while not isinstance(item := arrived.get(), BaseException):
        yield item
        if item is None:
            taken.release()
        elif arrived.empty():
            yield None
    if not isinstance(item, StopIteration):
        raise item

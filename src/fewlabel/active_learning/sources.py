"""Turning what users pass as items, and as the items that are labelled already, into texts and token lists."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fewlabel.corpus.source import Corpus, as_source
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.batches import Batch
from fewlabel.io.readers.files import STANDARD_INPUT, files_under, name_of
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import Purpose, ReadOptions
from fewlabel.io.readers.records import Reading, Record
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.text import lines

Stream = Callable[..., Iterable[Any]]  # `items_in`, with a task's value of `documents`
PLAIN_TEXT = Reading("plain text", iter(()))
_LOOKAHEAD = 10_000  # characters


class Traced(NamedTuple):
    """A corpus whose items remember their file and record, so that `batch_of` can write them back."""

    corpus: Corpus


class _Text(str):
    origin: tuple[Reading, Record | None, str | None]


class _Tokens(list[Any]):
    origin: tuple[Reading, Record | None, str | None]


def items_in(corpus: Corpus, trace: bool = False, *, documents: bool) -> Iterator[Any]:
    """Yield the lines or the records of each file.

    With `documents`, no item is a token list, and each plain file in a folder is one item.
    """
    in_folders = {file for entry in corpus.entries() if entry.is_dir() for file in files_under(entry)}
    has_several, first_source = bool(in_folders) or len(corpus.files()) > 1, None
    for file, reading in corpus.readings():
        name = name_of(file) if has_several else None
        if reading.blocks is None:
            # Only the first file's source is kept, so that the pool does not hold every file's buffers. It also decides
            # how a table is written.
            first_source = first_source or reading.source
            kept = replace(reading, records=iter(()), source=first_source)
            for record in reading.records:
                item = (not documents and record.as_tokens()) or record.as_text()
                yield _traced(item, (kept, record, name)) if trace else item
            continue
        items: Iterable[Any] = (line for block in reading.blocks for line in block.split("\n"))
        if corpus.tokenized and not documents:
            items = map(str.split, items)
        elif not documents:
            items = _unwrapped(reading.blocks)
        elif file in in_folders and not corpus.tokenized:
            items = ["\n".join(reading.blocks)]
        yield from map(_traced, items, itertools.repeat((PLAIN_TEXT, None, name))) if trace and name else items


def _unwrapped(blocks: Iterable[str]) -> Iterator[str]:
    """Each line, or run of lines that were wrapped. A block's last few items wait, since the next may continue them."""
    rest = ""
    for block in blocks:
        items = lines.items(text := f"{rest}\n{block}")
        n_ready = sum(start < len(text) - _LOOKAHEAD for start, _ in items)
        yield from (text[start:end] for start, end in items[:n_ready])
        rest = text[items[n_ready][0] :] if n_ready < len(items) else ""
    yield from (rest[start:end] for start, end in lines.items(rest))


def _traced(item: Any, origin: tuple[Reading, Record | None, str | None]) -> Any:
    traced: Any = item if isinstance(item, TableRow) else _Text(item) if isinstance(item, str) else _Tokens(item)
    traced.origin = origin
    return traced


def batch_of(item: Any) -> Batch:
    """Turn a chosen item of a `Traced` corpus back into the record that it came from."""
    reading, record, file = getattr(item, "origin", (PLAIN_TEXT, None, None))
    if record is None:
        record = Record("", str(item)) if isinstance(item, str) else Record("", tokens=list(item))
    return Batch(reading, [record], file)


def items_of(items: Any, stream: Stream) -> Iterable[Any]:
    if isinstance(items, Traced):
        return stream(items.corpus, trace=True)
    source = as_source(items, "items")
    return stream(source) if isinstance(source, Corpus) else source


def labelled_of(exclude: Any, stream: Stream) -> Iterable[Any]:
    if isinstance(exclude, LabelledData):
        exclude = [*exclude.X, *(document.as_text() for document in exclude.documents)]
    elif _is_pair(exclude):
        exclude = [*exclude[0], *exclude] if all(map(_may_be_tokens, exclude)) else exclude[0]
    source = as_source(() if exclude is None else exclude, "exclude")
    return _labelled_in(source, stream) if isinstance(source, Corpus) else source


def _is_pair(items: Any) -> bool:
    """Whether this is a pair `(X, y)`, as `dev` and `test` take it."""
    if not (isinstance(items, tuple | list) and len(items) == 2):
        return False
    X, y = items
    return all(isinstance(part, Sized) and not isinstance(part, str) for part in items) and len(X) == len(y)


def _may_be_tokens(part: Any) -> bool:
    """Whether this could be a sentence's tokens. Two such lists may be `(X, y)`, or may be two sentences."""
    return isinstance(part, list | tuple | np.ndarray) and all(isinstance(item, str | tuple) for item in part)


def _is_plain(entry: Path, options: ReadOptions) -> bool:
    if entry.is_dir():
        return False
    with opened(entry, options) as reading:
        return reading.blocks is not None


def _labelled_in(corpus: Corpus, stream: Stream) -> Iterator[Any]:
    """Yield each file's labelled rows, or all if none is labelled. Its other rows may be the ones to choose from."""
    options = corpus.options
    for entry in corpus.entries():
        if str(entry) == STANDARD_INPUT:
            raise InputError("The items to exclude cannot come from standard input. Put them in a file.")
        try:
            with opened(entry, replace(options, purpose=Purpose.LABELLED)) as reading:
                records = [r for r in reading.records if r.label is not None or r.marks is not None or r.tags]
        except InputError:  # as for plain text; an unreadable file is refused below
            records = []
        yield from (record.tokens or record.as_text() for record in records)
        if not records or _is_plain(entry, options):  # lines of one length can pass for labelled columns
            whole = Corpus(entry, tokenized=corpus.tokenized)
            whole.options = options
            yield from stream(whole)

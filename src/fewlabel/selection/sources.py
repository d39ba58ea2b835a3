"""What users pass as items, and as the items that are labelled already, as streams of texts and token lists."""

from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel.corpus.source import Corpus, as_source
from fewlabel.errors import InputError
from fewlabel.labelled.data import LabelledData
from fewlabel.readers.choices import Choices, Purpose
from fewlabel.readers.files import STANDARD_INPUT
from fewlabel.readers.opening import opened

Stream = Callable[[Corpus], Iterable[Any]]  # how a task cuts files into items


def items_of(items: Any, stream: Stream) -> Iterable[Any]:
    source = as_source(items, "items")
    return stream(source) if isinstance(source, Corpus) else source


def labelled_of(exclude: Any, stream: Stream) -> Iterable[Any]:
    if isinstance(exclude, LabelledData):
        exclude = exclude.X
    elif _is_pair(exclude):
        exclude = [*exclude[0], *exclude] if all(map(_may_be_tokens, exclude)) else exclude[0]
    source = as_source(() if exclude is None else exclude, "exclude")
    return _labelled_in(source, stream) if isinstance(source, Corpus) else source


def _is_pair(items: Any) -> bool:
    """`(X, y)`, as `dev` and `test` take it."""
    if not (isinstance(items, tuple | list) and len(items) == 2):
        return False
    X, y = items
    return all(isinstance(part, Sized) and not isinstance(part, str) for part in items) and len(X) == len(y)


def _may_be_tokens(part: Any) -> bool:
    """Two such may be texts and their labels, or two sentences' tokens."""
    return isinstance(part, list | tuple | np.ndarray) and all(isinstance(item, str | tuple) for item in part)


def _is_plain(entry: Path, choices: Choices) -> bool:
    if entry.is_dir():
        return False
    with opened(entry, choices) as reading:
        return reading.blocks is not None


def _labelled_in(corpus: Corpus, stream: Stream) -> Iterator[Any]:
    """A file's labelled rows, since its other rows may be the very ones to choose from. If it has none, all."""
    choices = corpus.choices
    for entry in corpus.entries():
        if str(entry) == STANDARD_INPUT:
            raise InputError("The items to exclude cannot come from standard input. Put them in a file.")
        try:
            with opened(entry, replace(choices, purpose=Purpose.LABELLED)) as reading:
                records = [r for r in reading.records if r.label is not None or r.marks is not None or r.tags]
        except InputError:  # such as plain text; a file that cannot be read at all is refused below
            records = []
        yield from (record.tokens or record.as_text() for record in records)
        if not records or _is_plain(entry, choices):  # lines of one length can pass for labelled columns
            whole = Corpus(entry, tokenized=corpus.tokenized)
            whole.choices = choices
            yield from stream(whole)

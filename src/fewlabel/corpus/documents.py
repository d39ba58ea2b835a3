"""Raw text as a stream of documents: the rows of a table, the files of a folder, or the lines of a file."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from fewlabel.corpus.source import Corpus, Raw, as_source
from fewlabel.io.readers.files import files_under
from fewlabel.io.readers.records import text_of
from fewlabel.io.readers.table_rows import frame_rows, is_frame


def raw_documents(raw: Raw, columns: Sequence[str] = ()) -> Iterator[str]:
    """Yield every document that is not blank. The words of a token list are joined by spaces.

    `columns` are those of the labelled documents, which are read from the tables that have them.
    """
    source = with_table_columns(raw, columns, "raw")
    texts = _stored(source) if isinstance(source, Corpus) else (text_of(item, "raw") for item in source)
    return (text for text in texts if text and not text.isspace())


def with_table_columns(raw: Raw, columns: Sequence[str], name: str) -> Any:
    """As `as_source`, for a classifier that reads these columns, or plain texts if there are none."""
    source = as_source(frame_rows(raw, name, columns) if is_frame(raw) else raw, name)
    if isinstance(source, Corpus) and columns and source.options.text_column is None:
        source = copy.copy(source)
        source.options = replace(source.options, text_column=tuple(columns))
    return source


def _stored(corpus: Corpus) -> Iterator[str]:
    in_folders = {file for entry in corpus.entries() if entry.is_dir() for file in files_under(entry)}
    for file, reading in corpus.readings():
        if reading.blocks is None:
            yield from (record.as_text() for record in reading.records)
        elif file in in_folders and not corpus.tokenized:
            yield "\n".join(reading.blocks)
        else:
            yield from (line for block in reading.blocks for line in block.split("\n"))

"""Raw text as a stream of documents: the rows of a table, the files of a folder, the lines of a file."""

import itertools
from collections.abc import Iterator
from pathlib import Path

from fewlabel import progress
from fewlabel.corpus.source import Corpus, Raw, as_source, files_under
from fewlabel.errors import InputError
from fewlabel.readers.documents import is_table, parse_table
from fewlabel.readers.files import read_blocks

_BLOCK_BYTES = 1 << 20


def raw_documents(raw: Raw) -> Iterator[str]:
    """Every document that is not blank. The tokens of a token list are joined by spaces."""
    source = as_source(raw)
    texts = _stored(source) if isinstance(source, Corpus) else map(_joined, source)
    return (text for text in texts if text and not text.isspace())


def _joined(item: object) -> str:
    try:
        return item if isinstance(item, str) else " ".join(item)  # type: ignore[arg-type]
    except TypeError:
        raise InputError(f"raw holds {str(item)[:60]}, but the labelled data is text. Pass raw texts.") from None


def _stored(corpus: Corpus) -> Iterator[str]:
    in_folders = {file for entry in corpus.entries() if entry.is_dir() for file in files_under(entry)}
    files = corpus.files()
    with progress.task("Reading raw text", sum(file.stat().st_size for file in files), "B") as advance:
        for file in files:
            blocks = _blocks(file, corpus, advance)
            start = next(blocks, "")
            blocks = itertools.chain([start], blocks)
            if start and is_table(file, start):
                yield from parse_table("\n".join(blocks), str(file)).texts
            elif file in in_folders and not corpus.tokenized:
                yield "\n".join(blocks)
            else:
                yield from (line for block in blocks for line in block.split("\n"))


def _blocks(file: Path, corpus: Corpus, advance: progress.Advance) -> Iterator[str]:
    for block, n_bytes in read_blocks(file, _BLOCK_BYTES, corpus.encoding):
        yield block
        advance(n_bytes)

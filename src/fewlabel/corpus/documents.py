"""Raw text as a stream of documents: the rows of a table, the files of a folder, the lines of a file."""

from collections.abc import Iterator

from fewlabel.corpus.source import Corpus, Raw, as_source
from fewlabel.errors import InputError
from fewlabel.io.readers.files import files_under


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
    for file, reading in corpus.readings():
        if reading.blocks is None:
            yield from (record.as_text() for record in reading.records)
        elif file in in_folders and not corpus.tokenized:
            yield "\n".join(reading.blocks)
        else:
            yield from (line for block in reading.blocks for line in block.split("\n"))

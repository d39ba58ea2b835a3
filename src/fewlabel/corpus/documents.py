"""Raw text as a stream of documents: the rows of a table, the files of a folder, or the lines of a file."""

from collections.abc import Iterator

from fewlabel.corpus.source import Corpus, Raw, as_source
from fewlabel.io.readers.files import files_under
from fewlabel.io.readers.records import text_of


def raw_documents(raw: Raw) -> Iterator[str]:
    """Yield every document that is not blank. The words of a token list are joined by spaces."""
    source = as_source(raw)
    texts = _stored(source) if isinstance(source, Corpus) else (text_of(item, "raw") for item in source)
    return (text for text in texts if text and not text.isspace())


def _stored(corpus: Corpus) -> Iterator[str]:
    in_folders = {file for entry in corpus.entries() if entry.is_dir() for file in files_under(entry)}
    for file, reading in corpus.readings():
        if reading.blocks is None:
            yield from (record.as_text() for record in reading.records)
        elif file in in_folders and not corpus.tokenized:
            yield "\n".join(reading.blocks)
        else:
            yield from (line for block in reading.blocks for line in block.split("\n"))

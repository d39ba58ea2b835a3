"""Document boundaries in files with a token a line: `-DOCSTART-`, and CoNLL-U's `# newdoc`."""

import re
from collections.abc import Iterable, Iterator

from fewlabel.io.readers.records import Lines, Record

_MARK = re.compile(r'"?-DOCSTART-|#\s*newdoc\b')
MAX_SENTENCES = 1000  # of a document. A longer one is cut, since a stream must hold a document to answer it.


def in_documents(records: Iterable[Record]) -> Iterator[Record]:
    """Set each record's `document`. Sentences before the first mark belong to none."""
    document, n_sentences = None, 0
    for record in records:
        assert isinstance(record.original, Lines)
        _, lines, slots, _ = record.original
        before = lines[: slots[0]] if slots else lines
        if n_sentences == MAX_SENTENCES or (before and any(map(_MARK.match, before))):
            document, n_sentences = record.place, 0
        record.document = document
        n_sentences += bool(slots and document)
        is_followed = slots and lines[-1] and _MARK.match(lines[-1])  # by a mark, with no blank line between
        yield record
        if is_followed:
            document, n_sentences = f"after {record.place}", 0

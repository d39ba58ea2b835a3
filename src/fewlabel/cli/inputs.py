"""The raw text that a command is given."""

from collections.abc import Sequence

from fewlabel.cli.options import ReadingOptions
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.io.readers.options import Format


def raw_corpus(
    raw: Sequence[str], others: Sequence[str | None], tokenized: bool, format: Format, reading: ReadingOptions
) -> Corpus | None:
    """`others` are the command's other inputs."""
    if [*others, *raw].count("-") > 1:
        raise InputError("Standard input (-) can be read only once. Put the other data in files.")
    if not raw:
        return None
    column, sheet = reading.text_column, reading.sheet
    return Corpus(*raw, tokenized=tokenized, encoding=reading.encoding, format=format, text_column=column, sheet=sheet)

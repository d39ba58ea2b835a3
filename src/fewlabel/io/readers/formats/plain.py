"""Plain text, with one text per line, or as one text."""

from collections.abc import Iterator

from fewlabel.errors import InputError
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading, Record, brief


def read(source: Source, options: ReadOptions) -> Reading:
    start = next((line for line in source.head if line.strip()), None)  # a binary file is refused here
    if options.labelled and start:
        raise InputError(
            f"{source.name}: looks like text without labels; it begins {brief(start)}. Unlabelled text goes after "
            "--raw. If it has labels, name its format with --format, such as columns or csv."
        )
    if options.whole:
        return Reading("plain text", iter([Record(source.name, source.text())]))
    return Reading("plain text", _lines(source), blocks=_blocks(source))


def _lines(source: Source) -> Iterator[Record]:
    for line in source.lines():
        yield Record(source.name, line.removesuffix("\r"))


def _blocks(source: Source) -> Iterator[str]:
    for block in source.blocks():
        yield block.removesuffix("\r").replace("\r\n", "\n").replace("\r", "\n") if "\r" in block else block

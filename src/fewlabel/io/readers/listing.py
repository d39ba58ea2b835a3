"""Reading small inputs with one item per line, such as templates and word lists."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing

from fewlabel.errors import InputError
from fewlabel.io.readers.cells import unquoted
from fewlabel.io.readers.files import PathLike, Source

Listing = PathLike | Iterable[str]


def lines_of(source: Listing, name: str, encoding: str | None = None) -> Iterator[str]:
    """Yield a file's lines, or the given strings."""
    if isinstance(source, str | os.PathLike):
        with closing(Source(source, encoding)) as file:
            yield from (unquoted(line.strip()) for line in file.lines())  # a spreadsheet quotes a line with a comma
        return
    for line in source if isinstance(source, Iterable) else [source]:
        if not isinstance(line, str):
            raise InputError(f"{name} holds {line!r:.60}. Pass a path, or a list of strings.")
        yield line

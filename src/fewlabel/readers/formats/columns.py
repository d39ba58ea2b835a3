"""CoNLL columns: a token a line, with tabs or spaces between its cells."""

import functools
from collections.abc import Iterable, Iterator

from fewlabel.readers import feature_columns, fields, token_rows
from fewlabel.readers.cells import as_text, extended
from fewlabel.readers.choices import Choices, Purpose
from fewlabel.readers.files import Source
from fewlabel.readers.formats.delimited import SUFFIXES
from fewlabel.readers.grid import Grid, Row
from fewlabel.readers.records import Reading


def _separator(source: Source) -> str:
    lines = [stripped for line in source.head if (stripped := line.strip("\t\r ")) and line[0] != "#"] or source.head
    return "\t" if 2 * sum("\t" in line for line in lines) > len(lines) else " "


def _cells(line: str, separator: str) -> list[str]:
    """In a file with tabs a token may hold spaces, or be one. `str.split()` would also cut at no-break spaces."""
    line = line.lstrip("\t").rstrip("\t\r ")
    if separator == "\t" and "\t" in line:
        return [cell.strip(" ") or cell for cell in line.split("\t")]
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    other = " " if separator == "\t" else "\t"
    for number, line in enumerate(lines, 1):
        cells = line.split(separator)
        yield number, _cells(line, separator) if "" in cells or other in line or "\r" in line else cells, line


def _grid(source: Source, choices: Choices) -> Grid:
    separator = _separator(source)

    @functools.cache
    def ending(tag: str) -> str:
        tag = as_text(tag) if source.suffix in SUFFIXES else tag  # such a file opens in a spreadsheet
        # A tag with a space would count as two cells.
        return separator + (tag.replace(" ", "_") if separator == " " else tag)

    def put(line: str, tag: str) -> str:
        return extended(line, ending(tag), "\t ") if line[-1] in "\t\r " else line + ending(tag)

    # Lines of prose are cut short, since their first words show what they are.
    sample = list(_rows((line[:2000] for line in source.head), separator))
    return Grid(source.name, "CoNLL columns", sample, _rows(source.lines(), separator), put, False, choices)


def fits(source: Source, choices: Choices) -> bool:
    grid, tabs = _grid(source, choices), _separator(source) == "\t"
    if not grid.n_rows or grid.regularity < 0.5 or grid.has_prose or all(word[-1:] in ",;" for word in grid.columns[0]):
        return False
    if grid.has_tags and (grid.n_rows > 1 or len(grid.names) == 2 or tabs or choices.labelled):
        return True
    if not grid.has_short_cells:
        return False
    if choices.labelled and tabs and not grid.n_breaks:  # one sentence, or else very short documents
        return source.suffix not in SUFFIXES and not any(" " in cell for cell in grid.columns[-1])
    if choices.labelled:
        return tabs or len(grid.names) == 2 or grid.regularity >= 0.9
    words = [word for word in grid.columns[0] if not token_rows.COMMENT.match(word)]
    # Prose may quote a table, so without tags to go by, every row must fit.
    if grid.regularity < 1 or 2 * sum(word[-1] in ".!?。" and len(word) > 2 for word in words if word) > len(words):
        return False
    has_sentences = 0 < grid.n_breaks <= grid.n_rows / 2
    if len(grid.names) > 1 and not tabs:
        n_like_tags = sum(cell.isascii() and cell == cell.upper() and cell != "." for cell in grid.columns[1])
        known = feature_columns.unmoved(grid.names, grid.columns.__getitem__, [1], choices.feature_columns)
        if known and any(map(str.isupper, grid.columns[1])):
            return True
        return has_sentences and grid.n_rows >= 5 and 2 * n_like_tags > grid.n_rows
    is_one_sentence = choices.purpose is Purpose.TO_PREDICT and (tabs or not any(map(fields.is_unspaced, words)))
    return grid.n_rows >= 2 and (has_sentences or is_one_sentence)


def read(source: Source, choices: Choices) -> Reading:
    return token_rows.read(_grid(source, choices))

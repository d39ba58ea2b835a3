"""CoNLL columns: one token per line, with tabs or spaces between its cells."""

import collections
import functools
import itertools
import re
from collections.abc import Iterable, Iterator

from fewlabel.io.readers import feature_columns, token_rows
from fewlabel.io.readers.cells import extended, with_guard
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.formats.delimited import SUFFIXES
from fewlabel.io.readers.grid import DOCUMENT_MARK, Grid, Row, are_span_tags
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading

_PUNCTUATION = re.compile(r"[.,!?;。、，！？।؟]")
_SPAN_TAG = re.compile(r"O|[BIESLU][-_][A-Z][A-Z_.-]+")
_SUFFIXES = (".conll", ".iob", ".iob2", ".bio")
_MANY_ROWS = 20  # so many rows do not mostly end in a model's short tags by chance


def _separator(source: Source) -> str:
    lines = [stripped for line in source.head if (stripped := line.strip("\t\r ")) and line[0] != "#"] or source.head
    return "\t" if 2 * sum("\t" in line for line in lines) > len(lines) else " "


def _cells(line: str, separator: str) -> list[str]:
    """Split a line. With tabs, a token may hold spaces or be one. `str.split()` would also cut at no-break spaces."""
    line = line.lstrip("\t").rstrip("\t\r ")
    if separator == "\t" and "\t" in line:
        return [cell.strip(" ") or cell for cell in line.split("\t")]
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    other = " " if separator == "\t" else "\t"
    for number, line in enumerate(lines, 1):
        cells = line.split(separator)
        yield number, _cells(line, separator) if "" in cells or other in line or "\r" in line else cells, line


def _grid(source: Source, options: ReadOptions) -> Grid:
    separator = _separator(source)

    @functools.cache
    def ending(tag: str) -> str:
        tag = with_guard(tag) if source.suffix in SUFFIXES else tag  # such a file opens in a spreadsheet
        # A tag with a space would count as two cells.
        return separator + (tag.replace(" ", "_") if separator == " " else tag)

    def put(line: str, tag: str) -> str:
        return extended(line, ending(tag), "\t ") if line[-1] in "\t\r " else line + ending(tag)

    # Lines of prose are cut short, since their first words show what they are.
    sample = list(_rows((line[:2000] for line in source.head), separator))
    return Grid(source.name, "CoNLL columns", sample, _rows(source.lines(), separator), put, False, options)


def fits(source: Source, options: ReadOptions) -> bool:
    grid, tabs = _grid(source, options), _separator(source) == "\t"
    if not grid.n_rows or grid.regularity < 0.5 or grid.has_prose or all(word[-1:] in ",;" for word in grid.columns[0]):
        return False
    if source.suffix in _SUFFIXES or (grid.has_tags and (options.labelled or tabs or _has_clear_tags(grid))):
        return True
    if not grid.has_short_cells:
        return False
    if options.labelled and tabs and not grid.n_breaks:  # this is either one sentence or very short documents
        return source.suffix not in SUFFIXES and not any(" " in cell for cell in grid.columns[-1])
    if options.labelled:
        return tabs or len(grid.names) == 2 or grid.regularity >= 0.9
    # Prose may quote a table, so without tags to go by, every row must fit.
    if grid.regularity < 1:
        return False
    if len(grid.names) == 1:
        return _reads_as_sentences(grid)
    if set(grid.columns[-1]) == {"_"} or _ends_with_marks(grid):
        return True
    known = feature_columns.model_features(grid.names, grid.columns.__getitem__, [1], options.feature_columns)
    if tabs:
        has_feature = source.suffix in SUFFIXES and 2 * len(set(grid.columns[1])) <= grid.n_rows
        return has_feature or bool(options.feature_columns) or _reads_as_sentences(grid)
    n_like_tags = sum(cell.isascii() and cell == cell.upper() and cell != "." for cell in grid.columns[1])
    if known and any(map(str.isupper, grid.columns[1])):
        return True
    return grid.n_rows >= 5 and 2 * n_like_tags > grid.n_rows and _reads_as_sentences(grid)


def _ends_with_marks(grid: Grid) -> bool:
    """Whether most groups of lines end with a line that begins with a punctuation mark, as no line of prose does."""
    groups = [[*rows] for is_filled, rows in itertools.groupby((row[1] for row in grid.sample), bool) if is_filled]
    return 2 * sum(len(rows) > 1 and bool(_PUNCTUATION.fullmatch(rows[-1][0])) for rows in groups) > len(groups)


def _has_clear_tags(grid: Grid) -> bool:
    """Whether the tags are beyond doubt. Short lines of text can end like a tag, as "Take I-95" and "Gary IN" do."""
    if grid.n_rows == 1 and len(grid.names) > 2:
        return False
    if _reads_as_sentences(grid):
        return True
    known = {tag for tag in grid.options.tags if len(tag) > 2 or grid.n_rows >= _MANY_ROWS}
    return any(
        2 * sum(cell in known or bool(_SPAN_TAG.fullmatch(cell)) for cell in column) > len(column)
        or ("O" in column and (grid.options.tags >= set(column) or are_span_tags([t for t in column if t != "O"])))
        for column in grid.columns
    )


def _reads_as_sentences(grid: Grid) -> bool:
    """Whether the words run on from line to line, unlike a list of names, places or answers."""
    if any(line.startswith(DOCUMENT_MARK) or token_rows.COMMENT.match(line) for _, _, line in grid.sample[:5]):
        return True
    column = token_rows.word_column(grid)
    rows = (cells for _, cells, _ in grid.sample[grid.header + 1 :])
    sentences = [
        [cells[column] for cells in group if len(cells) > column]
        for is_filled, group in itertools.groupby(rows, bool)
        if is_filled
    ]
    words = [word for sentence in sentences for word in sentence]
    if len(words) < 2 * len(sentences) or 2 * sum(
        word[-1] in ".!?。" and len(word) > 2 for word in words if word
    ) > len(words):
        return False
    n_marks = sum(bool(_PUNCTUATION.fullmatch(word)) for word in words)
    n_closed = sum(bool(_PUNCTUATION.fullmatch(sentence[-1])) for sentence in sentences if sentence)
    if n_marks <= len(words) / 2 and (2 * n_closed > len(sentences) or n_marks >= max(3, len(words) / 50)):
        return True
    if not grid.n_breaks and len(grid.names) == 1:
        return False
    # A sentence starts with a capital and continues in lower case. So does a list with a heading, but it has few short
    # words. In text without capitals, short words recur.
    if 2 * sum(s[0][:1].isupper() and any(map(str.islower, s[1:])) for s in sentences if s) > len(sentences):
        return 6 * sum(len(word) <= 3 for word in words) >= len(words)
    counts = collections.Counter(word for word in words if not word.istitle())
    is_varied = len(sentences) > 2 and 10 <= len(counts) <= 0.9 * counts.total() and 2 * counts.total() > len(words)
    common = [word for word, n in counts.most_common(10) if n > 1]
    return is_varied and 2 * sum(len(word) <= 3 for word in common) >= len(common)


def read(source: Source, options: ReadOptions) -> Reading:
    return token_rows.read(_grid(source, options))

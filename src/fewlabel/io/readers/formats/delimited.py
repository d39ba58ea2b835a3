"""CSV and TSV. Rows keep their own text, so that answers can be added without rewriting them."""

import collections
import contextlib
import csv
import functools
import itertools
import re
from collections.abc import Iterable, Iterator

import regex

from fewlabel.errors import InputError
from fewlabel.io.readers import document_rows, fields, token_rows
from fewlabel.io.readers.cells import QUOTED, UNCLOSED, as_cell, extended, unquoted
from fewlabel.io.readers.files import Source
from fewlabel.io.readers.grid import Grid, Row
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Reading
from fewlabel.io.readers.remarks import Remarks
from fewlabel.limits import MAX_LINE_CHARACTERS

SUFFIXES = (".csv", ".tsv")
_FORMATS = {"\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}
_PROSE_SUFFIXES = (".txt", ".text", ".md", ".log")
_ENDS_OPEN = regex.compile(rf'(?:(?:{QUOTED}|(?!")[^\t]*+)\t)*+{UNCLOSED}')
_MAX_ROWS_IN_CELL = 20  # the most lines of a quoted cell that could each be a row
_THOUSANDS = re.compile(r"\d,\d{3}\]? ")  # as in 1,200 euros, or a log's milliseconds

csv.field_size_limit(MAX_LINE_CHARACTERS)


class _Rows:
    """Splits lines into rows. Only the rows that hold quotes go through `csv`.

    Many TSVs are unquoted, and `csv` would join the rows between two stray quotes. So with tabs, a quoted cell spans
    lines only if those lines do not look like rows already.
    """

    def __init__(self, lines: Iterable[str], source: Source, separator: str, remarks: Remarks | None = None) -> None:
        self._lines, self._name, self._separator, self._remarks = iter(lines), source.name, separator, remarks
        self._head = head = source.head
        self._ahead: collections.deque[str] = collections.deque()
        split = [line for line in head[:100] if separator in line]
        # People type a space after the separator.
        self._spaced = separator != "\t" and all(f"{separator} " in line for line in split)
        widths = collections.Counter(line.count("\t") for line in split if '"' not in line)
        self._n_tabs = widths.most_common(1)[0][0] if widths else split[0].count("\t") if split else 0

    def _next_line(self) -> str | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _following(self) -> Iterator[str]:
        """Peek at the following lines that are not blank."""
        yield from (line for line in list(self._ahead) if line.strip())
        for line in self._lines:
            self._ahead.append(line)
            if line.strip():
                yield line

    @functools.cached_property
    def _known_cells(self) -> set[tuple[int, str]]:
        """The kinds of cells in those of the first lines that lie outside any quotes."""
        n_quotes = itertools.pairwise(itertools.accumulate((line.count('"') for line in self._head), initial=0))
        outside = (line for line, (a, b) in zip(self._head, n_quotes, strict=True) if a % 2 == b % 2 == 0)
        return {cell for line in outside if line.count("\t") == self._n_tabs for cell in _kinds_of_cells(line)}

    def _look_like_rows(self, lines: list[str]) -> bool:
        """Whether the lines share a cell, such as a label, or most have a cell of a kind that other rows have."""
        rows = [_kinds_of_cells(line) for line in lines]
        return bool(set.intersection(*rows)) or 2 * sum(bool(row & self._known_cells) for row in rows) > len(rows)

    def _opens_cell(self, line: str, number: int) -> bool:
        """Whether an open quote at the end of a full row starts a CSV cell, as opposed to being part of the text."""
        lines = [line]
        for following in self._following():
            if following.count("\t") != self._n_tabs:
                return True
            lines.append(following)
            if following.count('"') % 2:
                break
            if len(lines) > _MAX_ROWS_IN_CELL or (len(lines) > 2 and self._look_like_rows(lines)):
                return False
        try:
            joined = next(csv.reader(["\n".join(lines)], delimiter="\t", strict=True))
        except csv.Error:
            return False
        if len(joined) != self._n_tabs + 1 or self._look_like_rows(lines):
            return False
        # The lines are one row only if the table has other rows too.
        is_one_row = sum(map(bool, self._head)) > len(lines) + 1
        if self._remarks:
            how = "are read as one row" if is_one_row else "are read as rows of their own"
            self._remarks.add(
                "read with quotes that are ambiguous",
                f"{self._name}, line {number}: the {len(lines)} lines up to the closing quote {how}. "
                "If that is wrong, save the table as CSV with commas.",
            )
        return is_one_row

    def _unquoted(self, line: str, number: int) -> list[str] | None:
        if (has_quotes := '"' in line) and self._separator != "\t":
            return None
        cells = line.rstrip("\r").split(self._separator)
        if not has_quotes:
            return [cell.lstrip(" ") for cell in cells] if self._spaced else cells
        if len(cells) != self._n_tabs + 1 or (_ENDS_OPEN.fullmatch(line) and self._opens_cell(line, number)):
            return None
        return list(map(unquoted, cells))

    def _fed(self, taken: list[str]) -> Iterator[str]:
        """Feed the next lines to `csv`. Each is added to `taken`, which the caller empties between rows."""
        n_quotes = 0
        while (line := self._next_line()) is not None:
            n_quotes = line.count('"') + (n_quotes if taken else 0)
            taken.append(line)
            trimmed = line.rstrip("\r ")  # `csv` allows no space after a closing quote
            yield (trimmed if trimmed.endswith('"') and n_quotes % 2 == 0 else line) + "\n"

    def __iter__(self) -> Iterator[Row]:
        number = 1
        taken: list[str] = []
        reader = csv.reader(self._fed(taken), delimiter=self._separator, strict=True, skipinitialspace=self._spaced)
        while (line := self._next_line()) is not None:
            cells = self._unquoted(line, number) if line.strip("\r ") else []
            if cells is None:
                self._ahead.appendleft(line)
                try:
                    cells, line = next(reader), "\n".join(taken)
                except csv.Error:
                    raise InputError(
                        f"{self._name}, line {number}: a quoted cell is not closed before a separator. "
                        'Put the whole cell in quotes, and write " in it as "".'
                    ) from None
            yield number, cells, line
            number += len(taken) or 1
            taken.clear()


def _kinds_of_cells(line: str) -> set[tuple[int, str]]:
    """A line's cells as (column, text), with every number replaced by 0."""
    return {(i, re.sub(r"\d+", "0", cell)) for i, cell in enumerate(line.rstrip("\r").split("\t")) if cell}


def _grid(source: Source, options: ReadOptions, separator: str) -> Grid:
    sample: list[Row] = []
    with contextlib.suppress(InputError):  # the head may end inside a cell; a real fault is raised later
        sample.extend(_Rows(source.head, source, separator))

    def put(line: str, answer: str) -> str:
        return extended(line, separator + as_cell(answer))

    rows = iter(_Rows(source.lines(), source, separator, source.remarks))
    return Grid(source.name, _FORMATS[separator], sample, rows, put, True, options)


def best_grid(source: Source, options: ReadOptions) -> tuple[Grid, str]:
    """Choose the separator that gives known column names, or else the most regular rows."""
    start = [line for line in source.head[:100] if line.strip()]
    separators = [s for s in _FORMATS if any(s in line for line in start[:30])]
    if options.format == "tsv":
        separators = ["\t"]
    elif not separators or start[0].strip('"\r ').lower() in fields.TEXT_NAMES:
        separators = ["\t" if source.suffix == ".tsv" else ","]

    def merit(pair: tuple[Grid, str]) -> tuple[bool, bool, float, bool]:
        grid = pair[0]
        is_split = len(grid.names) > 1
        return is_split, grid.has_known_names, round(grid.regularity * is_split, 1), not _reads_as_prose(*pair)

    return max(((_grid(source, options, separator), separator) for separator in separators), key=merit)


def _reads_as_prose(grid: Grid, separator: str) -> bool:
    """Whether the separator is punctuation in prose. People write a space after it, and programs do not."""
    rows = [line for _, cells, line in grid.sample[max(grid.header, 0) :][:50] if len(cells) > 1 and '"' not in line]
    n_prose = sum(f"{separator} " in line or len(_THOUSANDS.findall(line)) == line.count(separator) for line in rows)
    return separator != "\t" and 2 * n_prose > len(rows)


def fits(grid: Grid, separator: str, suffix: str) -> bool:
    is_even = len(grid.names) > 1 and grid.n_rows > 0 and grid.regularity >= 0.8
    if suffix in SUFFIXES or grid.options.labelled:
        return grid.has_known_names or (is_even and (separator != "|" or grid.has_prose or grid.has_tags))
    if len(grid.names) < 2:
        return False
    if grid.has_known_names:
        if fields.named(grid.names, {"text"}) and fields.named(grid.names, {"label"}):
            return True
        return (is_even or len(grid.sample) == 1) and not _reads_as_prose(grid, separator)
    if not is_even or grid.regularity < 1 or grid.n_rows < 3 or _reads_as_prose(grid, separator):
        return False
    return grid.has_tags or ((separator == "\t" or suffix not in _PROSE_SUFFIXES) and _has_texts_and_keys(grid))


def _has_texts_and_keys(grid: Grid) -> bool:
    """Whether one column holds prose, with a header, ids or labels beside it. Clauses joined by a comma have none."""
    filled = [column for column in grid.columns if any(column)]  # an indented text has an empty cell before it
    others = [column for column in filled if not fields.is_prose(column)]
    return 0 < len(others) == len(filled) - 1 and (
        grid.header >= 0
        or grid.format == "TSV"
        or any(len(set(column)) < len(column) or all(re.search(r"\d", cell) for cell in column) for column in others)
    )


def may_be_columns(grid: Grid) -> bool:
    """Whether a table with tabs may be a CoNLL file, in which quotes mean nothing and no cell is empty."""
    if grid.has_prose or grid.sentence_column is not None or (grid.has_sentence_cells and grid.has_known_names):
        return False
    lines = [line.strip() for _, cells, line in grid.sample if cells]
    if all(line[:1] == line[-1:] == '"' for line in lines) or any(line.startswith('""""\t') for line in lines):
        return False
    return grid.holds_tokens or not grid.has_known_names or bool(fields.named(grid.names, fields.WORD_NAMES))


def read_grid(grid: Grid, separator: str) -> Reading:
    reading = token_rows.read(grid) if grid.holds_tokens else document_rows.read(grid, separator)
    reading.layout = reading.layout and reading.layout._replace(separator=separator)
    return reading


def read(source: Source, options: ReadOptions) -> Reading:
    return read_grid(*best_grid(source, options))

"""CSV and TSV. Rows keep their own text, so that answers can be added without rewriting them."""

import collections
import contextlib
import csv
from collections.abc import Iterable, Iterator

from fewlabel.errors import InputError
from fewlabel.limits import MOST_LINE_CHARACTERS
from fewlabel.readers import document_rows, fields, token_rows
from fewlabel.readers.cells import as_cell, extended, unquoted
from fewlabel.readers.choices import Choices
from fewlabel.readers.files import Source
from fewlabel.readers.grid import Grid, Row
from fewlabel.readers.records import Reading

SUFFIXES = (".csv", ".tsv")
_FORMATS = {"\t": "TSV", ";": "CSV with semicolons", ",": "CSV", "|": "CSV with bars"}

csv.field_size_limit(MOST_LINE_CHARACTERS)


class _Rows:
    """`csv` reads the rows that hold quotes. Many TSVs, though, are unquoted, and it would join the rows between
    two stray quotes. So with tabs, a quote spans lines only if they are not whole rows already."""

    def __init__(self, lines: Iterable[str], name: str, separator: str, head: list[str]) -> None:
        self._lines, self._name, self._separator = iter(lines), name, separator
        self._ahead: collections.deque[str] = collections.deque()
        split = [line for line in head[:100] if separator in line]
        self._spaced = separator != "\t" and all(f"{separator} " in line for line in split)  # as people type it
        widths = collections.Counter(line.count("\t") for line in split if '"' not in line)
        self._n_tabs = widths.most_common(1)[0][0] if widths else split[0].count("\t") if split else 0

    def _next_line(self) -> str | None:
        return self._ahead.popleft() if self._ahead else next(self._lines, None)

    def _whole_row_follows(self) -> bool:
        while not (self._ahead and self._ahead[-1].strip()):
            if (line := next(self._lines, None)) is None:
                return True
            self._ahead.append(line)
        return self._ahead[-1].count("\t") >= self._n_tabs

    def _unquoted(self, line: str) -> list[str] | None:
        if (has_quotes := '"' in line) and self._separator != "\t":
            return None
        cells = line.rstrip("\r").split(self._separator)
        if not has_quotes:
            return [cell.lstrip(" ") for cell in cells] if self._spaced else cells
        if len(cells) != self._n_tabs + 1:
            return None
        if cells[-1].startswith('"') and cells[-1].count('"') % 2 and not self._whole_row_follows():
            return None
        return list(map(unquoted, cells))

    def _fed(self, taken: list[str]) -> Iterator[str]:
        """The next lines for `csv`. Each is added to `taken`, which the caller empties between rows."""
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
            cells = self._unquoted(line) if line.strip("\r ") else []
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


def _grid(source: Source, choices: Choices, separator: str) -> Grid:
    sample: list[Row] = []
    with contextlib.suppress(InputError):  # the head may end inside a cell; a real fault comes up in its turn
        sample.extend(_Rows(source.head, source.name, separator, source.head))

    def put(line: str, answer: str) -> str:
        return extended(line, separator + as_cell(answer))

    rows = iter(_Rows(source.lines(), source.name, separator, source.head))
    return Grid(source.name, _FORMATS[separator], sample, rows, put, True, choices)


def best_grid(source: Source, choices: Choices) -> tuple[Grid, str]:
    """The table under the separator that gives known names, or else the most even rows."""
    start = [line for line in source.head[:100] if line.strip()]
    separators = [s for s in _FORMATS if any(s in line for line in start[:30])]
    if choices.format == "tsv":
        separators = ["\t"]
    elif not separators or start[0].strip('"\r ').lower() in fields.TEXT_NAMES:
        separators = ["\t" if source.suffix == ".tsv" else ","]

    def merit(pair: tuple[Grid, str]) -> tuple[bool, bool, float, bool]:
        grid = pair[0]
        is_split = len(grid.names) > 1
        return is_split, grid.has_known_names, round(grid.regularity * is_split, 1), not _reads_as_prose(*pair)

    return max(((_grid(source, choices, separator), separator) for separator in separators), key=merit)


def _reads_as_prose(grid: Grid, separator: str) -> bool:
    """Programs write no space after a separator, and people do."""
    rows = [line for _, cells, line in grid.sample[max(grid.header, 0) :][:50] if len(cells) > 1 and '"' not in line]
    return separator != "\t" and 2 * sum(f"{separator} " in line for line in rows) > len(rows)


def fits(grid: Grid, separator: str, suffix: str) -> bool:
    is_even = len(grid.names) > 1 and grid.n_rows > 0 and grid.regularity >= 0.8
    if suffix in SUFFIXES or grid.choices.labelled:
        return grid.has_known_names or (is_even and (separator != "|" or grid.has_prose or grid.has_tags))
    if len(grid.names) < 2:
        return False
    if grid.has_known_names:
        if fields.named(grid.names, {"text"}) and fields.named(grid.names, {"label"}):
            return True
        return (is_even or len(grid.sample) == 1) and not _reads_as_prose(grid, separator)
    if not is_even or grid.regularity < 1 or grid.n_rows < 3 or _reads_as_prose(grid, separator):
        return False
    return grid.has_tags or ((separator == "\t" or suffix != ".txt") and sum(map(fields.is_prose, grid.columns)) == 1)


def may_be_columns(grid: Grid) -> bool:
    """Whether a table with tabs may be a CoNLL file, in which quotes mean nothing and no cell is empty."""
    if grid.has_prose or grid.sentence_column is not None:
        return False
    lines = [line.strip() for _, cells, line in grid.sample if cells]
    if all(line[:1] == line[-1:] == '"' for line in lines) or any(line.startswith('""""\t') for line in lines):
        return False
    return grid.holds_tokens or not grid.has_known_names or bool(fields.named(grid.names, fields.WORD_NAMES))


def read_grid(grid: Grid, separator: str) -> Reading:
    reading = token_rows.read(grid) if grid.holds_tokens else document_rows.read(grid, separator)
    reading.layout = reading.layout and reading.layout._replace(separator=separator)
    return reading


def read(source: Source, choices: Choices) -> Reading:
    return read_grid(*best_grid(source, choices))

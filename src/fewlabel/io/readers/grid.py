"""Header detection for any kind of table, and whether its rows are tokens or documents."""

import collections
import functools
import itertools
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from fewlabel.io.readers import fields
from fewlabel.io.readers.options import CLASSIFICATION, ReadOptions
from fewlabel.io.readers.records import Layout
from fewlabel.text import schemes

DOCUMENT_MARK = "-DOCSTART-"
_MAX_TITLE_ROWS = 30
_TEXT_NAMES, _LABEL_NAMES = fields.TEXT_NAMES | fields.WORD_NAMES, fields.LABEL_NAMES | fields.TAG_NAMES
_NOT_A_NAME = re.compile(r".{41}|(\S+ +){4}\S|[.!。]$|^[-\d.]+$", re.DOTALL)

Row = tuple[int, list[str], str]  # the number of its first line, its cells, and its own text


def is_blank(cells: list[str]) -> bool:
    return not "".join(cells).strip(" ")


def are_span_tags(values: Sequence[str]) -> bool:
    """Whether nearly all the values are span tags. A few may be typos, which get an error of their own later."""
    known = [value for value in map(str.strip, values) if value not in ("_", "?")]
    tags = [value for value in known if schemes.parse(value)]
    return len(tags) >= 0.8 * len(known) and any(tag == "O" or len(tag) > 2 for tag in tags)


def _are_lists(cells: list[str]) -> bool:
    return bool(cells) and all(cell.startswith(("['", '["', "[]")) and cell.endswith("]") for cell in cells)


def _are_tag_sequences(cells: list[str]) -> bool:
    return 2 * sum(" " in cell for cell in cells) > len(cells) and are_span_tags(" ".join(cells).split())


def _commonest(counts: Iterator[int]) -> int:
    return max(collections.Counter(counts).items(), key=lambda pair: pair[::-1], default=(0, 0))[0]


@dataclass
class Grid:
    """A table's rows of cells. `sample` repeats the first of `rows`, and `put` adds a prediction to a line.

    A `spreadsheet` may have empty cells, unlike a column file.
    """

    name: str
    format: str
    sample: list[Row]
    rows: Iterator[Row]
    put: Callable[[str, str], str]
    spreadsheet: bool
    options: ReadOptions

    @functools.cached_property
    def _filled_rows(self) -> list[list[str]]:
        return [cells for _, cells, _ in self.sample if not is_blank(cells)]

    @functools.cached_property
    def _usual_width(self) -> int:
        rows = self._filled_rows
        plain = rows if self.spreadsheet else [row for row in rows if not row[0].startswith(("#", DOCUMENT_MARK))]
        return _commonest(map(len, plain or rows[-1:]))

    @functools.cached_property
    def header(self) -> int:
        """The index of the header row, or -1 if there is none. Any rows above it are a title."""
        return next(itertools.chain(self._named_headers(), self._unnamed_headers()), -1)

    @functools.cached_property
    def header_cells(self) -> list[str] | None:
        return self.sample[self.header][1] if self.header >= 0 else None

    @functools.cached_property
    def has_known_names(self) -> bool:
        return any(True for _ in self._named_headers())

    @functools.cached_property
    def names(self) -> list[str]:
        """The columns' names, or their numbers if there is no header."""
        if self.header < 0:
            return [str(number) for number in range(1, self._usual_width + 1)]
        return [cell.strip() for cell in self.sample[self.header][1]]

    @functools.cached_property
    def _body(self) -> list[list[str]]:
        rows = (cells for _, cells, _ in self.sample[self.header + 1 :])
        return [cells for cells in rows if not is_blank(cells) and cells[0] != DOCUMENT_MARK]

    @functools.cached_property
    def columns(self) -> list[Sequence[str]]:
        """The sample's cells below the header, by column."""
        width = len(self.names)
        rows = [row[:width] for row in self._body if len(row) >= width and is_blank(row[width:])]
        return list(zip(*rows, strict=True)) or [()] * width

    @property
    def n_rows(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def regularity(self) -> float:
        """The share of the sample's rows that have the usual number of cells."""
        n_rows = sum(self.spreadsheet or len(row) == len(self.names) or row[0][0] != "#" for row in self._body)
        return self.n_rows / n_rows if n_rows else 1

    @functools.cached_property
    def n_breaks(self) -> int:
        """How often a blank row follows a filled one, below the header."""
        blank = [is_blank(cells) for _, cells, _ in self.sample[self.header + 1 :]]
        return sum(after and not before for before, after in itertools.pairwise(blank))

    @functools.cached_property
    def has_tags(self) -> bool:
        """Whether a column beside the words holds span tags, or the model's tags."""
        # "." may be a tag, but tokenised text also ends in it.
        tags = {tag for tag in self.options.tags if tag[:1].isalnum()}
        if any(are_span_tags(c) or 2 * sum(cell in tags for cell in c) > len(c) for c in self.columns[1:]):
            return True
        return len(self.columns) > 1 and set(self.columns[0]) != {"O"} and are_span_tags(self.columns[0])

    @functools.cached_property
    def has_prose(self) -> bool:
        return any(map(fields.is_prose, self.columns))

    @property
    def sentence_column(self) -> int | None:
        """In a table of tokens, the column that numbers the sentences."""
        if self.header >= 0:
            found = [i for i in fields.named(self.names, fields.SENTENCE_NAMES) if not fields.is_prose(self.columns[i])]
            return found[0] if found and (self.has_tags or fields.named(self.names, fields.WORD_NAMES)) else None
        if (
            len(self.names) < 3
            or self.n_breaks > 1
            or not all(cell.isdecimal() or not cell for cell in self.columns[0])
        ):
            return None
        runs = [number for number, _ in itertools.groupby(filter(None, self.columns[0]))]
        return 0 if 0 < len(runs) == len(set(runs)) <= self.n_rows / 2 else None

    @property
    def has_short_cells(self) -> bool:
        """Whether the first cells could be tokens. Scripts without spaces are judged by length."""
        words = self.columns[0] if self.columns else ()
        fitting = sum(
            " " not in word.strip() and len(word) <= (5 if fields.is_unspaced(word) else 40) for word in words
        )
        return bool(words) and fitting >= 0.8 * len(words)

    @functools.cached_property
    def has_sentence_cells(self) -> bool:
        """Whether a cell holds a whole sentence: its tokens as a list, or its tags with spaces between them."""
        columns = [[text for cell in column[:200] if (text := cell.strip())] for column in self.columns]
        words = [columns[i] for i in fields.named(self.names, fields.WORD_NAMES)] or columns
        return self.spreadsheet and (any(map(_are_lists, words)) or any(map(_are_tag_sequences, columns)))

    @property
    def holds_tokens(self) -> bool:
        if self.options.task == CLASSIFICATION or self.has_sentence_cells:
            return False
        if self.sentence_column is not None and fields.named(self.names, fields.WORD_NAMES):
            return True
        if self.has_prose:
            return False
        if self.has_tags:
            return True
        if fields.named(self.names, fields.WORD_NAMES) and fields.named(self.names, fields.TAG_NAMES - {"label"}):
            return True
        # A few empty rows among one-word texts do not make sentences.
        fewest = max(3, self.n_rows / 50) if fields.named(self.names, fields.TEXT_NAMES) else 2
        return self.has_short_cells and fewest <= self.n_breaks <= self.n_rows / 2

    def take_heading(self) -> Layout:
        """Consume the title and the header, and return the layout that they show."""
        lines = [line for _, _, line in itertools.islice(self.rows, self.header + 1)]
        return Layout(self.put, tuple(lines[:-1]), lines[-1], tuple(self.names)) if lines else Layout(self.put)

    @functools.cached_property
    def _name_rows(self) -> list[tuple[int, set[str]]]:
        """Those of the first rows whose cells have the form of column names."""
        found = []
        for index, (_, cells, _) in enumerate(self.sample[:_MAX_TITLE_ROWS]):
            if self.spreadsheet or len(cells) == self._usual_width:
                names = [cell.strip() for cell in cells if cell.strip()]
                if names and 2 * sum(bool(_NOT_A_NAME.search(name)) for name in names) < len(names):
                    found.append((index, set(map(fields.plain_name, names))))
        return found

    def _named_headers(self) -> Iterator[int]:
        columns = (self.options.text_column, self.options.label_column)
        asked = {fields.plain_name(str(name)) for name in columns if name is not None and not fields.is_number(name)}
        listed = {fields.plain_name(part) for name in columns for part in map(str, fields.split(name))}
        rows = self._name_rows
        yield from (index for index, names in rows if asked and (asked <= names or listed <= names))
        yield from (index for index, names in rows if names & _TEXT_NAMES and names & _LABEL_NAMES)
        if not self.spreadsheet:
            return
        for index, names in rows:
            alone = "text" in names and (len(names) > 1 or index == 0 or self._usual_width == 1)
            if (alone or (index in self._starts and names & (_TEXT_NAMES | _LABEL_NAMES))) and self._is_unique(index):
                yield index

    def _unnamed_headers(self) -> Iterator[int]:
        """Find headers with unknown names, which stand out by being short above prose, or words above numbers."""
        for index, names in self._name_rows if self.spreadsheet else ():
            if index in self._starts and len(names) > 1 and self._is_unique(index):
                pairs = [(cell.strip(), self._below(index, i)) for i, cell in enumerate(self.sample[index][1])]
                if not any(_NOT_A_NAME.search(cell) for cell, _ in pairs) and any(_stands_out(*p) for p in pairs):
                    yield index

    @functools.cached_property
    def _starts(self) -> list[int]:
        """The rows where a table could begin: the first with several cells, or one after a blank row."""
        sizes = [sum(bool(cell.strip()) for cell in cells) for _, cells, _ in self.sample]
        enough = min(2, _commonest(filter(None, sizes)))
        full = [index for index, size in enumerate(sizes[:_MAX_TITLE_ROWS]) if size >= enough]
        return [index for n, index in enumerate(full) if n == 0 or (n <= 4 and not sizes[index - 1])]

    def _below(self, index: int, column: int) -> list[str]:
        heading = self.sample[index][1]
        rows = (cells for _, cells, _ in self.sample[index + 1 :] if cells != heading and column < len(cells))
        return [cell for cells in rows if (cell := cells[column].strip())]

    def _is_unique(self, index: int) -> bool:
        """Whether no name recurs in its column, as a label would. A column of words or texts may hold anything."""
        cells = [cell.strip() for cell in self.sample[index][1][:50]]
        return not any(
            cell in self._below(index, i) and fields.plain_name(cell) not in fields.WORD_NAMES | {"text"}
            for i, cell in enumerate(cells)
        )


def _stands_out(name: str, cells: list[str]) -> bool:
    if len(cells) < 2 or not name:
        return False
    if fields.is_prose(cells):
        return name.count(" ") < 2 and 2 * len(name) < statistics.median(map(len, cells))
    return all(map(fields.is_number, cells))

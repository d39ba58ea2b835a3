"""Column files: a token a line, its word first and its tag last, and a blank line after each sentence."""

import collections
import itertools
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from fewlabel import schemes
from fewlabel.errors import InputError
from fewlabel.readers.files import PathLike, name_of, read_text

_DOCUMENT_MARK = "-DOCSTART-"
_COMMENT = re.compile(r"#\s*[\w.-]+(?: [\w.-]+)? = ")
_WORD_HEADINGS = {"word", "words", "token", "tokens", "form"}
_TAG_HEADINGS = {
    "tag",
    "tags",
    "label",
    "labels",
    "ner",
    "ner_tag",
    "ner_tags",
    "entity",
    "chunk",
    "pos",
    "upos",
    "xpos",
}
_SAMPLE_LINES = 2000
_MOST_TITLE_LINES = 10


def _cells(line: str, separator: str) -> list[str]:
    """In a file with tabs a token may hold spaces, or be one. `str.split()` would also cut at no-break spaces."""
    line = line.lstrip("\t").rstrip("\t ")
    if separator == "\t" and "\t" in line:
        return [cell.strip(" ") or cell for cell in line.split("\t")]
    return [cell for cell in line.replace("\t", " ").split(" ") if cell]


def _layout(lines: list[str]) -> tuple[str, list[list[str]]]:
    """The separator, and the cells of the first lines that are not blank."""
    sample = list(itertools.islice((line for line in lines if line.strip("\t ")), _SAMPLE_LINES))
    separator = "\t" if 2 * sum("\t" in line.strip("\t") for line in sample) > len(sample) else " "
    return separator, [_cells(line, separator) for line in sample]


def _usual_width(rows: list[list[str]]) -> tuple[int, int]:
    """The commonest count of cells, and how many rows have it."""
    widths = collections.Counter(len(row) for row in rows if not row[0].startswith(("#", _DOCUMENT_MARK)))
    return widths.most_common(1)[0] if widths else (len(rows[-1]) if rows else 0, 0)


def looks_like_columns(text: str, tags: Collection[str], is_one_token: Callable[[str], bool]) -> bool:
    """Whether text to be tagged is a column file, and not a text a line."""
    lines = text.split("\n", 2 * _SAMPLE_LINES)[: 2 * _SAMPLE_LINES]
    separator, rows = _layout(lines)
    rows = [row for row in rows if not _COMMENT.match(" ".join(row))]
    width, n_usual = _usual_width(rows)
    if width > 1 and 2 * sum(row[-1] in tags for row in rows) > len(rows):
        return True
    if len(rows) < 2 or n_usual < 0.8 * len(rows) or sum(is_one_token(row[0]) for row in rows) < 0.6 * len(rows):
        return False
    n_sentences = sum(1 for line, after in itertools.pairwise(lines[:-1]) if line.strip() and not after.strip())
    return width == 1 or separator == "\t" or (len(rows) >= 5 and 0 < n_sentences <= len(rows) / 2)


@dataclass(frozen=True)
class ColumnFile:
    name: str
    lines: list[str]
    separator: str
    width: int
    sentences: list[list[str]]
    last_column: list[list[str]]
    first_lines: list[int]  # per sentence, the index of its first line
    other_rows: dict[int, str]  # rows that are not tokens, and what they get in a new column

    @classmethod
    def parse(cls, text: str, name: str) -> "ColumnFile":
        lines = text.removesuffix("\n").split("\n") if text else []
        separator, sample = _layout(lines)
        width, _ = _usual_width(sample)
        file = cls(name, lines, separator, width, [], [], [], {})
        header = _header(lines, separator)
        if header >= 0:
            file.other_rows[header] = "prediction"
        words: list[str] = []
        for index in range(header + 1, len(lines)):
            line = lines[index]
            cells = line.split(separator)
            if len(cells) != width or "" in cells or (" " if separator == "\t" else "\t") in line:
                cells = _cells(line, separator)
            if not cells or cells[0] == _DOCUMENT_MARK:
                words = []
                if cells:
                    file.other_rows[index] = "O"
            elif not words and cells[0].startswith("#") and (len(cells) != width or _COMMENT.match(line)):
                pass  # a comment; anywhere else, and in any other form, # is a token
            elif len(cells) != width:
                raise InputError(
                    f"{name}, line {index + 1}: found {len(cells)} column{'s' * (len(cells) > 1)}, but most rows have "
                    f"{width}. Give every token the same columns, with a blank line between sentences."
                )
            else:
                if not words:
                    file.sentences.append(words := [])
                    file.last_column.append(tags := [])
                    file.first_lines.append(index)
                words.append(cells[0])
                tags.append(cells[-1])
        return file

    def labelled(self) -> tuple[list[list[str]], list[list[str]]]:
        """The sentences and their tags, having checked that there are some."""
        if not self.sentences:
            raise InputError(f"{self.name}: holds no sentences. Put a token and its tag on each line.")
        if self.width < 2:
            raise InputError(
                f"{self.name}, line {self.first_lines[0] + 1}: found one column, so there are no tags. "
                "Use a space or a tab as the separator between each token and its tag."
            )
        if bad := schemes.bad_tag(self.last_column):
            raise InputError(f"{self.name}, line {self.first_lines[bad.sentence] + bad.token + 1}: {bad.message}")
        return self.sentences, self.last_column

    def with_column(self, tags: list[list[str]]) -> Iterator[str]:
        """The file's lines, each row with one more cell."""
        added = dict(self.other_rows)
        for first, row in zip(self.first_lines, tags, strict=True):
            added.update(enumerate(row, first))
        for index, line in enumerate(self.lines):
            yield line.rstrip("\t ") + self.separator + added[index] if index in added else line


def _header(lines: list[str], separator: str) -> int:
    """The index of a row of column names, with at most a title above it, or -1."""
    for index, line in enumerate(lines[:_MOST_TITLE_LINES]):
        cells = _cells(line, separator)
        if len(cells) > 1 and schemes.parse(cells[-1]):
            break
        if len(cells) > 1 and cells[0].lower() in _WORD_HEADINGS and cells[-1].lower() in _TAG_HEADINGS:
            return index
    return -1


def read_columns(path: PathLike, encoding: str | None = None) -> tuple[list[list[str]], list[list[str]]]:
    """The sentences and tags of a column file, which may be compressed: `Tagger().fit(*read_columns(path))`."""
    return ColumnFile.parse(read_text(path, encoding), name_of(path)).labelled()

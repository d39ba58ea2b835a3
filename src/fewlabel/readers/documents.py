"""Documents in JSONL, CSV and TSV files, under the names `text` and `label`."""

import csv
import io
import json
import logging
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fewlabel.errors import InputError
from fewlabel.readers.files import PathLike, name_of, read_text

Label = str | int | bool

_SEPARATORS = "\t,;|"
_MAX_TITLE_LINES = 30
_LONGEST_TOKEN_ROW = 16
_TABLE_NAME = re.compile(r"\.(csv|tsv|jsonl|ndjson|json)(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_OBJECT = re.compile(r'\s*(\{\s*"|\[\s*\{)')
_QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')
_WHOLE_NUMBER = re.compile(r"-?\d+(\.0)?")

_log = logging.getLogger(__name__)
csv.field_size_limit(2**31 - 1)


@dataclass(frozen=True)
class Table:
    """`records` are the rows as they were: lists of cells under `header`, or with no `separator`, objects."""

    name: str
    records: list[Any]
    lines: list[int]
    texts: list[str]
    header: list[str]
    separator: str | None

    def labels(self) -> list[Label | None]:
        """Each row's label, or None where it is empty."""
        if self.separator is None:
            values = [_field(record, "label") for record in self.records]
        else:
            column = _column(self.header, "label", self.name)
            values = [record[column] for record in self.records]
        labels = [_label(value, f"{self.name}, line {n}") for value, n in zip(values, self.lines, strict=True)]
        given = {label for label in labels if label is not None}
        if not given:
            raise InputError(f"{self.name}: no row has a label. Put each text's class under the name `label`.")
        if not any(isinstance(label, str) for label in given):
            return labels
        self._point_out_lookalikes(labels)
        # Data frames write 1 as 1.0 when the column has empty cells.
        ending = ".0" if all(_WHOLE_NUMBER.fullmatch(str(label)) for label in given) else ""
        return [None if label is None else str(label).removesuffix(ending) for label in labels]

    def _point_out_lookalikes(self, labels: list[Label | None]) -> None:
        spellings: dict[str, str] = {}
        for label in (label for label, _ in Counter(labels).most_common() if isinstance(label, str)):
            plain = "".join(unicodedata.normalize("NFKC", label).casefold().split()).rstrip(".")
            if (usual := spellings.setdefault(plain, label)) != label:
                _log.warning(
                    f"{self.name}, line {self.lines[labels.index(label)]}: the label {label!r} looks like {usual!r}, "
                    "but counts as another class. If they are one, spell them alike."
                )

    def split(self) -> tuple[list[str], list[Label], list[str]]:
        """The labelled texts, their labels, and the texts with no label."""
        rows = list(zip(self.texts, self.labels(), strict=True))
        return (
            [text for text, label in rows if label is not None],
            [label for _, label in rows if label is not None],
            [text for text, label in rows if label is None],
        )


def holds_documents(path: PathLike, text: str) -> bool:
    """Whether labelled data is for a classifier. Columns of tokens can be a TSV too, and have the same header."""
    lines = text[:100_000].strip().split("\n")
    rows = [line.strip() for line in lines if line.strip()]
    if 2 * sum("\t" in row for row in rows) <= len(rows):
        return is_table("" if ".tsv" in Path(path).suffixes else path, text)
    if 2 * sum(row.count(" ") > 2 for row in rows) > len(rows):
        return True
    like_sentences = len(rows) < len(lines) and statistics.median(map(len, rows)) <= _LONGEST_TOKEN_ROW
    return is_table("", text) and not like_sentences


def is_table(path: PathLike, start: str) -> bool:
    """Whether a file that begins with `start` is a table, by its name or else by its first lines."""
    if _TABLE_NAME.search(Path(path).name):
        return True
    lines = _first_lines(start.lstrip())
    if re.match(r'\{.*"text"\s*:', lines[0], re.IGNORECASE):
        return True
    number, _, names = _find_header(lines) or (0, "", [])
    # Prose can have the word between commas, so more than that is needed.
    return "label" in map(_name, names) or (number == 0 and len(names) > 1 and " " not in "".join(names))


def read_table(path: PathLike, encoding: str | None = None) -> Table:
    return parse_table(read_text(path, encoding), name_of(path))


def parse_table(text: str, name: str) -> Table:
    lines = _first_lines(text)
    if not _OBJECT.match(text) and (header := _find_header(lines)):
        return _parse_cells(text, name, *header)
    if any(map(_OBJECT.match, [text, *lines])):
        return _parse_objects(text, name)
    start = f"begins {text.lstrip()[:60]!r}" if text.strip() else "is empty"
    raise InputError(
        f"{name}: no header row names a `text` column; the file {start}. "
        "Name the documents' column `text`, and the classes' `label`."
    )


def _first_lines(text: str) -> list[str]:
    return text[:100_000].split("\n")[:_MAX_TITLE_LINES]


def _name(cell: str) -> str:
    return cell.strip().lower()


def _field(record: dict[str, Any], wanted: str, missing: object = None) -> Any:
    return record.get(wanted, next((value for key, value in record.items() if _name(key) == wanted), missing))


def _label(value: Any, place: str) -> Label | None:
    if isinstance(value, list) and len(value) <= 1:  # as annotation tools export it
        value = value[0] if value else None
    if isinstance(value, list | dict):
        raise InputError(f"{place}: the label is {json.dumps(value)[:60]}. Give each text one label.")
    if isinstance(value, float):
        return None if value != value else int(value) if value.is_integer() else str(value)
    return value.strip() or None if isinstance(value, str) else value


def _parse_objects(text: str, name: str) -> Table:
    table = Table(name, [], [], [], [], None)
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(f"{name}, line {number}: is not a JSON object. Write one whole object a line (JSONL).")
        if not isinstance(document := _field(record, "text", missing=False), str | None):
            raise InputError(
                f"{name}, line {number}: has no string under `text`; its keys are {list(record)[:10]}. "
                "Give the document that name."
            )
        table.records.append(record)
        table.lines.append(number)
        table.texts.append(document or "")
    return table


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """The index, separator and cells of the line that names `text`, and if possible `label` too."""
    headers = [
        (number, separator, cells)
        for number, line in enumerate(lines)
        if "text" in line.lower() and not _OBJECT.match(line)
        for separator in _SEPARATORS
        for cells in csv.reader([line], delimiter=separator, skipinitialspace=True)
        if "text" in map(_name, cells) and (len(cells) > 1 or separator == ",")
    ]
    return max(headers, key=lambda header: "label" in map(_name, header[2]), default=None)


def _column(header: list[str], wanted: str, name: str) -> int:
    columns = [column for column, cell in enumerate(header) if _name(cell) == wanted]
    if len(columns) != 1:
        raise InputError(f"{name}: needs exactly one column named `{wanted}`, but has {header[:12]}. Rename one.")
    return columns[0]


def _parse_cells(text: str, name: str, skipped: int, separator: str, header: list[str]) -> Table:
    table, column = Table(name, [], [], [], header, separator), _column(header, "text", name)
    n_named = max(i for i, cell in enumerate(header) if cell.strip()) + 1
    heading, _, body = text.split("\n", skipped)[skipped].partition("\n")
    spaced = f"{separator} " in heading  # as people type it
    for number, cells in _rows(body, separator, spaced, len(header), name, skipped + 2):
        if not "".join(cells).strip() or cells == header:
            continue
        if len(cells) < n_named or "".join(cells[len(header) :]).strip():
            raise InputError(
                f"{name}, line {number}: has {len(cells)} cells, but the header has {len(header)}. "
                f"Fill the row up, and put any text that holds {separator!r} in double quotes."
            )
        table.records.append((cells + [""] * len(header))[: len(header)])
        table.lines.append(number)
        table.texts.append(cells[column])
    return table


def _rows(
    body: str, separator: str, spaced: bool, width: int, name: str, first: int
) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, with the number of the line that it starts on."""
    if separator == "\t" and all(line.count("\t") == width - 1 for line in body.split("\n") if line.strip()):
        # Many such files are unquoted, and `csv` would join the rows between two stray quotes.
        for number, line in enumerate(body.split("\n"), first):
            cells = line.split("\t")
            yield (number, [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells])
        return
    reader = csv.reader(io.StringIO(body), delimiter=separator, strict=True, skipinitialspace=spaced)
    number = first
    try:
        for cells in reader:
            yield number, cells
            number = first + reader.line_num
    except csv.Error:
        raise InputError(
            f'{name}, line {number}: a quoted cell is not closed before a separator. Write " in it as "".'
        ) from None

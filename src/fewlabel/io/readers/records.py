"""Records: the common form that every file format is read into."""

import itertools
import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fewlabel.errors import InputError
from fewlabel.io.readers.files import Source
from fewlabel.limits import MAX_SENTENCE_TOKENS

Label = str | int | bool
UNKNOWN = ""  # the label of a mark over text that nobody has annotated
OVERLAPPING = "Spans that overlap, of which the longer is kept (or else the first)"
_CASES_SHOWN, _SPANS_SHOWN = 5, 200

_log = logging.getLogger(__name__)


class NoLabel(tuple[Label, ...]):
    """A row of zeros, which says that no label applies. An empty list may instead be a text that nobody has read."""


class Mark(NamedTuple):
    """A labelled span. Offsets count code points from 0, and the end is excluded."""

    start: int
    end: int
    label: str
    place: str


class Lines(NamedTuple):
    """A record's lines in its file, from line `first`. Each slot is the index of a line that takes a prediction."""

    first: int
    lines: list[str]
    slots: list[int]
    rows: Sequence[Sequence[str]] = ()  # in a spreadsheet, the cells of each slot


class Object(NamedTuple):
    """A record's JSON object. `line` is its source text, if it had a line to itself."""

    fields: dict[str, Any]
    line: str | None


class Sentence(list[Any]):
    """A list of tokens that knows its document. Neighbouring sentences with an equal `document` are read together."""

    __slots__ = ("document", "tokenizer")
    document: Hashable
    tokenizer: Any  # the one that cut it from a text, if any, so that a tagger trained on it can cut new text alike

    @classmethod
    def of(cls, tokens: Iterable[Any], document: Hashable, tokenizer: Any = None) -> "Sentence":
        sentence = cls(tokens)
        sentence.document, sentence.tokenizer = document, tokenizer
        return sentence


@dataclass(slots=True)
class Record:
    """A text with a `label` or `marks`, or `tokens` with `tags`, where None is an unknown tag.

    A record with neither text nor tokens carries only lines to be copied, such as blank ones.
    """

    place: str
    text: str | None = None
    label: Label | tuple[Label, ...] | None = None
    marks: list[Mark] | None = None
    tokens: list[str] | None = None
    tags: list[Any] | None = None
    original: Lines | Object | Path | None = None  # a path, if the record is a whole file
    cells: list[Sequence[str | None] | None] | None = None  # per feature column and token; None where absent
    document: Hashable = None  # the same for all records of a document, if the file marks documents

    @classmethod
    def of(cls, item: "str | Sequence[Any] | Record", index: int) -> "Record":
        """Make a record from a text, or from a list of tokens."""
        if isinstance(item, Record | str):
            return item if isinstance(item, Record) else cls(f"item {index}", item)
        return cls(f"item {index}", tokens=list(item), document=getattr(item, "document", None))

    def as_tokens(self) -> list[Any]:
        """The tokens as words or, if there are feature columns, as tuples."""
        tokens: list[Any] = self.tokens or []
        if self.cells and any(self.cells):
            tokens = list(zip(tokens, *(column or itertools.repeat(None) for column in self.cells), strict=False))
        return tokens if self.document is None else Sentence.of(tokens, self.document)

    def as_text(self) -> str:
        return " ".join(self.tokens or ()) if self.text is None else self.text


class Notes(dict[str, list[str]]):
    """Warnings about the data, as a list of cases under each topic."""

    def add(self, topic: str, case: str) -> None:
        self.setdefault(topic, []).append(case)

    def log(self) -> None:
        """Warn of each topic, with its count and its first cases. More spans are listed, since each needs a repair."""
        for topic, cases in self.items():
            n_shown = _SPANS_SHOWN if topic.startswith("Spans") else _CASES_SHOWN
            _log.warning(f"Warning: {topic} ({len(cases):,}):")
            for case in cases[:n_shown]:
                _log.warning(f"  {case}")
            if len(cases) > n_shown:
                _log.warning(f"  and {len(cases) - n_shown:,} more, which are in fewlabel.read(path).notes")

    def add_unread(self, file: str, name: str, chosen: Sequence[str]) -> None:
        self.add(
            "Other answers or columns, which are not read (--label-column chooses the labels)",
            f"{file}: {brief(name)}, as the labels are taken from {', '.join(map(brief, chosen))}",
        )


class Layout(NamedTuple):
    """How predictions are written back into a file of rows. `put` returns a line with a prediction added."""

    put: Callable[[str, str], str]
    title: tuple[str, ...] = ()  # the lines above the header
    header: str | None = None
    names: tuple[str, ...] = ()
    separator: str | None = None  # set only for a spreadsheet


@dataclass
class Reading:
    """A file as a stream of records. `description` names its format and the columns that are read."""

    description: str
    records: Iterator[Record]
    notes: Notes = field(default_factory=Notes)
    layout: Layout | None = None
    is_array: bool = False  # whether the file is a JSON array
    blocks: Iterator[str] | None = None  # for plain text: many lines at a time, in place of `records`
    features: Sequence[str] = ()  # the names of the feature columns that are read
    spare: Sequence[str] = ()  # the names of the columns that could be features
    text_column: int | str | None = None  # the index of the column, or the key, with the texts or words
    types: Mapping[str, str] = field(default_factory=dict)  # a Parquet file's column types, as DuckDB names them
    source: Source | None = None  # None for a folder

    def with_features(self, names: Sequence[str], features: Sequence[int | None], spare: Sequence[int]) -> "Reading":
        self.features, self.spare = ([names[i] for i in part if i is not None] for part in (features, spare))
        return self


def text_of(item: Any, name: str = "X") -> str:
    """A text as it is, or a token list's words joined by spaces. A token may be a word with its feature columns."""
    if isinstance(item, str):
        return item
    if not isinstance(item, Mapping):
        with suppress(TypeError, LookupError):
            return " ".join([token if isinstance(token, str) else token[0] for token in item])
    raise InputError(f"{name} holds {item!r:.60}. Each item must be a text or a list of tokens.")


def check_length(n_tokens: int, place: str) -> None:
    if n_tokens > MAX_SENTENCE_TOKENS:
        raise InputError(
            f"{place}: the sentence is longer than the limit of {MAX_SENTENCE_TOKENS:,} tokens. "
            "Split it; in a column file, put a blank line between sentences."
        )


def brief(value: object) -> str:
    """Quote a value for a message, shortened and with control characters escaped."""
    shown = repr(value[:80] if isinstance(value, str) else value)
    return shown if len(shown) <= 70 else f"{shown[:66]}..."

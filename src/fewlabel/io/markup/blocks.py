"""The blocks of a page, as plain data. `blocks.html.j2` has a macro of the same name for each block."""

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

_LONGEST_NAME, _LONGEST_PIECE = 60, 400  # characters
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff01-\uff9f]")


def shortened(text: str, most: int = _LONGEST_NAME) -> str:
    """Cut out the middle of a long text. Both ends are kept, since long names often differ only at their ends."""
    return text if len(text) <= most else f"{text[: most * 2 // 3]} … {text[-(most // 3) :]}"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it keeps the capital of "F1"."""
    return text[:1].upper() + text[1:]


def percent(share: float | None) -> str:
    return "–" if share is None else f"{100 * share:.1f}"


def signed(share: float) -> str:
    """Format a difference between two shares in percentage points, with its sign."""
    return f"{100 * share:+z.1f}".replace("-", "−").replace("+0.0", "0.0")


class Text(NamedTuple):
    """A paragraph of our own words, in which `this` is code. The tone is "", "note", "missing" or "warning"."""

    text: str
    tone: str = ""


class Headline(NamedTuple):
    """A page's main finding. The tone is "good", "bad" or "unsure"."""

    text: str
    tone: str


class Tile(NamedTuple):
    caption: str
    value: str
    detail: str = ""


class Tiles(NamedTuple):
    tiles: Sequence[Tile]


class Bar(NamedTuple):
    """A table cell that is drawn as a bar or, given an interval, as a dot on a line. Values run from 0 to 1."""

    value: float
    low: float | None = None
    high: float | None = None


class Table(NamedTuple):
    """A table whose first `n_names` columns hold words, and whose other columns hold figures."""

    head: Sequence[str]
    rows: Sequence[Sequence[str | Bar]]
    n_names: int = 1

    def lines(self) -> list[str]:
        """The same table for a terminal, without its bars."""
        columns = [column for column in zip(self.head, *self.rows, strict=True) if not isinstance(column[-1], Bar)]
        padded = [
            [(cell.ljust if i < self.n_names else cell.rjust)(max(map(len, column))) for cell in column]
            for i, column in enumerate(columns)
        ]
        return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]


class Heatmap(NamedTuple):
    """A confusion matrix. The counts on the diagonal are right answers, and the others are errors."""

    corner: str
    names: Sequence[str]
    counts: Sequence[Sequence[int]]

    @property
    def most_wrong(self) -> int:
        return max((n for i, row in enumerate(self.counts) for j, n in enumerate(row) if i != j), default=0)


class TextRun(NamedTuple):
    """A stretch of text. With a label it is highlighted, in the colour of its tone or else of its label."""

    text: str
    label: str | None = None
    tone: str = ""

    @property
    def hue(self) -> int:
        return zlib.crc32(str(self.label).encode(errors="replace")) * 11 % 360


def pieces_of(text: str, marks: Iterable[tuple[int, int, str, str]]) -> list[TextRun]:
    """Split a text into plain and highlighted runs. `marks` are (start, end, label, tone), in order."""
    pieces, done = [], 0
    for start, end, label, tone in marks:
        pieces += [TextRun(text[done:start]), TextRun(text[start:end], label, tone)]
        done = end
    pieces.append(TextRun(text[done:]))
    return [piece._replace(text=shortened(piece.text, _LONGEST_PIECE)) for piece in pieces if piece.text or piece.label]


def joined(tokens: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """Join tokens into a text, and return each token's offsets too. Japanese and Chinese get no spaces."""
    text, extents = "", []
    for token in tokens:
        text += " " if text and not (_UNSPACED.match(text[-1]) and _UNSPACED.match(token)) else ""
        extents.append((len(text), len(text) + len(token)))
        text += token
    return text, extents


class Quote(NamedTuple):
    """A quotation of the user's text, with one line per labelling of it. A line's heading may be empty."""

    lines: Sequence[tuple[str, Sequence[TextRun]]]
    details: Sequence[str] = ()


class Card(NamedTuple):
    """One class: a line of its figures, lists of other classes with a count for each, and perhaps an example."""

    name: str
    figures: str
    lists: Sequence[tuple[str, Sequence[tuple[str, str]]]]
    example: Quote | None


class Words(NamedTuple):
    """A list of words for each label, with a remark on each word."""

    lists: Sequence[tuple[str, Sequence[tuple[str, str]]]]


class SideBySide(NamedTuple):
    blocks: Sequence[Any]


class Folded(NamedTuple):
    """Blocks that stay hidden until the summary is clicked."""

    summary: str
    blocks: Sequence[Any]


class Section(NamedTuple):
    """A titled group of blocks. `source` says which data its numbers come from."""

    title: str
    blocks: Sequence[Any]
    source: str = ""


class Heading(NamedTuple):
    title: str
    facts: Sequence[str]

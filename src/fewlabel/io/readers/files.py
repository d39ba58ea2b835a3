"""Streaming text from files and pipes, which may be compressed and in any common encoding."""

import functools
import itertools
import os
import re
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

from xopen import xopen

from fewlabel.errors import InputError
from fewlabel.io.readers import binary
from fewlabel.io.readers.decoding import BYTE_ORDER_MARKS, UNDECODED, TextDecoder
from fewlabel.io.readers.remarks import Remarks
from fewlabel.limits import MAX_LINE_CHARACTERS

STANDARD_INPUT = "-"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SYSTEM_FILES = {"Thumbs.db", "desktop.ini", "__MACOSX"}
_BLOCK_BYTES = 1 << 22
_HEAD_CHARACTERS, _HEAD_LINES = 1 << 20, 1000
_MAX_LINES_NAMED = 10
_UNDECODED_TO_LINE_END = re.compile(f"{UNDECODED}.*")
# A pipe's lines are handed on after this many seconds of silence. The first lines wait longer, since they decide the
# format.
_FIRST_PAUSE, _LATER_PAUSE = 0.5, 0.005

PathLike = str | os.PathLike[str]
OnBlock = Callable[[int], None]


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def suffix_of(path: PathLike) -> str:
    """A file's suffix in lower case, ignoring any suffix of compression."""
    path = Path(str(path).lower())
    return Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix


def size_of(path: PathLike) -> int:
    """The size on disk in bytes, or 0 for a pipe or a folder."""
    return Path(path).stat().st_size if str(path) != STANDARD_INPUT and Path(path).is_file() else 0


def files_under(entry: Path) -> list[Path]:
    """List a folder's files at any depth, without hidden ones. A file lists itself."""
    if str(entry) == STANDARD_INPUT or not entry.is_dir():
        return [entry]
    found = ((path, path.relative_to(entry).parts) for path in entry.rglob("*"))
    visible = (path for path, parts in found if not any(part[0] == "." or part in _SYSTEM_FILES for part in parts))
    return sorted(path for path in visible if path.is_file())


class Source:
    """An open file that is read once, though its start can be inspected first.

    With `lenient`, an undecodable byte becomes U+FFFD with a warning, instead of an error. With `live`, a pause in a
    pipe ends a block. `on_block` is called after each block, with the number of stored bytes that it took.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        lenient: bool = False,
        live: bool = False,
        on_block: OnBlock | None = None,
        remarks: Remarks | None = None,
    ) -> None:
        self.name, self.suffix = name_of(path), suffix_of(path)
        self._named, self._lenient, self._on_block = encoding, lenient, on_block
        self.remarks = remarks or Remarks()
        self._ended = False
        self._damaged_lines: list[int] = []
        with ExitStack() as stack, self._reading():
            self._stored: Any = (
                sys.stdin.buffer if str(path) == STANDARD_INPUT else stack.enter_context(Path(path).open("rb"))
            )
            self._file: Any = xopen(self._stored, "rb", threads=0)
            self.is_live = live and self._file is self._stored and not self._stored.seekable() and os.name == "posix"
            self._read_some = getattr(self._file, "read1" if self.is_live else "read")
            self.start = self._read(_FIRST_PAUSE)
            if self.is_live:  # bypass the buffer, since a thread that waits in it would block Python's exit
                self._read_some = getattr(self._file, "raw", self._file).read
            stack.callback(self._remark_on_damage)
            self.close = stack.pop_all().close

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each decompressor has error classes of its own
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"{self.name}: cannot be read ({reason}). Check the path and the file.") from error

    def _read(self, pause: float) -> bytes:
        parts: list[bytes] = []
        size = 0
        while size < _BLOCK_BYTES and not self._ended:
            parts.append(part := self._read_some(_BLOCK_BYTES))
            size, self._ended = size + len(part), not part
            if self.is_live and part.endswith(b"\n") and not select.select([self._file], [], [], pause)[0]:
                break
        return b"".join(parts)

    def chunks(self) -> Iterator[bytes]:
        """The decompressed bytes."""
        data, done = self.start, 0
        while data:
            yield data
            position = self._stored.tell() if self._stored.seekable() else done + len(data)
            if self._on_block:
                self._on_block(position - done)
            with self._reading():
                data, done = self._read(_LATER_PAUSE), position

    @property
    def encoding(self) -> str:
        """Python's name for the codec that the text is read with, such as `utf-8`, `utf-16` or `cp1252`."""
        _ = self.head  # this decodes the first block
        return self._decoder.encoding

    @property
    def has_bom(self) -> bool:
        """Whether the file starts with a byte order mark, as Excel's "CSV UTF-8" does."""
        return self.start.startswith(tuple(BYTE_ORDER_MARKS))

    @functools.cached_property
    def _decoder(self) -> TextDecoder:
        if not self.has_bom and (kind := binary.kind_of(self.start)):
            raise binary.BinaryFileError(self.name, kind)
        return TextDecoder(self.start, self._named, self._lenient)

    def _repaired(self, text: str, line: int) -> str:
        """Replace the undecoded bytes with U+FFFD, or refuse them. `text` starts on `line`."""
        position = 0
        for match in _UNDECODED_TO_LINE_END.finditer(text):
            line, position = line + text.count("\n", position, match.start()), match.start()
            if not self._lenient:
                raise InputError(
                    f"{self.name}, line {line}: has bytes that are not {self._decoder.encoding}, after "
                    f"{text[max(0, position - 20) : position].rpartition(chr(10))[2]!r}. "
                    "Correct the line, or name the right encoding with --encoding (in Python, encoding=)."
                )
            self._damaged_lines.append(line)
        return text.replace(UNDECODED, "\ufffd")

    def _remark_on_damage(self) -> None:
        if lines := self._damaged_lines:
            named = ", ".join(f"line {line}" for line in lines[:_MAX_LINES_NAMED])
            more = f" and {len(lines) - _MAX_LINES_NAMED:,} more" * (len(lines) > _MAX_LINES_NAMED)
            self.remarks.add(
                "read with U+FFFD for bytes that could not be decoded",
                f"{self.name}, {named}{more}: bytes that are not {self._decoder.encoding} are read as U+FFFD.",
            )

    def _texts(self) -> Iterator[str]:
        """Yield the text in pieces. Carriage returns stay, unless the file has no other kind of line end."""
        decoder, n_lines, n_characters, only_returns, told = self._decoder, 0, 0, None, "utf-8"
        for data in itertools.chain(self.chunks(), [b""]):
            text = decoder.decode(data, self._ended)
            if only_returns is None:
                text, only_returns = text.removeprefix("\ufeff"), "\n" not in text and "\r" in text
            text = text.replace("\r", "\n") if only_returns else text
            if UNDECODED in text:
                text = self._repaired(text, n_lines + 1)
            if (taken := decoder.encoding + decoder.caveat) != told:
                told, place = taken, f", line {n_lines + decoder.invalid_line}" * bool(decoder.invalid_line)
                remedy = "" if self.has_bom or self._named else " If that is wrong, name the encoding with --encoding."
                message = f"{self.name}{place}: is not UTF-8, so the file is read as {taken}.{remedy}"
                self.remarks.add(f"read as {taken}", message)
            first_end = text.find("\n")
            n_characters += len(text) if first_end < 0 else first_end
            if n_characters > MAX_LINE_CHARACTERS:
                raise InputError(
                    f"{self.name}, line {n_lines + 1}: is longer than the limit of {MAX_LINE_CHARACTERS:,} "
                    "characters. Break it into lines."
                )
            if first_end >= 0:
                n_lines, n_characters = n_lines + text.count("\n"), len(text) - text.rfind("\n") - 1
            yield text

    @functools.cached_property
    def _decoded(self) -> tuple[str, Iterator[str]]:
        texts = self._texts()
        return next(texts), texts

    @functools.cached_property
    def head(self) -> list[str]:
        """The first lines, from which the format is recognised."""
        text = self._decoded[0]
        *lines, rest = text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)
        is_whole = len(lines) < _HEAD_LINES and len(text) <= _HEAD_CHARACTERS
        return [*lines, rest] if rest and (is_whole or not lines) else lines

    def text(self) -> str:
        return "".join([self._decoded[0], *self._decoded[1]])

    def blocks(self) -> Iterator[str]:
        """Yield runs of whole lines, each without its last line feed."""
        unfinished: list[str] = []
        for text in itertools.chain(self._decoded[:1], self._decoded[1]):
            lines, newline, rest = text.rpartition("\n")
            if newline:
                yield "".join([*unfinished, lines])
                unfinished = []
            unfinished.append(rest)
        if last := "".join(unfinished):
            yield last

    def lines(self) -> Iterator[str]:
        """Split at line feeds only, since other separators occur inside tokens. Carriage returns are kept."""
        return itertools.chain.from_iterable(block.split("\n") for block in self.blocks())


def read_text(path: PathLike, encoding: str | None = None, remarks: Remarks | None = None) -> str:
    """Read a whole file, or standard input for `-`."""
    with closing(Source(path, encoding, remarks=remarks)) as source:
        return source.text()

"""Bytes to text, as a stream, for files and pipes that may be compressed and in any common encoding."""

import codecs
import functools
import io
import itertools
import os
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import Any

import charset_normalizer
from xopen import xopen

from fewlabel.errors import InputError
from fewlabel.limits import MOST_LINE_CHARACTERS

STANDARD_INPUT = "-"
# Given more to choose from, even just the Japanese ones, the detector misreads short UTF-8 such as "½ cup".
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_COMPRESSED = {".gz", ".bz2", ".xz", ".zst"}
_SYSTEM_FILES = {"Thumbs.db", "desktop.ini", "__MACOSX"}
_BLOCK_BYTES = 1 << 22
_HEAD_CHARACTERS, _HEAD_LINES = 1 << 20, 1000
# Seconds of silence after which a pipe's lines are handed on. The first lines settle the format, so they wait longer.
_FIRST_PAUSE, _LATER_PAUSE = 0.5, 0.005

PathLike = str | os.PathLike[str]
OnBlock = Callable[[int], None]


def name_of(path: PathLike) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def suffix_of(path: PathLike) -> str:
    """A file name's ending, in lower case and before any compression."""
    path = Path(str(path).lower())
    return Path(path.stem).suffix if path.suffix in _COMPRESSED else path.suffix


def size_of(path: PathLike) -> int:
    """In stored bytes, or 0 for a pipe or a folder."""
    return Path(path).stat().st_size if str(path) != STANDARD_INPUT and Path(path).is_file() else 0


def files_under(entry: Path) -> list[Path]:
    """A folder's files at any depth, without hidden ones; or the file itself."""
    if str(entry) == STANDARD_INPUT or not entry.is_dir():
        return [entry]
    found = ((path, path.relative_to(entry).parts) for path in entry.rglob("*"))
    visible = (path for path, parts in found if not any(part[0] == "." or part in _SYSTEM_FILES for part in parts))
    return sorted(path for path in visible if path.is_file())


class Source:
    """An open file that is read once, though its start can be looked at first.

    With `lenient`, a stray byte after the first block costs one character and not the run. With `live`, a pause in
    a pipe ends a block. `on_block` hears of each block that has been used up, with the stored bytes that it took.
    """

    def __init__(
        self,
        path: PathLike,
        encoding: str | None = None,
        lenient: bool = False,
        live: bool = False,
        on_block: OnBlock | None = None,
    ) -> None:
        self.name, self.suffix = name_of(path), suffix_of(path)
        self._encoding, self._lenient, self._on_block = encoding, lenient, on_block
        self._ended = False
        with ExitStack() as stack, self._reading():
            self._stored: Any = (
                sys.stdin.buffer if str(path) == STANDARD_INPUT else stack.enter_context(Path(path).open("rb"))
            )
            self._file: Any = xopen(self._stored, "rb", threads=0)
            self.is_live = live and self._file is self._stored and not self._stored.seekable() and os.name == "posix"
            self._read_some = getattr(self._file, "read1" if self.is_live else "read")
            self.start = self._read(_FIRST_PAUSE)
            if self.is_live:  # the buffer is empty now, and a thread that waited in it would hold up Python's exit
                self._read_some = getattr(self._file, "raw", self._file).read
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
        self._decoder()
        return codecs.lookup(self._encoding or "utf-8").name.replace("ascii", "utf-8").removesuffix("-sig")

    @property
    def has_bom(self) -> bool:
        """Whether the file starts with a byte order mark, as Excel's "CSV UTF-8" does."""
        return self.start.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))

    def _decoder(self) -> codecs.IncrementalDecoder:
        if self._encoding is None:
            sample = self.start
            if len(sample) >= _BLOCK_BYTES:  # stop between characters, and at an even length for the sake of UTF-16
                sample = sample[: (sample.rfind(b"\n") + 1 or sample.rfind(b" ") + 1) & ~1]
            match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
            if match is None:
                raise InputError(
                    f"{self.name}: is not text in UTF-8, UTF-16 or Windows-1252. "
                    "Name its encoding with --encoding (in Python, encoding=), such as cp932 or cp1251."
                )
            self._encoding = match.encoding
        try:
            io.TextIOWrapper(io.BytesIO(), self._encoding)  # refuses codecs that are not for text
        except LookupError:
            raise InputError(f"Unknown encoding {self._encoding!r}. Use a name such as utf-8 or latin-1.") from None
        return codecs.getincrementaldecoder(self._encoding)("replace" if self._lenient else "strict")

    def _texts(self) -> Iterator[str]:
        """The text in pieces. A carriage return stays, unless the file has no other kind of line end."""
        decoder, n_lines, n_characters, only_returns = self._decoder(), 0, 0, None
        for data in itertools.chain(self.chunks(), [b""]):
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                line = n_lines + data.count(b"\n", 0, getattr(error, "start", 0)) + 1
                raise InputError(
                    f"{self.name}, line {line}: is not {self._encoding}. Name the right encoding with --encoding."
                ) from None
            if only_returns is None:
                text, only_returns = text.removeprefix("\ufeff"), "\n" not in text and "\r" in text
            text = text.replace("\r", "\n") if only_returns else text
            first_end = text.find("\n")
            n_characters += len(text) if first_end < 0 else first_end
            if n_characters > MOST_LINE_CHARACTERS:
                raise InputError(
                    f"{self.name}, line {n_lines + 1}: is longer than the limit of {MOST_LINE_CHARACTERS:,} "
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
        """The first lines, to tell the format by."""
        text = self._decoded[0]
        *lines, rest = text[:_HEAD_CHARACTERS].split("\n", _HEAD_LINES)
        is_whole = len(lines) < _HEAD_LINES and len(text) <= _HEAD_CHARACTERS
        return [*lines, rest] if rest and (is_whole or not lines) else lines

    def text(self) -> str:
        return "".join([self._decoded[0], *self._decoded[1]])

    def blocks(self) -> Iterator[str]:
        """Runs of whole lines, each without its last line feed."""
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
        """Cut at line feeds only, since other separators occur inside tokens. A carriage return stays on its line."""
        return itertools.chain.from_iterable(block.split("\n") for block in self.blocks())


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole file, or standard input for `-`."""
    with closing(Source(path, encoding)) as source:
        return source.text()

"""Bytes to text, for files that may be compressed and in any common encoding. Line ends become `\\n`."""

import codecs
import io
import lzma
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import charset_normalizer
from xopen import xopen

from fewlabel.errors import InputError

STANDARD_INPUT = "-"
# Given more to choose from, even just the Japanese ones, the detector misreads short UTF-8 such as "½ cup".
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

PathLike = str | os.PathLike[str]


def name_of(path: PathLike) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[BinaryIO, BinaryIO]]:
    """The file as it is stored, and its bytes once decompressed."""
    try:
        with io.BytesIO(sys.stdin.buffer.read()) if path == STANDARD_INPUT else Path(path).open("rb") as stored:
            yield stored, xopen(stored, "rb", threads=0)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name_of(path)}: cannot be read ({reason}). Check the path and the file.") from error


def _decoder(sample: bytes, path: PathLike, encoding: str | None, errors: str) -> io.IncrementalNewlineDecoder:
    if encoding is None:
        match = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise InputError(
                f"{name_of(path)}: is not text in UTF-8, UTF-16 or Windows-1252. "
                "Name its encoding with --encoding (in Python, encoding=), such as cp932 or cp1251."
            )
        encoding = match.encoding
    try:
        return io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), translate=True)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}. Use a name such as utf-8 or latin-1.") from None


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """A whole file, or standard input for `-`."""
    with _opened(path) as (_, file):
        data = file.read()
    try:
        return _decoder(data, path, encoding, "strict").decode(data, final=True).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name_of(path)}, line {line}: is not {encoding}. Name the right encoding.") from None


def read_blocks(path: PathLike, size: int, encoding: str | None = None) -> Iterator[tuple[str, int]]:
    """Stream raw text as blocks of whole lines, each with the count of stored bytes that it took.

    The first block settles the encoding. A stray byte later on costs one character, not the run.
    """
    with _opened(path) as (stored, file):
        data = file.read(size)
        # The sample stops at a line end, and at an even length for the sake of UTF-16.
        sample = data if len(data) < size else data[: (data.rfind(b"\n") + 1 or data.rfind(b" ") + 1) & ~1]
        decoder = _decoder(sample, path, encoding, "replace")
        unfinished: list[str] = []
        done = 0
        while data:
            lines, newline, rest = decoder.decode(data).rpartition("\n")
            if newline:
                yield "".join([*unfinished, lines]).removeprefix("\ufeff"), stored.tell() - done
                unfinished, done = [], stored.tell()
            unfinished.append(rest)
            data = file.read(size)
        if last := "".join([*unfinished, decoder.decode(b"", final=True)]).removesuffix("\n"):
            yield last.removeprefix("\ufeff"), stored.tell() - done

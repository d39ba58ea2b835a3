"""`Corpus`, and streaming whatever else users pass as raw text."""

import copy
import glob
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from fewlabel import progress
from fewlabel.errors import InputError
from fewlabel.io.readers.binary import BinarySkipper
from fewlabel.io.readers.files import STANDARD_INPUT, PathLike, files_under, size_of
from fewlabel.io.readers.formats import brat
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import ColumnList, FeatureColumn, Format, Purpose, ReadOptions
from fewlabel.io.readers.records import Reading
from fewlabel.io.readers.remarks import Remarks
from fewlabel.io.readers.table_rows import is_frame

# A run's work folder may lie among the raw text. It is recognised by the start of its name and by a file in it.
WORK_PREFIX, WORK_MARK = "fewlabel-", "resumable"


def _is_work_folder(folder: Path) -> bool:
    return folder.name.startswith(WORK_PREFIX) and (folder / WORK_MARK).exists()


class Corpus:
    """Raw text in files, read as a stream and never held whole in memory.

    Parameters
    ----------
    *paths
        Files, folders and glob patterns. Files may be compressed with gzip, bzip2, xz or zstd. They hold plain
        text, or data in any format that `read` knows, whose labels are ignored. `-` is standard input.
        Binary files among them are skipped with a warning.
    tokenized
        The files hold one sentence per line, with spaces between the tokens. Otherwise they are prose.
    encoding
        For files that are not UTF-8 and have no byte order mark. Without it, their encoding is guessed and logged.
    format, text_column, sheet
        As for `read`. Needed only where a file's content is not enough.
    """

    # There is no __len__, since scikit-learn's searches would cut an argument that has a length into folds.

    def __init__(
        self,
        *paths: PathLike,
        tokenized: bool = False,
        encoding: str | None = None,
        format: Format = "auto",
        text_column: ColumnList | None = None,
        sheet: str | None = None,
    ) -> None:
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise InputError("Corpus takes one or more paths, as in Corpus('a.txt', 'b/') or Corpus(*paths).")
        self.paths, self.tokenized, self.options = (
            paths,
            tokenized,
            ReadOptions(format, text_column, sheet=sheet, encoding=encoding, purpose=Purpose.RAW),
        )
        self._remarks = Remarks()

    def __repr__(self) -> str:
        return f"Corpus({', '.join(repr(str(path)) for path in self.paths)}, tokenized={self.tokenized})"

    def entries(self) -> list[Path]:
        """The files and folders that the paths name."""
        entries: list[Path] = []
        for path in map(os.path.expanduser, self.paths):
            exists = path == STANDARD_INPUT or os.path.exists(path)  # noqa: PTH110
            matches = [path] if exists else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
            if not matches:
                raise InputError(
                    f"{path[:200]!r}: no raw text file matches. Check the path; text itself goes in a list."
                )
            entries += map(Path, matches)
        return entries

    def files(self) -> list[Path]:
        """List every file once, in a fixed order."""
        found = (files_under(entry) for entry in self.entries())
        files = (file for part in found for file in (brat.texts_among(part) if brat.fits(part) else part))
        return list({file.resolve(): file for file in files if not _is_work_folder(file.parent)}.values())

    def places(self) -> list[str]:
        """The paths, in a form that does not depend on the working folder."""
        return [str(Path(path).expanduser().absolute()) for path in self.paths]

    def stamp(self) -> object:
        """A value that changes whenever the text may have changed, or None if some of the text comes through a pipe."""
        files = self.files()
        if not all(file.is_file() and str(file) != STANDARD_INPUT for file in files):
            return None
        statuses = ((file.resolve(), file.stat()) for file in files)
        options = replace(self.options, tags=frozenset()), sorted(self.options.tags)
        return options, [(path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in statuses]

    def with_columns(self, columns: Sequence[FeatureColumn], tags: frozenset[str]) -> "Corpus":
        """A copy that also reads a model's feature columns, from the files that have them."""
        other = copy.copy(self)
        other.options = replace(self.options, feature_columns=columns, tags=tags)
        return other

    def readings(self) -> Iterator[tuple[Path, Reading]]:
        """Yield each file with its reading, which stays open until the next one is asked for."""
        files = self.files()
        skipper = BinarySkipper(len(files), self._remarks)
        with progress.task("Reading raw text", sum(map(size_of, files)), "B") as advance:
            for file in files:
                with skipper, opened(file, self.options, advance, self._remarks) as reading:
                    yield file, reading
        self._remarks.sum_up()

    def items(self) -> Iterator[str | Sequence[Any]]:
        """Yield texts and token lists. Plain text comes many lines at a time."""
        for _, reading in self.readings():
            if reading.blocks:
                yield from reading.blocks
            else:
                yield from (
                    record.as_tokens() or record.as_text() for record in reading.records if record.tokens or record.text
                )


Raw = Corpus | PathLike | Iterable[str] | Iterable[Sequence[Any]]


def as_source(raw: Raw, name: str = "raw") -> Corpus | Iterator[str | Sequence[str]]:
    """Return `raw` as a `Corpus`, or as an iterator over its texts and token lists."""
    if isinstance(raw, str | os.PathLike):
        return Corpus(raw)
    if isinstance(raw, Corpus):
        return raw
    if not isinstance(raw, Iterable):
        raise InputError(f"{name} is a {type(raw).__name__}. Pass a Corpus, a path, or texts or token lists.")
    refuse_table(raw, name)
    return _checked_items(raw, name)


def refuse_table(texts: object, name: str) -> None:
    """Refuse a data frame, which would iterate over its column names. An array passes, as rows of tokens."""
    if (is_frame(texts) or getattr(texts, "ndim", 1) != 1) and not isinstance(texts, np.ndarray):
        raise InputError(f"{name} is a table or a matrix, and the model reads text. Pass a column of texts.")


def _checked_items(items: Iterable[str | Sequence[str]], name: str) -> Iterator[str | Sequence[str]]:
    for index, item in enumerate(items):
        if isinstance(item, os.PathLike | Corpus) or (index == 0 and _names_files(item)):
            raise InputError(f"{name}[{index}] is the path {str(item)!r}, not text. Pass Corpus(*paths).")
        if not hasattr(item, "__len__"):
            raise InputError(f"{name}[{index}] is {item!r}. Each item must be a text or a list of tokens.")
        yield item


def _names_files(item: object) -> bool:
    if not isinstance(item, str) or len(item) > 1000 or "\0" in item:
        return False
    if os.path.isfile(item):  # noqa: PTH113 (pathlib raises on a long name)
        return True
    has_ending = item.endswith((".txt", ".gz", ".xz", ".bz2", ".zst"))
    is_pattern = "/" in item[1:] and "*" in item and "://" not in item
    return " " not in item and (has_ending or is_pattern)

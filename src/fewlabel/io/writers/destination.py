"""Output paths: the format that a name asks for, and writing there without losing a file.

An output that is an input, or lies among the inputs, is refused. Any other file in the way is kept under a numbered
name, unless its checksum (see `seal`) shows that it is the same command's own output, unchanged.
"""

import filecmp
import itertools
import logging
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from fewlabel.errors import InputError
from fewlabel.io.atomic import atomic_writer, check_destination, is_stream
from fewlabel.io.readers.files import COMPRESSED, STANDARD_INPUT, files_under, suffix_of
from fewlabel.io.writers import seal

FORMATS = {".csv": ".csv", ".tsv": ".tsv", ".xlsx": ".xlsx", ".parquet": ".parquet", ".json": ".json"}
FORMATS |= {".jsonl": ".jsonl", ".ndjson": ".jsonl"}
_NEVER_WRITTEN = (".xlsm", ".xlsb", ".xls", ".ods", ".zip")
_MODEL_START = b'{"__metadata__":{"fewlabel":'  # this follows the 8 bytes of the header's length

_log = logging.getLogger(__name__)


def format_of(output: Path | None) -> str | None:
    """The format that an output's name asks for, as its usual suffix."""
    if output and (suffix := suffix_of(output)) in _NEVER_WRITTEN:
        raise InputError(f"{output}: cannot write {suffix}. End the name with one of {', '.join(FORMATS)}.")
    return FORMATS.get(suffix_of(output)) if output else None


def check_answers(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Check, before any work, that the output can be written, and neither is an input nor would become one."""
    _check_writable(output)
    paths = [Path(path) for path in inputs if path]
    _refuse_input(output, paths)
    for folder in paths:
        if not is_stream(output) and folder.is_dir() and any(map(folder.samefile, output.resolve().parents)):
            raise InputError(f"{output}: lies in the input folder {folder}. Choose an output outside it.")


def check_page(output: Path, inputs: Iterable[str | Path | None]) -> None:
    check_answers(output, inputs)
    if suffix_of(output) in (*FORMATS, *_NEVER_WRITTEN):
        raise InputError(
            f"{output}: this command writes an HTML page, not {suffix_of(output)}. End the name with .html."
        )


def check_model(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Check that a model would replace only a model. It may lie among raw text, where it is skipped as binary."""
    _check_writable(output)
    is_model = False
    if not is_stream(output) and output.is_file():
        with output.open("rb") as file:
            start = file.read(8 + len(_MODEL_START))
        if start and not (is_model := start[8:] == _MODEL_START):
            _refuse_input(output, [Path(path) for path in inputs if path])
            raise InputError(f"{output}: is not a model, and would be overwritten. Give -o another name.")
    _refuse_input(output, [Path(path) for path in inputs if path and not (is_model and Path(path).is_dir())])
    if (suffix := output.suffix.lower()) in (*FORMATS, *_NEVER_WRITTEN, *COMPRESSED):
        smaller = " For a smaller file, pass --compact." * (suffix in COMPRESSED)
        raise InputError(f"{output}: a model is not a {suffix} file. Give it a name such as model.fewlabel.{smaller}")


def _check_writable(output: Path) -> None:
    check_destination(output)
    if not is_stream(output) and output.is_file() and not output.stat().st_mode & stat.S_IWUSR:
        raise InputError(f"{output}: is read-only. Make it writable, or choose another output.")


def _refuse_input(output: Path, inputs: list[Path]) -> None:
    """Refuse an output that is an input, also through a link, standard input or the other file of a brat pair."""
    if not output.is_file():
        return
    status = output.stat()
    for file in (file for path in inputs for file in files_under(path)):
        pair = [".txt", ".ann", ".TXT", ".ANN"] if file.suffix.lower() in (".txt", ".ann") else []
        for path in [file, *map(file.with_suffix, pair)]:
            with suppress(OSError):
                found = os.fstat(sys.stdin.fileno()) if str(path) == STANDARD_INPUT else path.stat()
                if os.path.samestat(found, status):
                    raise InputError(f"{output}: is also an input, and would be overwritten. Choose another output.")


@contextmanager
def output_file(output: Path, command: str | None) -> Iterator[BinaryIO]:
    """Open an output, compressed if its name says so.

    It replaces only the unchanged output of the same `command`. If `command` is None, it replaces nothing.
    """
    with atomic_writer(output, before_replacing=partial(_make_room, command)) as file:
        if (suffix := output.suffix.lower()) not in COMPRESSED:
            yield file
            return
        from xopen import xopen

        opener: Any = xopen
        with opener(file, "wb", format=suffix[1:], threads=0) as packed:
            yield packed


def _make_room(command: str | None, draft: Path, target: Path) -> None:
    is_ours = not target.is_file() or not target.stat().st_size or (command and seal.is_intact(target, command))
    if not is_ours and not filecmp.cmp(draft, target, shallow=False):
        n_suffixes = 1 + (target.suffix.lower() in COMPRESSED)
        ending = "".join(target.suffixes[-n_suffixes:])
        names = (target.with_name(f"{target.name.removesuffix(ending)}.{n}{ending}") for n in itertools.count(1))
        kept = target.rename(next(name for name in names if not os.path.lexists(name)))
        _log.warning(f"{target.name} may have held your own work, so that file is now {kept}.")
    if command:
        seal.put(draft, target, command)

"""Where the commands' results go."""

import itertools
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.modelfile.atomic import atomic_writer, check_destination

_NEVER_WRITTEN = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}


def check_output(output: Path, inputs: list[str]) -> None:
    """Before any work: the output can be written, and would not replace an input."""
    check_destination(output)
    if output.suffix.lower() in _NEVER_WRITTEN:
        raise InputError(f"{output}: cannot write {output.suffix}. A sheet comes out as .csv, and Parquet as .jsonl.")
    if output.is_file() and any(Path(path).is_file() and output.samefile(path) for path in inputs):
        raise InputError(f"{output}: is also an input, and would be overwritten. Choose another output.")


def keep_if_different(output: Path, lines: list[str]) -> Path | None:
    """Move a file that these lines are about to replace to a numbered name, and return that."""
    if not output.is_file() or output.read_bytes() in (b"", _encoded(lines)):
        return None
    names = (output.with_stem(f"{output.stem}.{number}") for number in itertools.count(1))
    return output.rename(next(name for name in names if not os.path.lexists(name)))


def _encoded(lines: list[str]) -> bytes:
    return "\n".join([*lines, ""]).encode(errors="backslashreplace")


@contextmanager
def line_writer(output: Path | None) -> Iterator[Callable[[Iterable[str]], None]]:
    """Writes lines in UTF-8, whatever the locale, to a file or to standard output."""
    with atomic_writer(output) if output else nullcontext(sys.stdout.buffer) as file:

        def write(lines: Iterable[str]) -> None:
            lines = iter(lines)
            while batch := list(itertools.islice(lines, 4096)):
                file.write(_encoded(batch))
            file.flush()

        yield write

"""Where the commands' results and messages go."""

import logging
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fewlabel.io.writers.terminal import as_line, printable, write_lines


class PrintableFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return as_line(super().format(record))


def show(lines: Iterable[str], output: Path | None = None) -> None:
    """Print lines that are meant for a person. They are escaped in a pipe too, since that often ends in a terminal.

    If the command's `output` is standard output, the lines go to standard error, so as not to spoil a model or a page.
    """
    stream = sys.stdout
    with suppress(OSError):
        if output and os.path.samestat(output.stat(), os.fstat(stream.fileno())):
            stream = sys.stderr
    write_lines(map(printable, lines), stream.buffer)


@contextmanager
def answers_file(output: Path | None, command: str | None) -> Iterator[BinaryIO]:
    """Open the output, or standard output if there is none. For `command`, see `output_file`."""
    from fewlabel.io.writers.destination import output_file

    if output is None:
        yield sys.stdout.buffer
        return
    with output_file(output, command) as file:
        yield file


def would_mix_with_progress(file: BinaryIO) -> bool:
    """Whether the answers go where standard error does: to a terminal, or to one log."""
    with suppress(OSError):
        return file.isatty() or os.path.sameopenfile(file.fileno(), sys.stderr.fileno())
    return False


def save_page(html: str, output: Path, command: str) -> None:
    with answers_file(output, command) as file:
        file.write((printable(html) if file.isatty() else html).encode())

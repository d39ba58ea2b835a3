"""Atomic writes: an output is either whole or absent, and an older file survives a failure."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fewlabel.errors import InputError
from fewlabel.io.scratch import clear_abandoned, draft_in, draft_name

_DESCRIPTOR = re.compile(r"(?:/dev|/proc/(\d+)(?:/task/\d+)?)/fd/(\d+)")
_MAX_LINKS = 40


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that cannot be written. Call it before the work whose result goes there."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it, or choose another.")
    if path.is_symlink() and Path(os.path.realpath(path)).is_symlink():
        raise InputError(f"{path}: is a link that leads back to itself. Remove it, or choose another name.")
    if not is_stream(path) and not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.resolve().parent} is not writable. Choose another.")


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe, a device or an open file such as /dev/stdout. These are written to, not replaced."""
    return _as_descriptor(path) is not None or (path.exists() and not path.is_file())


def _as_descriptor(path: Path) -> re.Match[str] | None:
    """Match the process id and the descriptor that a path such as /dev/stdout leads to. The id may be None."""
    for _ in range(_MAX_LINKS):
        path = path.parent.resolve() / path.name
        if (match := _DESCRIPTOR.fullmatch(str(path))) or not path.is_symlink():
            return match
        path = path.parent / path.readlink()
    return None


def _opened_stream(path: Path) -> BinaryIO:
    """Reuse the descriptor, since reopening /dev/stdout would truncate a log or lose the shell's position in it."""
    match = _as_descriptor(path)
    if match and match[1] in (None, str(os.getpid())):
        return os.fdopen(os.dup(int(match[2])), "wb")
    return path.open("ab")


def _mode_for(target: Path) -> int:
    """The permissions of the file that is replaced, or else those that any new file gets in that folder."""
    if target.exists():
        return stat.S_IMODE(target.stat().st_mode)
    with (probe := draft_name(target.parent)).open("xb") as file:
        mode = stat.S_IMODE(os.fstat(file.fileno()).st_mode)
    probe.unlink(missing_ok=True)
    return mode


@contextmanager
def atomic_writer(
    path: str | os.PathLike[str], scratch: bool = False, before_replacing: Callable[[Path, Path], None] | None = None
) -> Iterator[BinaryIO]:
    """Write to a draft beside `path`, and rename it to `path` if the block succeeds.

    A `scratch` file stays private and is not synced to disk. `before_replacing` is called with the finished draft and
    the path that it is about to replace.
    """
    check_destination(path)
    try:
        if is_stream(Path(path)):
            with _opened_stream(Path(path)) as file:
                yield file
            return
        target = Path(path).resolve()
        if not scratch:
            clear_abandoned(target.parent)
        with draft_in(target.parent) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                if not scratch:
                    os.fsync(file.fileno())
            mode = 0o600 if scratch else _mode_for(target)
            if before_replacing:
                before_replacing(draft, target)
            draft.chmod(mode)
            draft.replace(target)
    except OSError as error:
        if error.filename is None or str(error.filename).endswith(".part"):
            error.filename = str(path)
        raise

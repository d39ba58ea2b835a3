"""Writing an output so that it is either whole or not there, and an older file survives a failure."""

import functools
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from fewlabel.errors import InputError


def check_destination(path: str | os.PathLike[str]) -> None:
    """Refuse a path that cannot be written. Call it before the work whose result goes there."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file to write.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist. Create it, or choose another.")
    if not _is_stream(path) and not os.access(path.resolve().parent, os.W_OK):
        raise InputError(f"{path}: the folder {path.parent} is not writable. Choose another.")


def _is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def atomic_writer(path: str | os.PathLike[str], scratch: bool = False) -> Iterator[BinaryIO]:
    """A `scratch` file is private, and need not outlast a power cut."""
    check_destination(path)
    if _is_stream(Path(path)):  # a pipe or /dev/null must be written to, not replaced
        with Path(path).open("wb") as file:
            yield file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".fewlabel-{secrets.token_hex(6)}.part")
    try:
        with open(draft, "xb", opener=functools.partial(os.open, mode=0o600 if scratch else 0o666)) as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            if not scratch:
                os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)

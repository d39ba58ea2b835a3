"""Private temporary files and folders, which a later run removes if this one is killed.

A run holds a lock on each of them. The system releases it when the process dies, so one without a lock is abandoned.
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

if sys.platform != "win32":
    import fcntl

_DRAFT, _FOLDER = ".fewlabel-*.part", "fewlabel-scratch-*"
_ABANDONED_SECONDS = 24 * 3600  # on Windows, which has no such locks


def draft_name(folder: Path, pattern: str = _DRAFT) -> Path:
    return folder / pattern.replace("*", os.urandom(6).hex())


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An empty file, which is removed afterwards unless it has been renamed."""
    with _held(folder, _DRAFT) as path:
        yield path


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder in the system's place for temporary files."""
    clear_abandoned(parent := Path(tempfile.gettempdir()))
    with _held(parent, _FOLDER) as path:
        yield path


def clear_abandoned(folder: Path) -> None:
    """Remove the drafts and scratch folders that this user's killed runs have left in a folder."""
    for path in [*folder.glob(_DRAFT), *folder.glob(_FOLDER)]:
        with suppress(OSError), ExitStack() as held:  # locking raises OSError if a live run holds the lock
            if sys.platform == "win32":
                if time.time() - path.lstat().st_mtime > _ABANDONED_SECONDS:
                    _remove(path)
            elif os.fstat(descriptor := _open(path, held)).st_uid == os.getuid():
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                _remove(path)


@contextmanager
def _held(folder: Path, pattern: str) -> Iterator[Path]:
    with ExitStack() as held:
        while True:
            held.callback(_remove, path := draft_name(folder, pattern))
            if pattern == _FOLDER:
                path.mkdir(0o700)
            else:
                path.touch(0o600, exist_ok=False)
            if sys.platform != "win32":
                with suppress(OSError):  # a file system without locks is never cleared, so no lock is needed
                    fcntl.flock(_open(path, held), fcntl.LOCK_EX)
            if path.exists():  # another run may have removed it just before it was locked
                break
        yield path


def _open(path: Path, held: ExitStack) -> int:
    # Network file systems lock a file only if it is open for writing.
    descriptor = os.open(path, (os.O_RDONLY if path.is_dir() else os.O_RDWR) | os.O_NOFOLLOW | os.O_NONBLOCK)
    held.callback(os.close, descriptor)
    return descriptor


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)

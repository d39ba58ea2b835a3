"""Checkpointing: a private folder for a run's shards and finished steps, which the run finds again after a failure.

Every file is named by a digest of all that went into it, so a changed input can never meet an old result.
"""

import logging
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock
import numpy as np
import xxhash

from fewlabel.corpus.code_version import code_digest
from fewlabel.corpus.source import WORK_MARK, WORK_PREFIX
from fewlabel.errors import InputError, ModelFileError
from fewlabel.io.readers.files import PathLike
from fewlabel.modelfile import container

Arrays = dict[str, np.ndarray]

_LOCK = "lock"
_ABANDONED_SECONDS = 7 * 24 * 3600

_log = logging.getLogger(__name__)


def digest(*parts: object) -> str:
    """Hash the source code together with arrays, and with objects that their `repr` describes in full."""
    state = xxhash.xxh3_128(code_digest().encode())
    for part in parts:
        state.update(repr((part.dtype, part.shape) if isinstance(part, np.ndarray) else part).encode())
        state.update(
            np.ascontiguousarray(part).reshape(-1).view(np.uint8).data if isinstance(part, np.ndarray) else b""
        )
    return state.hexdigest()


def write_arrays(path: Path, arrays: Arrays) -> None:
    container.write(path, container.Stored({}, arrays), scratch=True)


def read_arrays(path: Path) -> Arrays | None:
    """Read a file's arrays, or return None if it is missing or damaged."""
    with suppress(ModelFileError), container.opened(path) as stored:
        return stored.arrays
    return None


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.worth_keeping = {_LOCK, WORK_MARK}  # the files that outlast a run in a folder that the user named

    def step(self, description: str, key: str, work: Callable[[], Arrays]) -> Arrays:
        """Return the result of `work`, or the result that an earlier run stored under the same key."""
        path = self.folder / f"{digest(description, key)}.step"
        if (arrays := read_arrays(path)) is None:
            write_arrays(path, arrays := work())
        else:
            _log.info(f"{description}: resumed from an earlier run.")
        return arrays


@contextmanager
def workspace(identity: object, work_dir: PathLike | None) -> Iterator[Workspace]:
    """Open a run's folder. A run takes over the folder of an earlier one with its `identity`, but never shares it."""
    parent = Path(tempfile.gettempdir() if work_dir is None else work_dir).expanduser().resolve()
    if parent.is_file():
        raise InputError(f"{work_dir}: is a file. Name a folder to work in.")
    parent.mkdir(0o700, parents=True, exist_ok=True)
    prefix = f"{WORK_PREFIX}{xxhash.xxh3_64_hexdigest(repr(identity).encode())}-"
    with ExitStack() as held:
        folder = next((old for old in sorted(parent.glob(f"{prefix}*")) if _take_up(old, held)), None)
        is_new = folder is None
        if folder is None:
            folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
            held.enter_context(_lock(folder))
            (folder / WORK_MARK).touch(0o600)
        if work_dir is None:
            _sweep(parent)
        else:
            (folder / "kept").touch(0o600)
        work = Workspace(folder)
        try:
            yield work
        except BaseException as error:
            # Bad input should leave no text behind, but a mistake when resuming must not cost the earlier run's work.
            if work_dir is None and is_new and (isinstance(error, InputError) or len(list(folder.iterdir())) <= 2):
                _remove(folder)
            else:
                _log.warning(f"The work so far is in {folder}. The same command resumes it, or you may delete it.")
            raise
        if not (folder / "kept").exists():
            _remove(folder)
            return
        for path in folder.iterdir():
            if path.name not in {*work.worth_keeping, "kept"}:
                path.unlink()


def _lock(folder: Path) -> filelock.BaseFileLock:
    """The folder's lock, which the system releases when its process dies."""
    return filelock.FileLock(folder / _LOCK, mode=0o600, blocking=False, thread_local=False)


def _take_up(folder: Path, held: ExitStack) -> bool:
    """Lock a folder, if it is this user's alone and no run is using it."""
    with suppress(OSError):  # a busy lock raises OSError too
        status = folder.lstat()
        is_private = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
        if is_private and stat.S_ISDIR(status.st_mode) and (folder / WORK_MARK).exists():
            held.enter_context(_lock(folder))
            return (folder / WORK_MARK).exists()  # its run may have ended just before the lock was taken
    return False


def _remove(folder: Path) -> None:
    (folder / WORK_MARK).unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)


def _sweep(parent: Path) -> None:
    """Remove the folders that failed runs left long ago."""
    for folder in parent.glob(f"{WORK_PREFIX}*"):
        with suppress(OSError), ExitStack() as held:
            is_old = time.time() - folder.lstat().st_mtime > _ABANDONED_SECONDS
            if is_old and not (folder / "kept").exists() and _take_up(folder, held):
                _remove(folder)

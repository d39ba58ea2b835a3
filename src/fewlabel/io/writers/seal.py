"""A seal: a checksum which shows that a file is a command's own output, unchanged. It holds no text and no name.

It is an extended attribute of the file. Where the system has none, it is a small file in the user's cache folder.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

import xxhash

_ATTRIBUTE = "user.fewlabel.seal"


def put(draft: Path, target: Path, command: str) -> None:
    """Seal a draft that is about to become `target`. If that fails, the next run merely keeps a copy."""
    checksum = _checksum(draft, target, command)
    if sys.platform == "linux":
        with suppress(OSError):
            return os.setxattr(draft, _ATTRIBUTE, checksum)
    with suppress(OSError, RuntimeError):  # RuntimeError means that there is no home folder
        (cached := _cached(target)).parent.mkdir(0o700, parents=True, exist_ok=True)
        cached.write_bytes(checksum)


def is_intact(path: Path, command: str) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(path, _ATTRIBUTE) == _checksum(path, path, command)
    with suppress(OSError, RuntimeError):
        return _cached(path).read_bytes() == _checksum(path, path, command)
    return False


def _checksum(path: Path, target: Path, command: str) -> bytes:
    """The file's place counts too, since whoever renames or copies an output means to keep it."""
    digest = xxhash.xxh3_128(os.fsencode(f"{command} {target}"))
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest().encode()


def _cached(path: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "fewlabel" / "seals" / xxhash.xxh3_128_hexdigest(os.fsencode(path))

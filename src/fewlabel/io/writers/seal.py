"""A checksum that shows a file to be a command's own output, unchanged since. It holds no text and no name.

It is an extended attribute of the file. Where the system has none, it is a small file in the user's cache folder.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

import xxhash

_ATTRIBUTE = "user.fewlabel.seal"


def put(draft: Path, target: Path, maker: str) -> None:
    """Seal a draft that is about to become `target`. If that fails, the next run merely keeps a copy."""
    checksum = _checksum(draft, maker)
    if sys.platform == "linux":
        with suppress(OSError):
            return os.setxattr(draft, _ATTRIBUTE, checksum)
    with suppress(OSError, RuntimeError):  # the latter if there is no home folder
        (cached := _cached(target)).parent.mkdir(0o700, parents=True, exist_ok=True)
        cached.write_bytes(checksum)


def is_intact(path: Path, maker: str) -> bool:
    if sys.platform == "linux":
        with suppress(OSError):
            return os.getxattr(path, _ATTRIBUTE) == _checksum(path, maker)
    with suppress(OSError, RuntimeError):
        return _cached(path).read_bytes() == _checksum(path, maker)
    return False


def _checksum(path: Path, maker: str) -> bytes:
    digest = xxhash.xxh3_128(maker.encode())
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest().encode()


def _cached(path: Path) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "fewlabel" / "seals" / xxhash.xxh3_128_hexdigest(os.fsencode(path))

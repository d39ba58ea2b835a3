"""A digest of fewlabel's source code, which tells whether two processes or two runs have the same version."""

import functools
from pathlib import Path

import xxhash


@functools.cache
def code_digest() -> str:
    sources = (path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return xxhash.xxh3_64_hexdigest("".join(sources).encode())

"""Telling whether two processes, or two runs, have the same code."""

import functools
from pathlib import Path

import xxhash


@functools.cache
def code_digest() -> str:
    sources = (path.read_text(encoding="utf-8") for path in sorted(Path(__file__).parent.rglob("*.py")))
    return xxhash.xxh3_64_hexdigest("".join(sources).encode())

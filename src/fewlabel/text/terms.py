"""Tokenising documents into hashed terms: lower-cased words, or characters and their pairs in unspaced scripts.

Stored models hold the keys of terms, so the keys that a text gives must never change.
"""

import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator

import numpy as np

from fewlabel.kernels import terms as kernels
from fewlabel.kernels import words
from fewlabel.text.characters import character_table, code_points

_BATCH_CHARACTERS = 1 << 19
_WIDTH_VARIANTS = range(0xFF01, 0xFFA0)


@functools.cache
def _folded() -> np.ndarray:
    table = character_table()
    kind = table[:, words.KIND]
    is_symbol = (kind == words.MARK) & (table[:, words.SHAPE] == ord("s"))  # emoji carry much in short texts
    folded = np.arange(len(table), dtype=np.int32) + table[:, words.LOWER]
    folded[(kind <= words.MARK) & ~is_symbol] = 0
    folded[(kind == words.UNSPACED) | is_symbol] |= kernels.ALONE
    folded[kind == words.COMBINING] |= kernels.ATTACHED
    folded[ord("ς")] = ord("σ")
    # Full NFKC normalisation of Japanese takes many times as long as everything else.
    for variant in _WIDTH_VARIANTS:
        folded[variant] = folded[ord(unicodedata.normalize("NFKC", chr(variant)))]
    return folded


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    """Runs of texts that are small enough to stay in cache. There is always at least one."""
    batch: list[str] = []
    size = 0
    for text in texts:
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += len(text) + 1
    yield batch


def keys_of(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The key of every term in order, and where each text's keys end."""
    texts = [text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts]
    text = code_points("\n".join([*texts, ""]))
    ends = np.fromiter(itertools.accumulate(len(text) + 1 for text in texts), np.int64, len(texts))
    keys = np.empty(2 * len(text), np.uint64)
    kernels.key_terms(text, ends, _folded(), keys)
    return keys[: ends[-1] if texts else 0], ends


def located_terms(text: str) -> tuple[str, np.ndarray, np.ndarray]:
    """The text with its accents composed; and per term in order, its key, and its start and end there."""
    text = unicodedata.normalize("NFC", text)
    folded = _folded().take(code_points(text), mode="clip")
    is_base = (folded < kernels.ATTACHED) | (folded >= kernels.ALONE)
    alone = (folded >= kernels.ALONE)[np.maximum.accumulate(is_base * np.arange(len(text)))]
    in_words = np.flatnonzero(np.diff((folded != 0) & ~alone, prepend=False, append=False)).reshape(-1, 2)
    singles, pairs = np.flatnonzero(alone)[:, None], np.flatnonzero(alone[:-1] & alone[1:])[:, None]
    extents = np.vstack([in_words, singles + np.array([0, 1]), pairs + np.array([0, 2])])
    return text, keys_of([text])[0], extents[np.lexsort(extents.T)]

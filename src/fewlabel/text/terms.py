"""Tokenising texts into hashed terms: words, symbols, pairs of them, and character n-grams.

In scripts without spaces, each character and each two neighbours count as words. Stored models hold the keys of
terms, so the keys that a text gives must never change.
"""

import functools
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import terms as kernels
from fewlabel.kernels import words
from fewlabel.kernels.terms import NGRAM, PAIR, SYMBOL, WORD
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.normalisation import normalise

__all__ = ["NGRAM", "PAIR", "SYMBOL", "WORD", "TermRules", "Terms", "batches", "keys_of", "kinds_of", "ngrams_of"]

_SPELLING_WIDTH = 24
_BATCH_CHARACTERS = 1 << 19
_WIDTH_VARIANTS = range(0xFF01, 0xFFA0)


class TermRules(NamedTuple):
    """Which terms to read besides words. Models of formats 1 and 2 only compose accents, and are not `normalised`."""

    symbols: bool = False
    pairs: bool = False
    spellings: bool = False
    normalised: bool = True

    def prepared(self, text: str) -> str:
        """The text as it is cut into terms."""
        return normalise(text) if self.normalised else unicodedata.normalize("NFC", text)


class Terms:
    """The terms of some texts: their `keys` in order, and where each text's keys end.

    With pairs, each token's key is followed by that of its pair with the token before, or by 0.
    """

    def __init__(self, texts: list[str], rules: TermRules) -> None:
        texts = [text if text.isascii() else rules.prepared(text) for text in texts]
        self._text, self._folded = code_points("\n".join([*texts, ""])), _folded(rules.symbols)
        self.ends = np.fromiter(itertools.accumulate(len(text) + 1 for text in texts), np.int64, len(texts))
        keys, self._extents = np.empty(2 * len(self._text), np.uint64), np.empty((2 * len(self._text), 2), np.uint32)
        kernels.key_tokens(self._text, self.ends, self._folded, keys, self._extents)
        self.keys, self.stride = keys[: self.ends[-1] if texts else 0], 1 + rules.pairs
        self._spelling_width = _SPELLING_WIDTH * rules.spellings
        if rules.pairs:
            both = np.empty((len(self.keys), 2), np.uint64)
            kernels.key_pairs(self._text, self.ends, self._folded, keys, self._extents, both)
            self.keys, self.ends = both.ravel(), 2 * self.ends

    def extents(self, places: np.ndarray) -> np.ndarray:
        """The start and end of these terms in the prepared texts, joined by line feeds."""
        tokens, is_pair = np.divmod(places, self.stride)
        firsts = tokens - (is_pair & ~np.isin(places - 1, np.append(0, self.ends)))
        return np.column_stack([self._extents[firsts, 0], self._extents[tokens, 1]]).astype(np.int64)

    def spellings(self, places: np.ndarray) -> np.ndarray:
        """A row of letters for the token at each place, from which `ngrams_of` makes n-grams."""
        letters = np.zeros((len(places), self._spelling_width), np.uint16)
        kernels.spell(self._text, places, self.stride, self._extents, self._folded, letters)
        return letters


def keys_of(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The key of every word in order, and where each text's keys end."""
    terms = Terms(texts, TermRules())
    return terms.keys, terms.ends


def ngrams_of(spellings: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The key of every character n-gram in order, and where each spelling's keys end."""
    keys, ends = np.empty(kernels.MAX_NGRAM * spellings.size, np.uint64), np.empty(len(spellings), np.int64)
    kernels.key_ngrams(spellings, ends, keys)
    return keys[: ends[-1] if len(ends) else 0], ends


def kinds_of(keys: np.ndarray) -> np.ndarray:
    """WORD, SYMBOL, PAIR or NGRAM for each key."""
    return np.array([4, NGRAM, PAIR, PAIR, *[SYMBOL] * 4, *[WORD] * 8], np.int8)[keys >> np.uint64(60)]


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


@functools.cache
def _folded(symbols: bool) -> np.ndarray:
    table = character_table()
    kind = table[:, words.KIND]
    is_emoji = (kind == words.MARK) & (table[:, words.SHAPE] == ord("s"))
    folded = np.arange(len(table), dtype=np.int32) + table[:, words.LOWER]
    is_punctuation = (kind == words.MARK) & ~is_emoji
    folded[is_punctuation] |= kernels.PUNCTUATION
    folded[(kind < words.MARK) | (is_punctuation & (not symbols))] = 0
    folded[(kind == words.UNSPACED) | is_emoji] |= kernels.ALONE
    folded[kind == words.COMBINING] |= kernels.ATTACHED
    folded[ord("ς")] = ord("σ")
    for variant in _WIDTH_VARIANTS:  # for the models that do not normalise
        folded[variant] = folded[ord(unicodedata.normalize("NFKC", chr(variant)))]
    return folded

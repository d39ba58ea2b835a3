"""Duplicate detection by fingerprints: 64-bit keys that duplicates share.

A sentence's key is a hash of its letters, and a document's a hash of its bag of words.
Stored models hold both kinds for their training items, so the key that an item gives must never change.
"""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from fewlabel.kernels import fingerprints
from fewlabel.kernels.words import MARK
from fewlabel.text.characters import character_table
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences
from fewlabel.text.terms import WORD, batches, keys_of, kinds_of

NO_LETTERS = np.uint64(1 << 63)  # the key of a text without a letter or a digit
_MIN_JACCARD = 0.7
_NUMBER = re.compile(r"\b\d+\b")


class _Csr(Protocol):
    @property
    def starts(self) -> np.ndarray: ...
    @property
    def columns(self) -> np.ndarray: ...
    @property
    def values(self) -> np.ndarray: ...


def sentence_keys(sentences: Sentences) -> np.ndarray:
    """A key per sentence, shared by the sentences that differ only in case, spacing and punctuation."""
    return _fingerprints(sentences)[0]


def text_keys(texts: Iterable[str]) -> np.ndarray:
    """The keys of `sentence_keys`, for texts that are not tokenised."""
    composed = (text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts)
    return np.concatenate([sentence_keys(Sentences.of_lists([[text] for text in run])) for run in batches(composed)])


def document_keys(rows: _Csr, terms: np.ndarray | None = None) -> np.ndarray:
    """A key per row, shared by the rows with the same values. Given `terms`, it is of the words, in any matrix."""
    if terms is None:
        return bag_keys(rows.columns.astype(np.uint64) << np.uint64(32) ^ rows.values.view(np.uint32), rows.starts)
    names = terms[rows.columns]
    return bag_keys((names ^ rows.values.view(np.uint32)) * (kinds_of(names) == WORD), rows.starts)


def bag_keys(entries: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """A key per run `entries[starts[i] : starts[i + 1]]` of non-zero uint64, whatever the order within it."""
    for _ in range(2):
        entries = (entries ^ entries >> np.uint64(29)) * np.uint64(0x9E3779B97F4A7C15)
    return np.diff(np.concatenate([np.zeros(1, np.uint64), np.cumsum(entries)])[starts])


class Overlap:
    """Matches a sentence with the same letters as a known one, or that shares a run of 8 words with one."""

    def __init__(self, known: Sentences) -> None:
        keys = np.concatenate(_fingerprints(known))
        self._known = KeyTable(keys[keys > 0])

    def matches(self, sentences: Sentences) -> np.ndarray:
        wholes, runs = _fingerprints(sentences)
        matches = self._known.find(wholes) > 0
        matches[np.searchsorted(sentences.starts, np.flatnonzero(self._known.find(runs)), "right") - 1] = True
        return matches


class NearDuplicates:
    """Filters texts by the Jaccard similarity of their word pairs. It remembers the texts that it admits."""

    def __init__(self) -> None:
        self._holders: dict[tuple[int, int], list[int]] = collections.defaultdict(list)
        self._sizes: list[int] = []

    def admits(self, text: str) -> bool:
        """Whether the text is unlike every one admitted before."""
        pairs = _word_pairs(text)
        shared = collections.Counter(itertools.chain.from_iterable(self._holders.get(pair, ()) for pair in pairs))
        if any(n >= _MIN_JACCARD * (len(pairs) + self._sizes[other] - n) for other, n in shared.items()):
            return False
        for pair in pairs:
            self._holders[pair].append(len(self._sizes))
        self._sizes.append(len(pairs))
        return True


def _fingerprints(sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
    """A key per sentence, and per token the key of the 8 words that end there, or 0."""
    letters = np.empty((sentences.n_words, 2), np.uint64)
    fingerprints.spell_out(sentences.text, sentences.extents, character_table(), MARK, letters)
    wholes, runs = np.empty(len(sentences), np.uint64), np.empty(sentences.n_tokens, np.uint64)
    fingerprints.fingerprint(sentences.words, sentences.starts, letters, wholes, runs)
    return wholes, runs


def _word_pairs(text: str) -> set[tuple[int, int]]:
    """A text's word bigrams. All numbers count as one word, as in a form letter, unless the text has no letters."""
    without_numbers = _NUMBER.sub("0", text) if any(map(str.isalpha, text)) else text
    return set(itertools.pairwise([0, *keys_of([without_numbers])[0].tolist(), 0]))

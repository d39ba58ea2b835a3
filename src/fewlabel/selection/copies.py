"""Telling that two texts are the same, or nearly."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from fewlabel.corpus.overlap import copy_groups
from fewlabel.features.terms import batches, keys_of
from fewlabel.text.sentences import Sentences

NO_LETTERS = np.uint64(1 << 63)  # the key of a text without a letter or a digit
_NEAR = 0.7  # the share of two texts' word pairs that both have
_NUMBER = re.compile(r"\b\d+\b")


def letter_keys(texts: Iterable[str]) -> np.ndarray:
    """A key per text, shared by the texts that differ only in case, spacing and punctuation."""
    composed = (text if text.isascii() else unicodedata.normalize("NFC", text) for text in texts)
    return np.concatenate([copy_groups(Sentences.of_lists([[text] for text in run])) for run in batches(composed)])


class NearCopies:
    """Remembers the texts that it admits."""

    def __init__(self) -> None:
        self._holders: dict[tuple[int, int], list[int]] = collections.defaultdict(list)
        self._sizes: list[int] = []

    def admits(self, text: str) -> bool:
        """Whether the text is unlike every one admitted before."""
        pairs = _word_pairs(text)
        shared = collections.Counter(itertools.chain.from_iterable(self._holders.get(pair, ()) for pair in pairs))
        if any(n >= _NEAR * (len(pairs) + self._sizes[other] - n) for other, n in shared.items()):
            return False
        for pair in pairs:
            self._holders[pair].append(len(self._sizes))
        self._sizes.append(len(pairs))
        return True


def _word_pairs(text: str) -> set[tuple[int, int]]:
    """All numbers count as one word, as in a form letter, unless the text is little else."""
    without_numbers = _NUMBER.sub("0", text) if any(map(str.isalpha, text)) else text
    return set(itertools.pairwise([0, *keys_of([without_numbers])[0].tolist(), 0]))

"""Finding the labelled sentences in raw text.

A tagger knows their labels by heart. Counted by the HMMs, they would look far more reliable on the training
data than they are on new text, and the next labelled step would trust them too much. They would also flatter
the held-out score.
"""

import numpy as np

from fewlabel.kernels import fingerprints
from fewlabel.kernels.words import MARK
from fewlabel.text.characters import character_table
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences


def _fingerprints(sentences: Sentences) -> tuple[np.ndarray, np.ndarray]:
    letters = np.empty((sentences.n_words, 2), np.uint64)
    fingerprints.spell_out(sentences.text, sentences.extents, character_table(), MARK, letters)
    wholes, runs = np.empty(len(sentences), np.uint64), np.empty(sentences.n_tokens, np.uint64)
    fingerprints.fingerprint(sentences.words, sentences.starts, letters, wholes, runs)
    return wholes, runs


def copy_groups(sentences: Sentences) -> np.ndarray:
    """A key per sentence, shared by the sentences that differ only in case and punctuation."""
    return _fingerprints(sentences)[0]


class Overlap:
    """Matches a sentence with the same letters as a labelled one, or that shares a run of 8 words with one."""

    def __init__(self, labelled: Sentences) -> None:
        keys = np.concatenate(_fingerprints(labelled))
        self._known = KeyTable(keys[keys > 0])

    def matches(self, sentences: Sentences) -> np.ndarray:
        wholes, runs = _fingerprints(sentences)
        matches = self._known.find(wholes) > 0
        matches[np.searchsorted(sentences.starts, np.flatnonzero(self._known.find(runs)), "right") - 1] = True
        return matches

"""Fingerprints of sentences that ignore case, punctuation and, as far as they can, tokenisation."""

import numpy as np

from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.hashing import finish
from fewlabel.kernels.words import GAP, KIND, MARK, lowered, property_of

RUN = 8
_BASE = np.uint64(0x2545F4914F6CDD1D)


@kernel
def spell_out(text: np.ndarray, extents: np.ndarray, characters: np.ndarray, letters: np.ndarray) -> None:
    """Per word, its letters and digits as a polynomial in `_BASE`, and `_BASE` to the power of their count."""
    for word in range(len(extents)):
        value, power = np.uint64(0), np.uint64(1)
        for i in range(extents[word, 0], extents[word, 1]):
            if property_of(characters, text[i], KIND) > MARK:
                value = value * _BASE + np.uint64(lowered(characters, text[i]))
                power *= _BASE
        letters[word, 0], letters[word, 1] = value, power


@kernel
def fingerprint(
    words: np.ndarray, starts: np.ndarray, letters: np.ndarray, wholes: np.ndarray, runs: np.ndarray
) -> None:
    """A key per sentence, and per token the key of the RUN words that end there, or 0."""
    for sentence in range(len(starts) - 1):
        whole = run = n = np.uint64(0)
        for t in range(starts[sentence], starts[sentence + 1]):
            word = np.uintp(words[t + GAP * (sentence + 1)])
            runs[t] = 0
            if letters[word, 0]:
                whole = whole * letters[word, 1] + letters[word, 0]
                # Each word is shifted further up by every later one, until it falls out at the top.
                run = (run << np.uint64(64 // RUN)) + finish(letters[word, 0])
                n += np.uint64(1)
                if n >= RUN:
                    runs[t] = finish(run)
        wholes[sentence] = finish(whole)

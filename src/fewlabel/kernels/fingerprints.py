"""Polynomial hashes of sentences, which ignore case, punctuation and, as far as they can, tokenisation."""

import numpy as np

from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.hashing import finish, lookup
from fewlabel.kernels.words import GAP, KIND, lowered, property_of

RUN = 8
_BEGIN, _INSIDE, _END, _SINGLE = 1, 2, 3, 4
_BASE = np.uint64(0x2545F4914F6CDD1D)


@kernel
def spell_out(text: np.ndarray, extents: np.ndarray, characters: np.ndarray, ignored: int, letters: np.ndarray) -> None:
    """For each word, write the polynomial hash of its characters whose kind is above `ignored`, and `_BASE` ** their
    count.
    """
    for word in range(len(extents)):
        value, power = np.uint64(0), np.uint64(1)
        for i in range(extents[word, 0], extents[word, 1]):
            if property_of(characters, text[i], KIND) > ignored:
                value = value * _BASE + np.uint64(lowered(characters, text[i]))
                power *= _BASE
        letters[word, 0], letters[word, 1] = value, power


@kernel
def fingerprint(
    words: np.ndarray, starts: np.ndarray, letters: np.ndarray, wholes: np.ndarray, runs: np.ndarray
) -> None:
    """Write a key for each sentence, and for each token the key of the RUN words that end there, or 0."""
    for sentence in range(len(starts) - 1):
        whole = run = n = np.uint64(0)
        for t in range(starts[sentence], starts[sentence + 1]):
            word = np.uintp(words[t + GAP * (sentence + 1)])
            runs[t] = 0
            if letters[word, 0]:
                whole = whole * letters[word, 1] + letters[word, 0]
                # This is a rolling hash: every later word shifts a word further up, until it falls out at the top.
                run = (run << np.uint64(64 // RUN)) + finish(letters[word, 0])
                n += np.uint64(1)
                if n >= RUN:
                    runs[t] = finish(run)
        wholes[sentence] = finish(whole)


@kernel
def finish_all(values: np.ndarray, keys: np.ndarray) -> None:
    for i in range(len(values)):
        keys[i] = finish(values[i])


@kernel
def mark_entries(
    words: np.ndarray,
    starts: np.ndarray,
    letters: np.ndarray,
    lengths: np.ndarray,
    entries: np.ndarray,
    longest: int,
    roles: np.ndarray,
) -> None:
    """Mark the runs of tokens whose letters are a key in the table `entries`, leftmost and longest first."""
    for sentence in range(len(starts) - 1):
        first, end = starts[sentence], starts[sentence + 1]
        while first < end:
            value, length, last = np.uint64(0), 0, -1
            for t in range(first, end):
                word = np.uintp(words[t + GAP * (sentence + 1)])
                length += max(lengths[word], 1)
                if length > 2 * longest:  # tokens may hold spaces, which entries do not
                    break
                value = value * letters[word, 1] + letters[word, 0]
                last = t if letters[word, 0] and lookup(entries, finish(value)) else last
            for t in range(first, last + 1):
                roles[t] = _SINGLE if first == last else _BEGIN if t == first else _END if t == last else _INSIDE
            first = max(first, last) + 1

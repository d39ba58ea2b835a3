"""Rule-based tokenisation: where a token ends, given the punctuation around it.

`marks[c]` has bits that say where the punctuation mark c belongs to the word that it touches. `known` is a hash table
of tokens that those bits alone would cut wrongly, such as `u.s.` and `n't`. The models of formats 1 and 2 cut text by
these rules alone, so new ones go in `fewlabel.kernels.subwords`.

The text ends with a line feed, so it is safe to look one character past a token.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel, subroutine
from fewlabel.kernels.hashing import SEED, extend, finish, lookup
from fewlabel.kernels.words import (
    COMBINING,
    DIGIT,
    LETTER,
    MARK,
    SPACE,
    UNSPACED,
    kind_at,
    plain,
    shape_at,
)

# Bits of `marks`. The last two concern sentences: the mark ends one, or may trail the mark that does.
LEADS, TRAILS, JOINS_LETTERS, JOINS_DIGITS, JOINS_RUN, STOPS, CLOSES = (1 << bit for bit in range(7))
# Values of `known`. A clitic is cut from the word before it, and an elision (`l'`) from the word after it.
WHOLE, CLITIC, ELISION = 1, 2, 3
LONGEST_KNOWN = 24
# Inside a kernel, `ord` would have Numba compile its string type.
_STOP, _HYPHEN, _APOSTROPHE, _COLON, _SLASH, _COMMA = map(ord, ".-':/,")
_CAPITAL = ord("X")  # a shape


@helper
def bits_at(text: np.ndarray, i: int, characters: np.ndarray, marks: np.ndarray) -> int:
    return marks[min(np.uintp(plain(characters, text[np.uintp(i)])), np.uintp(len(marks) - 1))]


@kernel
def key_of(text: np.ndarray, begin: int, end: int, characters: np.ndarray) -> np.uint64:
    state = SEED
    for i in range(begin, end):
        state = extend(state, plain(characters, text[i]))
    return finish(state)


@subroutine
def atom_end(text: np.ndarray, i: int, characters: np.ndarray) -> int:
    """Past a run of letters and digits, or else past one character, with any combining marks."""
    lowest = DIGIT if kind_at(text, i, characters) >= DIGIT else LETTER + 1
    i += 1
    while kind_at(text, i, characters) >= lowest or kind_at(text, i, characters) == COMBINING:
        i += 1
    return i


@subroutine
def _word_end(text: np.ndarray, begin: int, characters: np.ndarray, marks: np.ndarray, known: np.ndarray) -> int:
    """Past the word at `begin`, with the marks that join or trail it."""
    end = atom_end(text, begin, characters)
    while kind_at(text, end, characters) == MARK:
        if text[end] == _STOP and text[end + 1] == _HYPHEN and marks[_STOP] & marks[_HYPHEN] & JOINS_LETTERS:
            end += kind_at(text, end + 2, characters) == LETTER  # U.S.-based
        following = kind_at(text, end + 1, characters)
        if following < DIGIT:
            break
        next_end = atom_end(text, end + 1, characters)
        if plain(characters, text[end]) == _APOSTROPHE and kind_at(text, end - 1, characters) >= COMBINING:
            for cut in range(max(end - 1, begin + 1), end + 1):
                if lookup(known, key_of(text, cut, next_end, characters)) == CLITIC:
                    return cut
            if end - begin < LONGEST_KNOWN and lookup(known, key_of(text, begin, end + 1, characters)) == ELISION:
                return end + 1
        in_number = following == DIGIT and kind_at(text, end - 1, characters) == DIGIT
        if not bits_at(text, end, characters, marks) & (JOINS_DIGITS if in_number else JOINS_LETTERS):
            break
        end = next_end
    while kind_at(text, end, characters) == MARK and bits_at(text, end, characters, marks) & TRAILS:
        end += 1
    # Initials keep their full stop (J., U.S.A.), if the conventions let full stops into words at all.
    if text[end] == _STOP and marks[_STOP] & JOINS_LETTERS and kind_at(text, end - 1, characters) == LETTER:
        capital = shape_at(text, begin, characters) == _CAPITAL
        if (end - begin == 1 and capital) or (end - begin > 2 and text[end - 2] == _STOP):
            end += 1
    return end


@subroutine
def token_end(text: np.ndarray, begin: int, characters: np.ndarray, marks: np.ndarray, known: np.ndarray) -> int:
    kind, end = kind_at(text, begin, characters), atom_end(text, begin, characters)
    if kind >= DIGIT:
        if (
            text[end] == _COLON
            and text[end + 1] == text[min(end + 2, len(text) - 1)] == _SLASH
            and marks[_STOP] & JOINS_LETTERS
        ):
            while kind_at(text, end, characters) > SPACE:  # a link, less the marks that follow it
                end += 1
            while bits_at(text, end - 1, characters, marks) & (STOPS | CLOSES) or text[end - 1] == _COMMA:
                end -= 1
            return end
        end = _word_end(text, begin, characters, marks, known)
    elif kind == MARK:
        bits = bits_at(text, begin, characters, marks)
        after_word = begin > 0 and kind_at(text, begin - 1, characters) >= DIGIT
        if bits & LEADS and not after_word and kind_at(text, end, characters) >= DIGIT:
            end = _word_end(text, end, characters, marks, known)
        elif bits & JOINS_RUN:
            while text[end] == text[begin]:
                end += 1
    # A known token wins if it is longer, and does not end in the middle of a word.
    state, i, shortest = SEED, begin, end
    while i < begin + LONGEST_KNOWN and kind_at(text, i, characters) > SPACE:
        state = extend(state, plain(characters, text[i]))
        i += 1
        following = kind_at(text, i, characters)
        cuts_word = following == COMBINING or (
            following >= DIGIT and kind_at(text, i - 1, characters) not in (MARK, UNSPACED)
        )
        if i > shortest and not cuts_word and lookup(known, finish(state)):
            end = i
    return end

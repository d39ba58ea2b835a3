"""Cutting prose into tokens and sentences, by conventions that were learnt from labelled data.

`glue[mark]` says where a punctuation mark belongs to the word that it touches. `known` is a hash table of
tokens that the glue alone would cut wrongly, such as `u.s.` and `n't`.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel, subroutine
from fewlabel.kernels.hashing import SEED, extend, finish, lookup
from fewlabel.kernels.words import (
    COMBINING,
    DIGIT,
    KIND,
    LETTER,
    MARK,
    NEWLINE,
    SHAPE,
    SPACE,
    UNSPACED,
    plain,
    property_of,
)

# Bits of `glue`. The last two concern sentences: the mark ends one, or may trail the mark that does.
LEADS, TRAILS, JOINS_LETTERS, JOINS_DIGITS, JOINS_RUN, STOPS, CLOSES = (1 << bit for bit in range(7))
# Values of `known`. A clitic is cut from the word before it, and an elision (`l'`) from the word after it.
WHOLE, CLITIC, ELISION = 1, 2, 3
LONGEST_KNOWN = 24
_FIRST_WIDE = 0x3000  # East Asian marks take no space after them
# Inside a kernel, `ord` would have Numba compile its string type.
_STOP, _HYPHEN, _APOSTROPHE, _COLON, _SLASH, _COMMA = map(ord, ".-':/,")
_CAPITAL, _SMALL = map(ord, "Xx")  # shapes


@helper
def _kind(text: np.ndarray, i: int, characters: np.ndarray) -> int:
    """The text ends with a newline, so looking one character past a token is safe."""
    return property_of(characters, text[np.uintp(i)], KIND)


@helper
def _glue(text: np.ndarray, i: int, characters: np.ndarray, glue: np.ndarray) -> int:
    return glue[min(np.uintp(plain(characters, text[np.uintp(i)])), np.uintp(len(glue) - 1))]


@kernel
def key_of(text: np.ndarray, begin: int, end: int, characters: np.ndarray) -> np.uint64:
    state = SEED
    for i in range(begin, end):
        state = extend(state, plain(characters, text[i]))
    return finish(state)


@subroutine
def _atom_end(text: np.ndarray, i: int, characters: np.ndarray) -> int:
    """Past a run of letters and digits, or else past one character, with any combining marks."""
    lowest = DIGIT if _kind(text, i, characters) >= DIGIT else LETTER + 1
    i += 1
    while _kind(text, i, characters) >= lowest or _kind(text, i, characters) == COMBINING:
        i += 1
    return i


@subroutine
def _word_end(text: np.ndarray, begin: int, characters: np.ndarray, glue: np.ndarray, known: np.ndarray) -> int:
    """Past the word at `begin`, with the marks that join or trail it."""
    end = _atom_end(text, begin, characters)
    while _kind(text, end, characters) == MARK:
        if text[end] == _STOP and text[end + 1] == _HYPHEN and glue[_STOP] & glue[_HYPHEN] & JOINS_LETTERS:
            end += _kind(text, end + 2, characters) == LETTER  # U.S.-based
        following = _kind(text, end + 1, characters)
        if following < DIGIT:
            break
        next_end = _atom_end(text, end + 1, characters)
        if plain(characters, text[end]) == _APOSTROPHE and _kind(text, end - 1, characters) >= COMBINING:
            for cut in range(max(end - 1, begin + 1), end + 1):
                if lookup(known, key_of(text, cut, next_end, characters)) == CLITIC:
                    return cut
            if end - begin < LONGEST_KNOWN and lookup(known, key_of(text, begin, end + 1, characters)) == ELISION:
                return end + 1
        in_number = following == DIGIT and _kind(text, end - 1, characters) == DIGIT
        if not _glue(text, end, characters, glue) & (JOINS_DIGITS if in_number else JOINS_LETTERS):
            break
        end = next_end
    while _kind(text, end, characters) == MARK and _glue(text, end, characters, glue) & TRAILS:
        end += 1
    # Initials keep their full stop (J., U.S.A.), if the conventions let full stops into words at all.
    if text[end] == _STOP and glue[_STOP] & JOINS_LETTERS and _kind(text, end - 1, characters) == LETTER:
        capital = property_of(characters, text[begin], SHAPE) == _CAPITAL
        if (end - begin == 1 and capital) or (end - begin > 2 and text[end - 2] == _STOP):
            end += 1
    return end


@subroutine
def _token_end(text: np.ndarray, begin: int, characters: np.ndarray, glue: np.ndarray, known: np.ndarray) -> int:
    kind, end = _kind(text, begin, characters), _atom_end(text, begin, characters)
    if kind >= DIGIT:
        if (
            text[end] == _COLON
            and text[end + 1] == text[min(end + 2, len(text) - 1)] == _SLASH
            and glue[_STOP] & JOINS_LETTERS
        ):
            while _kind(text, end, characters) > SPACE:  # a link, less the marks that follow it
                end += 1
            while _glue(text, end - 1, characters, glue) & (STOPS | CLOSES) or text[end - 1] == _COMMA:
                end -= 1
            return end
        end = _word_end(text, begin, characters, glue, known)
    elif kind == MARK:
        bits = _glue(text, begin, characters, glue)
        after_word = begin > 0 and _kind(text, begin - 1, characters) >= DIGIT
        if bits & LEADS and not after_word and _kind(text, end, characters) >= DIGIT:
            end = _word_end(text, end, characters, glue, known)
        elif bits & JOINS_RUN:
            while text[end] == text[begin]:
                end += 1
    # A known token wins if it is longer, and does not end in the middle of a word.
    state, i, shortest = SEED, begin, end
    while i < begin + LONGEST_KNOWN and _kind(text, i, characters) > SPACE:
        state = extend(state, plain(characters, text[i]))
        i += 1
        following = _kind(text, i, characters)
        cuts_word = following == COMBINING or (
            following >= DIGIT and _kind(text, i - 1, characters) not in (MARK, UNSPACED)
        )
        if i > shortest and not cuts_word and lookup(known, finish(state)):
            end = i
    return end


@kernel
def cut_prose(
    text: np.ndarray,
    characters: np.ndarray,
    glue: np.ndarray,
    known: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Find the tokens and sentences of text that ends with a newline, and return the count of sentences.

    A sentence ends at a newline, or at a space after a token that STOPS, unless a small letter follows.
    """
    n_tokens = n_sentences = i = starts[0] = 0
    stopped = False
    while i < len(text):
        kind = _kind(text, i, characters)
        ends_sentence = kind == NEWLINE
        if kind > SPACE and stopped:
            bits = _glue(text, i, characters, glue)
            after_space = _kind(text, i - 1, characters) == SPACE
            stopped = bits & (STOPS | CLOSES) != 0 and not after_space
            set_off = after_space or text[i - 1] >= _FIRST_WIDE
            ends_sentence = set_off and not stopped and property_of(characters, text[i], SHAPE) != _SMALL
        if ends_sentence and n_tokens > starts[n_sentences]:
            n_sentences += 1
            starts[n_sentences] = n_tokens
            stopped = False
        if kind <= SPACE:
            i += 1
            continue
        end = i + 1
        while kind >= DIGIT and _kind(text, end, characters) >= DIGIT:
            end += 1
        if _kind(text, end, characters) > SPACE:  # most words are followed by a space, and need no rule
            end = _token_end(text, i, characters, glue, known)
        stopped |= end == i + 1 and _glue(text, i, characters, glue) & STOPS != 0
        begins[n_tokens], ends[n_tokens] = i, end
        n_tokens += 1
        i = end
    return n_sentences

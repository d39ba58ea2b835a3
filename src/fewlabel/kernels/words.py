"""Tokenising at separators, and feature hashing of a word's form, shape and affixes.

Text is an array of code points, and token i is `text[begins[i] : ends[i]]`. `characters` is the table of
`fewlabel.text.characters`: a row per code point, with the columns below.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.hashing import SEED, extend, finish

# Columns of the character table. PLAIN and LOWER hold a difference, so that 0 leaves a character as it is.
KIND, SHAPE, PLAIN, LOWER = range(4)
# Kinds of character. UNSPACED letters belong to scripts that put no space between words.
NEWLINE, SPACE, MARK, COMBINING, UNSPACED, DIGIT, LETTER = range(7)

# Columns of `describe`'s output. Each affix takes MAX_AFFIX columns, shortest first.
MAX_AFFIX = 4
FORM, LOWERED, SHORT_SHAPE, LONG_SHAPE, PREFIX = range(5)
SUFFIX = PREFIX + MAX_AFFIX
N_ATTRIBUTES = SUFFIX + MAX_AFFIX

# The id of the empty word, and how many of it stand before, between and after sentences.
BOUNDARY = 0
GAP = 2

_ZERO, _BLANK, _LINE_FEED = map(ord, "0 \n")


@helper
def property_of(characters: np.ndarray, character: int, column: int) -> int:
    return characters[min(np.uintp(character), np.uintp(len(characters) - 1)), column]


@helper
def kind_at(text: np.ndarray, i: int, characters: np.ndarray) -> int:
    return property_of(characters, text[np.uintp(i)], KIND)


@helper
def shape_at(text: np.ndarray, i: int, characters: np.ndarray) -> int:
    return property_of(characters, text[np.uintp(i)], SHAPE)


@helper
def plain(characters: np.ndarray, character: int) -> int:
    return character + property_of(characters, character, PLAIN)


@helper
def lowered(characters: np.ndarray, character: int) -> int:
    return character + property_of(characters, character, LOWER)


@helper
def _normalised(characters: np.ndarray, character: int) -> int:
    return _ZERO if property_of(characters, character, KIND) == DIGIT else lowered(characters, character)


@kernel
def cut_at_nulls(text: np.ndarray, begins: np.ndarray, ends: np.ndarray) -> int:
    """Find the tokens of text in which a NUL follows each, and return their count.

    The outputs have one spare entry. Tokens past it are counted, but not kept.
    """
    n = 0
    begins[0] = 0
    for i in range(len(text)):
        ends[np.uintp(min(n, len(ends) - 1))] = i
        n += text[i] == 0
    for token in range(1, len(begins)):
        begins[token] = ends[token - 1] + 1
    return n


@kernel
def cut_at_spaces(text: np.ndarray, begins: np.ndarray, ends: np.ndarray, starts: np.ndarray) -> int:
    """Cut lines at ASCII spaces and controls. Line k gets tokens `starts[k] : starts[k + 1]`.

    The text ends with a newline. Returns the count of lines. The outputs have one spare entry.
    """
    n_tokens = n_lines = 0
    starts[0] = begins[0] = 0
    inside = False
    for i in range(len(text)):  # without branches, which would be mispredicted once a token
        separator = text[i] <= _BLANK
        ends[np.uintp(n_tokens)] = i
        n_tokens += separator & inside
        begins[np.uintp(n_tokens)] = i + 1 if separator else begins[np.uintp(n_tokens)]
        inside = not separator
        if text[i] == _LINE_FEED:
            n_lines += 1
            starts[n_lines] = n_tokens
    return n_lines


@kernel
def key_tokens(
    text: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    starts: np.ndarray,
    keys: np.ndarray,
    at: np.ndarray,
) -> None:
    """Write each token's key, with GAP empty words around each sentence, and where each lies in the text."""
    position = 0
    for sentence in range(len(starts)):
        for _ in range(GAP):
            keys[position] = finish(SEED)
            at[position, 0] = at[position, 1] = 0
            position += 1
        for token in range(starts[sentence], starts[min(sentence + 1, len(starts) - 1)]):
            state = SEED
            for i in range(begins[token], ends[token]):
                state = extend(state, text[np.uintp(i)])
            keys[position] = finish(state)
            at[position, 0] = begins[token]
            at[position, 1] = ends[token]
            position += 1


@kernel
def describe(text: np.ndarray, extents: np.ndarray, characters: np.ndarray, out: np.ndarray) -> None:
    """Write the keys of each word's attributes. Word w is `text[extents[w, 0] : extents[w, 1]]`.

    The lower-cased form and the affixes read every digit as 0. A short shape keeps one character of each run
    of a class (`Xx-d`), and a long shape up to four.
    """
    for word in range(len(extents)):
        begin, end = extents[word, 0], extents[word, 1]
        form = lower = short_shape = long_shape = SEED
        previous, run = -1, 0
        for i in range(begin, end):
            character = text[np.uintp(i)]
            form = extend(form, plain(characters, character))
            lower = extend(lower, _normalised(characters, character))
            if property_of(characters, character, KIND) == COMBINING:
                continue
            shape = property_of(characters, character, SHAPE)
            run = run + 1 if shape == previous else 1
            previous = shape
            short_shape = extend(short_shape, shape) if run == 1 else short_shape
            long_shape = extend(long_shape, shape) if run <= 4 else long_shape
        out[word, FORM] = finish(form)
        out[word, LOWERED] = finish(lower)
        out[word, SHORT_SHAPE] = finish(short_shape)
        out[word, LONG_SHAPE] = finish(long_shape)
        prefix = suffix = SEED
        for k in range(MAX_AFFIX):
            if k < end - begin:
                prefix = extend(prefix, _normalised(characters, text[begin + k]))
                suffix = extend(suffix, _normalised(characters, text[end - 1 - k]))
            out[word, PREFIX + k] = finish(prefix)
            out[word, SUFFIX + k] = finish(suffix)

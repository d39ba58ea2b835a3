"""Subword segmentation: cutting tokens further, as at a possessive, a unit, a missing space or a learnt affix.

These rules are applied to each token of `fewlabel.kernels.prose`. `rules` says which cuts are made.
"""

import numpy as np

from fewlabel.kernels.compiler import subroutine
from fewlabel.kernels.hashing import lookup
from fewlabel.kernels.prose import WHOLE, key_of
from fewlabel.kernels.words import COMBINING, DIGIT, LETTER, MARK, kind_at, plain, shape_at

# Bits of `rules`. `fewlabel.text.tokenizer.SPLITS` has an example of each.
POSSESSIVES, MISSING_SPACES, UNITS, FINAL_STOPS, AFTER_DIGITS, BEFORE_DIGITS = (1 << bit for bit in range(6))
BEFORE_CAPITALS, BETWEEN_SCRIPTS, AFFIXES, NAME_AFFIXES, CHARACTERS = (1 << bit for bit in range(6, 11))
ENDS_SENTENCES = 1 << 11  # at a full stop that lacks its space
IN_PLAIN_WORDS = AFFIXES | NAME_AFFIXES | CHARACTERS  # the rules that can cut between two small letters
# Bits of the values of `affixes`.
PREFIX, SUFFIX = 1, 2
MAX_AFFIX, MIN_STEM = 10, 2  # characters
_MAX_WORDS = 50  # characters of two words that lack a space
_NO_CUT, _CUT, _NEW_SENTENCE = range(3)
_STOP, _APOSTROPHE, _AT, _SLASH, _COLON, _N, _S, _T = map(ord, ".'@/:nst")
_CAPITAL, _SMALL, _NUMBER = map(ord, "Xxd")  # shapes


@subroutine
def _is_affix(text: np.ndarray, begin: int, end: int, role: int, characters: np.ndarray, affixes: np.ndarray) -> bool:
    """Whether this is one known affix, or two in a row."""
    if end - begin > MAX_AFFIX:
        return False
    for middle in range(end, begin, -1):
        if np.int64(lookup(affixes, key_of(text, begin, middle, characters))) & role and (
            middle == end or np.int64(lookup(affixes, key_of(text, middle, end, characters))) & role
        ):
            return True
    return False


@subroutine
def _lacks_space(text: np.ndarray, begin: int, stop: int, end: int, characters: np.ndarray, known: np.ndarray) -> int:
    """For a full stop before a capital: `_CUT` after an abbreviation, and `_NEW_SENTENCE` after another word."""
    if stop + 1 == end or shape_at(text, stop + 1, characters) != _CAPITAL:
        return _NO_CUT
    opens_word = shape_at(text, stop + 2, characters) == _SMALL and text[min(stop + 3, end)] != _STOP
    last = shape_at(text, stop - 1, characters)
    is_initial = last == _CAPITAL and (stop == begin + 1 or text[stop - 2] == _STOP)
    if is_initial or (stop - begin < MAX_AFFIX and lookup(known, key_of(text, begin, stop + 1, characters)) == WHOLE):
        return _CUT if opens_word else _NO_CUT
    is_word = stop - begin > 2 and end - begin < _MAX_WORDS and (opens_word or (stop + 2 == end and last == _SMALL))
    for i in range(begin, end if is_word else begin):
        is_word &= i == stop or text[i] != _STOP  # unlike www.Example.org
    return _NEW_SENTENCE if is_word else _NO_CUT


@subroutine
def _cut_before(
    text: np.ndarray,
    begin: int,
    i: int,
    end: int,
    rules: int,
    characters: np.ndarray,
    known: np.ndarray,
    affixes: np.ndarray,
) -> int:
    """Whether the token `text[begin:end]` is cut before its character i."""
    kind, before = kind_at(text, i, characters), kind_at(text, i - 1, characters)
    shape, last, first = (
        shape_at(text, i, characters),
        shape_at(text, i - 1, characters),
        shape_at(text, begin, characters),
    )
    if kind == COMBINING or rules & CHARACTERS:
        return _NO_CUT if kind == COMBINING else _CUT
    if kind == MARK or before == MARK:
        cuts = rules & FINAL_STOPS != 0 and text[i] == _STOP and i + 1 == end and before != MARK
        if rules & POSSESSIVES and plain(characters, text[i]) == _APOSTROPHE and before != MARK and i + 1 < end:
            ends_name = first != _SMALL and i - begin > 1 and shape_at(text, i + 1, characters) == _SMALL
            cuts |= (ends_name and not (text[i - 1] == _N and text[i + 1] == _T)) or (
                text[i + 1] == _S and i + 2 == end
            )
        if rules & MISSING_SPACES and text[i - 1] == _STOP and i > begin + 1:
            return _lacks_space(text, begin, i - 1, end, characters, known)
        if rules & MISSING_SPACES and text[i] == _STOP:
            cuts |= _lacks_space(text, begin, i, end, characters, known) == _NEW_SENTENCE
    elif before == DIGIT and kind != DIGIT:
        cuts = rules & AFTER_DIGITS != 0
        if rules & UNITS and first == _NUMBER and end - begin <= 2 * MAX_AFFIX and (shape != _CAPITAL or end - i > 1):
            is_unit = True
            for j in range(begin, end):
                is_unit &= (kind_at(text, j, characters) in (DIGIT, MARK)) == (j < i)
            cuts |= is_unit
    elif kind == DIGIT:
        cuts = rules & BEFORE_DIGITS != 0 and before != DIGIT
    elif last == _SMALL and shape == _CAPITAL:
        joins_two = first == _SMALL and i - begin > 1 and shape_at(text, i + 1, characters) == _SMALL
        cuts = rules & BEFORE_CAPITALS != 0 or (rules & MISSING_SPACES != 0 and joins_two)
    else:
        has_case, had_case = shape in (_CAPITAL, _SMALL), last in (_CAPITAL, _SMALL)
        cuts = rules & BETWEEN_SCRIPTS != 0 and kind == before == LETTER and has_case != had_case
    if not cuts and (rules & AFFIXES or (rules & NAME_AFFIXES and first != _SMALL)):
        cuts = (i - begin >= MIN_STEM and _is_affix(text, i, end, SUFFIX, characters, affixes)) or (
            end - i >= MIN_STEM and _is_affix(text, begin, i, PREFIX, characters, affixes)
        )
    return _CUT if cuts else _NO_CUT


@subroutine
def _stays_whole(text: np.ndarray, begin: int, end: int, rules: int, characters: np.ndarray, known: np.ndarray) -> bool:
    """Whether a token is a link, a mail address, or one that the labelled data has whole."""
    if rules & CHARACTERS:
        return False
    for i in range(begin, end - 1):
        if text[i] == _AT or (text[i] == _COLON and text[i + 1] == _SLASH):
            return True
    loses_stop = rules & FINAL_STOPS != 0 and text[end - 1] == _STOP
    return not loses_stop and lookup(known, key_of(text, begin, end, characters)) == WHOLE


@subroutine
def split_token(
    text: np.ndarray,
    begin: int,
    end: int,
    rules: int,
    characters: np.ndarray,
    known: np.ndarray,
    affixes: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    starts: np.ndarray,
    n_tokens: int,
    n_sentences: int,
) -> tuple[int, int]:
    """Append the pieces of the token `text[begin:end]`, and return the new counts of tokens and sentences."""
    piece = begin
    for i in range(begin + 1, end):
        is_alike = shape_at(text, i, characters) == shape_at(text, i - 1, characters)
        if is_alike and not rules & IN_PLAIN_WORDS and kind_at(text, i, characters) != MARK:
            continue
        cut = _cut_before(text, begin, i, end, rules, characters, known, affixes)
        if cut == _NO_CUT:
            continue
        if piece == begin and _stays_whole(text, begin, end, rules, characters, known):
            break
        begins[n_tokens], ends[n_tokens], piece = piece, i, i
        n_tokens += 1
        if cut == _NEW_SENTENCE and rules & ENDS_SENTENCES:
            n_sentences += 1
            starts[n_sentences] = n_tokens
    begins[n_tokens], ends[n_tokens] = piece, end
    return n_tokens + 1, n_sentences

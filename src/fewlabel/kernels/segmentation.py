"""Tokenisation and sentence segmentation in one pass, by the rules of `prose` and then those of `subwords`."""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.prose import CLOSES, STOPS, atom_end, bits_at, token_end
from fewlabel.kernels.subwords import IN_PLAIN_WORDS, split_token
from fewlabel.kernels.words import DIGIT, LETTER, NEWLINE, SPACE, UNSPACED, kind_at, shape_at

# Bits of `rules`, above those of `subwords`. With the last two, a space or a KEPT_LINE_END is a token.
NORMALISED, SPACES, LINE_ENDS = (1 << bit for bit in range(16, 19))
KEPT_LINE_END = ord("\v")
_FIRST_WIDE = 0x3000  # East Asian marks take no space after them
_A, _SMALL, _JOINER = map(ord, "ax\u200d")


@helper
def _gap_token(text: np.ndarray, begin: int, end: int, rules: int) -> int:
    """The place of the token that stands for the spaces `text[begin:end]`, or `end` if there is none."""
    while begin < end - 1 and text[begin] != KEPT_LINE_END:
        begin += 1
    return begin if rules & SPACES or text[begin] == KEPT_LINE_END else end


@kernel
def cut_text(
    text: np.ndarray,
    rules: int,
    characters: np.ndarray,
    marks: np.ndarray,
    known: np.ndarray,
    affixes: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Find the tokens and sentences of text that ends with a line feed, and return the count of sentences.

    A sentence ends at a line feed, or at a space after a token that STOPS, unless a small letter follows. With no
    `rules`, this is how the models of formats 1 and 2 cut text, which must not change.
    """
    n_tokens = n_sentences = i = starts[0] = 0
    stopped = False
    while i < len(text):
        kind = kind_at(text, i, characters)
        ends_sentence = kind == NEWLINE
        if kind > SPACE and stopped:
            after_space = kind_at(text, i - 1, characters) == SPACE
            stopped = bits_at(text, i, characters, marks) & (STOPS | CLOSES) != 0 and not after_space
            is_wide = text[i - 1] >= _FIRST_WIDE
            if rules & NORMALISED and i > 1:  # a wide ! is no longer wide
                is_wide |= min(kind, kind_at(text, i - 2, characters)) == UNSPACED
            ends_sentence = (after_space or is_wide) and not stopped and shape_at(text, i, characters) != _SMALL
        if ends_sentence and n_tokens > starts[n_sentences]:
            n_sentences += 1
            starts[n_sentences] = n_tokens
            stopped = False
        if kind <= SPACE:
            i += 1
            continue
        if rules & (SPACES | LINE_ENDS) and n_tokens > starts[n_sentences]:
            begins[n_tokens] = gap = _gap_token(text, ends[n_tokens - 1], i, rules)
            ends[n_tokens] = gap + 1
            n_tokens += gap < i
        # Most words go on in small ASCII letters up to a space, and need no rule.
        end = i + 1
        while kind == LETTER and np.uint32(text[np.uintp(end)] - _A) < 26:
            end += 1
        plain_end = end
        while kind >= DIGIT and kind_at(text, end, characters) >= DIGIT:
            end += 1
        if kind_at(text, end, characters) > SPACE:
            end = token_end(text, i, characters, marks, known)
            while rules & NORMALISED and text[end - 1] == _JOINER and kind_at(text, end, characters) > SPACE:
                end = atom_end(text, end, characters)  # the parts of one emoji
        stopped |= end == i + 1 and bits_at(text, i, characters, marks) & STOPS != 0
        if rules and (end != plain_end or rules & IN_PLAIN_WORDS):
            n_tokens, n_sentences = split_token(
                text, i, end, rules, characters, known, affixes, begins, ends, starts, n_tokens, n_sentences
            )
        else:
            begins[np.uintp(n_tokens)], ends[np.uintp(n_tokens)] = i, end
            n_tokens += 1
        i = end
    return n_sentences


@kernel
def place_in_texts(
    begins: np.ndarray, ends: np.ndarray, starts: np.ndarray, lengths: np.ndarray, gap: int, text_starts: np.ndarray
) -> None:
    """Count tokens' offsets from the start of their own text, in place, and find each text's first sentence.

    The texts have those `lengths` and were joined, with one character before the first and `gap` between them.
    """
    offset, sentence = 1, 0
    for k in range(len(lengths)):
        text_starts[k] = sentence
        while sentence + 1 < len(starts) and begins[starts[sentence]] < offset + lengths[k]:
            sentence += 1
        for token in range(starts[text_starts[k]], starts[sentence]):
            begins[token] -= offset
            ends[token] -= offset
        offset += lengths[k] + gap
    text_starts[len(lengths)] = sentence

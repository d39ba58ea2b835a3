"""The table of Unicode character classes that the kernels read. Stored models depend on it, so it must not change."""

import functools

import numpy as np
import regex

from fewlabel.kernels import words

# Planes 0 to 3 hold every letter. Later code points share the last row, which is a symbol's.
_N_CHARACTERS = 0x40000

# Pattern, kind and shape; a later line overrides an earlier one. Other punctuation is its own shape.
_CLASSES = (
    (r"[\p{P}\p{Sm}\p{Sc}\p{Sk}]", words.MARK, None),
    (r"\p{L}", words.LETTER, "l"),
    (r"\p{Ll}", words.LETTER, "x"),
    (r"[\p{Lu}\p{Lt}]", words.LETTER, "X"),
    (r"\p{Hangul}", words.LETTER, "g"),
    (r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]", words.UNSPACED, "t"),
    (r"\p{Han}", words.UNSPACED, "c"),
    (r"\p{Hiragana}", words.UNSPACED, "h"),
    (r"[\p{Katakana}ーｰ]", words.UNSPACED, "k"),
    (r"\p{Nd}", words.DIGIT, "d"),
    (r"[\p{M}\p{Emoji_Modifier}\u200c\u200d\xad]", words.COMBINING, "m"),
    (r"[\s\p{Cc}\u200b\ufeff]", words.SPACE, " "),
    (r"\n", words.NEWLINE, " "),
)
# Typeset quotes and hyphens count as the typed ones.
PLAIN_QUOTES = str.maketrans("‘’“”„‐‑", '\'\'"""--')


def code_points(text: str) -> np.ndarray:
    """`text` as a read-only array with an entry per character."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def string_of(points: np.ndarray) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")


@functools.cache
def character_table() -> np.ndarray:
    """A row per code point, with the columns that `fewlabel.kernels.words` names."""
    everything = string_of(np.arange(_N_CHARACTERS, dtype=np.uint32))
    table = np.zeros((_N_CHARACTERS, 4), np.int32)
    table[:, words.KIND], table[:, words.SHAPE] = words.MARK, ord("s")
    for pattern, kind, shape in _CLASSES:
        for run in regex.finditer(f"{pattern}+", everything):
            rows = table[run.start() : run.end()]
            rows[:, words.KIND], rows[:, words.SHAPE] = kind, ord(shape) if shape else range(*run.span())
    for capital in regex.findall(r"\p{Changes_When_Lowercased}", everything):
        table[ord(capital), words.LOWER] = ord(capital.lower()[0]) - ord(capital)
    for fancy, typed in PLAIN_QUOTES.items():
        table[fancy] = words.MARK, typed, typed - fancy, typed - fancy
    return table

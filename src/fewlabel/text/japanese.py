"""Japanese word segmentation by MeCab and its UniDic dictionary, which both come with the `ja` extra."""

import functools
import importlib.util
import itertools
import os
import threading
from typing import Any

import numpy as np

from fewlabel.errors import InputError
from fewlabel.kernels import words
from fewlabel.text.characters import character_table, code_points, string_of
from fewlabel.text.sentences import Tokens

DICTIONARY = "unidic-lite"
INSTALL = "In fewlabel's folder, run: pip install '.[ja]'"
_LONGEST_PIECE = 1000  # characters; MeCab is quadratic in a run of unknown ones
_SPACE = ord(" ")

_lock = threading.Lock()


def is_installed() -> bool:
    return all(map(importlib.util.find_spec, ("fugashi", "unidic_lite")))


@functools.cache
def _mecab() -> Any:
    try:
        import fugashi
        import unidic_lite
    except ImportError:
        raise InputError(f"This tagger splits Japanese text into words, which needs the ja extra. {INSTALL}") from None
    # The dictionary is named, so that another one on the machine cannot change a model's tokens.
    return fugashi.GenericTagger(f'-r "{os.devnull}" -d "{unidic_lite.DICDIR}" -Owakati')


def _word_starts(text: np.ndarray, is_space: np.ndarray, sentence_begins: np.ndarray) -> np.ndarray:
    """Whether each character starts a word. MeCab changes only spaces, so the rest lines up with its output."""
    # MeCab cannot take a surrogate, and would drop Ð as a space.
    safe = np.where(is_space, _SPACE, np.where((text == ord("Ð")) | (text >> 11 == 0x1B), ord("D"), text))
    prose, bounds = string_of(safe.astype(np.uint32)), itertools.pairwise([*sentence_begins.tolist(), len(text)])
    pieces = (
        prose[at : min(at + _LONGEST_PIECE, end)] for begin, end in bounds for at in range(begin, end, _LONGEST_PIECE)
    )
    with _lock:
        spaced = code_points(" " + " ".join(map(_mecab().parse, pieces))) == _SPACE
    starts = np.ones(len(text), bool)
    starts[~is_space] = spaced[:-1][~spaced[1:]]
    return starts


def joined_into_words(tokens: Tokens) -> Tokens:
    """Join the single characters of a word. Latin letters, digits and marks stay as the rules cut them."""
    text, begins, ends, starts = tokens
    table = character_table()
    kinds = table[np.minimum(text, len(table) - 1), words.KIND]
    if not (unspaced := kinds[begins] == words.UNSPACED).any():
        return tokens
    opens = _word_starts(text, kinds <= words.SPACE, begins[starts[:-1]])[begins]
    opens[1:] |= ~(unspaced[1:] | unspaced[:-1])
    kept = np.flatnonzero(opens)
    return Tokens(text, begins[kept], ends[np.r_[kept[1:], len(ends)] - 1], np.searchsorted(kept, starts))

"""Unicode normalisation and case folding, for both tasks.

This is NFKC without the mappings that would glue a symbol to a word or change a number (™, ², ½), and without the
characters that are never drawn. Models hold keys of normalised words, so these rules must not change.
"""

import functools
import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import regex

from fewlabel.kernels.rewriting import COMBINING, RESIZED, replace_characters
from fewlabel.text.characters import code_points, string_of
from fewlabel.text.rewriting import Edit, Rewrite

# Soft hyphens, zero-width and direction marks, variation selectors, and the Arabic stroke that stretches a word.
# Persian is written both with and without its zero-width non-joiner, so dropping it makes the two spellings one word.
_INVISIBLE = (
    "\xad\u034f\u061c\u0640\u180b-\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef"
)
# The blocks of spaces, ligatures, radicals, and wide, narrow, circled, styled and positional letters.
_VARIANTS = (
    "\xa0\xb5\u0132\u0133\u017f\u01c4-\u01cc\u01f1-\u01f3\u03d0-\u03d6\u03f0-\u03f5\u0587\u2000-\u200a\u2011\u2024-\u2026"
    "\u202f\u203c\u2047-\u2049\u205f\u2102\u210a-\u2115\u2119-\u211d\u2124-\u2139\u2145-\u2149\u2160-\u217f\u24b6-\u24e9"
    "\u2e80-\u2fd5\u3000\uf900-\ufdc7\ufe10-\ufe6b\ufe80-\ufefc\uff01-\uff9f\uffe0-\uffe6\U0001d400-\U0001d7ff"
    "\U0001f130-\U0001f149"
)
# Letters without a one-to-one capital or small form. Without them, folding case is lowering each character.
_IRREGULAR_CASE = str.maketrans({"ß": "ss", "ẞ": "SS", "ı": "i", "İ": "I", "ς": "σ", "ẛ": "ṡ"})

_SUSPECT = re.compile(f"[{_INVISIBLE}{_VARIANTS}{''.join(map(chr, _IRREGULAR_CASE))}\u0307]")
_EMOJI_JOINER = regex.compile(
    r"(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\ufe0f?)\u200d\p{Extended_Pictographic}"
)
_MAX_ACCENTS = 30  # that are composed at once, since Python sorts a run of them in quadratic time
_SHORT = 200  # characters, up to which searching a string is quicker than setting up arrays


@functools.cache
def _replacements() -> tuple[dict[int, str], np.ndarray]:
    """What replaces each character; and the same per code point, as the new code point or else 0."""
    everything = string_of(np.r_[:0x30000, 0xE0000:0xE01F0].astype(np.uint32))
    canonical = "".join(regex.findall(r"\p{NFC_Quick_Check=No}+", everything))
    variants = "".join(re.findall(f"[{_VARIANTS}]+", everything))
    new = {ord(old): unicodedata.normalize("NFC", old) for old in canonical}
    new |= {ord(old): unicodedata.normalize("NFKC", old).translate(_IRREGULAR_CASE) for old in variants}
    new |= _IRREGULAR_CASE | dict.fromkeys(map(ord, "".join(re.findall(f"[{_INVISIBLE}]+", everything))), "")
    table = np.zeros(0xE01F1, np.int32)
    table[list(new)] = [0 if chr(old) == to else ord(to) if len(to) == 1 else RESIZED for old, to in new.items()]
    table[code_points("".join(regex.findall(r"[\p{NFC_Quick_Check=Maybe}\P{ccc=0}]+", everything)))] = COMBINING
    return new, table


def _replaced(text: str, wanted: int) -> tuple[str, np.ndarray, bool]:
    """The text after one-to-one replacements, the places of the `wanted` characters, and whether any may combine."""
    out, places = np.empty(len(text), np.uint32), np.empty(len(text), np.int64)
    n_places, changed, combines = replace_characters(code_points(text), _replacements()[1], wanted, out, places)
    return string_of(out) if changed else text, places[:n_places], combines


def _resized(text: str, places: np.ndarray) -> Iterator[Edit]:
    new = _replacements()[0]
    for i in places.tolist():
        if text[i] != "\u200d" or not _EMOJI_JOINER.match(text, i):
            yield i, i + 1, new[ord(text[i])]


def _composed(text: str) -> Iterator[Edit]:
    """Each letter with its accents, and each Hangul syllable in parts, as one character."""
    places = _replaced(text, COMBINING)[1]
    firsts, lasts = places[np.diff(places, prepend=-2) > 1], places[np.diff(places, append=len(text) + 1) > 1]
    for begin, last in zip(np.maximum(firsts - 1, 0).tolist(), lasts.tolist(), strict=True):
        old = text[begin : min(last, begin + _MAX_ACCENTS) + 1]
        # An i with a second dot is what `"İ".lower()` leaves.
        new = unicodedata.normalize("NFC", old).replace("i\u0307", "i").translate(_IRREGULAR_CASE)
        if new != old:
            kept = int(new[0] == old[0] and len(new) > 1)  # it may be the space before a word
            yield begin + kept, begin + len(old), new[kept:]


def _is_normal(text: str) -> bool:
    """A quick test, which may say no to a text that is normal."""
    return text.isascii() or (
        len(text) < _SHORT and not _SUSPECT.search(text) and unicodedata.is_normalized("NFC", text)
    )


def normalise_in(rewrite: Rewrite) -> None:
    """Normalise a text whose offsets are needed afterwards."""
    if _is_normal(rewrite.text):
        return
    rewrite.text, places, combines = _replaced(rewrite.text, RESIZED)
    rewrite.edit(_resized(rewrite.text, places))
    if combines:
        rewrite.edit(_composed(rewrite.text))


def normalise(text: str) -> str:
    """One spelling for all the ways to encode a text. Case is kept, and so are line feeds and NULs."""
    if _is_normal(text):
        return text
    normalise_in(rewrite := Rewrite(text))
    return rewrite.text


def fold_case(text: str) -> str:
    """The normalised text in small letters. The Turkish dotted and dotless i count as one letter."""
    return normalise(text).lower().replace("ς", "σ")

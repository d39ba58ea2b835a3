"""Cuts prose the way that the labelled data was cut."""

import functools
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fewlabel.kernels import prose
from fewlabel.text import japanese
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Tokens

# The bit that each of a tokenizer's sets of marks stands for.
_BITS = {
    "leading": prose.LEADS,
    "trailing": prose.TRAILS,
    "in_words": prose.JOINS_LETTERS,
    "in_numbers": prose.JOINS_DIGITS,
    "repeating": prose.JOINS_RUN,
    "stopping": prose.STOPS,
    "closing": prose.CLOSES,
}
_LONGEST_SENTENCE = 100_000  # tokens


def in_pieces(tokens: Tokens) -> Tokens:
    """Text that never ends a sentence is cut all the same, since a sentence's scores are held in memory at once."""
    starts = tokens.starts
    long = np.flatnonzero(np.diff(starts) > _LONGEST_SENTENCE) if starts[-1] > _LONGEST_SENTENCE else ()
    cuts = [np.arange(starts[k] + _LONGEST_SENTENCE, starts[k + 1], _LONGEST_SENTENCE) for k in long]
    return tokens._replace(starts=np.sort(np.concatenate([starts, *cuts]))) if cuts else tokens


def keys_of(tokens: Iterable[str | int]) -> tuple[int, ...]:
    """Sorted. A number is a key already."""
    keys = (
        prose.key_of(code_points(token), 0, len(token), character_table()) if isinstance(token, str) else token
        for token in tokens
    )
    distinct = sorted(set(map(int, keys)))
    if not all(0 < key < 1 << 64 for key in distinct):
        raise ValueError("a token's key is out of range")
    return tuple(distinct)


@dataclass(frozen=True)
class Tokenizer:
    """Rules for punctuation, and the tokens that are exceptions to them.

    A run of letters and digits is never cut, except before a clitic. Scripts without spaces are cut into
    characters, except for the tokens in `whole` or the words of `dictionary`. The defaults are what holds until
    labelled data says otherwise.
    """

    leading: str = "@"  # marks that belong to the word after them
    trailing: str = ""  # marks that belong to the word before them
    in_words: str = "&'-.@_"  # marks that join letters
    in_numbers: str = ",-./:"  # marks that join digits
    repeating: str = "-."  # marks whose runs are one token
    stopping: str = "!.?।؟。！？"  # marks that end a sentence
    closing: str = "\"')]»」』）"  # marks that stay with the sentence that just ended
    # Tokens that come from users' data are held as their keys, so that no file spells them.
    whole: tuple[str | int, ...] = ()  # never cut
    clitics: tuple[str | int, ...] = ()  # cut from the word before them, as in do|n't
    elisions: tuple[str | int, ...] = ()  # cut from the word after them, as in l'|eau
    dictionary: str = ""  # of Japanese words, by name

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name != "dictionary"}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Tokenizer":
        typed: dict[str, Any] = {
            name: str(value) if name in _BITS or name == "dictionary" else keys_of(value)
            for name, value in fields.items()
        }
        if typed.get("dictionary", "") not in ("", japanese.DICTIONARY):
            raise ValueError(f"unknown dictionary {typed['dictionary']!r}")
        return cls(**typed)

    @functools.cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        glue = np.zeros(2 + max(map(ord, "".join(getattr(self, name) for name in _BITS) + "~")), np.uint8)
        for name, bit in _BITS.items():
            glue[code_points(getattr(self, name))] |= bit
        known = {prose.WHOLE: self.whole, prose.CLITIC: self.clitics, prose.ELISION: self.elisions}
        roles = {key: role for role, tokens in known.items() for key in keys_of(tokens)}
        return character_table(), glue, KeyTable(np.array([*roles], np.uint64), np.array([*roles.values()])).slots

    def cut(self, text: str) -> Tokens:
        """The tokens and sentences of a text. No sentence is empty, and none runs over a line end."""
        points = code_points(text + "\n")
        begins, ends, starts = (np.empty(len(points), np.int64) for _ in range(3))
        starts = starts[: prose.cut_prose(points, *self._tables, begins, ends, starts) + 1]
        tokens = Tokens(points, begins[: starts[-1]], ends[: starts[-1]], starts)
        return in_pieces(japanese.joined_into_words(tokens) if self.dictionary else tokens)

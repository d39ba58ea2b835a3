"""Rule-based tokenisation and sentence segmentation: the one procedure that cuts text."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from fewlabel.kernels import prose, segmentation, subwords
from fewlabel.numerics.ragged import starts_of
from fewlabel.text import japanese, lines, markup
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.keys import KeyTable
from fewlabel.text.normalisation import normalise_in
from fewlabel.text.rewriting import Rewrite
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
# The places inside a token at which it can be split.
SPLITS = {
    "possessives": subwords.POSSESSIVES,  # Dunn|'s, İzmir|'de
    "missing spaces": subwords.MISSING_SPACES,  # Oslo|.|Then, J.|Holt, met|Mira
    "units": subwords.UNITS,  # 400|kr
    "final stops": subwords.FINAL_STOPS,  # Inc|.
    "after digits": subwords.AFTER_DIGITS,  # A4|B
    "before digits": subwords.BEFORE_DIGITS,  # EUR|40
    "before capitals": subwords.BEFORE_CAPITALS,  # e|Thekwini
    "between scripts": subwords.BETWEEN_SCRIPTS,  # IBM|은
    "affixes": subwords.AFFIXES,  # 서울|에서
    "name affixes": subwords.NAME_AFFIXES,  # Oulu|ssa, but not talossa
    "characters": subwords.CHARACTERS,  # O|s|l|o
    "spaces": segmentation.SPACES,  # a space is a token
}
_CHOICES = {
    "dictionary": ("", japanese.DICTIONARY),
    "line_ends": ("end", "judged", "tokens"),
    "normalises": (False, True),
    "stand_in": (",", "."),
}
_NAMES = {"markup": markup.KINDS, "splits": SPLITS}
_SEPARATOR = "\n\0\n"  # between texts; no rule looks past it
_MAX_SENTENCE = 100_000  # tokens


class Segmentation(NamedTuple):
    """Texts, cut into sentences and tokens.

    `tokens` lie in the cleaned and normalised text. In the text that it came from, token t is `[begins[t] : ends[t]]`.
    Text i has the sentences `text_starts[i] : text_starts[i + 1]`.
    """

    tokens: Tokens
    begins: np.ndarray
    ends: np.ndarray
    text_starts: np.ndarray

    @property
    def token_starts(self) -> np.ndarray:
        """Each text's first token, and the count of all tokens."""
        return self.tokens.starts[self.text_starts]


def joined(texts: Sequence[str]) -> Rewrite:
    """Texts are handled as one string, which is many times faster for short ones."""
    return Rewrite(f"\n{_SEPARATOR.join(texts)}\n")


def joined_starts(texts: Sequence[str]) -> np.ndarray:
    """Where each text starts in `joined(texts)`, and a place past the last."""
    return starts_of(texts) + np.arange(1, len(_SEPARATOR) * len(texts) + 2, len(_SEPARATOR))


def in_pieces(tokens: Tokens) -> Tokens:
    """Text that never ends a sentence is cut all the same, since a sentence's scores are held in memory at once."""
    starts = tokens.starts
    long = np.flatnonzero(np.diff(starts) > _MAX_SENTENCE) if starts[-1] > _MAX_SENTENCE else ()
    cuts = [np.arange(starts[k] + _MAX_SENTENCE, starts[k + 1], _MAX_SENTENCE) for k in long]
    return tokens._replace(starts=np.sort(np.concatenate([starts, *cuts]))) if cuts else tokens


def keys_of(tokens: Iterable[str | int]) -> tuple[int, ...]:
    """The tokens' distinct keys, sorted. A number is a key already."""
    keys = (
        prose.key_of(code_points(token), 0, len(token), character_table()) if isinstance(token, str) else token
        for token in tokens
    )
    distinct = sorted(set(map(int, keys)))
    if not all(0 < key < 1 << 64 for key in distinct):
        raise ValueError("a token's key is out of range")
    return tuple(distinct)


def _table(values: dict[int, int]) -> np.ndarray:
    return KeyTable(np.array([*values], np.uint64), np.array([*values.values()])).slots


@dataclass(frozen=True)
class Tokenizer:
    """Rules for markup, line ends, punctuation and affixes, and the tokens that are exceptions to them.

    A run of letters and digits is cut only at a clitic or by `splits`. Scripts without spaces are cut into characters,
    except for the tokens in `whole` or the words of `dictionary`. A model file that lacks a field gets its default, so
    the defaults must not change. New tokenizers start from `fewlabel.text.conventions.GENERAL`.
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
    normalises: bool = False  # whether Unicode is normalised, in token lists too
    markup: tuple[str, ...] = ()  # the kinds that are taken out
    # "end": every line end ends a sentence. "judged": wrapped lines are joined. "tokens": the other line ends within
    # a paragraph are tokens.
    line_ends: str = "end"
    splits: tuple[str, ...] = ()  # names from `SPLITS`
    prefixes: tuple[str | int, ...] = ()
    suffixes: tuple[str | int, ...] = ()
    unseen: str = ""  # marks that the labelled data lacks
    stand_in: str = "."  # the mark that they are read as

    def as_dict(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value or name != "dictionary"}

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Tokenizer":
        typed: dict[str, Any] = {}
        for name, value in fields.items():
            if value not in _CHOICES.get(name, [value]) or (name in _NAMES and not set(value) <= {*_NAMES[name]}):
                raise ValueError(f"unknown {name} {value!r}")
            convert: Any = str if name in (*_BITS, "unseen") else tuple if name in _NAMES else keys_of
            typed[name] = value if name in _CHOICES else convert(value)
        return cls(**typed)

    def segment(self, texts: Sequence[str]) -> Segmentation:
        """Cut texts into sentences and tokens. No sentence is empty, and no text's cuts depend on the others."""
        rewrite = self.cleaned(texts)
        tokens = self.cut(rewrite.text)
        if unseen := [mark for mark in self.unseen if mark in rewrite.text]:
            spelt = functools.reduce(lambda text, mark: text.replace(mark, self.stand_in), unseen, rewrite.text)
            tokens = tokens._replace(text=code_points(spelt + "\n"))
        begins, ends = rewrite.original(tokens.begins, tokens.ends)
        lengths, text_starts = np.fromiter(map(len, texts), np.int64, len(texts)), np.empty(len(texts) + 1, np.int64)
        segmentation.place_in_texts(begins, ends, tokens.starts, lengths, len(_SEPARATOR), text_starts)
        return Segmentation(tokens, begins, ends, text_starts)

    def cleaned(self, texts: Sequence[str]) -> Rewrite:
        """The texts as one, without markup, normalised, and with their wrapped lines joined."""
        rewrite = joined(texts)
        if self.line_ends != "end":
            lines.unify_line_ends(rewrite)
        markup.strip_markup(rewrite, self.markup)
        if self.normalises:
            normalise_in(rewrite)
        has_lines = "\n" in "".join(texts) or (
            rewrite.text is not rewrite.source and rewrite.text.count("\n") > 2 * len(texts)
        )
        if self.line_ends != "end" and has_lines:
            lines.unwrap(rewrite, keeps_line_ends=self.line_ends == "tokens")
        return rewrite

    def cut(self, text: str) -> Tokens:
        """The tokens and sentences of a text that is clean already, in which every line feed ends a sentence."""
        points = code_points(text + "\n")
        begins, ends, starts = (np.empty(len(points), np.int64) for _ in range(3))
        starts = starts[: segmentation.cut_text(points, *self._tables, begins, ends, starts) + 1]
        tokens = Tokens(points, begins[: starts[-1]], ends[: starts[-1]], starts)
        return in_pieces(japanese.joined_into_words(tokens) if self.dictionary else tokens)

    @functools.cached_property
    def _tables(self) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """The arguments of `fewlabel.kernels.segmentation.cut_text` that stand for the rules."""
        rules = sum(SPLITS[name] for name in set(self.splits))
        rules |= subwords.ENDS_SENTENCES if self.stopping and self.splits else 0
        rules |= segmentation.NORMALISED * self.normalises | segmentation.LINE_ENDS * (self.line_ends == "tokens")
        marks = np.zeros(2 + max(map(ord, "".join(getattr(self, name) for name in _BITS) + "~")), np.uint8)
        for name, bit in _BITS.items():
            marks[code_points(getattr(self, name))] |= bit
        roles = {prose.WHOLE: self.whole, prose.CLITIC: self.clitics, prose.ELISION: self.elisions}
        known = {key: role for role, tokens in roles.items() for key in keys_of(tokens)}
        affixes = dict.fromkeys(keys_of(self.prefixes), subwords.PREFIX)
        affixes |= {key: affixes.get(key, 0) | subwords.SUFFIX for key in keys_of(self.suffixes)}
        return rules, character_table(), marks, _table(known), _table(affixes)

"""String interning: sentences as arrays of word ids, so that each distinct word is handled once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import words as kernels
from fewlabel.kernels.words import GAP
from fewlabel.numerics.ragged import ranges, starts_of
from fewlabel.text.characters import character_table, code_points, string_of
from fewlabel.text.keys import number, row_keys
from fewlabel.text.normalisation import normalise


class Tokens(NamedTuple):
    """Token i is `text[begins[i] : ends[i]]`, and sentence k has tokens `starts[k] : starts[k + 1]`."""

    text: np.ndarray
    begins: np.ndarray
    ends: np.ndarray
    starts: np.ndarray


def joined_by_nulls(sentences: Sequence[Sequence[str]], normalises: bool = False) -> np.ndarray:
    """The text, with a NUL after each token."""
    text = "\0".join([*map("\0".join, filter(len, sentences)), ""])
    return code_points(normalise(text) if normalises else text)


def tokens_of_lists(sentences: Sequence[Sequence[str]], normalises: bool = False) -> Tokens:
    starts = starts_of(sentences)
    n_tokens = int(starts[-1])
    text = joined_by_nulls(sentences, normalises)
    begins, ends = np.empty(n_tokens + 1, np.int64), np.empty(n_tokens + 1, np.int64)
    if kernels.cut_at_nulls(text, begins, ends) != n_tokens:
        return tokens_of_lists(
            [[token.replace("\0", "\ufffd") for token in tokens] for tokens in sentences], normalises
        )
    return Tokens(text, begins[:-1], ends[:-1], starts)


def tokens_of_lines(lines: str) -> Tokens:
    """One sentence a line, split at spaces and tabs."""
    text = code_points(lines + "\n")
    begins, ends = np.empty(len(text) // 2 + 2, np.int64), np.empty(len(text) // 2 + 2, np.int64)
    starts = np.empty(len(text) + 1, np.int64)
    starts = starts[: kernels.cut_at_spaces(text, begins, ends, starts) + 1]
    return Tokens(text, begins[: starts[-1]], ends[: starts[-1]], starts)


@dataclass(frozen=True)
class Sentences:
    """Sentences over a vocabulary of their own.

    `words` holds an id per token, with `GAP` boundary ids around each sentence so that a window never needs a
    bounds check. An index into it is a *position*. `starts` counts tokens only. Word w is spelt
    `text[extents[w, 0] : extents[w, 1]]`. If tokens have more columns, a "word" is a word with its `cells`.
    """

    words: np.ndarray
    starts: np.ndarray
    text: np.ndarray
    extents: np.ndarray
    cells: np.ndarray | None = None  # a row of keys per word

    @classmethod
    def of(cls, tokens: Tokens) -> "Sentences":
        n_positions = len(tokens.begins) + GAP * len(tokens.starts)
        keys, extents = np.empty(n_positions, np.uint64), np.empty((n_positions, 2), np.int64)
        kernels.key_tokens(*tokens, keys, extents)
        words, firsts = number(keys)
        return cls(words, tokens.starts, tokens.text, extents.take(firsts, axis=0))

    @classmethod
    def of_lists(cls, sentences: Sequence[Sequence[str]]) -> "Sentences":
        return cls.of(tokens_of_lists(sentences))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def n_tokens(self) -> int:
        return int(self.starts[-1])

    @property
    def n_words(self) -> int:
        return len(self.extents)

    def positions(self) -> np.ndarray:
        """Each token's index in `words`."""
        return ranges(self.starts[:-1] + GAP * np.arange(1, len(self) + 1), np.diff(self.starts))

    def attributes(self, n_spare: int = 0) -> np.ndarray:
        """A row of keys per word, for its forms, shapes and affixes, with `n_spare` more columns left to fill."""
        keys = np.empty((self.n_words, kernels.N_ATTRIBUTES + n_spare), np.uint64)
        kernels.describe(self.text, self.extents, character_table(), keys)
        return keys

    def token_cells(self) -> np.ndarray:
        if self.cells is None:
            return np.empty((self.n_tokens, 0), np.uint64)
        return self.cells[self.words[self.positions()]]

    def with_cells(self, token_cells: np.ndarray) -> "Sentences":
        positions, cells = self.positions(), np.zeros((len(self.words), token_cells.shape[1]), np.uint64)
        cells[positions] = token_cells
        words, firsts = number(row_keys(np.column_stack([self.words.astype(np.uint64), cells])))
        return Sentences(words, self.starts, self.text, self.extents[self.words[firsts]], cells[firsts])

    def spellings(self) -> list[str]:
        text = string_of(self.text)
        return [text[begin:end] for begin, end in self.extents.tolist()]

    def run(self, first: int, last: int) -> "Sentences":
        """Sentences `first : last`, over the same vocabulary."""
        if last - first == len(self):
            return self
        words = self.words[self.starts[first] + GAP * first : self.starts[last] + GAP * (last + 1)]
        return Sentences(words, self.starts[first : last + 1] - self.starts[first], self.text, self.extents, self.cells)

    def select(self, chosen: np.ndarray) -> "Sentences":
        """The sentences with the given indices, over the same vocabulary."""
        lengths = np.diff(self.starts)[chosen]
        kept = ranges(self.starts[chosen] + GAP * (chosen + 1), lengths + GAP)
        words = np.concatenate([self.words[:GAP], self.words[kept]])
        return replace(self, words=words, starts=np.concatenate([[0], np.cumsum(lengths)]))

    def compact(self) -> "Sentences":
        """The same sentences over a shorter text, which spells each word once."""
        lengths = self.extents[:, 1] - self.extents[:, 0]
        text, ends = self.text[ranges(self.extents[:, 0], lengths)], np.cumsum(lengths)
        text.flags.writeable = False  # as `code_points` gives it, or kernels would be compiled a second time
        return replace(self, text=text, extents=np.column_stack([ends - lengths, ends]))

"""The feature templates. A pattern reads attributes of neighbouring words; at each offset it is one template."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import rows
from fewlabel.kernels.words import FORM, LONG_SHAPE, LOWERED, PREFIX, SHORT_SHAPE, SUFFIX
from fewlabel.text.keys import Tally
from fewlabel.text.sentences import Sentences

SKIP = -1
MAX_REACH = 8
WHOLE_WINDOW = (-2, -1, 0, 1, 2)
_BETWEEN_SENTENCES = 1  # a key that no feature has


class Pattern(NamedTuple):
    name: str
    reads: tuple[int, ...]  # the attribute of the word at the offset, then of each following word, or SKIP
    offsets: tuple[int, ...]
    reach: tuple[int, ...] | None = None  # if given, each read is of the word this far from the token; offsets is (0,)

    @property
    def reads_one_word(self) -> bool:
        return len(self.reads) == 1 and self.reach is None


STANDARD = (
    Pattern("lower", (LOWERED,), WHOLE_WINDOW),
    Pattern("shape", (SHORT_SHAPE,), WHOLE_WINDOW),
    Pattern("form", (FORM,), (-1, 0, 1)),
    Pattern("long shape", (LONG_SHAPE,), (0,)),
    *(Pattern(f"prefix {n}", (PREFIX + n - 1,), (0,)) for n in (1, 2, 3, 4)),
    *(Pattern(f"suffix {n}", (SUFFIX + n - 1,), (-1, 0, 1) if n == 3 else (0,)) for n in (1, 2, 3, 4)),
    Pattern("word pair", (LOWERED, LOWERED), (-2, -1, 0, 1)),
    Pattern("words around", (LOWERED, SKIP, LOWERED), (-1,)),
    Pattern("shape pair", (SHORT_SHAPE, SHORT_SHAPE), (-1, 0)),
    Pattern("shape triple", (SHORT_SHAPE,) * 3, (-1,)),
)


def of_column(name: str, cell: int) -> list[Pattern]:
    return [
        Pattern(name, (cell,), WHOLE_WINDOW),
        Pattern(f"{name} pair", (cell, cell), (-2, -1, 0, 1)),
        Pattern(f"{name} triple", (cell,) * 3, (-2, -1, 0)),
        Pattern(f"{name} around", (cell, SKIP, cell), (-1,)),
        Pattern(f"word, {name}", (LOWERED, cell), (-1, 0)),
        Pattern(f"{name}, word", (cell, LOWERED), (-1, 0)),
    ]


def of_word_list(name: str, cell: int) -> list[Pattern]:
    # Lists are matched in any case, so the shape tells "Bath" from "bath".
    return [Pattern(name, (cell,), (-1, 0, 1)), Pattern(f"{name}, shape", (cell, SHORT_SHAPE), (0,), (0, 0))]


def _spec(patterns: list[Pattern], width: int) -> np.ndarray:
    spec = np.full((len(patterns), 2 + width), SKIP)
    for row, (name, reads, _, reach) in zip(spec, patterns, strict=True):
        steps = reads if reach is None else [part for pair in zip(reads, reach, strict=True) for part in pair]
        row[: 2 + len(steps)] = (zlib.crc32(name.encode()), len(reads), *steps)
    return spec


class Group:
    """Patterns in the forms that `fewlabel.kernels.rows` reads. Those with a `reach` come last."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self.patterns = patterns
        self.near = _spec([pattern for pattern in patterns if pattern.reach is None], rows.WINDOW)
        self._reaching = _spec(patterns[len(self.near) :], 2 * (2 * MAX_REACH + 1))
        plan = [(p, *row) for p, pattern in enumerate(patterns) for row in enumerate(pattern.offsets)]
        self.plan = np.array(plan, np.int64).reshape(-1, 3)

    def keys(self, words: np.ndarray, attributes: np.ndarray, starts: np.ndarray | None = None) -> np.ndarray:
        """Per pattern, the key of the feature that starts at each of `words`. Only a `reach` needs `starts`."""
        keys = np.empty((len(self.patterns), len(words)), np.uint64)
        rows.key_features(words, attributes, self.near, keys)
        if len(self._reaching):
            keys[len(self.near) :] = _BETWEEN_SENTENCES
            rows.key_reaching(words, starts, attributes, self._reaching, keys[len(self.near) :])
        return keys


class Templates:
    """A list of patterns. Those that read one word come first, and are computed once per distinct word."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        patterns = sorted(patterns, key=lambda pattern: pattern.reach is not None)
        self.of_words = Group([pattern for pattern in patterns if pattern.reads_one_word])
        self.of_contexts = Group([pattern for pattern in patterns if not pattern.reads_one_word])
        self.patterns = self.of_words.patterns + self.of_contexts.patterns

    def __len__(self) -> int:
        return len(self.of_words.plan) + len(self.of_contexts.plan)

    def tally(self, sentences: Sentences, attributes: np.ndarray) -> list[Tally]:
        """Per pattern, how often the sentences hold each of its features."""
        frequencies = np.bincount(sentences.words, minlength=sentences.n_words)
        contexts = self.of_contexts.keys(sentences.words, attributes, sentences.starts)
        return [Tally.of(keys, frequencies).at_least(1) for keys in self.word_keys(attributes)] + [
            Tally.of(keys if pattern.reach is None else keys[keys != _BETWEEN_SENTENCES])
            for keys, pattern in zip(contexts, self.of_contexts.patterns, strict=True)
        ]

    def word_keys(self, attributes: np.ndarray) -> np.ndarray:
        return self.of_words.keys(np.arange(len(attributes), dtype=np.int32), attributes)

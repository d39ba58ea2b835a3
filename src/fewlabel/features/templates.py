"""The feature templates. A pattern reads attributes of neighbouring words; at each offset it is one template."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import rows
from fewlabel.kernels.words import FORM, LONG_SHAPE, LOWERED, PREFIX, SHORT_SHAPE, SUFFIX

SKIP = -1
WHOLE_WINDOW = (-2, -1, 0, 1, 2)


class Pattern(NamedTuple):
    name: str
    reads: tuple[int, ...]  # the attribute of the word at the offset, then of each following word, or SKIP
    offsets: tuple[int, ...]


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


class Group:
    """Patterns in the forms that `fewlabel.kernels.rows` reads."""

    def __init__(self, patterns: list[Pattern]) -> None:
        self.patterns = patterns
        self.spec = np.full((len(patterns), 2 + rows.WINDOW), SKIP)
        for spec, pattern in zip(self.spec, patterns, strict=True):
            spec[: 2 + len(pattern.reads)] = (
                zlib.crc32(pattern.name.encode()),
                len(pattern.reads),
                *pattern.reads,
            )
        plan = [(p, *row) for p, pattern in enumerate(patterns) for row in enumerate(pattern.offsets)]
        self.plan = np.array(plan, np.int64).reshape(-1, 3)

    def keys(self, words: np.ndarray, attributes: np.ndarray) -> np.ndarray:
        """Per pattern, the key of the feature that starts at each of `words`."""
        keys = np.empty((len(self.spec), len(words)), np.uint64)
        rows.key_features(words, attributes, self.spec, keys)
        return keys


class Templates:
    """Patterns that read one word come first: they are worked out once per word, the others per position."""

    def __init__(self, patterns: Iterable[Pattern]) -> None:
        patterns = list(patterns)
        self.of_words = Group([pattern for pattern in patterns if len(pattern.reads) == 1])
        self.of_contexts = Group([pattern for pattern in patterns if len(pattern.reads) > 1])
        self.patterns = self.of_words.patterns + self.of_contexts.patterns

    def __len__(self) -> int:
        return len(self.of_words.plan) + len(self.of_contexts.plan)

    def word_keys(self, attributes: np.ndarray) -> np.ndarray:
        return self.of_words.keys(np.arange(len(attributes), dtype=np.int32), attributes)

"""Untokenised texts, and spans of tokens as spans of their characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.numerics.ragged import starts_of
from fewlabel.text.schemes import Spans
from fewlabel.text.sentences import Tokens
from fewlabel.text.tokenizer import Tokenizer


class Span(NamedTuple):
    """`text` is the input's `[start:end]`. `confidence` is the probability of exactly this span and label."""

    start: int
    end: int
    text: str
    label: str
    confidence: float


class Prose(NamedTuple):
    """Texts, cut into tokens together."""

    texts: Sequence[str]
    tokens: Tokens
    text_starts: np.ndarray  # in characters

    @classmethod
    def of(cls, texts: Sequence[str], tokenizer: Tokenizer) -> "Prose":
        return cls(texts, tokenizer.cut("\n".join(texts)), starts_of(texts) + np.arange(len(texts) + 1))

    def spans(self, found: Spans, kinds: Sequence[str], confidences: np.ndarray) -> list[list[Span]]:
        begins, ends = self.tokens.begins[found.firsts], self.tokens.ends[found.lasts]
        owners = self.text_starts.searchsorted(begins, "right") - 1
        offsets = self.text_starts[owners]
        columns = owners, begins - offsets, ends - offsets, found.kinds, confidences
        answers: list[list[Span]] = [[] for _ in self.texts]
        for owner, start, end, kind, confidence in zip(*(column.tolist() for column in columns), strict=True):
            answers[owner].append(Span(start, end, self.texts[owner][start:end], kinds[kind], confidence))
        return answers

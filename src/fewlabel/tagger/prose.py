"""Untokenised texts, and spans of their tokens as spans of their characters."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.text.schemes import Spans
from fewlabel.text.sentences import Sentences
from fewlabel.text.tokenizer import Segmentation, Tokenizer


class Span(NamedTuple):
    """`text` is the input's `[start:end]`. `confidence` is the probability of exactly this span and label."""

    start: int
    end: int
    text: str
    label: str
    confidence: float


class Prose(NamedTuple):
    """Texts, cut into tokens together. Each is one document."""

    texts: Sequence[str]
    segmentation: Segmentation

    @classmethod
    def of(cls, texts: Sequence[str], tokenizer: Tokenizer) -> "Prose":
        return cls(texts, tokenizer.segment(texts))

    def sentences(self) -> tuple[Sentences, np.ndarray | None]:
        """The sentences, and the index of each one's text; or None for that if no text has two sentences."""
        text_starts, sentences = self.segmentation.text_starts, Sentences.of(self.segmentation.tokens)
        if len(sentences) < 2 or (sizes := np.diff(text_starts)).max() < 2:
            return sentences, None
        return sentences, np.repeat(np.arange(len(sizes)), sizes)

    def spans(self, found: Spans, kinds: Sequence[str], confidences: np.ndarray) -> list[list[Span]]:
        """Each text's spans."""
        cut, new = self.segmentation, tuple.__new__  # which is quicker than calling Span
        columns = cut.begins[found.firsts], cut.ends[found.lasts], found.kinds, confidences
        rows = zip(*(column.tolist() for column in columns), strict=True)
        bounds = itertools.pairwise(found.firsts.searchsorted(cut.token_starts).tolist())
        return [
            [new(Span, (i, j, text[i:j], kinds[kind], p)) for i, j, kind, p in itertools.islice(rows, last - first)]
            if last > first
            else []
            for text, (first, last) in zip(self.texts, bounds, strict=True)
        ]

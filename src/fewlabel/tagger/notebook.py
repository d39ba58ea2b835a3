"""Tagged text as a notebook shows it. To programs the answers stay ordinary lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewlabel.io.markup import notebook
from fewlabel.io.markup.blocks import Quote, joined, pieces_of
from fewlabel.io.markup.notebook import MAX_SHOWN, Shown
from fewlabel.tagger.model import Batch
from fewlabel.tagger.prose import Span
from fewlabel.text.schemes import PLAIN, Scheme, spans_of


class _PerItem(Shown):
    """An answer per item. scikit-learn's `cross_val_predict` joins such lists as arrays, whatever their lengths."""

    __slots__ = ()

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.fromiter(self, object, len(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """The type must survive the way back from a worker process, as with `cross_val_predict(n_jobs=2)`."""
        import multiprocessing

        return (type(self) if multiprocessing.parent_process() else list), (), None, iter(self)


class ShownTags(_PerItem):
    __slots__ = ()

    def blocks(self) -> list[Any]:
        scheme, *sentences = self.source
        quotes = (_tagged(*pair, scheme) for pair in zip(sentences, self, strict=False) if len(pair[0]) == len(pair[1]))
        return [*quotes, *notebook.the_rest(len(self))]


class ShownSpans(Shown):
    """The spans of one text."""

    __slots__ = ()

    def blocks(self) -> list[Any]:
        spans = sorted(span for span in self if isinstance(span, Span))
        return [Quote([("", pieces_of(self.source, ((span.start, span.end, span.label, "") for span in spans)))])]


class ShownTexts(_PerItem):
    __slots__ = ()

    def blocks(self) -> list[Any]:
        return [*(block for spans in self.source for block in spans.blocks()), *notebook.the_rest(len(self))]


def shown_tags(sentences: Batch, answers: list[list[str]], scheme: Scheme) -> list[list[str]]:
    """Each sentence's tags stay a plain list, which seqeval insists on."""
    shown = ShownTags(answers)
    shown.source = scheme, *sentences[:MAX_SHOWN]
    return shown


def shown_spans(texts: Sequence[str], answers: list[list[Span]]) -> list[list[Span]]:
    """Only the first texts' spans can also be shown alone, since wrapping all would slow bulk tagging."""
    shown = ShownTexts(answers)
    shown.source = first = [*map(ShownSpans, answers[:MAX_SHOWN])]
    for i, spans in enumerate(first):
        shown[i], spans.source = spans, texts[i]
    return shown


def _tagged(tokens: Sequence[Any], tags: Sequence[str | None], scheme: Scheme) -> Quote:
    text, extents = joined(token if isinstance(token, str) else token[0] for token in tokens)
    if scheme.name == PLAIN:
        found = [(i, i, tag) for i, tag in enumerate(tags) if tag not in ("O", None)]
    else:
        known = [tag or "O" for tag in tags]
        spans = spans_of(known, np.arange(len(tags)), np.array([0, len(tags)]), scheme.kinds)
        found = [(first, last, scheme.kinds[kind]) for first, last, kind in zip(*spans, strict=True)]
    return Quote([("", pieces_of(text, ((extents[i][0], extents[j][1], str(label), "") for i, j, label in found)))])

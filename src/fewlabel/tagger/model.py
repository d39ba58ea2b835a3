"""A fitted tagger. It holds no state of any call, so threads can share it, and it needs no scikit-learn."""

import itertools
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from fewlabel import progress
from fewlabel.engines.threads import ordered_map
from fewlabel.errors import InputError
from fewlabel.metrics.tagging import Evaluation
from fewlabel.schemes import Scheme
from fewlabel.tagger.data import Rows, Tagged, as_rows, intern
from fewlabel.tagger.posteriors import span_probabilities, tag_probabilities
from fewlabel.tagger.scorer import Scorer, best_labels, smooth
from fewlabel.tagger.summary import Summary
from fewlabel.text.sentences import Sentences, cut_evenly, starts_of
from fewlabel.text.tokenizer import Tokenizer

Item = TypeVar("Item", bound=Sized)
Answer = TypeVar("Answer")

# A batch shares the work on its distinct words, so larger is cheaper, until threads go idle.
_TOKENS_A_BATCH = 50_000
_CHARACTERS_A_BATCH = 5 * _TOKENS_A_BATCH


class Span(NamedTuple):
    """`text` is the input's `[start:end]`. `confidence` is the probability of exactly this span and label."""

    start: int
    end: int
    text: str
    label: str
    confidence: float


def _in_batches(
    answer: Callable[[Sequence[Item], int], list[Answer]],
    items: Sequence[Item],
    size: int,
    n_jobs: int | None,
) -> list[Answer]:
    """`answer` takes some items and the index of the first."""
    if len(items) <= 1:
        return answer(items, 0)
    answers: list[Answer] = []
    with progress.task("Tagging", len(items), "items") as advance:
        batches = cut_evenly(starts_of(items), size)
        for batch in ordered_map(lambda run: answer(items[run[0] : run[1]], run[0]), batches, n_jobs):
            answers += batch
            advance(len(batch))
    return answers


def _cut(items: list[Answer], starts: np.ndarray) -> list[list[Answer]]:
    return [items[begin:end] for begin, end in itertools.pairwise(starts.tolist())]


@dataclass(frozen=True)
class TaggerModel:
    scheme: Scheme
    tokenizer: Tokenizer
    scorer: Scorer
    summary: Summary

    def predict(self, sentences: Rows, n_jobs: int | None = None) -> list[list[str]]:
        return _in_batches(self._tags, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)

    def predict_marginals(self, sentences: Rows, n_jobs: int | None = None) -> list[list[dict[str, float]]]:
        return _in_batches(self._marginals, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)

    def predict_spans(self, texts: Iterable[str], n_jobs: int | None = None) -> list[list[Span]]:
        if isinstance(texts, str) or not isinstance(texts, Iterable):
            raise InputError(f"predict_spans got {texts!r:.60}, but takes a list of texts. Pass [text].")
        texts = list(texts)
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                raise InputError(f"texts[{index}] is {text!r:.60}, not a string. For token lists, use predict.")
        return _in_batches(self._spans, texts, _CHARACTERS_A_BATCH, n_jobs)

    def evaluate(self, data: Tagged) -> Evaluation:
        data.check_fits(self.scheme)
        return data.evaluate(self.scheme, self.scorer.decode(data.sentences))

    def sentences_of(self, rows: Sequence[Sequence[str]], first: int = 0) -> Sentences:
        return intern(rows, "X", first)

    def _tags(self, rows: Sequence[Sequence[str]], first: int) -> list[list[str]]:
        sentences = intern(rows, "X", first)
        spelt = self.scheme.write(self.scorer.decode(sentences), sentences.starts)
        return _cut(self.scheme.spellings.take(spelt).tolist(), sentences.starts)

    def _marginals(self, rows: Sequence[Sequence[str]], first: int) -> list[list[dict[str, float]]]:
        sentences, chain, tags = intern(rows, "X", first), self.scorer.chain, self.scheme.tags
        tokens: list[dict[str, float]] = []
        for piece, scores in self.scorer.scored(self.scorer.features.encode(sentences)):
            starts = piece.sentences.starts
            table = tag_probabilities(self.scheme, chain, smooth(scores, starts, chain)[0], starts)
            tokens += map(dict, map(zip, itertools.repeat(tags), table.tolist()))
        return _cut(tokens, sentences.starts)

    def _spans(self, texts: Sequence[str], first: int) -> list[list[Span]]:
        joined, chain, kinds = "\n".join(texts), self.scorer.chain, self.scheme.kinds
        tokens = self.tokenizer.cut(joined)
        text_starts = starts_of(texts) + np.arange(len(texts) + 1)
        answers: list[list[Span]] = [[] for _ in texts]
        for piece, scores in self.scorer.scored(self.scorer.features.encode(Sentences.of(tokens))):
            starts = piece.sentences.starts
            labels = best_labels(scores.copy(), starts, chain)
            spans = self.scheme.spans(labels)
            confidences = span_probabilities(chain, smooth(scores, starts, chain)[0], labels, spans)
            begins, ends = tokens.begins[piece.tokens][spans.firsts], tokens.ends[piece.tokens][spans.lasts]
            owners = text_starts.searchsorted(begins, "right") - 1
            columns = (
                owners,
                begins - text_starts[owners],
                ends - text_starts[owners],
                spans.kinds,
                confidences,
            )
            for owner, start, end, kind, confidence in zip(*(column.tolist() for column in columns), strict=True):
                answers[owner].append(Span(start, end, texts[owner][start:end], kinds[kind], confidence))
        return answers

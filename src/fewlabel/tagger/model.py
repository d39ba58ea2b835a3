"""A fitted tagger. It holds no state of any call, so threads can share it, and it needs no scikit-learn."""

import functools
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

import numpy as np

from fewlabel import progress
from fewlabel.chain.constraints import Allowed, as_restrictions
from fewlabel.chain.decoding import Decoder, by_sentence, check_n_best, span_probabilities
from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.chain.tags import as_rows
from fewlabel.corpus.source import refuse_table
from fewlabel.errors import InputError
from fewlabel.garbage import uncollected
from fewlabel.io.readers.options import TAGGING
from fewlabel.metrics.diagnostics import Packed
from fewlabel.metrics.tagging import Evaluation
from fewlabel.numerics.ragged import cut_evenly, ranges, starts_of
from fewlabel.numerics.threads import ordered_map
from fewlabel.tagger.data import Tagged, TokenRows, check_columns, intern
from fewlabel.tagger.fast_path import FastPath
from fewlabel.tagger.prose import Prose, Span
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import Summary
from fewlabel.tagger.warm_start_state import WarmStartState
from fewlabel.text.cells import Token
from fewlabel.text.schemes import Scheme, Spans
from fewlabel.text.sentences import Sentences
from fewlabel.text.tokenizer import Tokenizer

Batch = Sequence[Sequence[Token]]
Item = TypeVar("Item", bound=Sized)
Answer = TypeVar("Answer")

# A batch shares the work on its distinct words. Larger ones are cheaper, but would leave threads idle.
_TOKENS_A_BATCH = 50_000
_CHARACTERS_A_BATCH = 5 * _TOKENS_A_BATCH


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
    with progress.task("Tagging", len(items), "items") as advance, uncollected():
        batches = cut_evenly(starts_of(items), size)
        for batch in ordered_map(lambda run: answer(items[run[0] : run[1]], run[0]), batches, n_jobs):
            answers += batch
            advance(len(batch))
    return answers


def as_texts(texts: Iterable[str]) -> list[str]:
    if isinstance(texts, str) or not isinstance(texts, Iterable):
        raise InputError(f"predict_spans got {texts!r:.60}, but takes a list of texts. Pass [text].")
    refuse_table(texts, "texts")
    texts = list(texts)
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"texts[{index}] is {text!r:.60}, not a string. For token lists, use predict.")
    return texts


def _check_confidence(least: float) -> None:
    if not (isinstance(least, int | float | np.floating) and 0 <= least <= 1):
        raise InputError(f"The least confidence is {least!r}. Give a probability from 0 to 1.")


def _batch_for_paths(n: int, size: int) -> int:
    check_n_best(n)
    return size // (1 + n // 20)


@dataclass(frozen=True)
class TaggerModel:
    task: ClassVar[str] = TAGGING

    scheme: Scheme
    tokenizer: Tokenizer
    scorer: Scorer
    summary: Summary
    warm_state: WarmStartState | None = None
    is_compact: bool = False
    diagnostics: Packed = field(default_factory=dict)

    def predict(
        self,
        sentences: TokenRows,
        n_jobs: int | None = None,
        allowed: Allowed | None = None,
        min_confidence: float = 0.0,
    ) -> list[list[str]]:
        if allowed is None and not min_confidence:
            return _in_batches(self._tags, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)
        _check_confidence(min_confidence)
        if allowed is None:
            answer = functools.partial(self._confident_tags, min_confidence)
            return _in_batches(answer, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)
        if min_confidence:
            raise InputError("A least confidence could drop a pinned span. Give one or the other.")
        return self._decode(self._decoder.best_tags, sentences, allowed, _TOKENS_A_BATCH, n_jobs)

    def predict_marginals(
        self, sentences: TokenRows, n_jobs: int | None = None, allowed: Allowed | None = None
    ) -> list[list[dict[str, float]]]:
        return self._decode(self._decoder.marginals, sentences, allowed, _TOKENS_A_BATCH, n_jobs)

    def predict_nbest(
        self, sentences: TokenRows, n: int, n_jobs: int | None = None, allowed: Allowed | None = None
    ) -> list[list[tuple[list[str], float]]]:
        size = _batch_for_paths(n, _TOKENS_A_BATCH)
        return self._decode(functools.partial(self._decoder.ranked_tags, n), sentences, allowed, size, n_jobs)

    def predict_spans(
        self, texts: Iterable[str], n_jobs: int | None = None, min_confidence: float = 0.0
    ) -> list[list[Span]]:
        _check_confidence(min_confidence)
        answer = functools.partial(self._spans, min_confidence)
        return _in_batches(answer, as_texts(texts), _CHARACTERS_A_BATCH, n_jobs)

    def predict_nbest_spans(
        self, texts: Iterable[str], n: int, n_jobs: int | None = None
    ) -> list[list[tuple[list[Span], float]]]:
        """The n best readings of each whole text, however many sentences it has."""
        size = _batch_for_paths(n, _CHARACTERS_A_BATCH)
        return _in_batches(functools.partial(self._best_spans, n), as_texts(texts), size, n_jobs)

    def evaluate(self, data: Tagged) -> Evaluation:
        data.check_columns(len(self.scorer.features.config.columns), "X")
        return data.evaluate(self.scheme, self.scorer.decode(data.sentences))

    def sentences_of(self, rows: Batch, first: int = 0) -> Sentences:
        """`first` is the index of `rows[0]` in the user's list."""
        sentences = intern(rows, "X", first)
        check_columns(sentences, len(self.scorer.features.config.columns), "X")
        return sentences

    @functools.cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.scheme, self.scorer.transitions)

    @functools.cached_property
    def _fast_path(self) -> FastPath | None:
        config = self.scorer.features.config
        return None if config.n_cells or config.templates else FastPath(self.scorer)

    def _tags(self, rows: Batch, first: int) -> list[list[str]]:
        starts = starts_of(rows)
        if not self._fast_path or (labels := self._fast_path.labels(rows, starts)) is None:
            labels = self.scorer.decode(self.sentences_of(rows, first))
        return by_sentence(self.scheme.spellings.take(self.scheme.write(labels, starts)).tolist(), starts)

    def _decode(
        self,
        answer: Callable[..., Iterable[Answer]],
        sentences: TokenRows,
        allowed: Allowed | None,
        size: int,
        n_jobs: int | None,
    ) -> list[Answer]:
        """`answer` takes some sentences' scores, by the decoder's states, and their starts."""
        rows = as_rows(sentences, "X")
        restrictions = None if allowed is None else as_restrictions(allowed, len(rows))

        def run(batch: Batch, first: int) -> list[Answer]:
            interned = self.sentences_of(batch, first)
            possible = self._decoder.possible(restrictions, interned.starts, first)
            answers: list[Answer] = []
            for piece, scores in self.scorer.scored(self.scorer.features.encode(interned)):
                here = None if possible is None else possible[piece.tokens]
                answers += answer(self._decoder.scores(scores, here), piece.sentences.starts)
            return answers

        return _in_batches(run, rows, size, n_jobs)

    def _read(self, sentences: Sentences) -> tuple[np.ndarray, Spans, np.ndarray]:
        """The best labels, their spans, and each span's probability."""
        chain, parts = self.scorer.chain, []
        for piece, scores in self.scorer.scored(self.scorer.features.encode(sentences)):
            starts = piece.sentences.starts
            labels = best_labels(scores.copy(), starts, chain)
            lattice, _ = forward_backward(scores, starts, chain)
            spans = self.scheme.spans(labels)
            parts.append((labels, span_probabilities(chain, lattice, labels, spans)))
        if len(parts) == 1:
            return labels, spans, parts[0][1]
        labels, confidences = map(np.concatenate, zip(*parts, strict=True))
        return labels, self.scheme.spans(labels), confidences

    def _confident_tags(self, least: float, rows: Batch, first: int) -> list[list[str]]:
        sentences = self.sentences_of(rows, first)
        labels, spans, confidences = self._read(sentences)
        dropped = ranges(spans.firsts[confidences < least], (1 + spans.lasts - spans.firsts)[confidences < least])
        outside = np.flatnonzero(self.scheme.roles_and_kinds[1] < 0)
        labels[dropped] = outside[0] if len(outside) else labels[dropped]
        tags = self.scheme.spellings.take(self.scheme.write(labels, sentences.starts))
        if not len(outside):
            tags[dropped] = None
        return by_sentence(tags.tolist(), sentences.starts)

    def _spans(self, least: float, texts: Sequence[str], first: int) -> list[list[Span]]:
        prose = Prose.of(texts, self.tokenizer)
        _, spans, confidences = self._read(Sentences.of(prose.tokens))
        if least:
            spans, confidences = (
                Spans(*(part[confidences >= least] for part in spans)),
                confidences[confidences >= least],
            )
        return prose.spans(spans, self.scheme.kinds, confidences)

    def _best_spans(self, n: int, texts: Sequence[str], first: int) -> list[list[tuple[list[Span], float]]]:
        prose, chain = Prose.of(texts, self.tokenizer), self.scorer.chain
        pieces = self.scorer.scored(self.scorer.features.encode(Sentences.of(prose.tokens)))
        scores, starts = np.concatenate([scores for _, scores in pieces]), prose.tokens.starts
        lattice, _ = forward_backward(scores.copy(), starts, chain)
        items = prose.tokens.begins.searchsorted(prose.text_starts)
        paths, probabilities, counts = self._decoder.rank(self._decoder.scores(scores), starts, items, n)
        answers: list[list[tuple[list[Span], float]]] = [[] for _ in texts]
        for rank in range(counts.max(initial=0)):
            labels = self._decoder.labels[np.where(np.repeat(rank < counts, np.diff(items)), paths[rank], paths[0])]
            spans = self.scheme.spans(labels)
            found = prose.spans(spans, self.scheme.kinds, span_probabilities(chain, lattice, labels, spans))
            for i in np.flatnonzero(rank < counts):
                answers[i].append((found[i], float(probabilities[i, rank])))
        return answers

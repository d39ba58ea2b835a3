"""A fitted tagger. It holds no state of any call, so threads can share it, and it needs no scikit-learn."""

import functools
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, field
from typing import ClassVar, TypeVar

import numpy as np

from fewlabel import progress
from fewlabel.chain.constraints import Allowed, as_restrictions
from fewlabel.chain.decoding import Decoder, by_sentence, check_n_best, span_probabilities
from fewlabel.chain.inference import forward_backward
from fewlabel.chain.tags import as_rows
from fewlabel.errors import InputError
from fewlabel.garbage import uncollected
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.labelled.documents import as_texts
from fewlabel.io.readers.options import TAGGING
from fewlabel.metrics.diagnostics import Packed
from fewlabel.metrics.tagging import Evaluation
from fewlabel.numerics.ragged import cut_evenly, ranges, starts_of
from fewlabel.numerics.threads import ordered_map
from fewlabel.tagger.data import Tagged, TokenRows, check_columns, documents_of, intern
from fewlabel.tagger.decoding import EncodedDocuments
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
CHARACTERS_A_BATCH = 5 * _TOKENS_A_BATCH


def in_batches(
    answer: Callable[[Sequence[Item], int], list[Answer]], items: Sequence[Item], size: int, n_jobs: int | None
) -> list[Answer]:
    """Call `answer` with some items and the index of the first, until all are answered. Documents stay whole."""
    if len(items) <= 1:
        return answer(items, 0)
    answers: list[Answer] = []
    with progress.task("Tagging", len(items), "items") as advance, uncollected():
        starts, documents = starts_of(items), documents_of(items)  # type: ignore[arg-type]
        cuts = np.arange(len(starts)) if documents is None else documents.searchsorted(np.arange(documents[-1] + 2))
        batches = cuts[np.array(cut_evenly(starts[cuts], size))].tolist()
        for batch in ordered_map(lambda run: answer(items[run[0] : run[1]], run[0]), batches, n_jobs):
            answers += batch
            advance(len(batch))
    return answers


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
    context_weight: float = 0.0  # of the votes from the rest of a document

    def predict(
        self,
        sentences: TokenRows,
        n_jobs: int | None = None,
        allowed: Allowed | None = None,
        min_confidence: float = 0.0,
    ) -> list[list[str]]:
        if allowed is None and not min_confidence:
            return in_batches(self._tags, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)
        _check_confidence(min_confidence)
        if allowed is None:
            answer = functools.partial(self._confident_tags, min_confidence)
            return in_batches(answer, as_rows(sentences, "X"), _TOKENS_A_BATCH, n_jobs)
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
        return in_batches(answer, as_texts(texts), CHARACTERS_A_BATCH, n_jobs)

    def predict_nbest_spans(
        self, texts: Iterable[str], n: int, n_jobs: int | None = None
    ) -> list[list[tuple[list[Span], float]]]:
        """The n best readings of each whole text, however many sentences it has."""
        size = _batch_for_paths(n, CHARACTERS_A_BATCH)
        return in_batches(functools.partial(self._best_spans, n), as_texts(texts), size, n_jobs)

    def gold(self, data: LabelledData) -> tuple[LabelledData, Tagged]:
        """Labelled data to score this model on, with any texts cut as `predict_spans` cuts them."""
        data = data.cut(self.tokenizer, known=self.scheme.tags)
        tagged = Tagged.of_data(data, self.tokenizer.normalises)
        tagged.check_columns(len(self.scorer.features.config.columns), "X")
        return data, tagged

    def evaluate(self, data: Tagged) -> Evaluation:
        return data.evaluate(self.scheme, self.encode(data.sentences, data.documents).best_labels(self.context_weight))

    def encode(self, sentences: Sentences, documents: np.ndarray | None) -> EncodedDocuments:
        return EncodedDocuments(self.scorer, self.scheme, sentences, documents)

    def sentences_of(self, rows: Batch, first: int = 0) -> tuple[Sentences, np.ndarray | None]:
        """Token lists as sentences, with their documents. `first` is the index of `rows[0]` in the user's list."""
        sentences = intern(rows, "X", self.tokenizer.normalises, first)
        check_columns(sentences, len(self.scorer.features.config.columns), "X")
        return sentences, documents_of(rows)

    @functools.cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.scheme, self.scorer.transitions)

    @functools.cached_property
    def _fast_path(self) -> FastPath | None:
        config = self.scorer.features.config
        return None if config.n_cells or config.templates else FastPath(self.scorer, self.tokenizer.normalises)

    def _tags(self, rows: Batch, first: int) -> list[list[str]]:
        starts, has_context = starts_of(rows), self.context_weight and len(rows) > 1 and documents_of(rows) is not None
        if has_context or not self._fast_path or (labels := self._fast_path.labels(rows, starts)) is None:
            labels = self.encode(*self.sentences_of(rows, first)).best_labels(self.context_weight)
        return by_sentence(self.scheme.spellings.take(self.scheme.write(labels, starts)).tolist(), starts)

    def _decode(
        self,
        answer: Callable[..., Iterable[Answer]],
        sentences: TokenRows,
        allowed: Allowed | None,
        size: int,
        n_jobs: int | None,
    ) -> list[Answer]:
        """Call `answer` with the scores of some sentences, by the decoder's states, and with their starts."""
        rows = as_rows(sentences, "X")
        restrictions = None if allowed is None else as_restrictions(allowed, len(rows))

        def run(batch: Batch, first: int) -> list[Answer]:
            interned, documents = self.sentences_of(batch, first)
            possible = self._decoder.possible(restrictions, interned.starts, first)
            answers: list[Answer] = []
            for piece, scores in self.encode(interned, documents).scored(self.context_weight):
                here = None if possible is None else possible[piece.tokens]
                answers += answer(self._decoder.scores(scores, here), piece.sentences.starts)
            return answers

        return in_batches(run, rows, size, n_jobs)

    def _read(self, sentences: Sentences, documents: np.ndarray | None) -> tuple[np.ndarray, Spans, np.ndarray]:
        """The best labels, their spans, and each span's probability."""
        (decoded,) = self.encode(sentences, documents).decoded(self.context_weight)
        spans = self.scheme.spans(decoded.labels)
        return decoded.labels, spans, decoded.of_spans[spans.firsts]

    def _confident_tags(self, least: float, rows: Batch, first: int) -> list[list[str]]:
        sentences, documents = self.sentences_of(rows, first)
        labels, spans, confidences = self._read(sentences, documents)
        dropped = ranges(spans.firsts[confidences < least], (1 + spans.lasts - spans.firsts)[confidences < least])
        outside = np.flatnonzero(self.scheme.roles_and_kinds[1] < 0)
        labels[dropped] = outside[0] if len(outside) else labels[dropped]
        tags = self.scheme.spellings.take(self.scheme.write(labels, sentences.starts))
        if not len(outside):
            tags[dropped] = None
        return by_sentence(tags.tolist(), sentences.starts)

    def _spans(self, least: float, texts: Sequence[str], first: int) -> list[list[Span]]:
        prose = Prose.of(texts, self.tokenizer)
        _, spans, confidences = self._read(*prose.sentences())
        if least:
            kept = confidences >= least
            spans, confidences = Spans(*(part[kept] for part in spans)), confidences[kept]
        return prose.spans(spans, self.scheme.kinds, confidences)

    def _best_spans(self, n: int, texts: Sequence[str], first: int) -> list[list[tuple[list[Span], float]]]:
        prose, chain = Prose.of(texts, self.tokenizer), self.scorer.chain
        pieces = self.encode(*prose.sentences()).scored(self.context_weight)
        scores, starts = np.concatenate([scores for _, scores in pieces]), prose.segmentation.tokens.starts
        lattice, _ = forward_backward(scores.copy(), starts, chain)
        items = prose.segmentation.token_starts
        paths, probabilities, counts = self._decoder.rank(self._decoder.scores(scores), starts, items, n)
        answers: list[list[tuple[list[Span], float]]] = [[] for _ in texts]
        for rank in range(counts.max(initial=0)):
            labels = self._decoder.labels[np.where(np.repeat(rank < counts, np.diff(items)), paths[rank], paths[0])]
            spans = self.scheme.spans(labels)
            found = prose.spans(spans, self.scheme.kinds, span_probabilities(chain, lattice, labels, spans))
            for i in np.flatnonzero(rank < counts):
                answers[i].append((found[i], float(probabilities[i, rank])))
        return answers

"""The feature index, which gives each feature its row in a weight table, and sentences encoded as those rows."""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel.kernels import rows as kernels
from fewlabel.kernels.lanes import matrix, pad
from fewlabel.kernels.rows import N_VECTORS, WINDOW
from fewlabel.kernels.words import GAP, N_ATTRIBUTES
from fewlabel.numerics.ragged import cut_evenly, ranges
from fewlabel.tagger.features.config import WORDS_ONLY, FeatureConfig
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.features.templates import Templates
from fewlabel.text.keys import KeyTable, Tally
from fewlabel.text.sentences import Sentences

# Unknown features point at the first rows of a table, which stay zero.
N_UNKNOWN_ROWS = WINDOW
# The size of a piece of work, in tokens times labels. Its scores stay in the CPU's cache between kernels.
PIECE_CELLS = 1 << 17


@dataclass(frozen=True)
class FeatureIndex:
    """The known features of each pattern. A table has their rows in this order, one per offset."""

    templates: Templates
    embeddings: Embeddings
    keys: Sequence[np.ndarray]
    config: FeatureConfig = WORDS_ONLY

    @classmethod
    def empty(cls, config: FeatureConfig, embeddings: Embeddings) -> "FeatureIndex":
        templates = Templates([*config.patterns, *embeddings.patterns(config.n_cells)])
        return cls(templates, embeddings, [np.empty(0, np.uint64)] * len(templates.patterns), config)

    @functools.cached_property
    def _bounds(self) -> np.ndarray:
        sizes = [len(keys) * len(p.offsets) for keys, p in zip(self.keys, self.templates.patterns, strict=True)]
        return np.cumsum([N_UNKNOWN_ROWS, *sizes])

    @property
    def n_rows(self) -> int:
        return int(self._bounds[-1])

    def _rows_per_key(self) -> np.ndarray:
        return np.repeat([len(p.offsets) for p in self.templates.patterns], [len(keys) for keys in self.keys])

    @functools.cached_property
    def first_rows(self) -> KeyTable:
        sizes = self._rows_per_key()
        return KeyTable(np.concatenate(self.keys), N_UNKNOWN_ROWS + np.cumsum(sizes) - sizes)

    def blocks(self, table: np.ndarray) -> list[np.ndarray]:
        """Views of a table: per pattern, an array of [feature, offset, label]."""
        return [
            table[begin:end].reshape(-1, len(pattern.offsets), table.shape[1])
            for pattern, begin, end in zip(self.templates.patterns, self._bounds, self._bounds[1:], strict=False)
        ]

    def rows_in(self, other: "FeatureIndex") -> np.ndarray:
        """For each of our rows, the same feature's row in `other`, or one of its unknown rows."""
        found = ranges(other.first_rows.find(np.concatenate(self.keys)), self._rows_per_key())
        return np.concatenate([np.arange(N_UNKNOWN_ROWS), found])

    def _describe(self, sentences: Sentences) -> tuple[Sentences, np.ndarray, np.ndarray]:
        """The sentences with all their cells; each word's attributes, cells and classes; and its embedding's index."""
        sentences = self.config.completed(sentences)
        attributes = sentences.attributes(self.config.n_cells + self.embeddings.classes.shape[1])
        if self.config.n_cells:
            attributes[:, N_ATTRIBUTES : N_ATTRIBUTES + self.config.n_cells] = sentences.cells
        if self.embeddings is NO_EMBEDDINGS:
            return sentences, attributes, np.zeros(len(attributes), np.int32)
        return sentences, attributes, self.embeddings.look_up(attributes, self.embeddings.classes)

    def tally(self, sentences: Sentences) -> list[Tally]:
        """Per pattern, how often the sentences hold each of its features, known or not."""
        return self.templates.tally(*self._describe(sentences)[:2])

    def encode(self, sentences: Sentences) -> "Encoded":
        sentences, attributes, entries = self._describe(sentences)
        return Encoded(self, sentences, attributes, entries, self.first_rows.find(self.templates.word_keys(attributes)))


class Piece(NamedTuple):
    """A run of sentences, the rows of their context features, and their topics."""

    sentences: Sentences
    tokens: slice
    firsts: np.ndarray
    plan: np.ndarray
    topics: np.ndarray

    def scores(
        self, folded: np.ndarray, table: np.ndarray, vector_weights: np.ndarray, scores: np.ndarray
    ) -> np.ndarray:
        """Fills `scores`, which has a row per token."""
        words, starts = self.sentences.words, self.sentences.starts
        kernels.score_tokens(words, starts, folded, self.firsts, self.plan, table, self.topics, vector_weights, scores)
        return scores

    def add_counts(self, posteriors: np.ndarray, folded: np.ndarray, table: np.ndarray) -> None:
        """Add posteriors to expected counts: those of word templates to `folded`, and the others to `table`."""
        kernels.count_tokens(
            self.sentences.words, self.sentences.starts, folded, self.firsts, self.plan, table, posteriors
        )


class Encoded(NamedTuple):
    """Sentences, and the rows of their word features. The sums themselves are in `fewlabel.kernels.rows`."""

    features: FeatureIndex
    sentences: Sentences
    attributes: np.ndarray
    entries: np.ndarray
    firsts: np.ndarray

    def empty_fold(self, width: int) -> np.ndarray:
        return matrix(len(self.attributes) * WINDOW, width)

    def fold(self, table: np.ndarray, vector_weights: np.ndarray) -> np.ndarray:
        """A row per word and offset, which sums all that the word adds to a token's scores from there."""
        folded = self.empty_fold(table.shape[1])
        kernels.fold(table, self.firsts, self.features.templates.of_words.plan, folded)
        if len(vector_weights):
            kernels.fold_vectors(self.features.embeddings.vectors, self.entries, vector_weights, folded)
        return folded

    def unfold(self, folded: np.ndarray, table: np.ndarray) -> None:
        kernels.unfold(folded, self.firsts, self.features.templates.of_words.plan, table)

    def _context_firsts(self, sentences: Sentences) -> np.ndarray:
        keys = self.features.templates.of_contexts.keys(sentences.words, self.attributes, sentences.starts)
        return self.features.first_rows.find(keys)

    def pieces(self, width: int) -> Iterator[Piece]:
        starts, plan = self.sentences.starts, self.features.templates.of_contexts.plan
        for first, last in cut_evenly(starts, PIECE_CELLS // width):
            run = self.sentences.run(first, last)
            tokens = slice(int(starts[first]), int(starts[last]))
            yield Piece(run, tokens, self._context_firsts(run), plan, self._topics(run))

    def _topics(self, sentences: Sentences) -> np.ndarray:
        vectors = self.features.embeddings.vectors
        topics = np.empty((len(sentences), vectors.shape[1]), np.float32)
        if topics.size:
            kernels.find_topics(sentences.words, sentences.starts, self.entries, vectors, topics)
        return topics

    def vectors(self) -> tuple[np.ndarray, np.ndarray]:
        """For the online trainer: the vectors in use (row 0 is zero), and the N_VECTORS rows that each token reads."""
        sentences, vectors = self.sentences, self.features.embeddings.vectors
        if not vectors.size:
            return vectors, np.empty((0, N_VECTORS), np.int32)
        used, ids = np.unique(np.r_[0, self.entries], return_inverse=True)
        window = ids[1:][sentences.words][sentences.positions()[:, None] + np.arange(-GAP, GAP + 1)]
        topic = np.repeat(len(used) + np.arange(len(sentences)), np.diff(sentences.starts))
        rows = np.column_stack([window, topic]).astype(np.int32)
        return pad(np.vstack([vectors[used], self._topics(sentences)])), rows

    def rows(self) -> np.ndarray:
        """For the trainers: each token's row of the weight table under each template."""
        templates, words, positions = self.features.templates, self.sentences.words, self.sentences.positions()
        rows = np.empty((len(positions), len(templates)), np.uint32)
        kernels.list_rows(positions, words, self.firsts, templates.of_words.plan, 0, rows)
        kernels.list_rows(
            positions,
            np.arange(len(words), dtype=np.int32),
            self._context_firsts(self.sentences),
            templates.of_contexts.plan,
            len(templates.of_words.plan),
            rows,
        )
        return rows

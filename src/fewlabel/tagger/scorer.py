"""A trained CRF as one table. Whatever went into it, HMMs included, it scores and decodes the same way."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewlabel.chain.inference import best_labels
from fewlabel.kernels import chain as kernels
from fewlabel.kernels.chain import FORBIDDEN, Chain, Lattice
from fewlabel.kernels.lanes import LANES, matrix, pad
from fewlabel.tagger.features.index import PIECE_CELLS, Encoded, FeatureIndex, Piece
from fewlabel.text.sentences import Sentences


def spills(n_labels: int) -> bool:
    """Whether one label would get a whole block of padding, as with 17: four entity types, or universal POS tags.

    Only differences between labels count, so the others' weights are then taken relative to that one's.
    """
    return n_labels % LANES == 1 and n_labels > 1


def _less_last(weights: np.ndarray, last: int) -> np.ndarray:
    return np.subtract(weights[:, :last], weights[:, last, None], out=matrix(len(weights), last, np.empty))


@dataclass(frozen=True)
class Scorer:
    features: FeatureIndex
    table: np.ndarray  # a row of label weights per feature and offset; padded, unless `finished` has cut it
    vector_weights: np.ndarray  # a padded row per dimension of each of a token's vectors
    transitions: np.ndarray  # (labels + 2, labels), as `Chain.transitions`

    @functools.cached_property
    def chain(self) -> Chain:
        return kernels.chain_of(self.transitions)

    def __reduce__(self) -> tuple[Any, ...]:
        table, is_cut = self.table[:, : self.transitions.shape[1]], self.table.shape[1] % LANES != 0
        return _unpickled, (self.features, table, self.vector_weights, self.transitions, is_cut)

    def finished(self) -> "Scorer":
        """Drop the table's padding where that speeds up tagging. The result cannot be trained further."""
        n_labels = self.transitions.shape[1]
        return replace(self, table=np.ascontiguousarray(self.table[:, :n_labels])) if spills(n_labels) else self

    @functools.cached_property
    def weights(self) -> tuple[np.ndarray, np.ndarray]:
        """The table and the vector weights, as the kernels read them."""
        if (last := self.table.shape[1] - 1) % LANES:
            return self.table, self.vector_weights
        return _less_last(self.table, last), _less_last(self.vector_weights, last)

    def over(self, features: FeatureIndex) -> "Scorer":
        """The same weights in a table with the rows of `features`. A feature that this scorer lacks gets zeros."""
        if features is self.features:
            return self
        table = matrix(features.n_rows, self.table.shape[1], np.empty)
        self.table.take(features.rows_in(self.features), axis=0, out=table, mode="clip")
        return replace(self, features=features, table=table)

    def pruned(self) -> "Scorer":
        """Drop the features whose weights are all zero, of which the online trainer leaves many."""
        sizes = np.einsum("ij,ij->i", self.table, self.table)[:, None]
        used = (np.einsum("foy->f", block) > 0 for block in self.features.blocks(sizes))
        keys = [keys[kept] for keys, kept in zip(self.features.keys, used, strict=True)]
        return self.over(replace(self.features, keys=keys))

    def with_temperature(self, temperature: float) -> "Scorer":
        """Divide every score by `temperature`, which changes the probabilities and not the best tags."""
        table = np.divide(self.table, temperature, out=matrix(len(self.table), self.table.shape[1], np.empty))
        transitions = np.where(self.transitions > FORBIDDEN / 2, self.transitions / temperature, self.transitions)
        return Scorer(self.features, table, pad(self.vector_weights / temperature), transitions)

    def word_scores(self, encoded: Encoded) -> np.ndarray:
        """The folded rows, with a column for every label."""
        folded = encoded.fold(*self.weights)
        return np.pad(folded, ((0, 0), (0, self.chain.transitions.shape[1] - folded.shape[1])))

    def scored(self, encoded: Encoded, folded: np.ndarray | None = None) -> Iterator[tuple[Piece, np.ndarray]]:
        """Yield each piece with its tokens' scores. `folded` saves folding the same words again."""
        folded, width = encoded.fold(*self.weights) if folded is None else folded, self.chain.transitions.shape[1]
        for piece in encoded.pieces(width):
            yield piece, piece.scores(folded, *self.weights, matrix(piece.sentences.n_tokens, width, np.empty))

    def lattices(self, encoded: Encoded) -> Iterator[tuple[Piece, Lattice, float]]:
        """A piece at a time, with its lattice and log Z. The next piece overwrites the lattice.

        A Dask worker hands freed memory straight back to the system, so new lattices would double its time.
        """
        folded, width = encoded.fold(*self.weights), self.chain.transitions.shape[1]
        most = PIECE_CELLS // width + int(np.diff(encoded.sentences.starts).max(initial=0))
        whole = [matrix(most, width, np.empty) for _ in Lattice._fields]
        for piece in encoded.pieces(width):
            lattice = Lattice(*(array[: piece.sentences.n_tokens] for array in whole))
            piece.scores(folded, *self.weights, lattice.marginals)
            yield piece, lattice, kernels.forward_backward(piece.sentences.starts, self.chain, lattice)

    def decode(self, sentences: Sentences) -> np.ndarray:
        pieces = self.scored(self.features.encode(sentences))
        return np.concatenate([best_labels(scores, piece.sentences.starts, self.chain) for piece, scores in pieces])


def _unpickled(
    features: FeatureIndex, table: np.ndarray, vector_weights: np.ndarray, transitions: np.ndarray, is_cut: bool
) -> Scorer:
    """A cluster's worker gets the rows without their padding, and lays them out on cache lines again."""
    return Scorer(features, table if is_cut else pad(table), pad(vector_weights), transitions)

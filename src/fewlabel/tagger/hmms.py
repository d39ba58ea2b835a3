"""JESS-CM's raw step: one HMM per template, estimated from the tagger's own posteriors on raw text."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.shards import Shards
from fewlabel.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.kernels.chain import count_moves
from fewlabel.kernels.lanes import matrix
from fewlabel.kernels.rows import WINDOW
from fewlabel.tagger.coverage import Coverage
from fewlabel.tagger.scorer import Scorer, smooth
from fewlabel.text.sentences import Sentences

# Each thread of a raw pass holds a table of counts, and two of folded rows for a shard's distinct words.
_BYTES_FOR_THREADS = 2e9
_FOLDED_ROWS = 2 * 60_000 * WINDOW


@dataclass
class Expectations:
    """Posterior counts over raw text, shaped like a scorer's weights. They add up."""

    table: np.ndarray
    moves: np.ndarray
    log_z: float  # the raw step's objective L², without its prior

    def __iadd__(self, other: "Expectations") -> "Expectations":
        self.table += other.table
        self.moves += other.moves
        self.log_z += other.log_z
        return self


def expect(scorer: Scorer, features: FeatureIndex, raw: Shards, with_moves: bool = False) -> Expectations:
    """The E-step: one forward-backward pass over the raw text, counting the given features."""
    count = functools.partial(_expect_shard, scorer.over(features), with_moves)
    most_threads = max(2, int(_BYTES_FOR_THREADS / (4 * scorer.table.shape[1] * (features.n_rows + _FOLDED_ROWS))))
    return functools.reduce(Expectations.__iadd__, raw.map("Training HMMs", count, most_threads))


def _expect_shard(scorer: Scorer, with_moves: bool, sentences: Sentences) -> Expectations:
    counts = Expectations(matrix(*scorer.table.shape), matrix(*scorer.chain.moves.shape), 0.0)
    encoded = scorer.features.encode(sentences)
    folded = encoded.empty_fold(scorer.table.shape[1])
    for piece, scores in scorer.scored(encoded):
        lattice, log_z = smooth(scores, piece.sentences.starts, scorer.chain)
        piece.add_counts(lattice.marginals, folded, counts.table)
        if with_moves:
            count_moves(piece.sentences.starts, scorer.chain, lattice, counts.moves)
        counts.log_z += log_z
    encoded.unfold(folded, counts.table)
    return counts


def maximise(coverage: Coverage, counts: np.ndarray, prior: np.ndarray | float) -> "Emissions":
    """The M-step, in place: p(feature | label) per template, with the label's `prior` added to each count."""
    for rows, n_emitted in zip(coverage.features.blocks(counts), coverage.n_emitted, strict=True):
        block, rows[n_emitted:] = rows[:n_emitted], 0
        block += prior
        block /= block.sum(axis=0, dtype=np.float64).astype(np.float32)
        np.log(block, out=block)
    counts[:N_UNKNOWN_ROWS] = 0
    return Emissions(coverage.features, counts)


def combined_table(features: FeatureIndex, log_theta: np.ndarray, trust: np.ndarray) -> np.ndarray:
    """λ_j log θ_j for every feature: the HMMs' share of a scorer's table."""
    factors = np.split(trust.astype(np.float32), np.cumsum([len(p.offsets) for p in features.templates.patterns]))
    table = matrix(*log_theta.shape)
    for out, block, factor in zip(features.blocks(table), features.blocks(log_theta), factors, strict=False):
        np.multiply(block, factor[:, None], out=out)
    return table


class Emissions(NamedTuple):
    """Every HMM's log p(feature | label), as one table."""

    features: FeatureIndex
    log_theta: np.ndarray

    def at(self, labelled: FeatureIndex) -> np.ndarray:
        """Their rows for the labelled data's features."""
        out = matrix(labelled.n_rows, self.log_theta.shape[1], np.empty)
        return self.log_theta.take(labelled.rows_in(self.features), axis=0, out=out, mode="clip")

    def fold_into(self, scorer: Scorer, trust: np.ndarray) -> Scorer:
        """For fixed Θ, JESS-CM is a plain CRF whose weights are λ + λ_j log θ_j."""
        table = combined_table(self.features, self.log_theta, trust)
        table += scorer.over(self.features).table
        return replace(scorer, features=self.features, table=table)

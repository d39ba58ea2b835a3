"""JESS-CM's raw step: one HMM per template, estimated from the tagger's own posteriors on raw text."""

import functools
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.shards import Shards
from fewlabel.features.index import N_UNKNOWN_ROWS, FeatureIndex, tally_features
from fewlabel.kernels.chain import count_moves
from fewlabel.kernels.lanes import matrix
from fewlabel.tagger.scorer import Scorer, smooth
from fewlabel.text.keys import Tally
from fewlabel.text.sentences import Sentences

# The HMMs cover the commonest raw features, up to this many rows times labels: memory follows the model.
_MOST_CELLS = 1 << 25
_CONTEXT_COST = 6  # a word pair must be this many times as common as a word, to earn the same place
_MOST_COUNTERS = 8  # threads in a raw pass; each holds a table of counts


class Coverage(NamedTuple):
    """The raw text's commonest features, which the HMMs emit, and after them the labelled data's others.

    Those others get no HMM rows. They would have them in training only, and never on new text.
    """

    features: FeatureIndex
    n_emitted: list[int]  # per pattern


def find_coverage(labelled: FeatureIndex, raw: Shards, width: int) -> Coverage:
    patterns, n_rows = labelled.templates.patterns, _MOST_CELLS // width
    costs = [1 if len(pattern.reads) == 1 else _CONTEXT_COST for pattern in patterns]

    def tally(sentences: Sentences) -> list[Tally]:
        tallies = tally_features(sentences, labelled.templates, labelled.lexicon)
        # Most word pairs occur once in a shard, and merging those would take most of the time.
        return [tally.at_least(2) if cost > 1 else tally for tally, cost in zip(tallies, costs, strict=True)]

    totals = [Tally()] * len(patterns)
    for tallies in raw.map("Finding features", tally):
        totals = [total + tally for total, tally in zip(totals, tallies, strict=True)]
        totals = [total.commonest(n_rows) if len(total) > 2 * n_rows else total for total in totals]

    def rows_from(count: int) -> int:
        sizes = [np.count_nonzero(total.counts >= count * cost) for total, cost in zip(totals, costs, strict=True)]
        return int(np.dot(sizes, [len(pattern.offsets) for pattern in patterns]))

    least = 1
    while rows_from(least) > n_rows:
        least += 1 + least // 4
    common = [total.at_least(least * cost) for total, cost in zip(totals, costs, strict=True)]
    keys = [(tally + Tally.of(keys)).keys for tally, keys in zip(common, labelled.keys, strict=True)]
    return Coverage(replace(labelled, keys=keys), [len(tally) for tally in common])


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
    return functools.reduce(Expectations.__iadd__, raw.map("Training HMMs", count, _MOST_COUNTERS))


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

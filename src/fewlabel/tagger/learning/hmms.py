"""JESS-CM's EM step for a tagger: one HMM per template, with the expected counts added up over shards."""

import functools
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.chain import hmm
from fewlabel.corpus.shards import Shards
from fewlabel.kernels.lanes import matrix, pad
from fewlabel.kernels.rows import WINDOW
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.tagger.learning.coverage import Coverage
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.sentences import Sentences

# Each thread of a raw pass holds two tables of counts, and two of folded rows for a shard's distinct words.
_BYTES_FOR_THREADS = 2.5e9
_FOLDED_ROWS = 2 * 60_000 * WINDOW
_SHARDS_A_TABLE = 4  # with more, float32 would lose small posteriors beside the largest counts


class Expectations(NamedTuple):
    """Posterior counts over raw text, shaped like a scorer's weights but not padded."""

    table: np.ndarray
    transitions: np.ndarray
    log_z: np.ndarray  # one number: the raw step's objective L², without its prior


def expect(scorer: Scorer, features: FeatureIndex, raw: Shards, with_transitions: bool = False) -> Expectations:
    """The E-step: one forward-backward pass over the raw text, counting the given features."""
    count = functools.partial(_expect_run, scorer.over(features), with_transitions)
    bytes_a_thread = 4 * scorer.table.shape[1] * (2 * features.n_rows + _FOLDED_ROWS)
    return raw.total_of_runs("Training HMMs", count, _add_up, max(2, int(_BYTES_FOR_THREADS / bytes_a_thread)))


def _expect_run(scorer: Scorer, with_transitions: bool, shards: Iterator[Sentences]) -> Expectations:
    parts = (itertools.chain([first], itertools.islice(shards, _SHARDS_A_TABLE - 1)) for first in shards)
    return _add_up(_expect_shards(scorer, with_transitions, part) for part in parts)


def _expect_shards(scorer: Scorer, with_transitions: bool, shards: Iterator[Sentences]) -> Expectations:
    table, transitions, log_z = matrix(*scorer.table.shape), np.zeros(scorer.chain.transitions.shape), np.zeros(1)
    for encoded in map(scorer.features.encode, shards):
        folded = encoded.empty_fold(scorer.table.shape[1])
        for piece, lattice, piece_log_z in scorer.lattices(encoded):
            piece.add_counts(lattice.marginals, folded, table)
            if with_transitions:
                transitions += hmm.expected_transitions(piece.sentences.starts, scorer.chain, lattice)
            log_z += piece_log_z
        encoded.unfold(folded, table)
    n_labels = scorer.transitions.shape[1]
    return Expectations(table[:, :n_labels], transitions[:, :n_labels], log_z)


def _add_up(parts: Iterable[Expectations]) -> Expectations:
    total = next(parts := iter(parts))
    total = Expectations(*(np.require(array, requirements="W") for array in total))
    for part in parts:
        for array, more in zip(total, part, strict=True):
            array += more
    return total


def maximise(coverage: Coverage, counts: np.ndarray, prior: np.ndarray | float) -> "Emissions":
    """The M-step: p(feature | label) per template, with `prior` added to each count. It reuses `counts`."""
    counts = np.ascontiguousarray(counts)
    for rows, n_emitted in zip(coverage.features.blocks(counts), coverage.n_emitted, strict=True):
        hmm.log_emissions(rows[:n_emitted], prior)
        rows[n_emitted:] = 0
    counts[:N_UNKNOWN_ROWS] = 0
    return Emissions(coverage.features, pad(counts))


def combined_table(features: FeatureIndex, log_theta: np.ndarray, hmm_weights: np.ndarray) -> np.ndarray:
    """λ_j log θ_j for every feature: the HMMs' share of a scorer's table."""
    factors = np.split(hmm_weights.astype(np.float32), np.cumsum([len(p.offsets) for p in features.templates.patterns]))
    table = matrix(*log_theta.shape)
    for out, block, factor in zip(features.blocks(table), features.blocks(log_theta), factors, strict=False):
        np.multiply(block, factor[:, None], out=out)
    return table


class Emissions(NamedTuple):
    """Every HMM's log p(feature | label), as one table."""

    features: FeatureIndex
    log_theta: np.ndarray

    def at(self, labelled: FeatureIndex) -> np.ndarray:
        """The rows of log Θ for the labelled data's features."""
        out = matrix(labelled.n_rows, self.log_theta.shape[1], np.empty)
        return self.log_theta.take(labelled.rows_in(self.features), axis=0, out=out, mode="clip")

    def fold_into(self, scorer: Scorer, hmm_weights: np.ndarray) -> Scorer:
        """For fixed Θ, JESS-CM is a plain CRF whose weights are λ + λ_j log θ_j."""
        table = combined_table(self.features, self.log_theta, hmm_weights)
        table += scorer.over(self.features).table
        return replace(scorer, features=self.features, table=table)

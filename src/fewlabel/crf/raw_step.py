"""JESS-CM's EM step over feature dicts: one HMM for each key whose values are strings or booleans."""

import numpy as np

from fewlabel.chain import hmm
from fewlabel.chain.inference import forward_backward
from fewlabel.chain.objective import Hmms
from fewlabel.crf.attributes import Attributes, Sequences
from fewlabel.crf.dicts import picked
from fewlabel.crf.labelled_step import CrfWeights
from fewlabel.errors import InputError
from fewlabel.kernels.attributes import NUMBER
from fewlabel.kernels.chain import chain_of
from fewlabel.kernels.lanes import matrix, pad
from fewlabel.numerics.ragged import cut_evenly, ranges
from fewlabel.numerics.threads import ordered_map
from fewlabel.text.duplicates import bag_keys

_TOKENS_PER_PIECE = 20_000
_TOKENS_PER_BLOCK = 1_000_000  # the posteriors of one block are held in memory at once


def _fingerprints(data: Sequences) -> np.ndarray:
    """A key per sentence, which does not depend on the order of each token's attributes."""
    return bag_keys(data.rows.columns.astype(np.uint64) + np.uint64(1), data.rows.starts[data.starts])


class RawStep:
    """The EM step on raw sentences. `attributes` are the labelled data's, and then the raw data's commonest others."""

    def __init__(self, labelled: Sequences, raw: Sequences, attributes: Attributes, width: int) -> None:
        # Labelled sentences are left out. The model has memorised them, so they would make the HMMs seem too good.
        lengths = np.diff(raw.starts) * ~np.isin(_fingerprints(raw), _fingerprints(labelled))
        rows = raw.rows[ranges(raw.starts[:-1], lengths)]
        self._starts, self.n_tokens = np.unique(np.r_[0, np.cumsum(lengths)]), int(lengths.sum())

        counts = np.bincount(rows.columns, minlength=len(attributes)) * (attributes.kinds != NUMBER)
        emitted = np.sort(np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), hmm.MAX_CELLS // width)])
        numbers: dict[str, int] = {}
        owners = np.array([numbers.setdefault(key, len(numbers)) for key in picked(attributes.dict_keys, emitted)], int)
        varies = np.bincount(owners) > 1  # an HMM with one symbol says nothing
        emitted, self._owners = emitted[varies[owners]], (np.cumsum(varies) - 1)[owners[varies[owners]]]
        self.n_hmms = int(varies.sum())
        if self.n_tokens and not self.n_hmms:
            raise InputError('raw has no key whose strings or booleans vary. Write features as {"word": "oslo"}.')

        self.attributes = np.union1d(np.arange(labelled.rows.n_columns), emitted)
        self._emitted, self._labelled = np.searchsorted(self.attributes, emitted), labelled.rows
        self._rows = rows.with_columns(self.attributes)
        self._log_theta = matrix(len(self.attributes), width)

    def table(self, solution: CrfWeights) -> np.ndarray:
        """The state weights with the HMMs folded in, which make a plain CRF."""
        table, n_labels = matrix(*self._log_theta.shape), solution.weights.shape[1]
        table[self._emitted] = self._log_theta[self._emitted] * solution.hmm_weights[self._owners, None]
        table[: solution.weights.shape[0], :n_labels] += solution.weights.toarray()
        return table

    def __call__(self, solution: CrfWeights) -> Hmms:
        """Run one step of EM, with posteriors from the current model."""
        n_labels, n_labelled = solution.weights.shape[1], self._labelled.n_columns
        counts, transitions = self._expect(self.table(solution), solution.transitions)
        by_hmm = self._emitted[np.argsort(self._owners, kind="stable")]
        for symbols in np.split(by_hmm, np.cumsum(np.bincount(self._owners))[:-1]):
            logs = hmm.log_emissions(counts[symbols, :n_labels])
            self._log_theta[symbols, :n_labels] = logs - logs.mean(axis=1, keepdims=True)
        owners = np.zeros(len(self.attributes), np.int32)
        owners[self._emitted] = self._owners
        transitions = hmm.log_transitions(transitions[:, :n_labels])
        return Hmms(self._labelled, self._log_theta[:n_labelled], owners[:n_labelled], transitions)

    def _expect(self, table: np.ndarray, transitions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        chain, counts, transition_counts = (
            chain_of(transitions),
            np.zeros(table.shape),
            np.zeros(pad(transitions).shape),
        )
        for first, last in cut_evenly(self._starts, _TOKENS_PER_BLOCK):
            rows, starts = self._rows[self._starts[first] : self._starts[last]], self._starts[first : last + 1]
            posteriors, starts = rows @ table, starts - starts[0]

            def run(piece: tuple[int, int], starts: np.ndarray = starts, scores: np.ndarray = posteriors) -> np.ndarray:
                some = starts[piece[0] : piece[1] + 1]
                lattice, _ = forward_backward(scores[some[0] : some[-1]], some - some[0], chain)
                return hmm.expected_transitions(some - some[0], chain, lattice)

            transition_counts += sum(ordered_map(run, cut_evenly(starts, _TOKENS_PER_PIECE), rows.n_jobs))
            counts += rows.T @ posteriors
        return counts, transition_counts

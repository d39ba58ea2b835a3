"""Training targets: the set of labels that each token may have, which allows partial annotation."""

from typing import Any, NamedTuple

import numpy as np

from fewlabel.kernels.lanes import padded_width
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.schemes import Scheme


class Targets(NamedTuple):
    """Token t may have the labels `label_sets[labels[t]]`. The first sets are the single labels, in order."""

    starts: np.ndarray
    scheme: Scheme
    labels: np.ndarray
    label_sets: np.ndarray
    known: np.ndarray  # whether each token has a tag

    @property
    def n_labels(self) -> int:
        return len(self.scheme.labels)

    @property
    def width(self) -> int:
        return padded_width(self.n_labels)

    def sums_by_label(self, rows: CSRMatrix) -> Any:
        """A sparse [feature, label] matrix of each feature's values, summed over the tokens that may have the label."""
        from scipy import sparse  # imported late, since predicting does not need it

        sets = sparse.csr_array(self.label_sets.astype(np.float32))[self.labels]
        sets.data *= np.repeat(self.known, np.diff(sets.indptr))
        sums = sparse.csr_array((sets.T.tocsr() @ rows.to_scipy()).T)
        sums.sort_indices()
        return sums

    def transition_counts(self) -> np.ndarray:
        """The observed counts, shaped like `Chain.transitions`. A token's possible labels share its count equally."""
        n_sets = len(self.label_sets)
        previous = np.roll(self.labels, 1)
        previous[self.starts[:-1]] = n_sets
        counts = np.zeros((n_sets + 2, n_sets))
        np.add.at(counts, (previous, self.labels), 1)
        np.add.at(counts, (n_sets + 1, self.labels[self.starts[1:] - 1]), 1)
        shares = self.label_sets / self.label_sets.sum(axis=1, keepdims=True)
        arriving = counts @ shares
        return np.vstack([shares.T @ arriving[:n_sets], arriving[n_sets:]]) * self.scheme.allowed

"""JESS-CM's labelled step as published: -L¹ over a tagger's templates, with a Gaussian prior."""

import numpy as np

from fewlabel.chain.objective import Hmms, Objective
from fewlabel.kernels.lanes import matrix, pad
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.tagger.data import TrainingSentences
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.tagger.scorer import Scorer


class Likelihood:
    """The objective, with a weight for each pair of feature and label, and each transition, that can occur."""

    def __init__(self, features: FeatureIndex, data: TrainingSentences, variance: float, n_jobs: int | None) -> None:
        self.features, targets = features, data.targets
        rows = features.encode(data.sentences).rows().astype(np.int32)
        self._owners = np.zeros(features.n_rows, np.int32)
        self._owners[rows] = np.arange(rows.shape[1])
        values = (rows >= N_UNKNOWN_ROWS).astype(np.float32).ravel()
        self._rows = CSRMatrix(np.arange(len(rows) + 1) * rows.shape[1], rows.ravel(), values, features.n_rows, n_jobs)
        learnt = targets.scheme.allowed & features.config.learns_transitions
        cells = targets.sums_by_label(self._rows)
        self._objective = Objective(self._rows, targets, cells, learnt, 0.5 / variance, rows.shape[1])
        self.n_weights = len(self._objective.scales)

    def set_hmms(self, emissions: np.ndarray, transitions: np.ndarray) -> None:
        """The HMMs' log-probabilities, shaped like the weights. Until they are set, Θ is uniform."""
        emitted = np.flatnonzero(np.einsum("fy->f", emissions))
        self._objective.hmms = Hmms(
            self._rows.with_columns(emitted), pad(emissions[emitted]), self._owners[emitted], transitions
        )

    def unpack(self, vector: np.ndarray) -> tuple[Scorer, np.ndarray]:
        """The scorer, complete but for the HMMs' emissions, and the λ_j."""
        weights, cells = self._objective.unpack(vector), self._objective.cells.tocoo()
        width = pad(weights.transitions).shape[1]
        table = matrix(self.features.n_rows, width)
        table[cells.coords] = weights.cells
        return Scorer(self.features, table, matrix(0, width), weights.transitions), weights.hmm_weights

    def __call__(self, vector: np.ndarray) -> tuple[float, np.ndarray]:
        return self._objective(vector)

"""JESS-CM's labelled step as published: the weights that maximise L¹, with a Gaussian prior, by L-BFGS."""

from typing import NamedTuple

import numpy as np

from fewlabel.engines.threads import ordered_map
from fewlabel.features.index import FeatureIndex, Piece
from fewlabel.kernels.chain import FORBIDDEN, Chain, chain_of, count_moves
from fewlabel.kernels.lanes import matrix
from fewlabel.schemes import UNKNOWN
from fewlabel.tagger.data import Labelled
from fewlabel.tagger.hmms import combined_table
from fewlabel.tagger.scorer import Scorer, smooth


class Theta(NamedTuple):
    """The HMMs' log-probabilities, shaped like the weights. All HMMs share one table of moves."""

    emissions: np.ndarray
    moves: np.ndarray


class Likelihood:
    """-L¹ as a function of one vector: a weight per (feature, label) pair and move that can occur, then the λ_j.

    Each weight is divided by a guess at its curvature. That leaves the optimum where it is, and L-BFGS gets
    there in a fraction of the iterations.
    """

    def __init__(self, features: FeatureIndex, data: Labelled, variance: float, n_jobs: int | None) -> None:
        self.features, self._data, self._allowed = features, data, data.scheme.allowed
        self._variance, self._n_jobs = variance, n_jobs
        self._width = data.width
        self._encoded = features.encode(data.sentences)
        self._pieces = list(self._encoded.pieces(self._width))
        self.theta: Theta | None = None  # None is uniform, which favours no label

        tokens, labels = np.nonzero(data.label_sets[data.labels] & (data.tagged.ids != UNKNOWN)[:, None])
        cells = self._encoded.rows()[tokens].astype(np.int64) * self._width + labels[:, None]
        self._cells, sightings = np.unique(cells, return_counts=True)
        self._bars = data.bars()
        moves = np.zeros(self._allowed.sum())
        if features.design.learns_moves:
            chain = chain_of(np.where(self._allowed, 0, FORBIDDEN))
            moves = self._truth(matrix(len(data.labels), self._width), slice(None), data.sentences.starts, chain)[2]
        curvatures = 0.05 * np.sqrt(np.r_[sightings, moves])
        self._scales = (1 / variance + np.r_[curvatures, [0.01 * len(data.labels)] * len(features.templates)]) ** -0.5
        self._scales[len(sightings) : len(curvatures)] *= features.design.learns_moves
        self.n_weights = len(self._scales)

    def unpack(self, vector: np.ndarray) -> tuple[Scorer, np.ndarray]:
        """The scorer, complete but for the HMMs' emissions, and the λ_j."""
        weights, moves, trust = np.split(vector * self._scales, np.cumsum([len(self._cells), self._allowed.sum()]))
        table = matrix(self.features.n_rows, self._width)
        table.ravel()[self._cells] = weights
        all_moves = np.full(self._allowed.shape, FORBIDDEN, np.float32)
        all_moves[self._allowed] = moves + (trust.sum() * self.theta.moves[self._allowed] if self.theta else 0)
        return Scorer(self.features, table, matrix(0, self._width), all_moves), trust

    def __call__(self, vector: np.ndarray) -> tuple[float, np.ndarray]:
        scorer, trust = self.unpack(vector)
        if self.theta:
            scorer.table[:] += combined_table(self.features, self.theta.emissions, trust)
        loss, counts, move_counts = self._errors(scorer)
        trust_gradient = np.zeros(len(trust))
        if self.theta:
            blocks = zip(self.features.blocks(counts), self.features.blocks(self.theta.emissions), strict=True)
            trust_gradient = np.concatenate([np.einsum("foy,foy->fo", *pair).sum(0, np.float64) for pair in blocks])
            trust_gradient += move_counts @ self.theta.moves[self._allowed]
        weights = vector * self._scales
        gradient = np.concatenate([counts.ravel()[self._cells], move_counts, trust_gradient]) + weights / self._variance
        return loss + weights @ weights / (2 * self._variance), gradient * self._scales

    def _errors(self, scorer: Scorer) -> tuple[float, np.ndarray, np.ndarray]:
        """-Σ log P(y | x), and the expected less the true count of each feature and allowed move."""
        folded, chain = self._encoded.fold(scorer.table, scorer.vector_weights), scorer.chain

        def run(piece: Piece) -> tuple[float, np.ndarray, np.ndarray]:
            scores, starts = piece.scores(folded, scorer.table, scorer.vector_weights), piece.sentences.starts
            true_log_z, true_marginals, true_moves = self._truth(scores, piece.tokens, starts, chain)
            log_z, marginals, moves = self._expect(scores, starts, chain)
            return log_z - true_log_z, np.subtract(marginals, true_marginals, out=marginals), moves - true_moves

        loss, move_counts = 0.0, np.zeros(self._allowed.sum())
        counts, folded_counts = matrix(*scorer.table.shape), self._encoded.empty_fold(self._width)
        results = ordered_map(run, self._pieces, self._n_jobs)
        for piece, (piece_loss, errors, moves) in zip(self._pieces, results, strict=True):
            piece.add_counts(errors, folded_counts, counts)
            loss, move_counts = loss + piece_loss, move_counts + moves
        self._encoded.unfold(folded_counts, counts)
        return loss, counts, move_counts

    def _expect(self, scores: np.ndarray, starts: np.ndarray, chain: Chain) -> tuple[float, np.ndarray, np.ndarray]:
        lattice, log_z = smooth(scores, starts, chain)
        count_moves(starts, chain, lattice, moves := matrix(*chain.moves.shape), 1.0)
        return log_z, lattice.marginals, moves[:, : self._allowed.shape[1]][self._allowed]

    def _truth(
        self, scores: np.ndarray, tokens: slice, starts: np.ndarray, chain: Chain
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """As `_expect`, over the paths that agree with the known tags."""
        return self._expect(scores + self._bars[self._data.labels[tokens]], starts, chain)

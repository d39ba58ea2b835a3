"""The default labelled step: a few epochs of AdaGrad, averaged. The loop is `fewlabel.kernels.online`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel import progress
from fewlabel.features.index import FeatureIndex
from fewlabel.kernels import online as kernels
from fewlabel.kernels.chain import FORBIDDEN, Lattice, chain_of
from fewlabel.kernels.lanes import matrix, pad, padded_width
from fewlabel.kernels.rows import N_VECTORS
from fewlabel.tagger.data import Labelled
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.sentences import cut_evenly, ranges

_N_DRAWS = 512
_TOKENS_AN_UPDATE = 100
_TOKENS_A_CALL = 100_000  # between which progress shows and Ctrl-C is heard


@dataclass(frozen=True)
class Settings:
    epochs: int
    rate: float  # of the features' weights
    margin: float  # by which the right label should beat the others
    miss_margin: float  # more against O, since a tagger with few labels tends to miss spans
    dropout: float = 0.3
    hmm_dropout: float = 0.6
    vector_rate: float = 0.2
    trust_rate: float = 0.03
    move_rate: float = 0.3


class Trained(NamedTuple):
    scorer: Scorer  # without the HMMs' share
    trust: np.ndarray  # λ_j per template
    curve: list[float]  # per epoch, the mean probability that the tokens' right labels lacked


def _cut_long_sentences(data: Labelled) -> tuple[np.ndarray, np.ndarray]:
    """Where the parts start, never inside a span; and each sentence's first part.

    Some files mark only documents, or nothing, and one update per document would be far too few.
    """
    starts = data.sentences.starts
    may_open = np.flatnonzero(~(data.label_sets & ~data.scheme.allowed[-2]).any(axis=1)[data.labels])
    sentence_starts = np.repeat(starts[:-1], np.diff(starts))[may_open]
    due = may_open - (may_open - sentence_starts) % _TOKENS_AN_UPDATE
    cuts = np.r_[may_open[np.diff(due, prepend=-1) > 0], starts[-1]]
    return cuts, np.searchsorted(cuts, starts)


class Trainer:
    """Labelled sentences, encoded once, for any number of runs on any part of them."""

    def __init__(self, features: FeatureIndex, data: Labelled) -> None:
        self.features, self._data, self.n_tokens = features, data, data.sentences.n_tokens
        self._starts, self._first_parts = _cut_long_sentences(data)
        encoded = features.encode(data.sentences)
        self._rows = encoded.rows()
        self._vectors, self._entries = encoded.vectors()

    def train(
        self,
        chosen: np.ndarray,
        settings: Settings,
        seed: int,
        log_theta: np.ndarray | None = None,
        start: Scorer | None = None,
    ) -> Trained:
        """Learn from the sentences with the chosen indices, beginning from zeros or from the weights of `start`."""
        rng, scheme, labels = np.random.default_rng(seed), self._data.scheme, self._data.labels
        starts, width = self._starts, self._data.width
        parts = ranges(self._first_parts[chosen], np.diff(self._first_parts)[chosen])
        margins = (settings.margin + settings.miss_margin * scheme.outside) * ~self._data.label_sets
        theta = matrix(0, width) if log_theta is None else log_theta
        examples = kernels.Examples(starts, labels, self._rows, None, self._entries, self._vectors, theta, pad(margins))
        chain = chain_of(np.where(scheme.allowed, start.moves if start else 0, FORBIDDEN))
        learner = self._learner(chain.moves, settings, rng, with_hmms=log_theta is not None)
        if start:
            learner.weights[:] = start.over(self.features).table
            learner.vector_weights.values[:] = start.vector_weights
        lengths = np.diff(starts)
        lattices = [Lattice(*(matrix(int(lengths.max()), width) for _ in Lattice._fields)) for _ in range(2)]
        scratch = *lattices, np.empty(lengths.max(), np.float32), np.zeros(2, np.int64)
        curve = [0.0] * settings.epochs

        weights = learner.weights, learner.vector_weights.values, learner.trust.values, chain.moves
        sums, n_averaged = [matrix(*part.shape) for part in weights], settings.epochs * 2 // 5
        with progress.task("Training", settings.epochs, "epochs") as advance:
            for epoch in range(settings.epochs):
                order, draws = rng.permutation(parts), rng.integers(0, _N_DRAWS, len(labels), np.uint16)
                runs = cut_evenly(np.r_[0, np.cumsum(lengths[order])], _TOKENS_A_CALL)
                for first, last in runs:
                    shortfall = kernels.train(examples, order[first:last], draws, learner, chain, *scratch)
                    curve[epoch] += shortfall / int(lengths[parts].sum())
                    advance(1 / len(runs))
                if epoch >= settings.epochs - n_averaged:
                    for total, part in zip(sums, weights, strict=True):
                        total += part
        table, vector_weights, trust, moves = (np.divide(total, n_averaged, out=total) for total in sums)
        moves = np.where(scheme.allowed, moves[:, : len(scheme.labels)], np.float32(FORBIDDEN))
        return Trained(Scorer(self.features, table, vector_weights, moves), trust[0, : self._rows.shape[1]], curve)

    def _learner(
        self, moves: np.ndarray, settings: Settings, rng: np.random.Generator, with_hmms: bool
    ) -> kernels.Learner:
        width, n_templates = moves.shape[1], self._rows.shape[1]

        def shared(values: np.ndarray, rate: float) -> kernels.Shared:
            return kernels.Shared(values, matrix(*values.shape), matrix(*values.shape), rate)

        def dropout(share: float) -> kernels.Dropout:
            n_kept = round(n_templates * (1 - share))
            kept = np.sort(rng.random((_N_DRAWS, n_templates)).argsort()[:, :n_kept]).astype(np.uint16)
            return kernels.Dropout(kept, np.float32(n_templates / max(n_kept, 1)))

        return kernels.Learner(
            matrix(self.features.n_rows, width),
            matrix(self.features.n_rows, width),
            settings.rate,
            shared(matrix(N_VECTORS * self._vectors.shape[1], width), settings.vector_rate),
            shared(matrix(1, padded_width(n_templates)), settings.trust_rate),
            shared(moves, settings.move_rate * self.features.design.learns_moves),
            dropout(settings.dropout),
            dropout(settings.hmm_dropout if with_hmms else 1),
        )

"""The online trainer: averaged AdaGrad on the softmax-margin loss, with dropout. Its loop is in `kernels.online`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fewlabel import progress
from fewlabel.chain.targets import Targets
from fewlabel.kernels import online as kernels
from fewlabel.kernels.chain import FORBIDDEN, Lattice, chain_of
from fewlabel.kernels.lanes import matrix, pad, padded_width
from fewlabel.kernels.rows import N_VECTORS
from fewlabel.numerics.ragged import cut_evenly, ranges

_N_DRAWS = 512
_TOKENS_PER_UPDATE = 100
_TOKENS_PER_CALL = 100_000  # between kernel calls, progress is shown and Ctrl-C is handled
_FROZEN = 1e36  # a sum of squared gradients so large that the weight never moves


@dataclass(frozen=True)
class Settings:
    epochs: int
    rate: float  # the learning rate of the features' weights
    margin: float  # the softmax-margin cost of a wrong label
    miss_margin: float  # the extra cost of a wrong O, since a tagger with few labels tends to miss spans
    dropout: float = 0.3
    hmm_dropout: float = 0.6
    vector_rate: float = 0.2
    hmm_rate: float = 0.03
    transition_rate: float = 0.3


class OnlineWeights(NamedTuple):
    table: np.ndarray
    vector_weights: np.ndarray
    hmm_weights: np.ndarray
    transitions: np.ndarray


class Inputs(NamedTuple):
    """The tokens' features, in the form of `kernels.Examples`, and which weights are learnt."""

    rows: np.ndarray
    ragged: kernels.Ragged | None
    entries: np.ndarray
    vectors: np.ndarray
    n_rows: int
    n_slots: int  # the most rows that a token has
    n_hmms: int
    learnt_transitions: np.ndarray
    learnt_cells: np.ndarray | None = None  # by default, all are learnt


class OnlineTrainer:
    """Trains any number of times, each time on any subset of the sentences."""

    def __init__(self, inputs: Inputs, targets: Targets) -> None:
        self._inputs, self._targets = inputs, targets
        self._starts, self._first_parts = _cut_long_sentences(targets)

    def run(
        self,
        chosen: np.ndarray,
        settings: Settings,
        seed: int,
        log_theta: np.ndarray | None = None,
        start: OnlineWeights | None = None,
        on_epoch: Callable[[OnlineWeights, float], None] = lambda weights, shortfall: None,
    ) -> OnlineWeights:
        """Train on the `chosen` sentences, and return the weights averaged over the last epochs.

        `on_epoch` gets the weights before averaging, and the mean of 1 - P(true label) over the tokens.
        """
        rng, inputs, targets, starts = np.random.default_rng(seed), self._inputs, self._targets, self._starts
        scheme, width, lengths = targets.scheme, targets.width, np.diff(starts)
        parts = ranges(self._first_parts[chosen], np.diff(self._first_parts)[chosen])
        margins = pad((settings.margin + settings.miss_margin * scheme.outside) * ~targets.label_sets)
        theta = matrix(0, width) if log_theta is None else log_theta
        examples = kernels.Examples(starts, targets.labels, *inputs[:4], theta, margins)
        chain = chain_of(np.where(scheme.allowed, start.transitions if start else 0, FORBIDDEN))
        learner = self._learner(chain.transitions, settings, rng, with_hmms=log_theta is not None)
        weights = OnlineWeights(
            learner.weights, learner.vector_weights.values, learner.hmm_weights.values, chain.transitions
        )
        if start:
            weights.table[:], weights.vector_weights[:] = start.table, start.vector_weights
        lattice, truth = (Lattice(*(matrix(int(lengths.max()), width) for _ in Lattice._fields)) for _ in range(2))
        is_partial = len(targets.label_sets) > targets.n_labels
        scratch = lattice, truth if is_partial else None, np.empty(lengths.max(), np.float32), np.zeros(2, np.int64)

        sums, n_averaged = [matrix(*part.shape) for part in weights], max(1, settings.epochs * 2 // 5)
        with progress.task("Training", settings.epochs, "epochs") as advance:
            for epoch in range(settings.epochs):
                order, draws = rng.permutation(parts), rng.integers(0, _N_DRAWS, len(targets.labels), np.uint16)
                runs, shortfall = cut_evenly(np.r_[0, np.cumsum(lengths[order])], _TOKENS_PER_CALL), 0.0
                for first, last in runs:
                    shortfall += kernels.train(examples, order[first:last], draws, learner, chain, *scratch)
                    advance(1 / len(runs))
                on_epoch(self._trimmed(weights), shortfall / int(lengths[parts].sum()))
                if epoch >= settings.epochs - n_averaged:
                    for total, part in zip(sums, weights, strict=True):
                        total += part
        return self._trimmed(OnlineWeights(*(np.divide(total, n_averaged, out=total) for total in sums)))

    def _trimmed(self, weights: OnlineWeights) -> OnlineWeights:
        allowed = self._targets.scheme.allowed
        transitions = np.where(self._inputs.learnt_transitions, weights.transitions[:, : allowed.shape[1]], 0)
        return weights._replace(
            hmm_weights=weights.hmm_weights[0, : self._inputs.n_hmms],
            transitions=np.where(allowed, transitions, np.float32(FORBIDDEN)),
        )

    def _learner(
        self, transitions: np.ndarray, settings: Settings, rng: np.random.Generator, with_hmms: bool
    ) -> kernels.Learner:
        width, inputs = transitions.shape[1], self._inputs

        def shared(values: np.ndarray, rate: float) -> kernels.Shared:
            return kernels.Shared(values, matrix(*values.shape), matrix(*values.shape), rate)

        def dropout(share: float) -> kernels.Dropout:
            n_kept = round(inputs.n_slots * (1 - share))
            kept = np.sort(rng.random((_N_DRAWS, inputs.n_slots)).argsort()[:, :n_kept]).astype(np.uint16)
            return kernels.Dropout(kept, np.float32(inputs.n_slots / max(n_kept, 1)))

        return kernels.Learner(
            matrix(inputs.n_rows, width),
            matrix(inputs.n_rows, width) if inputs.learnt_cells is None else pad(~inputs.learnt_cells * _FROZEN),
            settings.rate,
            shared(matrix(N_VECTORS * inputs.vectors.shape[1], width), settings.vector_rate),
            shared(matrix(1, padded_width(inputs.n_hmms)), settings.hmm_rate),
            shared(transitions, settings.transition_rate)._replace(squares=pad(~inputs.learnt_transitions * _FROZEN)),
            dropout(settings.dropout),
            dropout(settings.hmm_dropout if with_hmms else 1),
        )


def _cut_long_sentences(targets: Targets) -> tuple[np.ndarray, np.ndarray]:
    """Cut long sentences into parts, never inside a span. Return the parts' starts, and each sentence's first part.

    Some files mark only the ends of documents, or no ends at all, and one update per document would be far too few.
    """
    starts = targets.starts
    may_open = np.flatnonzero(~(targets.label_sets & ~targets.scheme.allowed[-2]).any(axis=1)[targets.labels])
    sentence_starts = np.repeat(starts[:-1], np.diff(starts))[may_open]
    due = may_open - (may_open - sentence_starts) % _TOKENS_PER_UPDATE
    cuts = np.r_[may_open[np.diff(due, prepend=-1) > 0], starts[-1]]
    return cuts, np.searchsorted(cuts, starts)

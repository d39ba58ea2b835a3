"""The default supervised step: the online AdaGrad trainer over a tagger's templates."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.chain.online import Inputs, OnlineTrainer, OnlineWeights, Settings
from fewlabel.tagger.data import TrainingSentences
from fewlabel.tagger.features.index import FeatureIndex
from fewlabel.tagger.scorer import Scorer


class Trained(NamedTuple):
    scorer: Scorer  # without the HMMs' share
    hmm_weights: np.ndarray  # λ_j per template
    curve: list[float]  # per epoch, the mean probability that the tokens' right labels lacked


def _for_records(settings: Settings) -> Settings:
    """The order of fields says more than their words, and a field is seldom missed outright."""
    return replace(settings, rate=min(settings.rate, 0.05), miss_margin=0, transition_rate=3 * settings.transition_rate)


class Trainer:
    """A tagger's labelled sentences, encoded once."""

    def __init__(self, features: FeatureIndex, data: TrainingSentences) -> None:
        self.features, self.n_tokens = features, data.sentences.n_tokens
        encoded, n_templates = features.encode(data.sentences), len(features.templates)
        vectors, entries = encoded.vectors()
        learnt = data.scheme.allowed & features.config.learns_transitions
        inputs = Inputs(encoded.rows(), None, entries, vectors, features.n_rows, n_templates, n_templates, learnt)
        self._online = OnlineTrainer(inputs, data.targets)

    def train(
        self,
        chosen: np.ndarray,
        settings: Settings,
        seed: int,
        log_theta: np.ndarray | None = None,
        start: Scorer | None = None,
    ) -> Trained:
        """Learn from the sentences with the chosen indices, beginning from zeros or from the weights of `start`."""
        settings = _for_records(settings) if self.features.config.of_records else settings
        first = None
        if start:
            first = OnlineWeights(start.over(self.features).table, start.vector_weights, np.empty(0), start.transitions)
        curve: list[float] = []
        found = self._online.run(chosen, settings, seed, log_theta, first, lambda _, lack: curve.append(lack))
        return Trained(
            Scorer(self.features, found.table, found.vector_weights, found.transitions), found.hmm_weights, curve
        )

"""The steps of the default method, each of which can run on any part of the labelled sentences."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.chain.online import Settings
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.workspace import Arrays
from fewlabel.kernels.lanes import pad
from fewlabel.numerics.threads import ordered_map
from fewlabel.tagger.data import TrainingSentences
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.learning import hmms
from fewlabel.tagger.learning.coverage import find_coverage, index_labelled
from fewlabel.tagger.learning.trainer import Trainer
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import LABELS_ONLY
from fewlabel.tagger.warm_start_state import WarmStartState

STAGES = (LABELS_ONLY, "word features", "word features and HMMs")
WITHOUT_RAW, WITH_WORD_FEATURES, WITH_HMMS = range(len(STAGES))

# With richer features, training converges in fewer epochs and gains from a larger margin.
_LABELS_ONLY = Settings(epochs=12, rate=0.1, margin=3, miss_margin=2)
_WORD_FEATURES = Settings(epochs=8, rate=0.06, margin=4, miss_margin=2)
_HMMS = Settings(epochs=7, rate=0.09, margin=6, miss_margin=4)
# Per stage. A margin inflates all scores; dividing them by half of it gives probabilities that hold on new text.
TEMPERATURES = tuple(settings.margin / 2 for settings in (_LABELS_ONLY, _WORD_FEATURES, _HMMS))
_HMM_CELLS = 1 << 25  # rows times padded labels; twice as many gain next to nothing beside word features
_PRIOR = 0.3  # added to each of an HMM's counts, on average over the labels


class Stage(NamedTuple):
    scorer: Scorer
    curve: list[float]
    emissions: hmms.Emissions | None = None


def _for_size(n_tokens: int) -> Settings:
    """The settings beside HMMs. With few labels the learning rate is lower, so that the model relies on the HMMs."""
    return replace(_HMMS, rate=_HMMS.rate * min(1, (n_tokens / 100_000) ** 0.25))


def labelled_step(trainer: Trainer, chosen: np.ndarray, emissions: hmms.Emissions, seed: int) -> Stage:
    scorer, hmm_weights, curve = trainer.train(
        chosen, _for_size(trainer.n_tokens), seed, emissions.at(trainer.features)
    )
    return Stage(emissions.fold_into(scorer, hmm_weights), curve, emissions)


def fine_tuning(stage: int, n_tokens: int, has_new_kinds: bool) -> Settings:
    """The settings for fine-tuning a stage. Small steps preserve its weights, but a new type needs full ones."""
    settings = (_LABELS_ONLY, _WORD_FEATURES, _for_size(n_tokens))[stage]
    if has_new_kinds:
        return replace(settings, epochs=12, rate=0.15)
    return replace(settings, epochs=5, vector_rate=0.03, transition_rate=0.05)


class Recipe:
    """The stages without raw text: labels only, and word features if an earlier fit's embeddings are given."""

    def __init__(self, data: TrainingSentences, seed: int, embeddings: Embeddings) -> None:
        self._seed, self.embeddings = seed, embeddings
        self._trainers = [Trainer(index_labelled(data), data)]
        if embeddings is not NO_EMBEDDINGS:
            self._trainers.append(Trainer(index_labelled(data, embeddings), data))

    def _train(self, chosen: np.ndarray, stage: int) -> Stage:
        scorer, _, curve = self._trainers[stage].train(chosen, (_LABELS_ONLY, _WORD_FEATURES)[stage], self._seed)
        return Stage(scorer, curve)

    def stages(self, chosen: np.ndarray, n_threads: int) -> Iterator[Stage]:
        return ordered_map(functools.partial(self._train, chosen), range(len(self._trainers)), n_threads)

    def finish(self, chosen: np.ndarray, stage: int, first_round: np.ndarray | None) -> Stage:
        """Train the chosen stage as the final model."""
        return self._train(chosen, stage)

    def remembered(self, description: str, work: Callable[[], Arrays]) -> Arrays:
        return work()

    def with_hmms(self, warm_state: WarmStartState, stage: Stage) -> WarmStartState:
        return warm_state


class RawRecipe(Recipe):
    """The stages with raw text. `stages` runs a round of HMMs over `sample`, and `finish` another over all of it."""

    def __init__(self, data: TrainingSentences, seed: int, embeddings: Embeddings, raw: Shards, sample: Shards) -> None:
        super().__init__(data, seed, embeddings)
        self._raw, self._sample, self._rich = raw, sample, self._trainers[WITH_WORD_FEATURES]
        self._coverage = find_coverage(self._rich.features, raw, _HMM_CELLS // data.width)
        # A flat prior would make every rare feature look like a sign of a rare label.
        shares = np.sqrt(data.label_counts() + 1e-3)
        self._prior = (_PRIOR * len(shares) * shares / shares.sum()).astype(np.float32)

    def _count(self, scorer: Scorer, raw: Shards) -> np.ndarray:
        return hmms.expect(scorer, self._coverage.features, raw).table

    def _round(self, chosen: np.ndarray, counts: np.ndarray) -> Stage:
        return labelled_step(self._rich, chosen, hmms.maximise(self._coverage, counts, self._prior), self._seed)

    def stages(self, chosen: np.ndarray, n_threads: int) -> Iterator[Stage]:
        for stage in super().stages(chosen, n_threads):
            yield stage
        yield self._round(chosen, self._count(stage.scorer, self._sample))

    def finish(self, chosen: np.ndarray, stage: int, first_round: np.ndarray | None) -> Stage:
        """Train the final model. The HMMs' `first_round` is reused, although it saw only part of the labels."""
        if stage != WITH_HMMS or first_round is None:
            return super().finish(chosen, stage, None)

        def count() -> Arrays:
            emissions = hmms.Emissions(self._coverage.features, pad(first_round))
            return {"counts": self._count(labelled_step(self._rich, chosen, emissions, self._seed).scorer, self._raw)}

        return self._round(chosen, self.remembered("Training HMMs", count)["counts"])

    def remembered(self, description: str, work: Callable[[], Arrays]) -> Arrays:
        return self._raw.step(description, work)

    def with_hmms(self, warm_state: WarmStartState, stage: Stage) -> WarmStartState:
        if stage.emissions is None:
            return warm_state
        return warm_state.with_hmms(*self._coverage, stage.emissions.log_theta[:, : len(self._prior)])

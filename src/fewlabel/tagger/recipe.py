"""The steps of the default method, each of which can run on any part of the labelled sentences."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.shards import Shards
from fewlabel.features.vectors import learn_lexicon
from fewlabel.tagger import hmms
from fewlabel.tagger.coverage import find_coverage, index_labelled
from fewlabel.tagger.data import Labelled
from fewlabel.tagger.online import Settings, Trainer
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import LABELS_ONLY

STAGES = (LABELS_ONLY, "word features", "word features and HMMs")
WITHOUT_RAW, WITH_WORD_FEATURES, WITH_HMMS = range(len(STAGES))

# The more that raw text adds to the features, the sooner training settles and the more margin it can bear.
_LABELS_ONLY = Settings(epochs=12, rate=0.1, margin=3, miss_margin=2)
_WORD_FEATURES = Settings(epochs=8, rate=0.06, margin=4, miss_margin=2)
_HMMS = Settings(epochs=7, rate=0.09, margin=6, miss_margin=4)
# Per stage. A margin inflates all scores; dividing them by half of it gives probabilities that hold on new text.
TEMPERATURES = tuple(settings.margin / 2 for settings in (_LABELS_ONLY, _WORD_FEATURES, _HMMS))
_HMM_CELLS = 1 << 25  # rows times padded labels; twice as many gain next to nothing beside word features
_PRIOR = 0.3  # added to each of an HMM's counts, on average over the labels


class Stage(NamedTuple):
    scorer: Scorer
    emissions: hmms.Emissions | None = None


class Recipe:
    """Without raw text: one stage."""

    def __init__(self, data: Labelled, seed: int) -> None:
        self._seed = seed
        self._plain = Trainer(index_labelled(data), data)

    def labels_only(self, chosen: np.ndarray) -> Stage:
        return Stage(self._plain.train(chosen, _LABELS_ONLY, self._seed).scorer)


class RawRecipe(Recipe):
    """With raw text. `stages` runs a first round of HMMs over `sample`, and `finish` a second over all of it."""

    def __init__(self, data: Labelled, seed: int, raw: Shards, sample: Shards, never_held_out: np.ndarray) -> None:
        super().__init__(data, seed)
        self._raw, self._sample = raw, sample
        # A held-out sentence must not shape its own words' vectors, as new text will not.
        lexicon = learn_lexicon(raw, data.sentences.select(never_held_out), np.random.default_rng(seed))
        self._rich = Trainer(index_labelled(data, lexicon), data)
        self._coverage = find_coverage(self._rich.features, raw, _HMM_CELLS // data.width)
        # The fewer the labels, the more of the work is best left to the HMMs.
        self._with_hmms = replace(_HMMS, rate=_HMMS.rate * min(1, (data.sentences.n_tokens / 100_000) ** 0.25))
        # A flat prior would make every rare feature look like a sign of a rare label.
        shares = np.sqrt(np.bincount(data.labels, minlength=data.width) + 1e-3)
        self._prior = (_PRIOR * len(data.scheme.labels) * shares / shares.sum()).astype(np.float32)

    def _word_features(self, chosen: np.ndarray) -> Stage:
        return Stage(self._rich.train(chosen, _WORD_FEATURES, self._seed).scorer)

    def _labelled_step(self, chosen: np.ndarray, emissions: hmms.Emissions) -> Stage:
        scorer, trust = self._rich.train(chosen, self._with_hmms, self._seed, emissions.at(self._rich.features))
        return Stage(emissions.fold_into(scorer, trust), emissions)

    def _round(self, chosen: np.ndarray, teacher: Scorer, raw: Shards) -> Stage:
        counts = hmms.expect(teacher, self._coverage.features, raw).table
        return self._labelled_step(chosen, hmms.maximise(self._coverage, counts, self._prior))

    def stages(self, chosen: np.ndarray) -> Iterator[Stage]:
        yield self.labels_only(chosen)
        yield (stage := self._word_features(chosen))
        yield self._round(chosen, stage.scorer, self._sample)

    def finish(self, chosen: np.ndarray, stage: int, first_round: hmms.Emissions | None) -> Scorer:
        """Train a stage for good. The HMMs' first round, though it saw only part of the labels, is not run again."""
        if stage == WITH_HMMS and first_round:
            return self._round(chosen, self._labelled_step(chosen, first_round).scorer, self._raw).scorer
        return (self.labels_only if stage == WITHOUT_RAW else self._word_features)(chosen).scorer

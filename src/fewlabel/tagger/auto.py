"""The default method: try the recipe's stages on held-out labels, then train the best one on all labels."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel import progress
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.workspace import Arrays
from fewlabel.engines.threads import ordered_map, thread_count
from fewlabel.features.lexicon import NO_LEXICON, Lexicon
from fewlabel.features.vectors import learn_lexicon
from fewlabel.schemes import Scheme
from fewlabel.tagger.data import Labelled, Tagged
from fewlabel.tagger.holdout import Split, splits_of
from fewlabel.tagger.lessons import Lessons
from fewlabel.tagger.recipe import STAGES, TEMPERATURES, WITH_HMMS, WITH_WORD_FEATURES, WITHOUT_RAW, RawRecipe, Recipe
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import Summary

_SAMPLE_TOKENS = 6_000_000  # of raw text, for the HMM pass on one split; several splits get half each
_BIASES = np.arange(5, dtype=np.float32)  # against O: they trade precision for recall
_MOST_SPLITS_AT_ONCE = 2  # each holds several tables


class Fitted(NamedTuple):
    scorer: Scorer
    summary: Summary
    lessons: Lessons | None


def fit_auto(
    data: Labelled, dev: Tagged | None, raw: Shards | None, seed: int, n_jobs: int | None, lexicon: Lexicon = NO_LEXICON
) -> Fitted:
    """`lexicon` is that of an earlier fit, in place of `raw`."""
    everything = np.arange(len(data.sentences))
    has_stages = raw is not None or lexicon is not NO_LEXICON
    splits = [Split(everything, dev)] if dev is not None else splits_of(data.tagged) if has_stages else []
    recipe = Recipe(data, seed, lexicon) if raw is None else _raw_recipe(data, splits, raw, seed, n_jobs)
    # One distinct sentence leaves none to hold out.
    stage, tried, first_round = WITH_WORD_FEATURES if has_stages else WITHOUT_RAW, {}, None
    if has_stages and splits:
        found = recipe.remembered("Trying stages", lambda: _try_stages(recipe, splits, data.scheme, n_jobs))
        tried, first_round = dict(enumerate(found["counts"])), found.get("first_round")
        stage = _choose(list(found["counts"]))
    finished = recipe.finish(everything, stage, first_round)
    if dev is not None:  # the finished model has not seen these labels either, so it can speak for itself
        tried[stage] = _count(finished.scorer, dev, data.scheme)
    bias = float(_BIASES[_best_bias(tried[stage])]) if tried else 0.0
    summary = Summary(
        method="auto",
        seed=seed,
        stage=STAGES[stage],
        stop_reason="chosen on held-out labels" if len(tried) > 1 else "no stage to choose",
        n_rounds=2 if stage == WITH_HMMS else 0,
        n_raw_tokens=0 if raw is None else raw.n_tokens,
        n_held_out=sum(len(split.held_out.sentences) for split in splits),
        scores={STAGES[i]: _score(counts) for i, counts in tried.items()},
    )
    scorer = biased(finished.scorer, data.scheme, bias).pruned().cooled(TEMPERATURES[stage])
    return Fitted(scorer, summary, recipe.with_hmms(Lessons.of(data.sentences, bias, recipe.lexicon), finished))


def _raw_recipe(data: Labelled, splits: list[Split], raw: Shards, seed: int, n_jobs: int | None) -> RawRecipe:
    # A held-out sentence must not shape its own words' vectors, as new text will not.
    never_held_out = functools.reduce(np.intersect1d, (s.training for s in splits), np.arange(len(data.sentences)))
    lexicon = learn_lexicon(raw, data.sentences.select(never_held_out), seed, n_jobs)
    return RawRecipe(data, seed, lexicon, raw, raw.sample(_SAMPLE_TOKENS // (2 if len(splits) > 1 else 1)))


def _try_stages(recipe: Recipe, splits: list[Split], scheme: Scheme, n_jobs: int | None) -> Arrays:
    """`counts`: per stage, `_count` summed over the splits. `first_round`: the first split's log Θ, if it has one."""
    with progress.task("Trying stages", len(splits) * len(STAGES), "stages") as advance:

        def try_split(split: Split) -> Arrays:
            counts, found = [], {}
            for stage in recipe.stages(split.training):
                counts.append(_count(stage.scorer, split.held_out, scheme))
                if stage.emissions and split is splits[0]:
                    found["first_round"] = stage.emissions.log_theta[:, : len(scheme.labels)]
                advance(1)
            return found | {"counts": np.array(counts)}

        results = list(ordered_map(try_split, splits, min(thread_count(n_jobs), _MOST_SPLITS_AT_ONCE)))
    return results[0] | {"counts": np.sum([result["counts"] for result in results], axis=0)}


def biased(scorer: Scorer, scheme: Scheme, bias: float) -> Scorer:
    moves = scorer.moves.copy()
    moves[:-1] -= bias * scheme.outside  # every label is reached by one move; the last row ends a sentence
    return replace(scorer, moves=moves)


def _count(scorer: Scorer, held_out: Tagged, scheme: Scheme) -> np.ndarray:
    """Per bias: how many spans were correct, predicted and gold."""
    biases = _BIASES if scheme.outside.any() else np.zeros(1)
    results = (held_out.evaluate(scheme, biased(scorer, scheme, float(b)).decode(held_out.sentences)) for b in biases)
    counts = [(result.overall.correct, result.overall.predicted, result.overall.gold) for result in results]
    return np.broadcast_to(counts, (len(_BIASES), 3))


def _f1(counts: np.ndarray) -> np.ndarray:
    return 2 * counts[:, 0] / np.maximum(counts[:, 1] + counts[:, 2], 1)


def _noise(counts: np.ndarray) -> float:
    """A difference in score too small to trust, given how many spans were held out."""
    return float(0.3 / np.sqrt(1 + counts[0, 2]))


def _best_bias(counts: np.ndarray) -> int:
    """Neighbouring biases vote too, and a larger one must earn its size."""
    smoothed = np.convolve(np.pad(_f1(counts), 1, "edge"), [0.25, 0.5, 0.25], "valid")
    return int(np.argmax(smoothed - 0.05 * _noise(counts) * _BIASES))


def _score(counts: np.ndarray) -> float:
    return float(_f1(counts)[_best_bias(counts)])


def _choose(counts: list[np.ndarray]) -> int:
    """The last stage that is within noise of the best, since it has all the raw text still to gain from.

    It must also beat the labels alone by more than noise, or useless raw text would win half of the time.
    """
    scores = np.array([_score(stage) for stage in counts])
    noise = _noise(counts[0])
    good = (scores >= scores.max() - noise) & (scores > scores[WITHOUT_RAW] + noise)
    return int(max(np.flatnonzero(good), default=WITHOUT_RAW))

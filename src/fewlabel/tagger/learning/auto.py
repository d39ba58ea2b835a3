"""Model selection for the default method: try each stage on held-out labels, then train the best on all."""

import functools
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel import progress
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.workspace import Arrays
from fewlabel.kernels.chain import chain_of
from fewlabel.metrics.bootstrap import f1
from fewlabel.metrics.diagnostics import OWN_DEV, OWN_FOLDS
from fewlabel.numerics.threads import ordered_map, thread_count
from fewlabel.tagger.context import USUAL_WEIGHT
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.decoding import Decoded, EncodedDocuments
from fewlabel.tagger.diagnostics.record import HeldOut, TrainingRecord, epoch_curve
from fewlabel.tagger.features.embedding_training import learn_embeddings
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.learning.holdout import Split, splits_of
from fewlabel.tagger.learning.recipe import (
    STAGES,
    TEMPERATURES,
    WITH_HMMS,
    WITH_WORD_FEATURES,
    WITHOUT_RAW,
    RawRecipe,
    Recipe,
)
from fewlabel.tagger.scorer import Scorer
from fewlabel.tagger.summary import LABELS_ONLY, Summary
from fewlabel.tagger.warm_start_state import WarmStartState
from fewlabel.text.schemes import Scheme

_SAMPLE_TOKENS = 6_000_000  # of raw text, for the HMM pass on one split; several splits get half each
_BIASES = np.arange(-3, 5, dtype=np.float32)  # penalties on the label O, which trade precision for recall
_CONTEXT_WEIGHTS = np.array([1, 0, 0.5, 1.5]) * USUAL_WEIGHT
_MAX_RUNS_AT_ONCE = 2  # each run holds several weight tables


class FittedTagger(NamedTuple):
    scorer: Scorer
    summary: Summary
    warm_state: WarmStartState | None
    record: TrainingRecord
    context_weight: float = 0.0


def fit_auto(
    data: TrainingSentences,
    dev: Tagged | None,
    raw: Shards | None,
    seed: int,
    n_jobs: int | None,
    embeddings: Embeddings = NO_EMBEDDINGS,
) -> FittedTagger:
    """Train by the default method. A warm start gives the `embeddings` of an earlier fit in place of `raw`."""
    everything = np.arange(len(data.sentences))
    has_stages = raw is not None or embeddings is not NO_EMBEDDINGS
    splits = [Split(everything, dev)] if dev is not None else splits_of(data.tagged) if has_stages else []
    recipe = Recipe(data, seed, embeddings) if raw is None else _raw_recipe(data, splits, raw, seed, n_jobs)
    # There are no splits if the data has only one distinct sentence. The word features are then kept untested.
    stage, first_round = WITH_WORD_FEATURES if has_stages else WITHOUT_RAW, None
    readings: dict[int, list[list[Decoded]]] = {}  # per stage, split and candidate; see `_read`
    if has_stages and splits:
        found = recipe.remembered("Trying stages", lambda: _try_stages(recipe, splits, data, n_jobs))
        readings, first_round = _readings_in(found, len(splits)), found.get("first_round")
    tried = {i: _count(parts, splits, data.scheme) for i, parts in readings.items()}
    stage = _choose(list(tried.values())) if tried else stage
    finished = recipe.finish(everything, stage, first_round)
    if dev is not None:  # the finished model has not seen the dev labels either, so its own score is reported
        readings[stage] = [_read(finished.scorer, stage, splits, 0, data)]
        tried[stage] = _count(readings[stage], splits, data.scheme)
    row, column = divmod(_best(tried[stage]), len(_BIASES)) if tried else (0, _BIASES.searchsorted(0))
    bias, context_weight = float(_BIASES[column]), float(_context_weights(data)[row])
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
    scorer = biased(finished.scorer, data.scheme, bias).pruned().with_temperature(TEMPERATURES[stage])
    warm_state = recipe.with_hmms(WarmStartState.of(data.sentences, bias, recipe.embeddings), finished)
    best = {STAGES[i]: [candidates[_best(tried[i])] for candidates in parts] for i, parts in readings.items()}
    sides = (best.get(name, [None] * len(splits)) for name in (LABELS_ONLY, summary.raw_stage or ""))
    record = TrainingRecord(
        epoch_curve(finished.curve), [*map(HeldOut, splits, *sides)], OWN_FOLDS if dev is None else OWN_DEV
    )
    return FittedTagger(scorer, summary, warm_state, record, context_weight)


def _raw_recipe(data: TrainingSentences, splits: list[Split], raw: Shards, seed: int, n_jobs: int | None) -> RawRecipe:
    # Held-out sentences are kept out of the embeddings, since new text will not be in them either.
    never_held_out = functools.reduce(np.intersect1d, (s.training for s in splits), np.arange(len(data.sentences)))
    embeddings = learn_embeddings(raw, data.sentences.select(never_held_out), seed, n_jobs)
    return RawRecipe(data, seed, embeddings, raw, raw.sample(_SAMPLE_TOKENS // (2 if len(splits) > 1 else 1)))


def _try_stages(recipe: Recipe, splits: list[Split], data: TrainingSentences, n_jobs: int | None) -> Arrays:
    """Each field of each split's readings, as [stage, candidate, token]; and `first_round`, the first split's log Θ."""
    n_threads = min(thread_count(n_jobs), _MAX_RUNS_AT_ONCE)
    with progress.task("Trying stages", len(splits) * len(STAGES), "stages") as advance:

        def try_split(index: int) -> Arrays:
            readings, found = [], {}
            for number, stage in enumerate(recipe.stages(splits[index].training, n_threads if len(splits) == 1 else 1)):
                readings.append(_read(stage.scorer, number, splits, index, data))
                if stage.emissions and index == 0:
                    found["first_round"] = stage.emissions.log_theta[:, : len(data.scheme.labels)]
                advance(1)
            for i, name in enumerate(Decoded._fields):
                found[f"{name} {index}"] = np.array([[reading[i] for reading in candidates] for candidates in readings])
            return found

        results = ordered_map(try_split, range(len(splits)), n_threads)
        return {name: array for result in results for name, array in result.items()}


def _readings_in(found: Arrays, n_splits: int) -> dict[int, list[list[Decoded]]]:
    splits = [[found[f"{name} {index}"] for name in Decoded._fields] for index in range(n_splits)]
    stages = range(len(splits[0][0]))
    return {i: [[*map(Decoded, *(field[i] for field in fields))] for fields in splits] for i in stages}


def biased(scorer: Scorer, scheme: Scheme, bias: float) -> Scorer:
    transitions = scorer.transitions.copy()
    transitions[:-1] -= bias * scheme.outside  # every label is entered by one transition; the last row ends a sentence
    return replace(scorer, transitions=transitions)


def _context_weights(data: TrainingSentences) -> np.ndarray:
    """The usual one comes first. Plain tags and the fields of records take no votes."""
    return _CONTEXT_WEIGHTS if data.scheme.outside.any() and not data.field_length else np.zeros(1)


def _read(scorer: Scorer, stage: int, splits: list[Split], index: int, data: TrainingSentences) -> list[Decoded]:
    """Decode a split as the finished model would, for each candidate: each context weight, and within it each bias."""
    held_out, temperature, scheme = splits[index].held_out, TEMPERATURES[stage], data.scheme
    weights = _context_weights(data)[: None if any(s.held_out.documents is not None for s in splits) else 1]
    encoded, columns = EncodedDocuments(scorer, scheme, held_out.sentences, held_out.documents, temperature), []
    for bias in _BIASES.tolist() if scheme.outside.any() else [0]:
        transitions = biased(scorer, scheme, bias).transitions
        chain = chain_of(np.where(scheme.allowed, transitions / temperature, transitions))
        columns.append(encoded.decoded(*weights, chain=chain))
    return [decoded for row in zip(*columns * (len(_BIASES) // len(columns)), strict=True) for decoded in row]


def _count(readings: list[list[Decoded]], splits: list[Split], scheme: Scheme) -> np.ndarray:
    """For each candidate, how many spans of all splits were correct, predicted and gold."""
    counts = [
        [split.held_out.match(scheme, reading.labels).totals() for reading in candidates]
        for split, candidates in zip(splits, readings, strict=True)
    ]
    return np.sum(counts, axis=0)


def _noise(counts: np.ndarray) -> float:
    """A difference in score too small to trust, given how many spans were held out."""
    return float(0.3 / np.sqrt(1 + counts[0, 2]))


def _best(counts: np.ndarray) -> int:
    """The index of the candidate with the best F1, smoothed over neighbouring biases.

    Small penalties make near ties go to a bias near zero, and to the usual context weight. Finding far too few
    spans is penalised too, since new text has more unknown names than held-out text, and so even lower recall.
    """
    padded = np.pad(f1(counts).reshape(-1, len(_BIASES)), ((0, 0), (1, 1)), "edge")
    smoothed = 0.25 * padded[:, :-2] + 0.5 * padded[:, 1:-1] + 0.25 * padded[:, 2:]
    penalties = 0.05 * np.abs(_BIASES) + 0.4 * (np.arange(len(smoothed)) > 0)[:, None]
    shortfall = np.maximum(0.9 - counts[:, 1] / np.maximum(counts[:, 2], 1), 0)
    return int(np.argmax((smoothed - _noise(counts) * penalties).ravel() - 0.15 * shortfall))


def _score(counts: np.ndarray) -> float:
    return float(f1(counts)[_best(counts)])


def _choose(counts: list[np.ndarray]) -> int:
    """Choose the last stage that is within noise of the best, since it will gain most from the full raw text.

    It must also beat the labels alone by more than noise, or useless raw text would win half of the time.
    """
    scores = np.array([_score(stage) for stage in counts])
    noise = _noise(counts[0])
    good = (scores >= scores.max() - noise) & (scores > scores[WITHOUT_RAW] + noise)
    return int(max(np.flatnonzero(good), default=WITHOUT_RAW))

"""Feature selection by frequency: rare features get no row, so memory does not grow with the raw text."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fewlabel.corpus.engine import merged
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.workspace import Arrays
from fewlabel.tagger.data import TrainingSentences
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.features.index import FeatureIndex
from fewlabel.tagger.features.templates import Pattern
from fewlabel.text.keys import Tally
from fewlabel.text.sentences import Sentences

# If the table would have more cells than this, the labelled data's word pairs must occur twice to be kept.
_MANY_LABELLED_CELLS = 1 << 27
_CONTEXT_COST = 4  # in raw text, a word pair is kept only if it is this many times as common as a word must be
_MAX_TOKENS = 200_000_000  # of raw text: plenty to tell which features are the commonest


def index_labelled(data: TrainingSentences, embeddings: Embeddings = NO_EMBEDDINGS) -> FeatureIndex:
    features = FeatureIndex.empty(data.config, embeddings)
    tallies = features.tally(data.sentences)
    features = replace(features, keys=[tally.keys for tally in tallies])
    if features.n_rows * data.width <= _MANY_LABELLED_CELLS:
        return features
    n = len(features.templates.of_words.patterns)
    return replace(features, keys=[*features.keys[:n], *(tally.at_least(2).keys for tally in tallies[n:])])


class Coverage(NamedTuple):
    """The raw text's commonest features, which the HMMs emit, and after them the labelled data's others.

    Those others get no HMM rows. They would have them in training only, and never on new text.
    """

    features: FeatureIndex
    n_emitted: list[int]  # per pattern


def find_coverage(labelled: FeatureIndex, raw: Shards, n_rows: int) -> Coverage:
    """Choose the raw text's commonest features, so that the HMMs have at most `n_rows` rows."""
    found = raw.step("Finding features", lambda: _commonest(labelled, raw.sample(_MAX_TOKENS), n_rows))
    return covering(labelled, np.split(found["keys"], np.cumsum(found["counts"])[:-1]))


def covering(labelled: FeatureIndex, emitted: Sequence[np.ndarray]) -> Coverage:
    keys = [Tally.of(np.concatenate(pair)).keys for pair in zip(emitted, labelled.keys, strict=True)]
    return Coverage(replace(labelled, keys=keys), [len(keys) for keys in emitted])


def _cost(pattern: Pattern) -> int:
    return 1 if len(pattern.reads) <= 1 else _CONTEXT_COST


def _tally(features: FeatureIndex, sentences: Sentences) -> list[Tally]:
    patterns = features.templates.patterns
    names = [pattern.name for pattern in patterns]
    # Patterns with one name share their rows, which could not hold each one's HMM at its own weight.
    # Most word pairs occur once in a shard, and merging those would take most of the time.
    return [
        Tally() if names.count(pattern.name) > 1 else tally.at_least(2) if _cost(pattern) > 1 else tally
        for tally, pattern in zip(features.tally(sentences), patterns, strict=True)
    ]


def _add_up(most: int, parts: Iterable[list[Tally]]) -> list[Tally]:
    def merge(held: list[list[Tally]]) -> list[Tally]:
        totals = map(Tally.total, zip(*held, strict=True))
        return [total.commonest(most) if len(total) > 2 * most else total for total in totals]

    return merged(parts, merge, lambda tallies: sum(map(len, tallies)), 2 * most)


def _commonest(labelled: FeatureIndex, raw: Shards, n_rows: int) -> Arrays:
    patterns = labelled.templates.patterns
    costs = list(map(_cost, patterns))
    totals = raw.total("Finding features", functools.partial(_tally, labelled), functools.partial(_add_up, n_rows))

    def rows_from(count: int) -> int:
        sizes = [np.count_nonzero(total.counts >= count * cost) for total, cost in zip(totals, costs, strict=True)]
        return int(np.dot(sizes, [len(pattern.offsets) for pattern in patterns]))

    least = 1
    while rows_from(least) > n_rows:
        least += 1 + least // 4
    common = [total.at_least(least * cost).keys for total, cost in zip(totals, costs, strict=True)]
    return {"keys": np.concatenate(common), "counts": np.array([len(keys) for keys in common])}

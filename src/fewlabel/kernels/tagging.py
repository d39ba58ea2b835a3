"""Tagging as one kernel.

It calls the steps in the order that `fewlabel.features.index` does from Python. For one sentence those calls would
cost more than the work, and in bulk each would wait for the GIL.
"""

from typing import NamedTuple

import numpy as np

from fewlabel.kernels.chain import Chain, viterbi
from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.hashing import find
from fewlabel.kernels.lanes import LANES, as_rows, matrix, splat, store
from fewlabel.kernels.rows import WINDOW, find_topics, fold, fold_vectors, key_features, look_up, score_tokens
from fewlabel.kernels.words import GAP, N_ATTRIBUTES, describe


class Tables(NamedTuple):
    """A scorer whose patterns read only the words."""

    characters: np.ndarray
    word_entries: np.ndarray  # a hash table, like `first_rows`
    classes: np.ndarray
    vectors: np.ndarray
    word_patterns: np.ndarray
    word_plan: np.ndarray
    context_patterns: np.ndarray
    context_plan: np.ndarray
    first_rows: np.ndarray
    table: np.ndarray
    vector_weights: np.ndarray
    chain: Chain


@kernel
def decode(
    words: np.ndarray,
    starts: np.ndarray,
    text: np.ndarray,
    extents: np.ndarray,
    model: Tables,
    most_tokens: int,
    wide: np.ndarray,
    narrow: np.ndarray,
    floats: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Write the best labels, for a sentence or up to `most_tokens` at a time. `starts` is used up."""
    n_words, n_attributes = len(extents), N_ATTRIBUTES + model.classes.shape[1]
    attributes, keys = as_rows(wide, n_words, n_attributes), wide[n_words * n_attributes :]
    entries, found = narrow[:n_words], narrow[n_words:]
    describe(text, extents, model.characters, attributes)
    look_up(model.word_entries, model.classes, attributes, entries)

    n = len(model.word_patterns)
    for word in range(n_words):
        found[word] = word
    key_features(found[:n_words], attributes, model.word_patterns, as_rows(keys, n, n_words))
    find(model.first_rows, keys[: n * n_words], found)
    width, n_dimensions = model.table.shape[1], model.vectors.shape[1]
    folded, rest = as_rows(floats, n_words * WINDOW, width), floats[n_words * WINDOW * width :]
    for row in range(len(folded)):
        for column in range(0, width, LANES):
            store(folded, row, column, splat(0))
    fold(model.table, as_rows(found, n, n_words), model.word_plan, folded)
    fold_vectors(model.vectors, entries, model.vector_weights, folded)

    n, first = len(model.context_patterns), 0
    while first < len(starts) - 1:
        last = first + 1
        while last < len(starts) - 1 and starts[last + 1] - starts[first] + GAP * (last + 1 - first) <= most_tokens:
            last += 1
        some, bounds = words[starts[first] + GAP * first : starts[last] + GAP * (last + 1)], starts[first : last + 1]
        skipped = bounds[0]
        for i in range(len(bounds)):
            bounds[i] -= skipped
        scores = as_rows(rest, bounds[-1], model.chain.moves.shape[1])
        topics = as_rows(rest[scores.size :], last - first, n_dimensions)
        key_features(some, attributes, model.context_patterns, as_rows(keys, n, len(some)))
        find(model.first_rows, keys[: n * len(some)], found)
        find_topics(some, bounds, entries, model.vectors, topics)
        firsts = as_rows(found, n, len(some))
        score_tokens(
            some, bounds, folded, firsts, model.context_plan, model.table, topics, model.vector_weights, scores
        )
        viterbi(scores, bounds, model.chain, as_rows(rest[scores.size :], 1, scores.shape[1]), labels[skipped:])
        bounds[-1] += skipped
        first = last


def scratch(model: Tables, n_words: int, n_positions: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The buffers of `decode`, for runs of sentences with at most that many positions."""
    n_keys = max(len(model.word_patterns) * n_words, len(model.context_patterns) * n_positions) + n_words
    width, n_dimensions = model.chain.moves.shape[1], model.vectors.shape[1]
    return (
        np.empty(n_words * (N_ATTRIBUTES + model.classes.shape[1]) + n_keys, np.uint64),
        np.empty(n_words + n_keys, np.int32),
        matrix(1, (n_words * WINDOW + n_positions + 1) * width + n_positions // GAP * n_dimensions, np.empty)[0],
    )

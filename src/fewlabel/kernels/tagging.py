"""The fast path: tagging as one fused kernel, from text to labels.

It calls the steps in the order that `fewlabel.text.sentences` and `fewlabel.tagger.features.index` do from Python.
For one sentence those calls would cost more than the work, and in bulk each would wait for the GIL.
"""

import numpy as np

from fewlabel.kernels.chain import Chain, viterbi
from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.hashing import find, number
from fewlabel.kernels.lanes import LANES, as_rows, as_type, splat, store
from fewlabel.kernels.rows import WINDOW, find_topics, fold, fold_vectors, key_features, look_up, score_tokens
from fewlabel.kernels.words import GAP, N_ATTRIBUTES, cut_at_nulls, describe, key_tokens

STRAY_NULL = -1


@helper
def _intern(text: np.ndarray, starts: np.ndarray, words: np.ndarray, scratch: np.ndarray) -> int:
    """Number the words, and return their count. `scratch` needs seven entries per position, and returns the extents."""
    n, n_tokens = len(words), starts[-1]
    at, begins, ends = as_rows(scratch, n, 2), scratch[2 * n : 3 * n], scratch[3 * n : 4 * n]
    keys, slots = as_type(scratch[4 * n : 5 * n], np.uint64), as_type(scratch[5 * n :], np.int32)
    if cut_at_nulls(text, begins[: n_tokens + 1], ends[: n_tokens + 1]) != n_tokens:
        return STRAY_NULL
    key_tokens(text, begins, ends, starts, keys, at)
    n_slots = 2
    while n_slots < 2 * n:
        n_slots *= 2
    for slot in range(n_slots):
        slots[slot] = 0
    n_words = number(keys, slots[:n_slots], words, begins)
    for word in range(n_words):
        at[word, 0], at[word, 1] = at[begins[word], 0], at[begins[word], 1]
    return n_words


@kernel
def tag(
    text: np.ndarray,
    starts: np.ndarray,
    tables: tuple[np.ndarray, ...],
    transitions: tuple[np.ndarray, ...],
    max_tokens: int,
    scratch: np.ndarray,
    labels: np.ndarray,
) -> int:
    """Write the best labels for text in which a NUL follows each token, one sentence or `max_tokens` at a time.

    Returns 0 on success, and otherwise `STRAY_NULL` or the length that `scratch` must have. `tables` and `transitions`
    are plain tuples, which Numba recognises faster than named ones.
    """
    characters, word_entries, classes, vectors, first_rows, table, vector_weights = tables[:7]
    word_patterns, word_plan, context_patterns, context_plan = tables[7:]
    chain, n_positions = Chain(*transitions), len(labels) + GAP * len(starts)
    if len(scratch) < 8 * n_positions:
        return 8 * n_positions
    words, offsets = as_type(scratch, np.int32)[:n_positions], scratch[n_positions:]
    n_words = _intern(text, starts, words, offsets)
    if n_words == STRAY_NULL:
        return STRAY_NULL

    n_run = min(max_tokens, n_positions)
    for sentence in range(len(starts) - 1):
        n_run = max(n_run, starts[sentence + 1] - starts[sentence])
    n_run, n_attributes, width = n_run + 2 * GAP, N_ATTRIBUTES + classes.shape[1], chain.transitions.shape[1]
    n_keys = max(n_words * len(word_patterns), n_run * len(context_patterns)) + n_words
    n_floats = n_words * WINDOW * table.shape[1] + n_run * width + n_run // GAP * vectors.shape[1] + LANES
    wide_from = 3 * n_positions
    narrow_from = wide_from + n_words * n_attributes + n_keys
    floats_from = narrow_from + (n_words + n_keys) // 2 + 1
    if len(scratch) < floats_from + n_floats // 2:
        return floats_from + n_floats // 2
    wide = as_type(scratch[wide_from:narrow_from], np.uint64)
    narrow, floats = as_type(scratch[narrow_from:floats_from], np.int32), as_type(scratch[floats_from:], np.float32)

    attributes, keys = as_rows(wide, n_words, n_attributes), wide[n_words * n_attributes :]
    entries, found = narrow[:n_words], narrow[n_words:]
    describe(text, as_rows(offsets, n_words, 2), characters, attributes)
    look_up(word_entries, classes, attributes, entries)

    n = len(word_patterns)
    for word in range(n_words):
        found[word] = word
    key_features(found[:n_words], attributes, word_patterns, as_rows(keys, n, n_words))
    find(first_rows, keys[: n * n_words], found)
    floats = floats[-np.intp(floats.ctypes.data // 4) % LANES :]  # rows start on cache lines
    folded = as_rows(floats, n_words * WINDOW, table.shape[1])
    for row in range(len(folded)):
        for column in range(0, table.shape[1], LANES):
            store(folded, row, column, splat(0))
    fold(table, as_rows(found, n, n_words), word_plan, folded)
    fold_vectors(vectors, entries, vector_weights, folded)

    n, first, rest = len(context_patterns), 0, floats[folded.size :]
    while first < len(starts) - 1:
        last = first + 1
        while last < len(starts) - 1 and starts[last + 1] - starts[first] + GAP * (last + 1 - first) <= max_tokens:
            last += 1
        some, bounds = words[starts[first] + GAP * first : starts[last] + GAP * (last + 1)], offsets[: last + 1 - first]
        for i in range(len(bounds)):
            bounds[i] = starts[first + i] - starts[first]
        scores = as_rows(rest, bounds[-1], width)
        topics = as_rows(rest[scores.size :], last - first, vectors.shape[1])
        key_features(some, attributes, context_patterns, as_rows(keys, n, len(some)))
        find(first_rows, keys[: n * len(some)], found)
        find_topics(some, bounds, entries, vectors, topics)
        firsts = as_rows(found, n, len(some))
        score_tokens(some, bounds, folded, firsts, context_plan, table, topics, vector_weights, scores)
        viterbi(scores, bounds, chain, as_rows(rest[scores.size :], 1, width), labels[starts[first] :])
        first = last
    return 0

"""Emission scores as sums of a table's rows, and the transpose, from tokens' posteriors to expected counts.

A feature's rows are consecutive, one per offset at which it is read. `firsts[pattern, item]` is the first, for
an item that is a word or a position; unknown features point at the table's leading rows of zeros. Each row of a
`plan` is a template: (pattern, which of the pattern's rows, the offset from the token).
`folded[word * WINDOW + GAP + offset]` sums every template that reads only that word at that offset.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.hashing import SEED, extend, finish, lookup
from fewlabel.kernels.lanes import LANES, add, load, prefetch, splat, store, total, weighted_rows
from fewlabel.kernels.words import FORM, GAP, LOWERED

WINDOW = 2 * GAP + 1
N_VECTORS = WINDOW + 1  # a token is scored on its window's embeddings and its sentence's topic
_LOOKAHEAD = 6
_FUNCTION_WORDS = 100  # the commonest words say little about a sentence's topic


@kernel
def look_up(slots: np.ndarray, classes: np.ndarray, attributes: np.ndarray, entries: np.ndarray) -> None:
    """Write each word's entry in the embeddings, by its form or else in lower case, and append its word classes."""
    n_classes, mask = classes.shape[1], np.uint64(len(slots) - 1)
    for word in range(len(entries)):
        prefetch(slots, attributes[min(word + _LOOKAHEAD, len(entries) - 1), FORM] & mask, 0)
        entry = lookup(slots, attributes[word, FORM])
        entries[word] = entry if entry else lookup(slots, attributes[word, LOWERED])
    for word in range(len(entries)):
        for k in range(n_classes):
            attributes[word, attributes.shape[1] - n_classes + k] = classes[np.uintp(entries[word]), k]


@kernel
def key_features(words: np.ndarray, attributes: np.ndarray, patterns: np.ndarray, keys: np.ndarray) -> None:
    """Write `keys[pattern, position]`. A pattern is a row with a salt, a length, and per word an attribute or -1."""
    for p in range(len(patterns)):
        out, salt = keys[p], extend(SEED, patterns[p, 0])
        for position in range(len(words)):
            out[position] = salt
        for ahead in range(patterns[p, 1]):
            attribute, following = patterns[p, 2 + ahead], words[ahead:]
            for position in range(len(following) if attribute >= 0 else 0):
                out[position] = extend(out[position], attributes[np.uintp(following[position]), np.uintp(attribute)])
        for position in range(len(words)):
            out[position] = finish(out[position])


@kernel
def key_reaching(
    words: np.ndarray, starts: np.ndarray, attributes: np.ndarray, patterns: np.ndarray, keys: np.ndarray
) -> None:
    """Like `key_features`, for patterns that give each attribute with its word's offset, however large that is.

    A position outside the sentence is keyed by its distance from the sentence.
    """
    for p in range(len(patterns)):
        for sentence in range(len(starts) - 1):
            first, end = starts[sentence] + GAP * (sentence + 1), starts[sentence + 1] + GAP * (sentence + 1)
            for position in range(first, end):
                state = extend(SEED, patterns[p, 0])
                for k in range(patterns[p, 1]):
                    at = position + patterns[p, 3 + 2 * k]
                    if first <= at < end:
                        state = extend(state, attributes[np.uintp(words[at]), np.uintp(patterns[p, 2 + 2 * k])])
                    else:
                        state = extend(state, 1000 + (at - first if at < first else at - end))
                keys[p, position] = finish(state)


@helper
def _row(firsts: np.ndarray, item: int, plan: np.ndarray, template: int) -> int:
    return firsts[np.uintp(plan[template, 0]), np.uintp(item)] + plan[template, 1]


@helper
def prefetch_row(table: np.ndarray, row: int) -> None:
    """Prefetch the first two cache lines of a row. The hardware's prefetcher continues from there."""
    prefetch(table, row, 0)
    prefetch(table, row, min(LANES, table.shape[1] - 1))


@helper
def _locate(table: np.ndarray, firsts: np.ndarray, word: int, plan: np.ndarray, template: int) -> tuple[int, int]:
    """A word's row in the table and its row in `folded`, under one template. It also prefetches a later word's row."""
    prefetch_row(table, _row(firsts, min(word + 2, firsts.shape[1] - 1), plan, template))
    return _row(firsts, word, plan, template), word * WINDOW + GAP + plan[template, 2]


@kernel
def fold(table: np.ndarray, firsts: np.ndarray, plan: np.ndarray, folded: np.ndarray) -> None:
    """Add the word templates' rows to `folded`."""
    for word in range(firsts.shape[1]):
        for template in range(len(plan)):
            row, slot = _locate(table, firsts, word, plan, template)
            for column in range(0, table.shape[1], LANES):
                add(folded, slot, column, load(table, row, column))


@kernel
def unfold(folded: np.ndarray, firsts: np.ndarray, plan: np.ndarray, table: np.ndarray) -> None:
    """The transpose of `fold`: add each word's counts to the rows of its templates."""
    for word in range(firsts.shape[1]):
        for template in range(len(plan)):
            row, slot = _locate(table, firsts, word, plan, template)
            for column in range(0, table.shape[1], LANES):
                add(table, row, column, load(folded, slot, column))


@kernel
def fold_vectors(vectors: np.ndarray, entries: np.ndarray, weights: np.ndarray, folded: np.ndarray) -> None:
    """Add `vectors[entries[word]]` times each offset's block of `weights` to `folded`. Entry 0 has no vector."""
    n_dimensions = vectors.shape[1]
    for word in range(len(entries)):
        for column in range(0, n_dimensions, LANES):
            prefetch(vectors, entries[min(word + 2, len(entries) - 1)], column)
        entry, n = np.uintp(entries[word]), n_dimensions
        for column in range(0, folded.shape[1] if entry else 0, LANES):
            a = b = c = d = e = splat(0)  # one per offset of the window
            for k in range(n):
                x = vectors[entry, np.uintp(k)]
                a += load(weights, k, column) * x
                b += load(weights, n + k, column) * x
                c += load(weights, 2 * n + k, column) * x
                d += load(weights, 3 * n + k, column) * x
                e += load(weights, 4 * n + k, column) * x
            add(folded, word * WINDOW, column, a)
            add(folded, word * WINDOW + 1, column, b)
            add(folded, word * WINDOW + 2, column, c)
            add(folded, word * WINDOW + 3, column, d)
            add(folded, word * WINDOW + 4, column, e)


@kernel
def find_topics(
    words: np.ndarray, starts: np.ndarray, entries: np.ndarray, vectors: np.ndarray, topics: np.ndarray
) -> None:
    """Write each sentence's topic: the sum of its words' vectors, scaled to length 1."""
    for sentence in range(len(starts) - 1 if vectors.shape[1] else 0):
        following = starts[sentence + 1] + GAP * (sentence + 2)
        for position in range(following, min(following + starts[sentence + 1] - starts[sentence], len(words))):
            for column in range(0, vectors.shape[1], LANES):
                prefetch(vectors, entries[np.uintp(words[position])], column)
        squares = splat(0)
        for column in range(0, vectors.shape[1], LANES):
            topic = splat(0)
            for t in range(starts[sentence], starts[sentence + 1]):
                entry = entries[np.uintp(words[t + GAP * (sentence + 1)])]
                topic += load(vectors, entry * (entry > _FUNCTION_WORDS), column)
            store(topics, sentence, column, topic)
            squares += topic * topic
        scale = 1 / np.sqrt(total(squares) + 1e-12)
        for column in range(0, vectors.shape[1], LANES):
            store(topics, sentence, column, load(topics, sentence, column) * scale)


@helper
def _prefetch_token(
    position: int,
    words: np.ndarray,
    folded: np.ndarray,
    firsts: np.ndarray,
    plan: np.ndarray,
    table: np.ndarray,
) -> None:
    position = min(position + _LOOKAHEAD, len(words) - GAP - 1)
    for slot in range(WINDOW):
        prefetch_row(folded, words[np.uintp(position)] * WINDOW + slot)
    for template in range(len(plan)):
        prefetch_row(table, _row(firsts, position, plan, template))


@kernel
def score_tokens(
    words: np.ndarray,
    starts: np.ndarray,
    folded: np.ndarray,
    firsts: np.ndarray,
    plan: np.ndarray,
    table: np.ndarray,
    topics: np.ndarray,
    vector_weights: np.ndarray,
    scores: np.ndarray,
) -> None:
    """Write each token's scores: its window's folded rows, a row per context template, and its sentence's topic.

    The topic's block of `vector_weights` follows those of the window's offsets. Labels past the table score 0.
    """
    n = topics.shape[1]
    for sentence in range(len(starts) - 1):
        last = starts[sentence + 1] - 1  # this row holds the topic's scores until its own are written
        for column in range(0, table.shape[1] if last >= starts[sentence] else 0, LANES):
            store(scores, last, column, weighted_rows(topics, sentence, vector_weights, WINDOW * n, n, column))
        for t in range(starts[sentence], last + 1):
            position = t + GAP * (sentence + 1)
            _prefetch_token(position, words, folded, firsts, plan, table)
            for column in range(0, table.shape[1], LANES):
                score = load(scores, last, column)
                for slot in range(WINDOW):
                    score += load(folded, words[np.uintp(position - GAP + slot)] * WINDOW + slot, column)
                for template in range(len(plan)):
                    score += load(table, _row(firsts, position + plan[template, 2], plan, template), column)
                store(scores, t, column, score)
            for column in range(table.shape[1], scores.shape[1], LANES):
                store(scores, t, column, splat(0))


@kernel
def count_tokens(
    words: np.ndarray,
    starts: np.ndarray,
    folded: np.ndarray,
    firsts: np.ndarray,
    plan: np.ndarray,
    table: np.ndarray,
    posteriors: np.ndarray,
) -> None:
    """The transpose of `score_tokens`: add each token's posteriors to the rows that scored it."""
    for sentence in range(len(starts) - 1):
        for t in range(starts[sentence], starts[sentence + 1]):
            position = t + GAP * (sentence + 1)
            _prefetch_token(position, words, folded, firsts, plan, table)
            for column in range(0, table.shape[1], LANES):
                posterior = load(posteriors, t, column)
                for slot in range(WINDOW):
                    add(folded, words[np.uintp(position - GAP + slot)] * WINDOW + slot, column, posterior)
                for template in range(len(plan)):
                    add(table, _row(firsts, position + plan[template, 2], plan, template), column, posterior)


@kernel
def list_rows(
    positions: np.ndarray,
    items: np.ndarray,
    firsts: np.ndarray,
    plan: np.ndarray,
    skip: int,
    rows: np.ndarray,
) -> None:
    """Write the row of each token's templates, from column `skip` on. `items` gives each position's item."""
    for t in range(len(positions)):
        for template in range(len(plan)):
            rows[t, skip + template] = _row(firsts, items[positions[t] + plan[template, 2]], plan, template)

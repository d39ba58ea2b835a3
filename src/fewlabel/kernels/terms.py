"""Texts to hashed terms, and terms to weighted rows.

Rows are in compressed sparse form: row r has entries `starts[r] : starts[r + 1]` of `columns` and `values`.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.hashing import SEED, extend, finish

# `folded` gives each code point the character to hash, or 0 if it separates tokens, plus these flags.
ALONE = 1 << 30  # of a script without spaces, or an emoji
ATTACHED = 1 << 29  # a combining mark, which is of the same kind as the character before it
PUNCTUATION = 1 << 28

# A term's kind is the number of zero bits that its key starts with.
WORD, SYMBOL, PAIR, NGRAM = range(4)
MAX_NGRAM = 5
_EDGE = ord(" ")


@helper
def _fold(text: np.ndarray, i: int, folded: np.ndarray) -> int:
    return folded[min(np.uintp(text[np.uintp(i)]), np.uintp(len(folded) - 1))]


@kernel
def key_tokens(text: np.ndarray, ends: np.ndarray, folded: np.ndarray, keys: np.ndarray, extents: np.ndarray) -> None:
    """Write the key, start and end of every token. Document d stops before `ends[d]`, and ends with a separator.

    A token is a word, a run of punctuation or, where characters stand ALONE, each character and each two neighbours.
    `ends` is rewritten to count tokens. `keys` and `extents` have room for two tokens a character.
    """
    n = np.uintp(0)
    begin = 0
    for document in range(len(ends)):
        token = bigram = SEED
        inside = start = 0  # `inside` is 1 in a word and 2 in punctuation
        bigram_at = -1
        for i in range(begin, ends[document]):
            character = _fold(text, i, folded)
            keys[n], extents[n, 0], extents[n, 1] = token, start, i
            if character >= ATTACHED and (character >= ALONE or i == bigram_at):
                n += np.uintp(inside != 0)
                character &= ATTACHED - 1
                keys[n], extents[n, 0], extents[n, 1] = extend(bigram, character), i - 1, i + 1
                n += np.uintp(i == bigram_at)
                bigram = extend(SEED, character)
                keys[n], extents[n, 0], extents[n, 1] = bigram, i, i + 1
                n += np.uintp(1)
                inside, bigram_at = 0, i + 1
            else:  # without branches, which would be mispredicted once a word
                kind = (character != 0) + (character >> 28 & 1)
                is_new = kind != inside
                n += np.uintp(is_new & (inside != 0))
                token = extend(SEED if is_new else token, character)
                inside, start = kind, i if is_new else start
        begin = ends[document]
        ends[document] = n
    for k in range(n):
        keys[k] = finish(keys[k]) >> np.uint64(_fold(text, extents[k, 0], folded) >> 28 & SYMBOL)


@kernel
def key_pairs(
    text: np.ndarray, ends: np.ndarray, folded: np.ndarray, keys: np.ndarray, extents: np.ndarray, out: np.ndarray
) -> None:
    """Write two keys a token: its own, and that of its pair with the token before it or with the document's start.

    The second is 0 for characters that stand ALONE, which are paired already.
    """
    begin = 0
    for end in ends:
        previous = SEED
        for k in range(np.uintp(begin), np.uintp(end)):
            pair = finish(extend(previous, keys[k])) >> np.uint64(PAIR)
            out[k, 0] = previous = keys[k]
            out[k, 1] = pair if _fold(text, extents[k, 0], folded) < ATTACHED else 0
        begin = end


@kernel
def spell(
    text: np.ndarray, places: np.ndarray, stride: int, extents: np.ndarray, folded: np.ndarray, letters: np.ndarray
) -> None:
    """Write the first characters of the token at each place, between two spaces, into a row of zeros.

    Token t is at the place `t * stride`. Pairs, and characters that stand ALONE, are not spelt.
    """
    for k in range(len(places)):
        token, is_pair = divmod(places[k], stride)
        start = np.intp(extents[token, 0])
        length = min(np.intp(extents[token, 1]) - start, letters.shape[1] - 2)
        if length > 0 and not is_pair and _fold(text, start, folded) < ATTACHED:
            letters[k, 0] = letters[k, length + 1] = _EDGE
            for i in range(length):
                letters[k, i + 1] = _fold(text, start + i, folded) & 0xFFFF


@kernel
def key_ngrams(letters: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    """Write the keys of each row's n-grams of 2 to MAX_NGRAM letters, and where each row's keys end."""
    n = 0
    for k in range(len(letters)):
        for first in range(letters.shape[1]):
            state = extend(SEED, letters[k, first])
            for i in range(first + 1, min(first + MAX_NGRAM, letters.shape[1])):
                if letters[k, i] == 0:
                    break
                state = extend(state, letters[k, i])
                keys[n] = finish(state) >> np.uint64(NGRAM)
                n += 1
        ends[k] = n


@kernel
def count_terms(ids: np.ndarray, ends: np.ndarray, tally: np.ndarray, starts: np.ndarray, counts: np.ndarray) -> None:
    """Count each document's ids, skipping 0. `ids` is rewritten to hold the rows' columns: each id less 1.

    `tally` holds a zero for every id, before and after.
    """
    n = np.uintp(0)
    begin = starts[0] = 0
    for document in range(len(ends)):
        first = n
        tally[0] = 1
        for i in range(begin, ends[document]):
            term = ids[np.uintp(i)]
            ids[n] = term
            n += np.uintp(tally[np.uint32(term)] == 0)
            tally[np.uint32(term)] += 1
        for entry in range(first, n):
            term = ids[entry]
            counts[entry] = tally[np.uint32(term)]
            tally[np.uint32(term)] = 0
            ids[entry] = term - 1
        begin = ends[document]
        starts[document + 1] = n
    tally[0] = 0


@kernel
def weigh(
    starts: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    damped: np.ndarray,
    scale: np.ndarray,
    norm: int,
    unknown: int,
    pivot: float,
    out: np.ndarray,
) -> None:
    """Damp values, scale them by column, and divide each row by its length in the L1 or L2 `norm` (0: neither).

    A positive value v becomes `damped[ceil(v)]`, or the table's last entry. An empty table changes none.
    The length is that of the columns before `unknown`, of as many different terms as that column counts, and of one
    more term whose value is `pivot`. The column `unknown` itself becomes 0.
    """
    for row in range(len(starts) - 1):
        begin, end = np.uintp(starts[row]), np.uintp(starts[row + 1])
        length = pivot**2
        for entry in range(begin, end):
            column, value = np.uint32(columns[entry]), values[entry]
            if column == unknown:
                length += value * np.float64(scale[column]) ** 2
                value = np.float32(0)
            elif len(damped) and value > 0:
                value = damped[np.uintp(min(np.ceil(value), np.float32(len(damped) - 1)))]
            out[entry] = value = value * scale[column]
            length += (np.float64(value) ** 2 if norm == 2 else np.float64(abs(value))) * (column < unknown)
        if norm and length > 0:
            factor = 1 / (np.sqrt(length) if norm == 2 else length)
            for entry in range(begin, end):
                out[entry] *= factor

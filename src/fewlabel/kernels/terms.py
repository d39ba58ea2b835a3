"""Documents to terms, and terms to weighted rows.

Rows are in compressed sparse form: row r has entries `starts[r] : starts[r + 1]` of `columns` and `values`.
"""

import numpy as np

from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.hashing import SEED, extend, finish

# `folded` gives each code point the character to hash, or 0 if it separates words, plus these flags.
ALONE = 1 << 30  # of a script without spaces, or a symbol
ATTACHED = 1 << 29  # a combining mark, which is of the same kind as the character before it


@kernel
def key_terms(text: np.ndarray, ends: np.ndarray, folded: np.ndarray, keys: np.ndarray) -> None:
    """Write the key of every term. Document d stops before `ends[d]`, and its last character is a separator.

    A term is a word or, where characters stand ALONE, each character and each pair of neighbours. `ends` is
    rewritten to count keys. `keys` has room for two a character, and the first of them are filled.
    """
    n = np.uintp(0)
    begin = 0
    last_row = np.uintp(len(folded) - 1)
    for document in range(len(ends)):
        word = pair = SEED
        inside = False
        pair_at = -1
        for i in range(begin, ends[document]):
            character = folded[min(np.uintp(text[np.uintp(i)]), last_row)]
            keys[n] = word
            if character >= ATTACHED and (character >= ALONE or i == pair_at):
                n += np.uintp(inside)
                character &= ATTACHED - 1
                keys[n] = extend(pair, character)
                n += np.uintp(i == pair_at)
                keys[n] = pair = extend(SEED, character)
                n += np.uintp(1)
                word, inside, pair_at = SEED, False, i + 1
            else:  # without branches, which would be mispredicted once a word
                n += np.uintp(inside & (character == 0))
                inside = character != 0
                longer = extend(word, character)
                word = longer if inside else SEED
        begin = ends[document]
        ends[document] = n
    for k in range(n):
        keys[k] = finish(keys[k])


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
    out: np.ndarray,
) -> None:
    """Damp values, scale them by column, and give each row unit length in the L1 or L2 `norm` (0: neither).

    A positive value v becomes `damped[ceil(v)]`, or the table's last entry. An empty table changes none.
    """
    for row in range(len(starts) - 1):
        begin, end = np.uintp(starts[row]), np.uintp(starts[row + 1])
        length = 0.0
        for entry in range(begin, end):
            value = values[entry]
            if len(damped) and value > 0:
                value = damped[np.uintp(min(np.ceil(value), np.float32(len(damped) - 1)))]
            out[entry] = value = value * scale[np.uint32(columns[entry])]
            length += np.float64(value) ** 2 if norm == 2 else np.float64(abs(value))
        if norm and length > 0:
            factor = 1 / (np.sqrt(length) if norm == 2 else length)
            for entry in range(begin, end):
                out[entry] *= factor

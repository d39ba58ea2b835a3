"""Table-driven replacement of characters, and offset mapping between a text and its rewritten form."""

import numpy as np

from fewlabel.kernels.compiler import kernel

# The table's values for a character that becomes several or none, and for one that may combine with the one before.
RESIZED, COMBINING = -1, -2


@kernel
def replace_characters(
    text: np.ndarray, table: np.ndarray, wanted: int, out: np.ndarray, places: np.ndarray
) -> tuple[int, bool, bool]:
    """Copy `text` to `out`, with `table[c]` for each code point c where that is positive.

    `places` gets the indices at which the table's value is `wanted`. Returns their count, whether anything was
    replaced, and whether `out` holds a combining character.
    """
    n_places, replaced, combines, last = 0, False, False, np.uintp(len(table) - 1)
    for i in range(len(text)):
        out[i] = text[i]
        value = table[min(np.uintp(text[i]), last)]
        if value == 0:
            continue
        if value > 0:
            out[i], replaced = value, True
            value = table[np.uintp(value)]
        combines |= value == COMBINING
        if value == wanted:
            places[n_places] = i
            n_places += 1
    return n_places, replaced, combines


@kernel
def move_ranges(begins: np.ndarray, ends: np.ndarray, source: np.ndarray, target: np.ndarray) -> None:
    """Move ranges, in place, to the other side of some edits. A range that holds part of an edit gets all of it.

    Edit k lies at `source[k, 0] : source[k, 1]` and at `target[k, 0] : target[k, 1]`. Edit 0 is before the text.
    Time is linear if the ranges are about in order.
    """
    k = 0
    for i in range(len(begins)):
        while source[k, 0] > begins[i]:
            k -= 1
        while k + 1 < len(source) and source[k + 1, 0] <= begins[i]:
            k += 1
        past = begins[i] - source[k, 1]
        begins[i] = target[k, 0] if past < 0 else target[k, 1] + past
        while source[k, 0] >= ends[i]:
            k -= 1
        while k + 1 < len(source) and source[k + 1, 0] < ends[i]:
            k += 1
        ends[i] = target[k, 1] + max(ends[i] - source[k, 1], 0)

"""Table-driven replacement of characters, the inner loop of Unicode normalisation."""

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

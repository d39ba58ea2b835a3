"""Hashing the attributes of feature dicts, and scatter-adding their weights."""

import numpy as np

from fewlabel.kernels.compiler import kernel
from fewlabel.kernels.hashing import SEED, extend, finish

# These are the kinds of value that a dict can have.
TEXT, NUMBER, TRUE, FALSE = range(4)


@kernel
def key_attributes(names: np.ndarray, texts: np.ndarray, kinds: np.ndarray, keys: np.ndarray) -> bool:
    """Write the key of each `name`, or of `name:text` if its value is a text. A NUL follows each name and each text.

    Returns whether the bytes held as many names and texts as `kinds` says.
    """
    at_name = at_text = np.uintp(0)
    one = np.uintp(1)
    for i in range(len(kinds)):
        state = SEED
        while names[at_name]:
            state = extend(state, names[at_name])
            at_name += one
        at_name += one
        if kinds[i] == TEXT:
            state = extend(state, ord(":"))
            while texts[at_text]:
                state = extend(state, texts[at_text])
                at_text += one
            at_text += one
        keys[i] = finish(state)
    return at_name == len(names) and at_text == len(texts)


@kernel
def add_products(out: np.ndarray, to: np.ndarray, values: np.ndarray, source: np.ndarray, of: np.ndarray) -> None:
    """Compute `out[to] += values * source[of]`, where `to` may repeat."""
    for i in range(len(values)):
        out[to[i]] += values[i] * source[of[i]]

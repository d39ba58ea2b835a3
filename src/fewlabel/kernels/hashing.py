"""Hashing words and features to 64-bit keys, and hash tables over those keys with linear probing.

Keys are stored in model files, so `extend` and `finish` must never change. Two of ten million keys collide
with a chance of 3 in a million, and then only share their weights. No key is 0, which marks an empty slot.
"""

import numpy as np

from fewlabel.kernels.compiler import helper, kernel
from fewlabel.kernels.lanes import prefetch

SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_LOOKAHEAD = 32


@helper
def extend(state: np.uint64, value: int) -> np.uint64:
    """Add one more character or key to a hash that started from `SEED`."""
    return ((state << np.uint64(27) | state >> np.uint64(37)) ^ np.uint64(value)) * _MULTIPLIER


@helper
def finish(state: np.uint64) -> np.uint64:
    state = (state ^ state >> np.uint64(32)) * _MULTIPLIER
    return state ^ state >> np.uint64(29) | np.uint64(1 << 63)


@helper
def _home(key: np.uint64, n_slots: int) -> np.uint64:
    return key & np.uint64(n_slots - 1)


@helper
def _slot(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """The slot that holds `key`, or the empty one where it belongs."""
    slot = _home(key, len(slots))
    while min(slots[slot, 0] ^ key, slots[slot, 0]):  # one branch, which goes the same way for hit and miss
        slot = _home(slot + np.uint64(1), len(slots))
    return slot


@helper
def lookup(slots: np.ndarray, key: np.uint64) -> np.uint64:
    """The value of `key` in a table's (key, value) slots, or 0."""
    return slots[_slot(slots, key), 1]


@kernel
def insert(slots: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch(slots, _home(keys[min(i + _LOOKAHEAD, len(keys) - 1)], len(slots)), 0)
        slot = _slot(slots, keys[i])
        slots[slot, 0] = keys[i]
        slots[slot, 1] = values[i]


@kernel
def find(slots: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch(slots, _home(keys[min(i + _LOOKAHEAD, len(keys) - 1)], len(slots)), 0)
        values[i] = lookup(slots, keys[i])


@kernel
def enrol(slots: np.ndarray, keys: np.ndarray, n_known: int, ids: np.ndarray, firsts: np.ndarray) -> int:
    """Like `number`, but continues a table that maps `n_known` keys to 1, 2 and so on. Counts the new keys."""
    n_new = 0
    for i in range(len(keys)):
        prefetch(slots, _home(keys[min(i + _LOOKAHEAD, len(keys) - 1)], len(slots)), 0)
        slot = _slot(slots, keys[i])
        if slots[slot, 0] == 0:
            firsts[n_new] = i
            n_new += 1
            slots[slot, 0], slots[slot, 1] = keys[i], n_known + n_new
        ids[i] = slots[slot, 1] - np.uint64(1)
    return n_new


@kernel
def number(keys: np.ndarray, slots: np.ndarray, ids: np.ndarray, firsts: np.ndarray) -> int:
    """Number the distinct keys from 0 as they appear, and return their count. `slots` starts as zeros."""
    n_distinct = 0
    for i in range(len(keys)):
        slot = _home(keys[i], len(slots))
        # A slot holds 1 + the position where its key first appeared.
        while slots[slot] != 0 and keys[np.uintp(slots[slot] - 1)] != keys[i]:
            slot = _home(slot + np.uint64(1), len(slots))
        if slots[slot] == 0:
            slots[slot] = i + 1
            ids[i] = n_distinct
            firsts[n_distinct] = i
            n_distinct += 1
        else:
            ids[i] = ids[np.uintp(slots[slot] - 1)]
    return n_distinct

"""Hash tables and counts for the 64-bit keys that stand for words and features."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from fewlabel.kernels import hashing


def _n_slots(n_keys: int) -> int:
    return 2 << n_keys.bit_length()


def number(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each key's id, counting distinct keys from 0 as they appear, and where each id first appears."""
    ids, firsts = np.empty(len(keys), np.int32), np.empty(len(keys), np.int64)
    n_distinct = hashing.number(keys, np.zeros(_n_slots(len(keys)), np.int32), ids, firsts)
    return ids, firsts[:n_distinct]


def row_keys(rows: np.ndarray) -> np.ndarray:
    """A key for each row of whole numbers. They are for telling rows apart, and are never stored."""
    keys = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        keys = (keys + column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


class KeyTable:
    """A fixed mapping from keys to positive numbers: by default 1, 2, 3 and so on. Other keys map to 0."""

    def __init__(self, keys: np.ndarray, values: np.ndarray | None = None, room: int = 0) -> None:
        values = np.arange(1, len(keys) + 1) if values is None else values
        self.slots = np.zeros((_n_slots(max(len(keys), room)), 2), np.uint64)
        hashing.insert(self.slots, np.require(keys, np.uint64, ["C", "W"]), values.astype(np.int32))

    def find(self, keys: np.ndarray) -> np.ndarray:
        values = np.empty(keys.shape, np.int32)
        hashing.find(self.slots, keys.ravel(), values.ravel())
        return values


@dataclass(frozen=True)
class Tally:
    """How often each key occurs. The tallies of several texts can be added by `total`."""

    keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))
    counts: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @classmethod
    def of(cls, keys: np.ndarray, weights: np.ndarray | None = None) -> "Tally":
        ids, firsts = number(np.ascontiguousarray(keys))
        return cls(keys[firsts], np.bincount(ids, weights).astype(np.int64))

    @classmethod
    def total(cls, parts: Sequence["Tally"]) -> "Tally":
        return cls.of(np.concatenate([part.keys for part in parts]), np.concatenate([part.counts for part in parts]))

    def __len__(self) -> int:
        return len(self.keys)

    def at_least(self, count: int) -> "Tally":
        kept = self.counts >= count
        return Tally(self.keys[kept], self.counts[kept])

    def commonest(self, n: int) -> "Tally":
        """The `n` commonest keys, commonest first. Of equally common ones the earlier wins."""
        order = np.argsort(-self.counts, kind="stable")[:n]
        return Tally(self.keys[order], self.counts[order])

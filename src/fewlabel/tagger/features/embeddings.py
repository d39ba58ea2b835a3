"""Word embeddings: for each word of the raw text a vector, its clusters, and how often it is capitalised."""

import functools
from dataclasses import dataclass

import numpy as np

from fewlabel.kernels import rows
from fewlabel.kernels.words import N_ATTRIBUTES
from fewlabel.tagger.features.templates import WHOLE_WINDOW, Pattern
from fewlabel.text.keys import KeyTable

CLUSTERS = {64: WHOLE_WINDOW, 256: (-1, 0, 1), 1024: (-1, 0, 1)}  # how many, and the offsets that read them
_CLASSES = [*((f"cluster of {n}", offsets) for n, offsets in CLUSTERS.items()), ("capitalised", (-1, 0, 1))]


@dataclass(frozen=True)
class Embeddings:
    """Entry 0 stands for every unknown word. `keys` are those of exact or lower-cased forms."""

    keys: np.ndarray
    key_entries: np.ndarray
    vectors: np.ndarray
    classes: np.ndarray  # a row per entry

    def patterns(self, n_cells: int) -> list[Pattern]:
        """The patterns that read the classes, which come after a word's attributes and cells."""
        classes = enumerate(_CLASSES[: self.classes.shape[1]], N_ATTRIBUTES + n_cells)
        return [Pattern(name, (attribute,), offsets) for attribute, (name, offsets) in classes]

    @functools.cached_property
    def table(self) -> KeyTable:
        return KeyTable(self.keys, self.key_entries)

    def entries(self, attributes: np.ndarray) -> np.ndarray:
        return self.look_up(attributes, NO_EMBEDDINGS.classes)

    def look_up(self, attributes: np.ndarray, classes: np.ndarray) -> np.ndarray:
        """Each word's entry. Its row of `classes` is written to the end of its attributes."""
        rows.look_up(self.table.slots, classes, attributes, entries := np.empty(len(attributes), np.int32))
        return entries


NO_EMBEDDINGS = Embeddings(
    np.empty(0, np.uint64), np.empty(0, np.int32), np.empty((1, 0), np.float32), np.empty((1, 0), np.uint16)
)

"""Diagnostics that a model's file keeps for its report: numbers and hashes, but no word of the data.

A model holds it packed, as the arrays that are stored, so that loading one for prediction never reads it.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fewlabel.errors import ModelFileError
from fewlabel.metrics.outcomes import PairedOutcomes

NAME = "evidence"
# These say where the held-out labels came from. OWN_FOLDS and OWN_DEV also guided the fit that they score.
FOLDS, OWN_FOLDS, DEV, OWN_DEV = "folds", "own folds", "dev", "own dev"
# These name the `keys`: Bloom filters of this fit's items and of a warm start's earlier ones, and hashed words.
TRAINING_ITEMS, DEV_ITEMS, EARLIER_ITEMS = "training_items", "dev_items", "earlier_items"
LABELLED_WORDS, RAW_WORDS = "labelled_words", "raw_words"

Packed = Mapping[str, np.ndarray]


class Curve(NamedTuple):
    """A training curve. Each line has a value for each step from `first` on, and a shorter line starts later."""

    title: str
    step: str
    first: int
    lines: dict[str, list[float]]


@dataclass(frozen=True)
class Diagnostics:
    n_labelled: int = 0
    held_out: PairedOutcomes | None = None
    source: str = FOLDS
    curves: list[Curve] = field(default_factory=list)
    vocabulary: tuple[int, ...] = ()  # how many words are in the labelled data, in the raw text, and in both
    keys: dict[str, np.ndarray] = field(default_factory=dict)

    def packed(self) -> Packed:
        fields = {**vars(self), "held_out": self.held_out and self.held_out.as_dict()}
        fields["curves"] = [c._replace(lines={n: _rounded(ys) for n, ys in c.lines.items()}) for c in self.curves]
        del fields["keys"]
        text = json.dumps(fields, separators=(",", ":"))
        return {NAME: np.frombuffer(text.encode(), np.uint8)} | {f"{NAME}_{n}": keys for n, keys in self.keys.items()}

    @classmethod
    def unpacked(cls, packed: Packed) -> "Diagnostics | None":
        if NAME not in packed:
            return None
        try:
            fields = json.loads(packed[NAME].tobytes())
            return cls(
                int(fields["n_labelled"]),
                fields["held_out"] and PairedOutcomes.from_dict(fields["held_out"]),
                fields["source"],
                [_curve(*curve) for curve in fields["curves"]],
                tuple(map(int, fields["vocabulary"])),
                {name.removeprefix(f"{NAME}_"): _keys(name, keys) for name, keys in packed.items() if name != NAME},
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise ModelFileError("The model's record of its training is damaged. Retrain it.") from error


def diagnostics_in(arrays: Packed) -> Packed:
    """The arrays of a file that hold diagnostics, without the lists of words that format 2 spelt out."""
    packed = {name: array for name, array in arrays.items() if name.startswith(NAME)}
    if NAME in packed and b'"raw_only":' in packed[NAME].tobytes() and (diagnostics := Diagnostics.unpacked(packed)):
        return diagnostics.packed()
    return packed


def _rounded(values: list[float]) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _curve(title: str, step: str, first: int, lines: dict[str, Any]) -> Curve:
    return Curve(
        title, step, int(first), {name: np.asarray_chkfinite(ys, float).tolist() for name, ys in lines.items()}
    )


def _keys(name: str, keys: np.ndarray) -> np.ndarray:
    return keys.astype(np.uint32 if name.endswith("_words") else np.uint8, casting="equiv", copy=False).ravel()

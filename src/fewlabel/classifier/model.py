"""A fitted classifier as plain data. It predicts, saves and loads without scikit-learn or SciPy."""

import functools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from fewlabel.classifier.columns import TableColumns
from fewlabel.classifier.multilabel.rule import LabelRule, sigmoid
from fewlabel.classifier.weighting import DAMPING, NO_COLUMN, Weighting
from fewlabel.errors import InputError
from fewlabel.io.readers.options import CLASSIFICATION
from fewlabel.kernels.lanes import pad
from fewlabel.kernels.sparse import multiply
from fewlabel.metrics.diagnostics import Packed, diagnostics_in
from fewlabel.modelfile.container import Stored
from fewlabel.modelfile.quantised import quantised, restored
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.threads import ordered_map
from fewlabel.text.term_counts import Vocabulary
from fewlabel.text.terms import batches


@dataclass(frozen=True)
class ClassifierModel:
    """Every method ends as `softmax(weighting(features) @ weights + bias)`, with the share `smoothing` spread evenly.

    `terms` holds the key of each feature, or is None if the features come as a matrix. `training` is a record
    for people, in JSON's types, and `diagnostics` is for the report; no prediction depends on either.
    """

    task: ClassVar[str] = CLASSIFICATION

    classes: np.ndarray
    terms: np.ndarray | None
    weighting: Weighting
    weights: np.ndarray
    bias: np.ndarray
    smoothing: float
    training: dict[str, Any]
    diagnostics: Packed = field(default_factory=dict)
    is_normalised: bool = True  # files of formats 1 and 2 only compose accents
    multilabel: LabelRule | None = None  # With several labels a text, a sigmoid takes the place of the softmax.
    held_out: np.ndarray | None = None  # a row for each held-out answer: its confidence, and whether it was right
    columns: TableColumns | None = None  # those of a table, whose features add to the scores

    def __post_init__(self) -> None:
        # Kernels check no bounds, so a stored model must be shown to fit together.
        scale, centre = self.weighting.scale, self.weighting.centre
        if (
            self.weighting.damping not in DAMPING
            or self.weighting.norm not in (0, 1, 2)
            or self.weights.shape != (*scale.shape, *self.classes.shape)
            or not 0 <= self.smoothing < 1
            or not (self.weighting.unknown >= 0 and 0 <= self.weighting.pivot < np.inf)
            or self.weights.ndim != 2
            or (self.held_out is not None and self.held_out.shape[1:] != (2,))
            or (self.columns and self.columns.weights.shape != (*self.columns.keys.shape, *self.classes.shape))
            or self.bias.shape != self.classes.shape
            or (centre is not None and 2 * len(centre) + 1 != len(scale))
            or (self.terms is not None and (self.terms.shape != scale.shape or centre is not None))
        ):
            raise ValueError("The parts of the classifier do not fit together.")

    @property
    def n_features(self) -> int:
        return len(self.weighting.scale if self.weighting.centre is None else self.weighting.centre)

    @functools.cached_property
    def vocabulary(self) -> Vocabulary:
        if self.terms is None:
            raise InputError("This classifier was trained on a feature matrix, and cannot read texts.")
        return Vocabulary(self.terms, self.is_normalised)

    @functools.cached_property
    def _padded_weights(self) -> np.ndarray:
        return pad(self.weights)

    def scores(self, features: CSRMatrix) -> np.ndarray:
        return (self.weighting(features) @ self._padded_weights)[:, : len(self.bias)] + self.bias

    def text_scores(self, texts: Iterable[str], n_jobs: int | None) -> np.ndarray:
        if isinstance(texts, list) and len(texts) == 1:
            return self._batch_scores(texts)
        return np.concatenate(list(ordered_map(self._batch_scores, batches(texts), n_jobs)))

    def _batch_scores(self, texts: list[str]) -> np.ndarray:
        """As `scores`, without the checks and copies that would be most of a short text's time."""
        counts, weights = self.vocabulary.count(self.joined(texts)), self._padded_weights
        self.weighting.write(counts, counts.values)
        scores = np.empty((len(texts), weights.shape[1]), np.float32)
        multiply(counts.starts, counts.columns, counts.values, weights, scores)
        added = self.columns.rows(texts) @ self.columns.weights + self.bias if self.columns else self.bias
        return scores[:, : len(self.bias)] + added

    def joined(self, documents: list[str]) -> list[str]:
        """The text of each document that `vocabulary` is to read."""
        return list(map(self.columns.text_of, documents)) if self.columns else documents

    def chosen(self, probabilities: np.ndarray) -> np.ndarray:
        """Whether each document gets each class."""
        if self.multilabel:
            return self.multilabel.chosen(probabilities)
        return probabilities.argmax(axis=1)[:, None] == np.arange(len(self.classes))

    def probabilities(self, scores: np.ndarray) -> np.ndarray:
        """In float64, so that rows sum to 1 as closely as scikit-learn's tools expect."""
        if self.multilabel:
            return (1 - self.smoothing) * sigmoid(scores.astype(np.float64))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
        return odds * ((1 - self.smoothing) / odds.sum(axis=1, keepdims=True)) + self.smoothing / len(self.classes)

    def to_stored(self, compact: bool = False) -> Stored:
        """A `compact` model has a byte a weight, and no diagnostics."""
        weighting = self.weighting
        header = {
            "task": self.task,
            "classes": self.classes.tolist(),
            "damping": weighting.damping,
            "norm": weighting.norm,
            "unknown": weighting.unknown,
            "pivot": weighting.pivot,
            "normalised": self.is_normalised,
            "smoothing": self.smoothing,
            "multilabel": self.multilabel and self.multilabel._asdict(),
            "columns": self.columns and [column._asdict() for column in self.columns.columns],
            "training": self.training,
        }
        arrays = {
            "terms": self.terms,
            "centre": weighting.centre,
            "scale": weighting.scale,
            "weights": self.weights,
            "bias": self.bias,
            "held_out": self.held_out,
            "column_keys": self.columns.keys if self.columns else None,
            "column_weights": self.columns.weights if self.columns else None,
            **({} if compact else self.diagnostics),
        }
        if compact:
            # What a feature adds to every class alike changes no probability, and would waste the byte's range.
            middles = (self.weights.max(axis=1, keepdims=True) + self.weights.min(axis=1, keepdims=True)) / 2
            arrays |= quantised("weights", self.weights if self.multilabel else self.weights - middles)
            if self.terms is not None:  # an idf is small, but a matrix's scale may be past float16's range
                arrays["scale"] = weighting.scale.astype(np.float16)
        return Stored(header, {name: array for name, array in arrays.items() if array is not None}, is_packed=compact)

    @classmethod
    def from_stored(cls, stored: Stored) -> "ClassifierModel":
        header, arrays = stored.header, stored.arrays
        scale, bias = (arrays[name].astype(np.float32, copy=False) for name in ("scale", "bias"))
        unknown, pivot = int(header.get("unknown", NO_COLUMN)), float(header.get("pivot", 0))
        weighting = Weighting(header["damping"], scale, header["norm"], arrays.get("centre"), unknown, pivot)
        return cls(
            np.array(header["classes"]),
            arrays.get("terms"),
            weighting,
            restored(arrays, "weights"),
            bias,
            header["smoothing"],
            header["training"],
            diagnostics_in(arrays),
            header.get("normalised", False),
            multilabel=header.get("multilabel") and LabelRule.of(**header["multilabel"]),
            held_out=arrays.get("held_out"),
            columns=header.get("columns") and TableColumns.from_stored(header["columns"], arrays),
        )

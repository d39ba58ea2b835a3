"""A fitted CRF over feature dicts, and its stored form."""

import functools
import itertools
import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy import sparse

from fewlabel.chain.constraints import Allowed, as_restrictions
from fewlabel.chain.decoding import Decoder
from fewlabel.crf.dicts import AttributeBatch, Dicts, batches, picked
from fewlabel.garbage import uncollected
from fewlabel.kernels.lanes import matrix, padded_width
from fewlabel.kernels.sparse import multiply
from fewlabel.modelfile.container import Stored
from fewlabel.text.keys import KeyTable
from fewlabel.text.schemes import plain_scheme

TASK = "feature dicts"

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class CrfModel:
    labels: list[str]
    keys: np.ndarray
    names: list[str]  # the names of the attributes that have those keys
    weights: sparse.csr_array  # [attribute, label]
    transitions: np.ndarray  # shaped like `Chain.transitions`

    @functools.cached_property
    def decoder(self) -> Decoder:
        return Decoder(plain_scheme(self.labels), self.transitions)

    @functools.cached_property
    def _lookup(self) -> tuple[KeyTable, np.ndarray]:
        table, cells = matrix(1 + len(self.keys), padded_width(len(self.labels))), self.weights.tocoo()
        table[1:][cells.coords] = cells.data
        return KeyTable(self.keys), table

    @functools.cached_property
    def state_features(self) -> dict[tuple[str, str], float]:
        cells = self.weights.tocoo()
        pairs = zip(picked(self.names, cells.coords[0]), picked(self.labels, cells.coords[1]), strict=True)
        return dict(zip(pairs, cells.data.tolist(), strict=True))

    @functools.cached_property
    def transition_features(self) -> dict[tuple[str, str], float]:
        weights = zip(itertools.product(self.labels, self.labels), self.transitions[:-2].ravel().tolist(), strict=True)
        return {pair: weight for pair, weight in weights if weight}

    def scores(self, batch: AttributeBatch) -> np.ndarray:
        rows, table = self._lookup
        scores = matrix(len(batch.token_starts) - 1, table.shape[1], np.empty)
        multiply(batch.token_starts, rows.find(batch.keys), batch.values, table, scores)
        return scores

    def decode(
        self, answer: Callable[..., Iterable[Answer]], sentences: Dicts, allowed: Allowed | None
    ) -> list[Answer]:
        """Score the sentences in batches, and decode each with `answer`, which is a method of the decoder."""
        restrictions = None
        if allowed is not None:
            sentences = list(sentences)
            restrictions = as_restrictions(allowed, len(sentences))
        answers: list[Answer] = []
        with uncollected():
            for batch in batches(sentences, "X"):
                possible = self.decoder.possible(restrictions, batch.starts, len(answers))
                answers += answer(self.decoder.scores(self.scores(batch), possible), batch.starts)
        return answers

    def to_stored(self) -> Stored:
        arrays = {
            "attribute_keys": self.keys,
            "attribute_names": np.frombuffer(json.dumps(self.names, separators=(",", ":")).encode(), np.uint8),
            "weight_starts": self.weights.indptr.astype(np.int64),
            "weight_labels": self.weights.indices.astype(np.uint16),
            "weights": self.weights.data,
            "moves": self.transitions,
        }
        return Stored({"task": TASK, "labels": self.labels}, arrays)

    @classmethod
    def from_stored(cls, stored: Stored) -> "CrfModel":
        labels, arrays = list(map(str, stored.header["labels"])), stored.arrays
        keys, transitions = arrays["attribute_keys"].astype(np.uint64), arrays["moves"].astype(np.float32)
        names = list(map(str, json.loads(arrays["attribute_names"].tobytes())))
        parts = arrays["weights"].astype(np.float32), arrays["weight_labels"], arrays["weight_starts"]
        weights = sparse.csr_array(parts, (len(names), len(labels)))
        weights.check_format(full_check=True)
        fits = labels and keys.shape == (len(names),) and transitions.shape == (len(labels) + 2, len(labels))
        if not (fits and np.abs(np.r_[weights.data, transitions.ravel()]).max() < 1e15):
            raise ValueError("the model's parts do not fit together")
        return cls(labels, keys, names, weights, transitions)

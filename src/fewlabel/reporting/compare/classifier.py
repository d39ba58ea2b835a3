"""The folds and the raw documents of a comparison of classifiers. The raw files are read once."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.api import Model
from fewlabel.classifier import inputs
from fewlabel.classifier.dataset import gather
from fewlabel.classifier.multilabel.targets import label_sets
from fewlabel.classifier.options import METHODS
from fewlabel.classifier.sampling import Sampler
from fewlabel.classifier.task import duplicate_keys, gold_labels
from fewlabel.classifier.training import uses_raw
from fewlabel.corpus.documents import raw_documents
from fewlabel.corpus.sampling import sample_share
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import CLASSIFICATION
from fewlabel.io.readers.table_rows import columns_of
from fewlabel.metrics.folds import assign_folds, held_out_masks
from fewlabel.metrics.imbalance import is_uneven, singletons
from fewlabel.metrics.outcomes import BALANCED_ACCURACY, with_own_groups
from fewlabel.reporting.compare.experiment import FitOptions, Setting, duplicates_note, folds_note
from fewlabel.reporting.page import counted

__all__ = ["METHODS", "SETTINGS", "prepared"]

SETTINGS = ("shift", "binary", "class_weight", "min_overlap")
_ENOUGH_HELD_OUT = 2000
_WORK = 1.5e9  # the raw documents' characters times the classes, over all folds: about two minutes for all of the fits
_CHARACTERS_A_VALUE = 10  # what a value of a matrix counts as


@contextmanager
def prepared(
    labelled: LabelledData, raw: Any, test: LabelledData | None, fit_options: FitOptions
) -> Iterator["ClassifierExperiment"]:
    yield ClassifierExperiment(labelled, raw, test, fit_options)


class ClassifierExperiment:
    task, measure, items, raw_items, least_raw = CLASSIFICATION, "accuracy", "texts", "texts", 20
    uses_raw = staticmethod(uses_raw)

    def __init__(self, labelled: LabelledData, raw: Any, test: LabelledData | None, fit_options: FitOptions) -> None:
        labelled = replace(labelled, X=_documents(labelled.X))
        data = gather(labelled.X, labelled.y)  # which refuses bad data before any raw text is read
        classes, columns, sets = data.classes, data.columns, label_sets(labelled.y, "y")
        self.takes_published = sets is None and not (columns and len(columns.names) > 1)

        def keys_of(X: Any) -> np.ndarray:
            return duplicate_keys([*map(columns.text_of, X)] if columns else X)

        if sets is None:
            labelled.y = np.ravel(labelled.y).tolist()
            y = np.searchsorted(classes, labelled.y)
        else:
            # As strings, since a few lists of the numbers 0 and 1 would be read as a one-hot matrix.
            labelled.y, self.measure = [sorted(map(str, labels)) for labels in sets], "micro-F1"
            # Two strata stand in for classes, so that every fit gets at least two different sets of labels.
            y = np.array([labels != labelled.y[0] for labels in labelled.y], int)
        distinct, self._weights = _distinct(labelled, keys := keys_of(labelled.X))
        self._labelled, self._y, keys = labelled.select(distinct.tolist()), y[distinct], keys[distinct]
        self._fit_options = fit_options
        sampler = Sampler(len(classes), fit_options.seed)
        raw, size = _raw_sample(labelled, raw, sampler)

        self.notes: list[str] = []
        if test:
            with test.named_in_errors():
                if isinstance(X := _documents(test.X), list) != isinstance(labelled.X, list):
                    raise InputError("give the labelled and the test documents both as texts, or both as matrices.")
                self.groups, n_singletons = keys_of(X), 0
                names, gold = gold_labels(classes, sets is not None, test.y, len(self.groups))
                if sets is not None:
                    test = replace(test, y=[[names[i] for i in np.flatnonzero(row)] for row in gold])
            self._folds = [(is_new := ~np.isin(keys, self.groups), replace(test, X=X))]
            if len(np.unique(self._y[is_new])) < 2:
                raise InputError("Nearly all of the labelled texts are in the test data too. Give other test data.")
            self.notes += duplicates_note(int((~is_new).sum()), "labelled texts")
        else:
            if not (useful := held_out_masks(assign_folds(keys, self._y, fit_options.seed), _ENOUGH_HELD_OUT)):
                raise InputError("No label can be held out, since no class has two texts. Label more, or give --test.")
            parts = useful[: fit_options.max_folds or max(int(_WORK // max(size * len(classes), 1)), 1)]
            self.notes += folds_note(len(parts), len(useful))
            self._folds = [(~part, self._labelled.select(np.flatnonzero(part).tolist())) for part in parts]
            self.groups = np.concatenate([keys[part] for part in parts])
            gold = np.concatenate([self._y[part] for part in parts])
            n_singletons = len(singletons(self._y, len(gold)))

        is_scored = np.isin(keys_of(raw), self.groups)
        self.notes += duplicates_note(int(is_scored.sum()), "raw texts")
        self.strata: np.ndarray | None = None
        if sets is None:
            self._choose_measure(gold, n_singletons)
        if len(is_scored) < sampler.n_given:
            self.notes.append(f"A fit holds a sample of {len(is_scored):,} of the {sampler.n_given:,} raw texts.")
        rng, self._raw, self.n_folds = np.random.default_rng(fit_options.seed), raw, len(self._folds)
        self._priorities, self._raw_order = rng.random(len(keys)), rng.permutation(np.flatnonzero(~is_scored))

    def _choose_measure(self, gold: np.ndarray, n_singletons: int) -> None:
        """As in a model's own held-out scores."""
        self.strata = gold if is_uneven(gold) else None
        lone = f"Classes with only one example cannot be held out ({counted(n_singletons, 'texts')})."
        if self.strata is not None:
            self.measure = BALANCED_ACCURACY
            self.notes.append(
                "The classes are uneven, so the score is balanced accuracy: the mean share of each class that is found."
            )
            self.notes += [f"{lone} The scores leave them out."] * bool(n_singletons)
        elif n_singletons:
            self.groups = with_own_groups(self.groups, n_singletons)
            self.notes.append(f"{lone} They count as mistakes, as will new texts of classes that the labels lack.")

    def n_labelled(self, fold: int, share: float) -> int:
        return len(self._chosen(fold, share))

    def n_raw(self, share: float) -> int:
        return round(share * len(self._raw_order))

    def fit(self, fold: int, setting: Setting) -> Model:
        chosen, rows = self._chosen(fold, setting.labels), np.sort(self._raw_order[: self.n_raw(setting.raw)])
        raw = (self._raw[i] for i in rows) if isinstance(self._raw, list) else self._raw[rows]
        data, raw = self._labelled.select(chosen.tolist()), raw if len(rows) else None
        return self._fit_options.fit(data, raw, setting.method, sample_weight=self._weights[chosen])

    def held_out(self, fold: int) -> LabelledData:
        return self._folds[fold][1]

    def _chosen(self, fold: int, share: float) -> np.ndarray:
        """The training texts of a fold: this share of each class, and at least one text of each."""
        training = np.flatnonzero(self._folds[fold][0])
        return training[sample_share(self._priorities[training], share, self._y[training])]


def _distinct(labelled: LabelledData, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first of each set of items with the same words, labels and cells, and the size of that set."""
    cells = [getattr(row, "cells", None) for row in labelled.X] if isinstance(labelled.X, list) else [None] * len(keys)
    variants = np.unique([*map(repr, zip(labelled.y, cells, strict=True))], return_inverse=True)[1]
    pairs = np.column_stack([variants.astype(np.uint64), keys])
    return np.unique(pairs, axis=0, return_index=True, return_counts=True)[1:]


def _documents(X: Any) -> Any:
    """A list of texts, or a matrix whose rows can be selected."""
    texts, matrix = inputs.texts_or_matrix(X, "X")
    return inputs.checked_matrix(matrix, "X") if texts is None else texts


def _raw_sample(labelled: LabelledData, raw: Any, sampler: Sampler) -> tuple[Any, int]:
    """As many raw documents as a fit can hold, and their size."""
    if isinstance(labelled.X, list):
        texts = sampler.kept_texts(
            itertools.chain(labelled.unlabelled, raw_documents(() if raw is None else raw, columns_of(labelled.X)))
        )
        return texts, sum(map(len, texts))
    if raw is None:
        return [], 0
    matrix = inputs.checked_matrix(raw, "raw")
    matrix = matrix[sampler.of_rows(inputs.row_lengths(matrix))]
    return matrix, _CHARACTERS_A_VALUE * int(inputs.row_lengths(matrix).sum())

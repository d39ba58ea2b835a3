"""Classifiers in a comparison. The texts are counted once."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.classifier import inputs
from fewlabel.classifier.dataset import Dataset, gather
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import METHODS, Options
from fewlabel.classifier.problem import Labelled
from fewlabel.classifier.training import fit, probabilities, uses_raw
from fewlabel.corpus.documents import raw_documents
from fewlabel.corpus.sampling import sample_share
from fewlabel.errors import InputError
from fewlabel.io.readers.options import CLASSIFICATION
from fewlabel.metrics.folds import assign_folds, held_out_masks
from fewlabel.reporting.compare.contest import Rules, Setting, copies_note, folds_note
from fewlabel.reporting.examples import Examples
from fewlabel.text.duplicates import document_keys
from fewlabel.text.term_counts import Vocabulary, count_all

__all__ = ["METHODS", "SETTINGS", "prepared"]

SETTINGS = ("shift", "binary", "min_overlap")
_ENOUGH_HELD_OUT = 2000
_WORK = 1.5e8  # raw counts times classes, over all folds: about two minutes for all of the fits


@contextmanager
def prepared(labelled: Examples, raw: Any, test: Examples | None, rules: Rules) -> Iterator["Classifiers"]:
    options = Options(seed=rules.seed, **rules.settings)
    if labelled.unlabelled:
        raw = itertools.chain(labelled.unlabelled, () if raw is None else raw_documents(raw))
    yield Classifiers(
        gather(labelled.X, labelled.y, raw, None, None, rules.n_jobs, rules.seed), test, rules.max_folds, options
    )


class Classifiers:
    task, measure, items, raw_items, least_raw = CLASSIFICATION, "accuracy", "texts", "texts", 20
    uses_raw = staticmethod(uses_raw)

    def __init__(self, data: Dataset, test: Examples | None, max_folds: int | None, options: Options) -> None:
        labelled, keys = data.labelled, document_keys(data.labelled.rows, data.terms)
        self._options, seed = options, options.seed
        self.notes: list[str] = []
        if test:
            with test.named_in_errors():
                held_out, self.groups = _counted(data, test)
            self._folds = [(~np.isin(keys, self.groups), held_out)]
            if len(np.unique(labelled.y[self._folds[0][0]])) < 2:
                raise InputError("Nearly all of the labelled texts are in the test data too. Give other test data.")
        else:
            useful = held_out_masks(assign_folds(keys, labelled.y, seed), _ENOUGH_HELD_OUT)
            affordable = max(int(_WORK // max(len(data.raw.values) * len(data.classes), 1)), 1)
            parts = useful[: max_folds or affordable]
            self.notes += folds_note(len(parts), len(useful))
            if not parts:
                raise InputError("No label can be held out, since no class has two texts. Label more, or give --test.")
            self._folds = [(~part, labelled.select(part)) for part in parts]
            self.groups = np.concatenate([keys[part] for part in parts])
        copied = np.isin(document_keys(data.raw, data.terms), self.groups)
        self._data, self.n_folds = replace(data, raw=data.raw[~copied]), len(self._folds)
        self.notes += [
            *copies_note(int((~self._folds[0][0]).sum()) if test else 0, "labelled texts"),
            *copies_note(int(copied.sum()), "raw texts"),
        ]
        if len(data.raw) < data.n_raw_given:
            self.notes.append(f"A fit holds a sample of {len(data.raw):,} of the {data.n_raw_given:,} raw texts.")
        rng = np.random.default_rng(seed)
        self._label_tickets, self._raw_order = rng.random(len(keys)), rng.permutation(len(self._data.raw))

    def n_labelled(self, fold: int, share: float) -> int:
        return len(self._chosen(fold, share))

    def n_raw(self, share: float) -> int:
        return round(share * len(self._raw_order))

    def fit(self, fold: int, setting: Setting) -> ClassifierModel:
        data = self._data
        labelled = data.labelled.select(self._chosen(fold, setting.labels))
        present, y = np.unique(labelled.y, return_inverse=True)  # a class may be all copies of test texts
        raw = data.raw[np.sort(self._raw_order[: self.n_raw(setting.raw)])]
        part = replace(data, labelled=labelled._replace(y=y), raw=raw, classes=present)
        return fit(part, replace(self._options, method=setting.method)).model

    def counts(self, fold: int, model: ClassifierModel) -> np.ndarray:
        rows, y, _ = self._folds[fold][1]
        right = model.classes[probabilities(model, self._data, rows).argmax(axis=1)] == y
        return np.column_stack([right, np.ones((len(y), 2), int)])

    def _chosen(self, fold: int, share: float) -> np.ndarray:
        """That share of each class, and at least one."""
        training = np.flatnonzero(self._folds[fold][0])
        return training[sample_share(self._label_tickets[training], share, self._data.labelled.y[training])]


def _counted(data: Dataset, test: Examples) -> tuple[Labelled, np.ndarray]:
    """The test documents over the data's features, and the keys that copies share."""
    texts, matrix = inputs.texts_or_matrix(test.X, "X")
    if (texts is None) != (data.terms is None):
        raise InputError("give the labelled and the test documents both as texts, or both as matrices.")
    if texts is None or data.terms is None:
        rows = inputs.checked_rows(matrix, "X", data.labelled.rows.n_columns, None)
        groups = document_keys(rows)
    else:
        rows, groups = Vocabulary(data.terms).count(texts), document_keys(*count_all(texts, None))
    _, y = test.class_indices(data.classes, len(rows))
    return Labelled(rows, y, np.ones(len(y), np.float32)), groups

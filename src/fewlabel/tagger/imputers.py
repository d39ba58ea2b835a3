"""Imputation: predicting a feature column from the words, for raw text and input that lack the column."""

import functools
from dataclasses import dataclass

import numpy as np

from fewlabel.kernels.words import FORM
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences

_UNSEEN = np.uint64(1)


@dataclass(frozen=True)
class ByTagger:
    scorer: Scorer
    values: np.ndarray  # the key of each label

    def __call__(self, sentences: Sentences) -> np.ndarray:
        return self.values[self.scorer.decode(sentences)]


@dataclass(frozen=True)
class ByWord:
    """The value that each word most often had."""

    words: np.ndarray
    values: np.ndarray

    @functools.cached_property
    def _lookup(self) -> tuple[KeyTable, np.ndarray]:
        return KeyTable(self.words), np.r_[_UNSEEN, self.values]

    def __call__(self, sentences: Sentences) -> np.ndarray:
        table, values = self._lookup
        return values[table.find(forms_of(sentences))]


def forms_of(sentences: Sentences) -> np.ndarray:
    return sentences.attributes()[:, FORM][sentences.words[sentences.positions()]]

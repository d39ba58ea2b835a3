"""Cross-validation splits of tagged sentences, to choose among models."""

from typing import NamedTuple

import numpy as np

from fewlabel.metrics.folds import N_FOLDS, assign_folds, held_out_masks
from fewlabel.tagger.data import Tagged
from fewlabel.text.duplicates import sentence_keys

_ENOUGH_TOKENS = 25_000


class Split(NamedTuple):
    training: np.ndarray  # indices of sentences
    held_out: Tagged


def splits_of(data: Tagged) -> list[Split]:
    """As many folds of five as it takes to hold out enough tokens: all of them for few labels, one for many."""
    sentences = data.sentences
    folds = assign_folds(sentence_keys(sentences), n_folds=max(N_FOLDS, sentences.n_tokens // _ENOUGH_TOKENS))
    masks = held_out_masks(folds, 0.8 * _ENOUGH_TOKENS, np.diff(sentences.starts))
    return [Split(np.flatnonzero(~mask), data.select(np.flatnonzero(mask))) for mask in masks]

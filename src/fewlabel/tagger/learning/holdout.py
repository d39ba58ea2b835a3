"""Cross-validation splits of tagged sentences, grouped by document, to choose among models."""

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
    """As many of five folds as it takes to hold out enough tokens: all of them for few labels, one for many."""
    keys, lengths = sentence_keys(data.sentences), np.diff(data.sentences.starts)
    n_folds = max(N_FOLDS, data.sentences.n_tokens // _ENOUGH_TOKENS)
    opens = np.ones(len(keys), bool)
    if data.documents is not None:
        # A document that would fill more than a fold is split like sentences that belong to none.
        is_large = np.bincount(data.documents, lengths)[data.documents] > lengths.sum() / n_folds
        opens[1:] = (np.diff(data.documents) != 0) | is_large[1:]
    folds = assign_folds(np.add.reduceat(keys, np.flatnonzero(opens)), n_folds=n_folds)[np.cumsum(opens) - 1]
    masks = held_out_masks(folds, 0.8 * _ENOUGH_TOKENS, lengths)
    # Other documents may repeat a held-out sentence, and the model must not train on those copies.
    splits = (Split(np.flatnonzero(~np.isin(keys, keys[mask])), data.select(np.flatnonzero(mask))) for mask in masks)
    return [split for split in splits if len(split.training)]

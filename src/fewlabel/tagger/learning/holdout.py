"""Holding out part of the labels, to choose among models."""

from typing import NamedTuple

import numpy as np

from fewlabel.corpus.overlap import copy_groups
from fewlabel.tagger.data import Tagged
from fewlabel.text.keys import number

_N_FOLDS = 5
_BLOCKS_A_FOLD = 5
_ENOUGH_TOKENS = 25_000


class Split(NamedTuple):
    training: np.ndarray  # indices of sentences
    held_out: Tagged


def splits_of(data: Tagged) -> list[Split]:
    """As many folds of five as it takes to hold out enough tokens: all of them for few labels, one for many.

    Neighbouring sentences share a document and its names, and a copy shares everything. Both stay in one fold,
    or the held-out score would flatter the model that only remembers.
    """
    n = len(data.sentences)
    n_folds = max(_N_FOLDS, data.sentences.n_tokens // _ENOUGH_TOKENS)
    n_blocks = min(n, n_folds * _BLOCKS_A_FOLD)
    groups, firsts = number(copy_groups(data.sentences))
    folds = firsts[groups] * n_blocks // n % n_folds
    splits: list[Split] = []
    for fold in np.unique(folds) if folds.any() else ():
        splits.append(Split(np.flatnonzero(folds != fold), data.select(np.flatnonzero(folds == fold))))
        if sum(split.held_out.sentences.n_tokens for split in splits) >= 0.8 * _ENOUGH_TOKENS:
            break
    return splits

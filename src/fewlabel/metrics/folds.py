"""Cross-validation folds, grouped by duplicates and, given classes, stratified.

An item whose duplicate is in the training data would flatter a model that only memorises, and mislead its choices.
"""

import logging

import numpy as np

from fewlabel.metrics.bootstrap import FEW_ITEMS

N_FOLDS = 5
NO_FOLD = -1  # the fold of an item that is never held out
_BLOCKS_PER_FOLD = 5
_RECURRING = 0.1  # up to this share of a dev set may be common phrases, which belong in a fair score

_log = logging.getLogger(__name__)


def assign_folds(
    keys: np.ndarray, classes: np.ndarray | None = None, seed: int = 0, n_folds: int = N_FOLDS
) -> np.ndarray:
    """Assign each item a fold. Items with the same key share one, and every fold leaves each class some training items.

    With `classes`, the items are shuffled and each class is spread evenly. Without, the folds are made of blocks of
    neighbours, since neighbouring sentences share a document and its names.
    """
    n = len(keys)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    if classes is not None and classes.ndim == 2:  # Several labels an item cannot be stratified, and are only shuffled.
        classes = np.zeros(n, int)
    if classes is None:
        classes, folds = np.zeros(n, int), np.arange(n) * min(n, n_folds * _BLOCKS_PER_FOLD) // n % n_folds
    else:
        order = firsts[np.lexsort((np.random.default_rng(seed).random(n)[firsts], classes[firsts]))]
        order = order[np.bincount(classes)[classes[order]] > 1]
        folds = np.full(n, NO_FOLD)
        folds[order] = np.arange(len(order)) % n_folds
    folds = folds[firsts[groups]]
    n_folds_of_class = np.bincount(np.unique(np.column_stack([classes, folds]), axis=0)[:, 0])
    return np.where(np.isin(groups, groups[n_folds_of_class[classes] == 1]), NO_FOLD, folds)


def held_out_masks(folds: np.ndarray, enough: float = np.inf, sizes: np.ndarray | None = None) -> list[np.ndarray]:
    """One mask per fold, for as many folds as it takes to hold out `enough` items, or that total of their `sizes`."""
    masks, total = [], 0
    for fold in np.unique(folds[folds != NO_FOLD]):
        masks.append(mask := folds == fold)
        total += (mask if sizes is None else sizes[mask]).sum()
        if total >= enough:
            break
    return masks


def fair_to_score(dev: np.ndarray, training: np.ndarray) -> np.ndarray:
    """A mask of the dev items that are fair to score, which may be none. Duplicates have equal keys."""
    is_new = ~np.isin(dev, training)
    n_duplicates = len(dev) - int(is_new.sum())
    if n_duplicates <= _RECURRING * len(dev):
        return np.ones(len(dev), bool)
    is_enough = is_new.sum() >= min(FEW_ITEMS, len(dev) / 2)
    outcome = "they are left out of the dev set" if is_enough else "the dev set is not used"
    _log.warning(f"{n_duplicates:,} of the {len(dev):,} dev items are in the training data, so {outcome}.")
    return is_new & is_enough

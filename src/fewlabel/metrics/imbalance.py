"""Class imbalance: when accuracy cannot see the rare classes, and balanced accuracy must judge instead."""

import numpy as np

# The squared coefficient of variation of the class sizes. Two classes reach it at about 70 to 30.
_UNEVEN = 0.15


def is_uneven(gold: np.ndarray) -> bool:
    """Whether the classes of these labels differ widely in size, beyond what a random sample would give."""
    sizes = np.unique(gold, return_counts=True)[1]
    if len(sizes) < 2:
        return False
    by_chance = sizes.mean() * (1 + 2 * np.sqrt(2 / len(sizes)))  # Poisson variance, plus two standard errors
    return bool(sizes.var() - by_chance >= _UNEVEN * sizes.mean() ** 2)


def singletons(gold: np.ndarray, n_held_out: int) -> np.ndarray:
    """The items that are alone in their class. If only some of the others were held out, the same share of these."""
    if gold.ndim == 2:  # With several labels an item, every item can be held out.
        return np.zeros(0, int)
    lone = np.flatnonzero(np.bincount(gold)[gold] == 1)
    return lone[: round(len(lone) * n_held_out / max(len(gold) - len(lone), 1))]


def rare_classes(gold: np.ndarray) -> list:
    """If the classes are uneven, the rarest and any others with under half of the mean size, rarest first."""
    if not is_uneven(gold):
        return []
    classes, sizes = np.unique(gold, return_counts=True)
    return classes[np.argsort(sizes, kind="stable")[: max(np.count_nonzero(sizes < sizes.mean() / 2), 1)]].tolist()

"""Dev items that are also training items. Scored as held out, they would flatter a model and mislead its choices."""

import logging

import numpy as np

from fewlabel.metrics.bootstrap import FEW_ITEMS

_RECURRING = 0.1  # up to this share may be phrases that recur in any text, and belong in a fair score

_log = logging.getLogger(__name__)


def fair_to_score(dev: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Which dev items to keep, perhaps none, given keys that copies share."""
    is_new = ~np.isin(dev, training)
    n_copies = len(dev) - int(is_new.sum())
    if n_copies <= _RECURRING * len(dev):
        return np.ones(len(dev), bool)
    is_enough = is_new.sum() >= min(FEW_ITEMS, len(dev) / 2)
    outcome = "they are left out of the dev set" if is_enough else "the dev set is not used"
    _log.warning(f"{n_copies:,} of the {len(dev):,} dev items are in the training data, so {outcome}.")
    return is_new & is_enough

"""Turning scikit-learn's `random_state` into an integer seed."""

import numbers
from typing import Any


def seed_of(random_state: Any) -> int:
    if isinstance(random_state, numbers.Integral):
        return int(random_state)
    from sklearn.utils import check_random_state  # imported late, since `fewlabel train` need not wait for it

    return int(check_random_state(random_state).randint(2**31 - 1))

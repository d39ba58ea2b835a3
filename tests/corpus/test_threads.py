import itertools
import time

import pytest

from fewlabel.numerics.threads import ordered_map


def test_results_keep_their_order_and_an_endless_input_is_not_drained():
    def slow_at_first(n):
        time.sleep(0.02 if n == 0 else 0)
        return n

    items = itertools.count()
    assert list(itertools.islice(ordered_map(slow_at_first, items, 3), 10)) == list(range(10))
    assert next(items) <= 14


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(ordered_map(lambda n: 1 / n, [2, 1, 0, 3], 2))

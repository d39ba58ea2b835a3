import random
import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from fewlabel.active_learning import pool
from fewlabel.active_learning.selection import choose
from fewlabel.active_learning.submodular import greedy_coverage
from fewlabel.errors import InputError
from fewlabel.numerics.csr import CSRMatrix


def prose(n, seed, language="e"):
    """Lines whose words follow Zipf's law."""
    rng = random.Random(seed)
    words, weights = [f"{language}{i}x" for i in range(3000)], np.cumsum(1 / np.arange(1, 3001)).tolist()
    return [" ".join(rng.choices(words, cum_weights=weights, k=rng.randrange(8, 25))) for _ in range(n)]


def chosen(items, n=50, exclude=None, wanted=()):
    """With a ranking that puts the `wanted` texts first."""

    def ranked(entries):
        return iter(sorted(range(len(entries)), key=lambda i: entries[i].text not in wanted))

    return choose(items, exclude, n, list, ranked)


@pytest.mark.parametrize("seed", range(5))
def test_coverage_is_the_plain_greedy_order(seed):
    rng = np.random.default_rng(seed)
    covers, worth, costs = rng.random((30, 200)) * (rng.random((30, 200)) < 0.1), rng.random(200), 1 + rng.random(30)
    expected = []
    for _ in range(15):
        gains = np.maximum(covers - covers[expected].max(axis=0, initial=0), 0) @ worth / costs
        expected.append(int(gains.argmax()))
    order = list(greedy_coverage(CSRMatrix.of(csr_array(covers)), worth, costs))
    assert order[:15] == expected and sorted(order) == list(range(30))


def test_junk_is_passed_over_however_well_it_ranks():
    rng = random.Random(0)
    junk = [
        *prose(150, 1, language="f"),
        *(f"#### {'=-' * k} | x{k} | ****" for k in range(5, 25)),
        *(" ".join(rng.randbytes(4).hex() for _ in range(9)) for _ in range(30)),
        " ".join(prose(300, 2)),
    ]
    result = chosen(prose(2000, 0) + junk, wanted=set(junk))
    assert len(result) == 50 and set(result).isdisjoint(junk)


def test_a_large_second_language_gets_its_share():
    second = prose(700, 1, language="f")
    assert 12 <= len(set(chosen(prose(1300, 0) + second, wanted=set(second))) & set(second)) <= 20


def test_copies_near_copies_and_empty_items_count_once_or_not_at_all():
    letter = "Dear customer, your order {} left our warehouse today and should reach you by the end of the {}."
    same = ["I don't know", "i do n't know .", ["I", "do", "n't", "know"], "I don't know"]
    others = ["cancel my card", "cancel my transfer", "caf\u00e9 noir", "cafe\u0301 noir"]
    letters = [letter.format(k, end) for k in range(20) for end in ("week", "month")]
    assert len(chosen([*same, *others, *letters, "", "  ", [], [""], "?!"])) == 5
    assert chosen(same, exclude=[["I", "don", "'", "t", "know"]]) == chosen([]) == chosen(others, n=0) == []


def test_a_long_stream_is_held_in_bounded_memory_and_its_order_does_not_matter(monkeypatch):
    monkeypatch.setattr(pool, "MAX_ITEMS", 300)
    lines = prose(100, 0)

    def stream(numbers):
        return (f"{lines[i % 100]} {lines[i // 100 % 100]} n{i}" for i in numbers)

    assert chosen(stream(range(2000))) == chosen(stream(reversed(range(2000))))
    peaks = []
    for n in (2000, 40_000):
        tracemalloc.start()
        chosen(stream(range(n)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


@pytest.mark.parametrize(
    ("items", "n", "message"),
    [(["a"], -1, "whole number"), (["a"], 1.5, "whole"), ([{"text": "a"}], 1, "Each item"), ([[1]], 1, "Each item")],
)
def test_bad_input_is_named(items, n, message):
    with pytest.raises(InputError, match=message):
        chosen(items, n)

import itertools
import operator

import numpy as np
import pytest

from fewlabel.corpus.sampling import Budget, sample_share, sample_stream


def sampled(tickets, costs, budget, packed):
    def pack(candidates):
        batches = iter(lambda: list(itertools.islice(candidates, 7)), [])
        for batch, _ in itertools.pairwise(itertools.chain(batches, [[]])):  # it reads ahead, as threads do
            packed.extend(batch)
            yield np.array(batch), costs[batch]

    parts = sample_stream(zip(tickets.tolist(), itertools.count()), budget, pack, operator.getitem)
    assert all(np.array_equal(tickets[batch], found) for batch, found in parts)
    return [index for batch, _ in parts for index in batch]


def test_a_stream_gives_the_lowest_distinct_tickets_that_fit_the_budget():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        tickets = rng.integers(400, size=rng.integers(300))
        costs = (rng.geometric(0.3, 400) ** 2)[tickets]
        budget = Budget(*rng.integers(1, [600, 80, 12]).tolist())
        expected = []
        for ticket in sorted(set(tickets)):
            more = [*expected, tickets.tolist().index(ticket)]
            if len(more) > budget.min_items and (len(more) > budget.max_items or costs[more].sum() > budget.cost):
                break
            expected = more
        assert budget.split(tickets, costs)[0].tolist() == expected
        assert sampled(tickets, costs, budget, []) == sorted(expected)


def test_few_of_a_long_streams_items_are_packed():
    packed = []
    assert len(sampled(np.random.default_rng(0).random(50_000), np.ones(50_000), Budget(100), packed)) == 100
    assert len(packed) < 1500


@pytest.mark.parametrize("seed", range(3))
def test_a_smaller_share_is_part_of_a_larger_one_and_has_every_class(seed):
    rng = np.random.default_rng(seed)
    classes, tickets = rng.permutation(np.repeat(range(3), [1, 9, 40])), rng.random(50)
    small, large = (sample_share(tickets, share, classes) for share in (0.1, 0.5))
    assert set(small) < set(large)
    assert [np.bincount(classes[part]).tolist() for part in (small, large)] == [[1, 1, 4], [1, 5, 20]]
    assert set(sample_share(tickets, 0.25)) == set(np.argsort(tickets)[:13])

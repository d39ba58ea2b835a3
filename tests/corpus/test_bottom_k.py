import numpy as np
import pytest

from fewlabel.corpus.sampling import Reservoir, sample_rows, sample_share


def test_a_stream_gives_the_lowest_distinct_tickets_that_fit_the_budget():
    for seed in range(300):
        rng = np.random.default_rng(seed)
        tickets = rng.integers(400, size=rng.integers(300))
        costs = (rng.geometric(0.3, 400) ** 2)[tickets]
        budget, max_items, min_items = rng.integers(1, [600, 80, 12])
        reservoir = Reservoir(budget, max_items, min_items)
        for index, (ticket, cost) in enumerate(zip(tickets, costs, strict=True)):
            reservoir.offer(ticket, cost, index)
        order = np.unique(tickets, return_index=True)[1]
        n_affordable = (np.cumsum(costs[order]) <= budget).sum()
        assert reservoir.items() == order[: max(min(n_affordable, max_items), min_items)].tolist()


def test_every_row_is_as_likely_to_be_sampled():
    samples = [sample_rows(Reservoir(5), np.ones(20), seed) for seed in range(1000)]
    assert np.bincount(np.concatenate(samples)) == pytest.approx(np.full(20, 250), abs=50)


@pytest.mark.parametrize("seed", range(3))
def test_a_smaller_share_is_part_of_a_larger_one_and_has_every_class(seed):
    rng = np.random.default_rng(seed)
    classes, tickets = rng.permutation(np.repeat(range(3), [1, 9, 40])), rng.random(50)
    small, large = (sample_share(tickets, share, classes) for share in (0.1, 0.5))
    assert set(small) < set(large)
    assert [np.bincount(classes[part]).tolist() for part in (small, large)] == [[1, 1, 4], [1, 5, 20]]
    assert set(sample_share(tickets, 0.25)) == set(np.argsort(tickets)[:13])

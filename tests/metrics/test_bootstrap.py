import numpy as np
import pytest
from scipy import stats

from fewlabel.metrics import bootstrap
from fewlabel.metrics.bloom import bloom_filter, share_seen


def test_the_paired_interval_matches_scipys():
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 5, 300)
    worse = rng.binomial(gold, 0.6)
    better = worse + rng.binomial(gold - worse, 0.2)
    ours, theirs = (np.column_stack([right, right + rng.poisson(0.4, 300), gold]) for right in (better, worse))

    def gain(chosen):
        return np.subtract(*(2 * c[chosen, 0].sum() / c[chosen, 1:].sum() for c in (ours, theirs)))

    expected = stats.bootstrap([np.arange(300)], gain, n_resamples=3000, method="percentile", random_state=1)
    found = bootstrap.difference(ours, theirs, np.arange(300))
    assert found.value == pytest.approx(gain(np.arange(300)))
    assert found[1:] == pytest.approx(tuple(expected.confidence_interval), abs=0.003)


def test_copies_do_not_narrow_an_interval():
    counts = np.column_stack([np.arange(50) % 2, np.ones((50, 2), int)])
    once = bootstrap.score(counts, np.arange(50))
    assert once == pytest.approx((0.5, *stats.binom.ppf([0.025, 0.975], 50, 0.5) / 50), abs=0.021)
    assert bootstrap.score(np.tile(counts, (9, 1)), np.tile(np.arange(50), 9)) == once


@pytest.mark.parametrize("n", [5, 40, 3000])
def test_a_sketch_knows_its_items_in_bulk_and_raises_no_false_alarm(n):
    rng = np.random.default_rng(n)
    seen, *others = rng.integers(0, 2**64, (101, n), np.uint64)
    sketch = bloom_filter(seen)
    assert share_seen(sketch, seen) == 1
    assert share_seen(sketch, seen[:1]) == 0
    assert not any(share_seen(sketch, other) for other in others)
    if n > 1000:
        assert share_seen(sketch, np.r_[seen[:500], others[0][:500]]) == pytest.approx(0.5, abs=0.05)

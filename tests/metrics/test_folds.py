import numpy as np
import pytest

from fewlabel.metrics.folds import NO_FOLD, assign_folds, fair_to_score, held_out_masks


@pytest.mark.parametrize("stratified", [True, False])
def test_duplicates_share_a_fold_and_every_fold_trains_on_every_class(stratified):
    for seed in range(300):
        rng = np.random.default_rng(seed)
        n = int(rng.integers(1, 40))
        keys, classes = rng.integers(rng.integers(1, 60), size=n), rng.integers(6, size=n) * stratified
        folds = assign_folds(keys, classes if stratified else None, seed)
        assert len(set(zip(keys, folds, strict=True))) == len(set(keys))
        for mask in held_out_masks(folds):
            assert mask.any() and set(classes[~mask]) == set(classes)


@pytest.mark.parametrize("seed", range(5))
def test_classes_and_sizes_are_even_and_a_lone_example_is_never_held_out(seed):
    classes = np.random.default_rng(seed).permutation(np.repeat(range(5), [1, 2, 7, 23, 50]))
    folds = assign_folds(np.arange(len(classes)), classes, seed)
    assert np.array_equal(folds == NO_FOLD, classes == 0)
    counts = np.array([np.bincount(classes[mask], minlength=5) for mask in held_out_masks(folds)])
    assert len(counts) == 5 and np.ptp(counts, axis=0).max() == np.ptp(counts.sum(axis=1)) == 1
    assert not np.array_equal(folds, assign_folds(np.arange(len(classes)), classes, seed + 1))


def test_without_classes_folds_are_blocks_of_neighbours():
    assert assign_folds(np.arange(100)[::-1]).tolist() == [i // 4 % 5 for i in range(100)]


def test_no_more_folds_run_than_hold_out_enough():
    folds = np.arange(100) % 5
    assert [len(held_out_masks(folds, enough)) for enough in (1, 20, 21, 1000)] == [1, 1, 2, 5]
    assert len(held_out_masks(folds, 100, np.full(100, 2))) == 3


@pytest.mark.parametrize(("n_seen", "n_kept"), [(0, 100), (10, 100), (11, 89), (70, 30), (71, 0)])
def test_dev_items_from_the_training_data_are_left_out_unless_they_are_few(n_seen, n_kept):
    kept = fair_to_score(np.arange(100), np.arange(n_seen))
    assert kept.sum() == n_kept and (n_kept == 100 or not kept[:n_seen].any())

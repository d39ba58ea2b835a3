import numpy as np
import pytest
from scipy.sparse import csr_array

from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.svd import randomized_svd


@pytest.mark.parametrize("shape", [(200, 60), (60, 200)])
@pytest.mark.parametrize("seed", range(3))
def test_the_leading_vectors_and_values_are_those_of_an_exact_svd(shape, seed):
    rng = np.random.default_rng(seed)
    left, _, right = np.linalg.svd(rng.normal(size=shape), full_matrices=False)
    values = 0.9 ** np.arange(60)
    vectors, found = randomized_svd(CSRMatrix.of(csr_array(left * values @ right)), 25, 2, rng)
    assert found[:10] == pytest.approx(values[:10], rel=1e-3)
    assert np.abs(right[:10] @ vectors[:, :10]) == pytest.approx(np.eye(10), abs=0.01)
    assert vectors.T @ vectors == pytest.approx(np.eye(25), abs=1e-3)


@pytest.mark.parametrize("rank", [0, 1, 3])
def test_a_matrix_of_low_rank_gives_only_that_many(rank):
    rng = np.random.default_rng(rank)
    dense = rng.normal(size=(30, rank)) @ rng.normal(size=(rank, 20))
    vectors, values = randomized_svd(CSRMatrix.of(csr_array(dense)), 10, 2, rng)
    assert vectors.shape == (20, rank)
    assert values == pytest.approx(np.linalg.svd(dense).S[:rank], rel=1e-3)

import numpy as np
import pytest
from scipy.sparse import random_array

from fewlabel.numerics.csr import CSRMatrix, stacked


@pytest.mark.parametrize("shape", [(), (1,), (15,), (16,), (17,), (33,), (6, 11), (64,), (130,)])
def test_products_match_scipy(shape):
    random = np.random.default_rng(0)
    matrix = random_array((40, 25), density=0.1, format="csr", rng=random)
    dense = random.normal(size=(25, *shape))
    rows = CSRMatrix.of(matrix)
    expected = np.tensordot(matrix.toarray(), dense, 1)
    assert stacked(rows[:7], rows[:0], rows[7:]) @ dense == pytest.approx(expected, abs=1e-5)
    assert rows.T @ expected == pytest.approx(np.tensordot(matrix.toarray().T, expected, 1), abs=1e-4)


def test_a_product_of_unequal_sizes_is_refused():
    with pytest.raises(ValueError, match="3 columns by 2 rows"):
        CSRMatrix.of(random_array((2, 3), format="csr")) @ np.ones(2)

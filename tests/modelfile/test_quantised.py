import numpy as np

from fewlabel.modelfile.quantised import quantised, restored


def test_each_row_keeps_its_own_precision():
    matrix = np.random.default_rng(0).normal(size=(50, 7)).astype(np.float32) * np.logspace(-8, 8, 50)[:, None]
    matrix[3] = 0
    errors = np.abs(restored(quantised("w", matrix), "w") - matrix)
    assert (errors <= np.abs(matrix).max(axis=1, keepdims=True) / 253).all()

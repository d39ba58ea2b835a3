import numpy as np
import pytest
from scipy import optimize
from sklearn.linear_model import Lasso

from fewlabel.numerics.lbfgs import descend, minimize


def test_it_finds_scipys_minimum_and_never_climbs():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(200, 30)) * rng.uniform(0.1, 5, 30)

    def logistic(w):
        return np.logaddexp(0, rows @ w).sum() + w @ w / 2, rows.T @ (1 / (1 + np.exp(-rows @ w))) + w

    found = minimize(logistic, np.zeros(30), 500, 1e-12)
    assert found.converged and (np.diff(found.losses) < 0).all()
    assert found.weights == pytest.approx(optimize.minimize(logistic, np.zeros(30), jac=True).x, abs=1e-4)
    assert not minimize(logistic, np.zeros(30), 2, 1e-12).converged


def test_with_an_l1_penalty_it_finds_the_lasso():
    rng = np.random.default_rng(0)
    rows, y = rng.normal(size=(100, 40)), rng.normal(size=100)
    *_, found = descend(
        lambda w: (np.sum((rows @ w - y) ** 2) / 2, rows.T @ (rows @ w - y)), np.zeros(40), np.full(40, 8.0)
    )
    expected = Lasso(8 / 100, fit_intercept=False, tol=1e-12).fit(rows, y).coef_
    assert found.weights == pytest.approx(expected, abs=1e-5) and ((found.weights == 0) == (expected == 0)).all()

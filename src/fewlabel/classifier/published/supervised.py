"""The systems that use the labels alone: MLR, NB and SVM. scikit-learn fits all three."""

import threading
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from fewlabel.classifier.problem import Problem, Solution
from fewlabel.numerics.csr import CSRMatrix

_LIBLINEAR = threading.Lock()  # its random numbers are shared by all threads


def mlr(problem: Problem, sigma2: float) -> Solution:
    # With two classes scikit-learn fits the difference of their weights, which has twice the variance.
    variance = sigma2 * (2 if problem.n_classes == 2 else 1)
    learner = LogisticRegression(C=variance, fit_intercept=False, max_iter=300, tol=1e-6)
    return Solution(_fit(learner, problem, problem.labelled.rows, 0.5), np.zeros(problem.n_classes, np.float32))


def svm(problem: Problem, c: float) -> Solution:
    learner = LinearSVC(C=c, loss="hinge", fit_intercept=False, random_state=problem.seed)
    constant = bias_feature(problem)
    with _LIBLINEAR:
        weights = _fit(learner, problem, with_constant(problem.labelled.rows, constant), 1)
    return Solution(weights[:-1], weights[-1] * constant)


def nb(problem: Problem, xi: float) -> Solution:
    rows, y, weight = problem.labelled
    learner = MultinomialNB(alpha=xi).fit(rows.to_scipy(), y, sample_weight=weight)
    return Solution(learner.feature_log_prob_.T.astype(np.float32), learner.class_log_prior_.astype(np.float32))


def bias_feature(problem: Problem) -> np.float32:
    """A constant feature as long as a typical row, which gives an SVM its bias."""
    rows = problem.labelled.rows
    return np.float32(np.sqrt(np.square(rows.values, dtype=np.float64).sum() / len(rows)) or 1)


def with_constant(rows: CSRMatrix, constant: np.float32) -> CSRMatrix:
    ends = rows.starts[1:]
    columns, values = np.insert(rows.columns, ends, rows.n_columns), np.insert(rows.values, ends, constant)
    return CSRMatrix(rows.starts + np.arange(len(rows) + 1), columns, values, rows.n_columns + 1, rows.n_jobs)


def _fit(learner: Any, problem: Problem, rows: CSRMatrix, binary_share: float) -> np.ndarray:
    """A column of weights a class. The learner sees only the features that occur, since the rest stay 0."""
    narrow, used = rows.without_empty_columns()
    learner.fit(narrow.to_scipy().astype(np.float64), problem.labelled.y, problem.labelled.weight)
    weights = np.zeros((rows.n_columns, problem.n_classes), np.float32)
    weights[used] = learner.coef_.T * ([-binary_share, binary_share] if problem.n_classes == 2 else 1)
    return weights

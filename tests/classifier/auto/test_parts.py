import dataclasses

import numpy as np
import pytest
from scipy import special

from fewlabel.classifier.auto.blend import Prior, fit_scales
from fewlabel.classifier.auto.class_priors import estimate_log_priors, label_priors
from fewlabel.classifier.auto.domain_shift import Shift
from fewlabel.classifier.auto.folds import Folds
from fewlabel.classifier.auto.logistic import fit_dual
from fewlabel.classifier.auto.lsa import find_axes
from fewlabel.classifier.auto.trust import is_worse
from fewlabel.classifier.published.supervised import mlr
from fewlabel.classifier.softmax import softmax_and_log_total
from tests.classifier.synthetic import random_problem, rows


@pytest.mark.parametrize("shape", [(0, 3), (5, 2), (4, 3, 16), (7, 17), (3, 77)])
def test_softmax_matches_scipy(shape):
    scores = np.random.default_rng(0).normal(0, 30, shape).astype(np.float32)
    probabilities, log_totals = softmax_and_log_total(scores)
    assert probabilities == pytest.approx(special.softmax(scores, axis=-1), abs=1e-6)
    assert log_totals == pytest.approx(special.logsumexp(scores, axis=-1), abs=1e-4)


def test_the_dual_solver_finds_scikit_learns_regression():
    problem, _ = random_problem(0)
    matrix = problem.labelled.rows
    coefficients = fit_dual(lambda values: matrix @ (matrix.T @ values), problem.targets, 0, 20, 50)
    assert matrix.T @ coefficients == pytest.approx(mlr(problem, 20).weights, abs=0.01)


def test_lsa_axes_are_the_singular_vectors():
    problem, dense = random_problem(1)
    topics = find_axes(problem.rows, 3, 0)[:, :3]
    assert np.abs(np.linalg.svd(dense)[2][:3] @ topics) == pytest.approx(np.eye(3), abs=1e-2)


def test_scales_follow_plentiful_data_and_otherwise_the_prior():
    random = np.random.default_rng(2)
    parts = list(random.standard_normal((2, 4000, 3), np.float32))
    y = (2 * parts[0] + 0.5 * parts[1] + random.gumbel(size=(4000, 3))).argmax(axis=1)
    priors = [Prior(1, 1), Prior(1.5, 1)]
    assert fit_scales(parts, y, np.ones(4000), priors) == pytest.approx([2, 0.5], rel=0.1)
    assert fit_scales([part[:0] for part in parts], y[:0], np.ones(0), priors) == pytest.approx([1, 1.5])


def test_shares_are_recovered_through_a_biased_model():
    random = np.random.default_rng(3)

    def predictions(y):
        return special.softmax(2 * np.eye(3)[y] + [0, 0, 1] + random.normal(size=(len(y), 3)), axis=1)

    y, raw = np.arange(900) % 3, predictions(np.repeat([0, 1, 2], [3500, 1000, 500]))
    found = estimate_log_priors(predictions(y), y, raw.mean(axis=0), len(raw), np.full(3, 300.0), Shift(0, 0, 0))
    assert special.softmax(found) == pytest.approx([0.7, 0.2, 0.1], abs=0.04)


def test_no_copy_scores_a_document_whose_label_it_saw():
    problem, _ = random_problem(4, n_labelled=15)
    labelled = problem.labelled._replace(rows=rows(np.eye(15)))
    folds = Folds(dataclasses.replace(problem, labelled=labelled))
    memorised = labelled.rows.T @ folds.targets
    assert len(folds.held_out.y) == 15
    assert not folds.scores(memorised).any()
    assert (memorised[:, -1] == problem.targets).all()


def test_the_labels_mix_is_believed_only_beyond_chance():
    assert label_priors(np.array([[1.0, 2, 1, 3, 1]])) == pytest.approx(0.2)
    assert label_priors(np.array([[388.0, 12]])) == pytest.approx([0.97, 0.03], abs=0.002)


def test_being_worse_is_judged_on_every_class_alike():
    y = np.repeat([0, 1], [380, 20])
    finds_none, finds_all = np.eye(2)[0 * y], np.eye(2)[y | (np.arange(400) < 60)]
    assert is_worse(finds_none, finds_all, y) and not is_worse(finds_all, finds_none, y)
    assert not is_worse(finds_all, finds_all, y)

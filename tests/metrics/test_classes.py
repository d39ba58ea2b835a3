import numpy as np
import pytest
from sklearn import metrics

from fewlabel.metrics.classes import Confusions, calibration_error


def test_scores_match_scikit_learn():
    random = np.random.default_rng(0)
    labels, answers = random.integers(0, 4, 200).tolist(), random.integers(1, 5, 200).tolist()
    confusions = Confusions(labels, answers)
    assert confusions.accuracy == pytest.approx(metrics.accuracy_score(labels, answers))
    assert confusions.macro_f1 == pytest.approx(metrics.f1_score(labels, answers, average="macro"))
    expected = np.transpose(metrics.precision_recall_fscore_support(labels, answers, zero_division=0))
    assert [list(scores.values()) for scores in confusions.per_class().values()] == pytest.approx(expected)
    matrix = metrics.confusion_matrix(labels, answers)
    wrong = [(label, answer, n) for (label, answer), n in np.ndenumerate(matrix) if n and label != answer]
    assert sorted(confusions.mistakes()) == wrong


def test_calibration_error():
    assert calibration_error(np.array([1, 0.92, 0.55, 0.55]), np.array([1, 0, 1, 1])) == pytest.approx(0.455)

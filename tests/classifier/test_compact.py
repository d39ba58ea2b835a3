import numpy as np
import pytest

from fewlabel import Classifier, load
from tests.classifier.synthetic import documents


@pytest.mark.parametrize("method", ["auto", "nb-em"])
def test_a_compact_file_is_smaller_and_gives_the_same_answers(method, tmp_path):
    raw = documents([100] * 12, 1)[0]
    classifier = Classifier(method).fit(*documents([5] * 12, 0), raw=raw)
    classifier.save(tmp_path / "whole")
    classifier.save(tmp_path / "compact", compact=True)
    assert (tmp_path / "compact").stat().st_size < 0.5 * (tmp_path / "whole").stat().st_size
    opened = load(tmp_path / "compact")
    assert opened.predict_proba(raw) == pytest.approx(classifier.predict_proba(raw), abs=0.02)
    assert np.mean(opened.predict(raw) == classifier.predict(raw)) > 0.998


def test_a_compact_model_of_measurements_keeps_scales_of_any_size(tmp_path):
    y = np.arange(200) % 2
    X = (np.random.default_rng(0).normal(size=(200, 3)) + 2 * y[:, None]) * [1e-9, 1, 1e9]
    classifier = Classifier().fit(X, y)
    classifier.save(tmp_path / "compact", compact=True)
    assert load(tmp_path / "compact").predict_proba(X) == pytest.approx(classifier.predict_proba(X), abs=1e-3)

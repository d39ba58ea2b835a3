"""Every file and pickle that a release wrote opens, and answers as it did then."""

import json
import pickle
import pickletools
from pathlib import Path

import numpy as np
import pytest

import fewlabel
from fewlabel import CRF, Classifier, ModelFileError, Tagger
from tests.language import sample

RELEASED = Path(__file__).parent / "released"
MODELS = sorted(path for path in RELEASED.glob("*/*") if path.suffix != ".json")


def check_answers(model, path):
    recorded = json.loads((path.parent / "answers.json").read_text(encoding="utf-8"))[f"{path.stem}.fewlabel"]
    if isinstance(model, Classifier):
        assert model.predict_proba(recorded["texts"]) == pytest.approx(np.array(recorded["probabilities"]), abs=1e-4)
    elif isinstance(model, CRF):
        assert model.predict(recorded["dicts"]) == recorded["tags"]
    else:
        assert model.predict(recorded["tokens"]) == recorded["tags"]
        for spans, expected in zip(model.predict_spans(recorded["texts"]), recorded["spans"], strict=True):
            assert [[span.start, span.end, span.label] for span in spans] == [span[:3] for span in expected]
            assert [span.confidence for span in spans] == pytest.approx([span[3] for span in expected], abs=1e-4)


def test_every_sample_is_found():
    assert len(MODELS) == 10


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_it_answers_as_recorded_also_once_saved_or_pickled_again(path, tmp_path):
    model = pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else fewlabel.load(path)
    model.save(tmp_path / "model")
    for copy in (model, fewlabel.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        check_answers(copy, path)
    if not isinstance(model, CRF):
        assert "Did the raw text help?" in fewlabel.report(model).html()


def fitted_models():
    sentences, tags = sample(20, seed=0)
    dicts = [[{"word": word} for word in row] for row in sentences]
    yield Tagger(templates=["U1:%x[-1,0]"], word_lists={"verbs": ["said"]}).fit(sentences, tags)
    yield Classifier().fit(["a b", "a c", "d e", "d f"], [0, 0, 1, 1], raw=["a e"])
    yield CRF(max_iterations=3).fit(dicts, tags, dicts, tags)


def test_a_new_pickle_names_only_its_public_class(tmp_path):
    for model in fitted_models():
        model.save(tmp_path / "model")
        for each in (model, fewlabel.load(tmp_path / "model")):
            names = [name for op, name, _ in pickletools.genops(pickle.dumps(each, 3)) if op.name == "GLOBAL"]
            ours = [name for name in names if name.startswith("fewlabel")]
            assert ours == [f"{type(model).__module__} {type(model).__name__}"]
    assert pickle.loads(pickle.dumps(model)).training_log_.last_iteration["scores"]["O"].f1 > 0


def test_a_later_releases_pickle_asks_for_an_upgrade(tagger):
    state = tagger.__getstate__()
    state["model_"]["version"] += 1
    with pytest.raises(ModelFileError, match="Upgrade fewlabel"):
        Tagger().__setstate__(state)


def test_saving_and_pickling_fit_nothing(tmp_path, monkeypatch):
    classifier = Classifier().fit(["a b", "a c", "d e", "d f"] * 2, [0, 0, 1, 1] * 2, raw=["a e", "d b"])
    monkeypatch.setattr("fewlabel.classifier.training._solve", lambda *_: pytest.fail("a fit began"))
    classifier.save(tmp_path / "model")
    assert fewlabel.report(pickle.loads(pickle.dumps(classifier))).as_dict()["held_out"]["without_raw"]

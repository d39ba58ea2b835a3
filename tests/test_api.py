"""Both tasks through the one interface, which gives what the estimators give."""

import pickle

import pytest

import fewlabel
from fewlabel import Classifier, InputError, Tagger, api
from tests.classifier.synthetic import documents
from tests.language import sample

SENTENCES, TAGS = sample(40, seed=0)
TEXTS, LABELS = documents([10] * 3, 0)
TAGGED = fewlabel.read([{"tokens": x, "tags": y} for x, y in zip(SENTENCES, TAGS, strict=True)])
CLASSIFIED = fewlabel.read([{"text": x, "label": y} for x, y in zip(TEXTS, LABELS, strict=True)])
CASES = [
    (TAGGED, Tagger, sample(300, seed=1)[0], "shift"),
    (CLASSIFIED, Classifier, documents([60] * 3, 1)[0], "templates"),
]


@pytest.mark.parametrize(("data", "estimator", "raw", "alien"), CASES, ids=["tagging", "classification"])
def test_each_step_agrees_with_the_estimator(data, estimator, raw, alien, tmp_path):
    saved = []
    api.save(api.fit(data, raw, random_state=3, checkpoint=saved.append), tmp_path / "ours")
    fitted = estimator(random_state=3).fit(data.X, data.y, raw=raw)
    fitted.save(tmp_path / "theirs")
    assert (tmp_path / "ours").read_bytes() == (tmp_path / "theirs").read_bytes()
    assert len(saved) == 1

    model = api.load(tmp_path / "ours")
    assert [answer.value for answer in api.predict(model, raw)] == list(fitted.predict(raw))
    assert list(api.predict(model, [])) == []
    scores = api.evaluate(model, data)
    assert scores.as_dict() == fitted.evaluate(data.X, data.y).as_dict()
    correct, predicted, gold = scores.item_counts.sum(axis=0)
    assert 2 * correct / (predicted + gold) == pytest.approx(fitted.score(data.X, data.y))
    assert str(scores).split()[:4] == ["precision", "recall", "F1", "gold"]
    assert api.suggest(model, raw, 5, exclude=data) == fitted.suggest(raw, 5, exclude=data.X)
    with pytest.raises(InputError, match=f"{alien} is for"):
        api.fit(data, **{alien: True})
    with pytest.raises(TypeError, match="colour"):
        api.fit(data, colour=True)


def test_a_pickle_of_format_2_finds_the_class_of_its_word_lists(tmp_path):
    Tagger(word_lists={"verbs": ["said"]}).fit(SENTENCES, TAGS).save(tmp_path / "model")
    word_list = fewlabel.load(tmp_path / "model").word_lists["verbs"]
    content = pickle.dumps(word_list, 0).replace(type(word_list).__module__.encode(), b"fewlabel.features.word_lists")
    assert pickle.loads(content).keys.tolist() == word_list.keys.tolist()

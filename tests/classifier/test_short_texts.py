"""Symbols, word pairs and character n-grams, and texts that give little evidence."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from fewlabel import Classifier, load, read
from fewlabel.text.terms import WORD, kinds_of
from tests.classifier.synthetic import documents

INPUTS = Path(__file__).parents[1] / "inputs" / "classes"
THINGS = ("the food", "this film", "my room", "our trip")


@pytest.mark.parametrize("name", ["emoticons", "turkish-capital-i"])
def test_a_saved_model_gives_the_expected_answers(name, tmp_path):
    data = read(INPUTS / name / "train.jsonl")
    Classifier().fit(data.X, data.y).save(tmp_path / "model")
    expected = [json.loads(line) for line in (INPUTS / name / "expected.jsonl").read_text("utf-8").splitlines()]
    answers = load(tmp_path / "model").predict([row["text"] for row in expected])
    assert answers.tolist() == [row["label"] for row in expected]


def test_languages_that_differ_in_a_symbol():
    labels = ["C++", "C#", "C"] * 3
    texts = [f"{verb} {name} today" for verb in ("learning", "teaching", "debugging") for name in labels[:3]]
    assert Classifier().fit(texts, labels).predict(["I like C++", "I like C#"]).tolist() == ["C++", "C#"]


def test_negation():
    phrases = {"good": "yes", "bad": "no", "not good": "no", "not bad": "yes"}
    texts, labels = zip(*((f"{t} was {p}", phrases[p]) for t, p in itertools.product(THINGS, phrases)), strict=True)
    answers = Classifier().fit(texts, labels).predict([f"it was {phrase}" for phrase in phrases])
    assert answers.tolist() == list(phrases.values())


def test_misspelt_words_keep_what_the_raw_text_taught():
    model = Classifier().fit(*documents([15] * 4, 0), raw=documents([300] * 4, 1)[0])
    texts, labels = documents([100] * 4, 2)
    misspelt = [" ".join(word[:-1] for word in text.split()) for text in texts]
    assert model.score(misspelt, labels) > Classifier().fit(*documents([15] * 4, 0)).score(texts, labels)


@pytest.mark.parametrize("n_raw", [0, 200])
def test_confidence_grows_with_the_evidence(n_raw):
    texts, labels = documents([15] * 8, 0, on_topic=0.4, length=12)
    model = Classifier().fit(texts, labels, raw=documents([n_raw] * 8, 1, on_topic=0.4, length=12)[0] or None)
    common_word = max(set(words := " ".join(texts).split()), key=words.count)
    junk = ["", "N/A", "a", "Je voudrais savoir quel temps il fera", f"{common_word} " + "0 " * 20]
    assert model.predict_proba(junk).max() < 0.4
    assert model.predict_proba([""])[0] == pytest.approx(1 / 8, abs=0.05)
    plain, diluted = model.model_.text_scores([texts[0], texts[0] + " 0" * 40], 1).std(axis=1)
    assert diluted < 0.6 * plain


def test_the_published_systems_and_long_texts_in_many_classes_use_only_words():
    texts, labels = documents([3] * 6, 0)
    published = Classifier("mhle").fit([f"{text} :)" for text in texts], labels, raw=texts)
    assert (kinds_of(published.model_.terms) == WORD).all()
    assert np.array_equal(published.model_.weights, Classifier("mhle").fit(texts, labels, raw=texts).model_.weights)
    assert not any(Classifier().fit(*documents([3] * 6, 0, length=200)).model_.vocabulary.rules[:3])


def test_a_model_of_an_older_format_does_not_normalise():
    old = load(Path(__file__).parents[1] / "released" / "format-2" / "classifier.fewlabel").model_.vocabulary
    assert old.locate("Straße")[0] == "Straße"
    assert not any(old.rules)

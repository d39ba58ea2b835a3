"""Records of long fields, which only their order tells apart."""

import itertools
import random

import numpy as np
import pytest

import fewlabel
from fewlabel import Tagger
from fewlabel.chain.decoding import narrow
from fewlabel.tagger import training
from fewlabel.text.schemes import learn_scheme
from tests.language import NAMES, sample


def records(n, seed, kinds=("author", "title", "journal", "place")):
    rng, texts, spans = random.Random(seed), [], []
    for _ in range(n):
        fields = [" ".join(rng.choices(NAMES["PER"], k=rng.randint(5, 9))) for _ in kinds]
        starts = itertools.accumulate((len(field) + 2 for field in fields), initial=0)
        texts.append(". ".join(fields) + ".")
        spans.append([(at, at + len(field), kind) for at, field, kind in zip(starts, fields, kinds, strict=False)])
    return texts, spans


TRAIN, TEST = records(30, 0), records(30, 1)


@pytest.fixture(scope="module")
def fitted():
    return Tagger().fit(*TRAIN)


def test_the_order_of_fields_is_learnt_across_the_marks_between_them(fitted, monkeypatch, tmp_path):
    fitted.save(tmp_path / "model")
    assert fewlabel.load(tmp_path / "model").score(*TEST) == 1
    assert fitted.model_.context_weight == 0
    assert sorted({tag[:2] for tag in fitted.classes_}) == ["B-", "I-", "O"]
    monkeypatch.setattr(training, "_SHORT_FIELD", 100)
    assert Tagger().fit(*TRAIN).score(*TEST) < 0.8


def test_prose_is_not_taken_for_records():
    assert not Tagger().fit(*sample(50, seed=0)).model_.scheme.has_gaps


def test_each_sequence_of_tags_has_one_sequence_of_labels():
    tags = ["O", "B-a", "I-a", "B-b"]
    scheme = learn_scheme(tags, np.array([1, 2, 2, 0, 1, 3]), np.array([0, 6]))[0].with_gaps()
    for row in itertools.product(tags, repeat=5):
        possible = np.array(row)[:, None] == np.array(scheme.written)
        is_legal = all(tag != "I-a" or before[2:] == "a" for before, tag in itertools.pairwise(("O", *row)))
        assert (narrow(possible, np.array([0, 5]), scheme.allowed) is None) == is_legal
        assert not is_legal or (possible.sum(axis=1) == 1).all()


def test_the_n_best_are_distinct_and_add_up_to_the_marginals(fitted):
    tokens = [["Ada", ".", "Bo"]]
    (ranking,), (marginals,) = fitted.predict_nbest(tokens, 1000), fitted.predict_marginals(tokens)
    assert len({tuple(tags) for tags, _ in ranking}) == len(ranking)
    assert sum(p for tags, p in ranking if tags[1] == "O") == pytest.approx(marginals[1]["O"], abs=1e-4)


def test_records_take_raw_text_unknown_tags_and_a_new_field():
    tagger = Tagger(warm_start=True).fit(*TRAIN, raw=records(100, 2)[0])
    assert tagger.score(*TEST) > 0.95
    longer = ("author", "title", "journal", "place", "note")
    assert tagger.fit(*records(30, 3, longer)).score(*records(20, 4, longer)) > 0.9

    data = fewlabel.read([{"text": text, "label": [*map(list, row)]} for text, row in zip(*TRAIN, strict=True)])
    y = [[None if i % 7 == k % 7 else tag for i, tag in enumerate(tags)] for k, tags in enumerate(data.y)]
    assert Tagger().fit(data.X, y).score(*TEST) > 0.9

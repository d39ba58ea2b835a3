"""Texts with spans, in and out. The oracle compares sets of `(start, end, label)` from `predict_spans`."""

import json
import random

import pandas as pd
import pytest
from sklearn.model_selection import cross_val_predict, cross_val_score

import fewlabel
from fewlabel import InputError, Span, Tagger
from fewlabel.io.labelled.data import LabelledData
from fewlabel.metrics.diagnostics import Diagnostics
from fewlabel.tagger import training
from fewlabel.tagger.learning.holdout import splits_of
from tests.language import as_columns, documents, sample

TEXTS, SPANS = documents(40, seed=1)


@pytest.fixture(scope="module")
def fitted():
    return Tagger().fit(TEXTS, SPANS)


def counts(tagger, texts, spans):
    found = {(i, s.start, s.end, s.label) for i, row in enumerate(tagger.predict_spans(texts)) for s in row}
    gold = {(i, *span) for i, row in enumerate(spans) for span in row}
    return len(found & gold), len(found), len(gold)


def spoilt(texts, spans, seed):
    """With spans that overlap, repeat, end inside words, cover nothing, or run over several sentences."""
    rng = random.Random(seed)
    rows = []
    for text, row in zip(texts, spans, strict=True):
        extra = [(*sorted(rng.choices(range(len(text) + 1), k=2)), rng.choice(["PER", "NEW"])) for _ in range(2)]
        rows.append([*((start, end - rng.choice([0, 0, 1]), kind) for start, end, kind in row), *extra, row[0]])
    return [*texts, " ", "<br>"], [*rows, [(0, 1, "PER")], [(0, 4, "LOC")]]


def as_jsonl(path, texts, spans):
    path.write_text("\n".join(json.dumps({"text": text, "label": row}) for text, row in zip(texts, spans, strict=True)))
    return path


@pytest.mark.parametrize("seed", range(5))
def test_scores_count_exactly_what_is_predicted(fitted, seed):
    texts, spans = spoilt(*documents(20, seed=10 + seed), seed)
    correct, predicted, gold = counts(fitted, texts, spans)
    overall = fitted.evaluate(texts, spans).overall
    assert (overall.correct, overall.predicted, overall.gold) == (correct, predicted, gold)
    assert 0 < correct < gold
    assert fitted.score(texts, spans) == 2 * correct / (predicted + gold)


def test_dev_report_and_compare_score_as_evaluate_does():
    dev = spoilt(*documents(30, seed=2), 0)
    tagger = Tagger().fit(TEXTS, SPANS, dev=dev)
    correct, predicted, gold = counts(tagger, *dev)
    assert tagger.summary_.without_raw == pytest.approx(2 * correct / (predicted + gold))
    assert f"{100 * tagger.score(*dev):.1f}" in fewlabel.report(tagger, dev).html()
    comparison = fewlabel.compare(TEXTS, SPANS, test=dev, methods=["auto"], curves=False)
    assert f"{100 * Tagger().fit(TEXTS, SPANS).score(*dev):.1f}" in comparison.html()


def test_held_out_scores_count_the_spans_as_they_were_given():
    texts, spans = spoilt(TEXTS, SPANS, 0)
    raw, n_gold = documents(100, seed=9)[0], sum(len(set(row)) for row in spans)
    held_out = Diagnostics.unpacked(Tagger().fit(texts, spans, raw=raw).model_.diagnostics).held_out
    assert held_out.without_raw.counts[:, 2].sum() == n_gold
    points = fewlabel.compare(texts, spans, methods=["auto"], curves=False).as_dict()["methods"]
    assert points[0]["score"]["value"] < 0.7 < Tagger().fit(TEXTS[10:], SPANS[10:]).score(TEXTS[:10], SPANS[:10])


def test_a_model_of_plain_tags_is_scored_on_its_spans_too():
    tagger = Tagger().fit([["a", "dog", "ran"]] * 3, [["DET", "NOUN", "VERB"]] * 3)
    spans = [[(0, 1, "DET"), (2, 5, "VERB"), (6, 9, "VERB")]]
    assert tagger.score(["a dog ran"], spans) == pytest.approx(2 / 3)


def test_every_form_of_span_trains_the_same_model(fitted, tmp_path):
    as_dicts = [[{"start": start, "end": end, "label": kind} for start, end, kind in row] for row in SPANS]
    as_spans = [[Span(start, end, "", kind, 1.0) for start, end, kind in row] for row in SPANS]
    data = fewlabel.read(as_jsonl(tmp_path / "data.jsonl", TEXTS, SPANS))
    assert (data.texts, data.spans) == (TEXTS, SPANS)
    new = documents(10, seed=3)[0]
    for pair in ((iter(TEXTS), as_dicts), (pd.Series(TEXTS, index=range(5, 45)), as_spans), (data.X, data.y)):
        assert Tagger().fit(*pair).predict_spans(new) == fitted.predict_spans(new)


def test_a_test_file_is_cut_by_the_model_and_not_by_its_own_spans(fitted, tmp_path):
    texts, spans = [f"we flew to Oslo{n}." for n in range(20)], [[(11, 15, "LOC")]] * 20
    data = fewlabel.read(as_jsonl(tmp_path / "data.jsonl", texts, spans))
    assert data.X[0][3] == "Oslo"
    assert fitted.evaluate(data).overall.correct == counts(fitted, texts, spans)[0] == 0


def test_a_column_file_has_texts_and_spans_too(tmp_path):
    first, second = as_columns([["Ada", "King", "left"], ["Bye"]], [["B-P", "I-P", "O"], ["O"]]), "Oslo B-L\n"
    (path := tmp_path / "data.conll").write_text(f"-DOCSTART- O\n\n{first}-DOCSTART- O\n\n{second}")
    data = fewlabel.read(path)
    assert (data.texts, data.spans) == (["Ada King left\nBye", "Oslo"], [[(0, 8, "P")], [(0, 4, "L")]])


def test_scikit_learn_cross_validates_texts_and_token_lists():
    answers = cross_val_predict(Tagger(), TEXTS, SPANS, cv=2).tolist()
    assert answers[:20] == Tagger().fit(TEXTS[20:], SPANS[20:]).predict_spans(TEXTS[:20])
    assert cross_val_score(Tagger(), TEXTS, SPANS, cv=2).min() > 0.5
    X, y = sample(40, seed=0)
    assert cross_val_predict(Tagger(), X, y, cv=2, n_jobs=2)[:20].tolist() == Tagger().fit(X[20:], y[20:]).predict(
        X[:20]
    )


def test_a_warm_start_takes_texts():
    tagger, test = Tagger(warm_start=True).fit(TEXTS[:5], SPANS[:5]), documents(30, seed=4)
    before = tagger.score(*test)
    assert tagger.fit(TEXTS[5:], SPANS[5:]).score(*test) > before
    assert tagger.fit(TEXTS, SPANS).predict_spans(test[0]) == Tagger().fit(TEXTS, SPANS).predict_spans(test[0])


def test_folds_keep_documents_whole_and_train_on_no_copy():
    examples = training.cut(LabelledData.of(([f"{text}\n\ngood day ." for text in TEXTS], SPANS), "X"), "auto")
    X, splits = examples.labelled.X, splits_of(examples.tagged)
    assert sorted(i for split in splits for i in split.held_out.origins) == list(range(len(X)))
    for split in splits:
        held_out, trained = [X[i] for i in split.held_out.origins], [X[i] for i in split.training]
        assert {row.document for row in held_out}.isdisjoint(row.document for row in trained)
        assert not any(row in trained for row in held_out)


def test_one_long_document_can_still_be_held_out():
    texts, spans = documents(1, seed=5, n_sentences=100)
    assert len(splits_of(training.cut(LabelledData.of((texts, spans), "X"), "auto").tagged)) == 5


@pytest.mark.parametrize(
    ("texts", "spans", "message"),
    [
        (["Ada"], [[(0, 4, "P")]], r"y\[0\]\[0\]: the span 0-4 does not lie in its text, which has 3"),
        (["Ada"], [[(-1, 2, "P")]], "does not lie in its text"),
        (["Ada"], [[(2, 1, "P")]], "does not lie in its text"),
        ({"Ada": 1}, [[]], "X is a dict"),
        ("Ada", [[]], "Pass a list"),
        (["Ada", None], [[], []], r"X\[1\] is None"),
        (["Ada", "Bo"], [[]], "2 texts, but y has 1"),
        (["Ada"], [(0, 3, "P")], r"y\[0\]\[0\] is 0"),
        (["Ada"], [[{"start": 0, "end": 3}]], "has the label None"),
        (["Ada"], ["P"], "a list of spans"),
        ([" "], [[]], "holds no words"),
    ],
)
def test_bad_texts_and_spans_are_named(fitted, texts, spans, message):
    for call in (Tagger().fit, fitted.evaluate):
        with pytest.raises(InputError, match=message):
            call(texts, spans)


def test_a_dict_is_not_taken_for_its_keys(fitted):
    for call in (fitted.predict, fitted.predict_spans):
        with pytest.raises(InputError, match="is a dict"):
            call({"text": "we flew to Oslo ."})

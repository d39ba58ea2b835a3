import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

from fewlabel import Classifier, Tagger, api, load
from fewlabel.errors import InputError
from tests.classifier.tickets import with_columns, with_label_sets, with_noise

X, Y = with_columns(60, 0, "channel")
TEST, GOLD = with_columns(150, 1, "channel")


def polars(frame):
    return pl.DataFrame(frame.to_dict("list"))


@pytest.fixture(scope="module")
def fitted():
    return Classifier().fit(X, Y, raw=TEST)


@pytest.mark.parametrize("decider", ["subject", "body", "channel", "amount"])
def test_the_column_that_decides_is_found(decider):
    classifier = Classifier().fit(*with_columns(90, 0, decider), raw=with_columns(200, 2, decider)[0])
    assert classifier.score(*with_columns(200, 1, decider)) > 0.9


def test_useless_columns_cost_little():
    (texts, y), (test, gold) = with_noise(60, 0), with_noise(600, 1)
    frames = (with_columns(len(part), 5, None)[0].assign(body=part).drop(columns="subject") for part in (texts, test))
    alone = Classifier().fit(texts, y).score(test, gold)
    assert Classifier().fit(next(frames), y).score(next(frames), gold) > alone - 0.04


def test_columns_are_found_by_name_in_any_frame(fitted):
    expected = fitted.predict_proba(TEST)
    shuffled = TEST[TEST.columns[::-1]].rename(columns=str.upper).assign(other="x")
    for frame in (shuffled, polars(TEST), polars(TEST).lazy(), TEST.astype(str), TEST.to_dict("records")):
        assert np.array_equal(fitted.predict_proba(frame), expected)
    assert np.array_equal(Classifier().fit(polars(X), Y, raw=polars(TEST)).predict_proba(TEST), expected)
    assert [answer.value for answer in api.predict(fitted.model_, TEST.to_dict("records"))] == GOLD
    with pytest.raises(InputError, match="without 'channel'"):
        fitted.predict(TEST.drop(columns="channel"))
    with pytest.raises(InputError, match="reads the columns 'subject'"):
        fitted.predict(["a plain text"])


def test_missing_and_new_values(fitted):
    odd = pd.DataFrame(
        {"subject": [None, "x"], "body": ["", None], "channel": ["Telegraph ", "new"], "amount": [np.nan, -1]}
    )
    found = fitted.predict_proba(odd)
    assert fitted.predict(odd)[0] == "delivery"
    assert found[1].max() < 0.7 < found[0].max()


def test_a_raw_file_is_read_by_the_same_columns(fitted, tmp_path):
    TEST.to_csv(tmp_path / "raw.csv")
    assert np.array_equal(
        Classifier().fit(X, Y, raw=tmp_path / "raw.csv").predict_proba(TEST), fitted.predict_proba(TEST)
    )


def test_dev_and_validation_see_the_columns(fitted):
    assert Classifier().fit(X, Y, dev=(polars(TEST), GOLD)).score(TEST, GOLD) > 0.95
    assert Classifier().validate(X, Y, raw=TEST).with_raw.mean() > 0.9
    assert all(fitted.predict(TEST, precision=0.8) == GOLD) or None in fitted.predict(TEST, precision=0.8)


def test_several_labels_and_columns_together():
    def data(n, seed):
        (texts, y), channels = with_label_sets(n, seed), np.random.default_rng(seed).choice(["web", "phone"], n)
        y = [labels + ["urgent"] * (channel == "phone") for labels, channel in zip(y, channels.tolist(), strict=True)]
        return pd.DataFrame({"text": texts, "channel": channels}), y

    assert Classifier().fit(*data(100, 0)).score(*data(200, 1)) > 0.95


def test_a_saved_model_answers_alike_and_spells_no_category(fitted, tmp_path):
    fitted.save(tmp_path / "model")
    assert np.array_equal(load(tmp_path / "model").predict_proba(TEST), fitted.predict_proba(TEST))
    for content in ((tmp_path / "model").read_bytes(), pickle.dumps(fitted)):
        assert b"channel" in content
        assert not any(word.encode() in content for word in ("pigeon", "telegraph", "semaphore"))


def test_suggestions_are_rows_of_the_frame(fitted):
    chosen = fitted.suggest(pd.concat([X, TEST], ignore_index=True), 5, exclude=X)
    assert (chosen.shape, chosen.index.min() >= len(X)) == ((5, 4), True)
    assert fitted.suggest(polars(TEST), 5)["body"].to_list() == fitted.suggest(TEST, 5)["body"].tolist()


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_of_raw_text_is_never_ignored(frame):
    (texts, y), raw = with_noise(30, 0), with_noise(200, 1)[0]
    expected = Classifier().fit(texts, y, raw=raw).predict_proba(raw)
    assert np.array_equal(Classifier().fit(texts, y, raw=frame({"text": raw})).predict_proba(raw), expected)
    assert np.array_equal(Classifier().fit(frame({"a": texts}), y, raw=raw).predict_proba(raw), expected)
    with pytest.raises(InputError, match="table"):
        Classifier().fit(texts, y, raw=frame({"text": raw, "other": raw}))
    with pytest.raises(InputError, match="table"):
        Tagger().fit([["Ada"], ["ran"]], [["B-PER"], ["O"]], raw=frame({"text": raw, "other": raw}))


def test_a_published_method_is_refused_by_name():
    with pytest.raises(InputError, match=r"'nb' .* several columns"):
        Classifier("nb").fit(X, Y)


@pytest.mark.parametrize(
    ("y", "is_warned"),
    [([0, 1, -1, -1, -1], True), ([0, 1, 2, -1, -1], True), ([0, 1, 1, -1, -1], False), ([1, -1, -1, -1, -1], False)],
)
def test_minus_one_is_a_class_but_may_be_a_slip(caplog, y, is_warned):
    assert -1 in Classifier().fit(with_noise(5, 0)[0], y).classes_
    assert ("raw=" in caplog.text) == is_warned

import copy
import dataclasses

import pytest

import fewlabel
from fewlabel import InputError, Tagger
from tests.language import sample

OLD, NEW, TEST = sample(80, seed=1), sample(40, seed=8), sample(300, seed=9)
BOTH = OLD[0] + NEW[0], OLD[1] + NEW[1]


def warm(tagger):
    return copy.deepcopy(tagger).set_params(warm_start=True)


def with_days(sentences, tags):
    rows = zip(sentences, tags, strict=True)
    return sentences, [["B-DAY" if w in ("today", "yesterday") else t for w, t in zip(*r, strict=True)] for r in rows]


def never_read():
    pytest.fail("the raw text was read")
    yield


@pytest.mark.parametrize("data", [BOTH, NEW], ids=["all sentences", "only the new ones"])
def test_what_raw_text_taught_is_kept(tagger, data, tmp_path):
    retrained = warm(tagger).fit(*data, raw=never_read())
    assert retrained.score(*TEST) > max(tagger.score(*TEST) - 0.02, Tagger().fit(*BOTH).score(*TEST) + 0.1)
    tagger.save(tmp_path / "model")
    from_file = fewlabel.load(tmp_path / "model").set_params(warm_start=True).fit(*data)
    assert from_file.predict_marginals(TEST[0]) == retrained.predict_marginals(TEST[0])
    assert warm(from_file).fit(*BOTH).score(*TEST) > retrained.score(*TEST) - 0.03


@pytest.mark.parametrize("data", [BOTH, NEW], ids=["all sentences", "only the new ones"])
def test_a_type_can_be_added(tagger, data):
    retrained = warm(tagger).fit(*with_days(*data))
    result = retrained.evaluate(*with_days(*TEST))
    assert result.types["DAY"].f1 > 0.9 and result.score > tagger.score(*TEST) - 0.05
    assert warm(retrained).fit(*with_days(*BOTH)).score(*with_days(*TEST)) > tagger.score(*TEST) - 0.03


def test_new_sentences_that_lack_a_type_do_not_erase_it(tagger):
    rows = [row for row in zip(*NEW, strict=True) if "B-ORG" not in row[1]]
    retrained = warm(tagger).fit(*zip(*rows, strict=True))
    assert retrained.evaluate(*TEST).types["ORG"].f1 > tagger.evaluate(*TEST).types["ORG"].f1 - 0.1


def test_without_raw_text_it_is_a_fresh_fit():
    retrained = Tagger(warm_start=True).fit(*OLD).fit(*BOTH)
    assert retrained.predict_marginals(TEST[0]) == Tagger().fit(*BOTH).predict_marginals(TEST[0])


def test_a_plain_fit_starts_afresh(tagger):
    assert copy.deepcopy(tagger).fit(*BOTH).predict(TEST[0]) == Tagger().fit(*BOTH).predict(TEST[0])


def test_word_features_that_were_left_out_get_another_chance():
    few = [row[:3] for row in OLD]
    first = Tagger(warm_start=True).fit(*few, raw=sample(6000, seed=2)[0])
    assert first.summary_.stage == "labels only"
    assert warm(first).fit(*BOTH).summary_.stage == "word features"


def test_a_model_of_format_1_has_only_its_weights_to_go_on_from(tagger):
    old = warm(tagger)
    old.model_ = dataclasses.replace(old.model_, warm_state=None)
    assert old.fit(*BOTH).score(*TEST) > tagger.score(*TEST) - 0.02


def test_a_compact_model_is_small_and_only_predicts(tagger, tmp_path):
    tagger.save(tmp_path / "whole")
    tagger.save(tmp_path / "compact", compact=True)
    compact = fewlabel.load(tmp_path / "compact")
    assert (tmp_path / "compact").stat().st_size < (tmp_path / "whole").stat().st_size / 3
    assert compact.score(*TEST) == pytest.approx(tagger.score(*TEST), abs=0.01)
    with pytest.raises(InputError, match="only predicts"):
        compact.set_params(warm_start=True).fit(*BOTH)


def test_dev_data_is_scored(tagger, caplog):
    retrained = warm(tagger).fit(*BOTH, dev=TEST)
    assert f"scores {100 * retrained.score(*TEST):.1f} on it" in caplog.text

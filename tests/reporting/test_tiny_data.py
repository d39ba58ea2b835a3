"""Whatever little data a model can be trained on gets a page, or a message."""

import json
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from fewlabel import Classifier, InputError, Tagger, compare, report
from tests.pages import Parsed

WORDS = st.sampled_from(["a", "B", "the", "c", "!", "東", "<i>", "1"])
SENTENCES = st.lists(st.lists(WORDS, min_size=1, max_size=3), max_size=9)
TEXTS = SENTENCES.map(lambda rows: [" ".join(row) for row in rows])


def tagged(tags):
    rows = st.lists(st.lists(st.tuples(WORDS, st.sampled_from(tags)), min_size=1, max_size=3), min_size=1, max_size=12)
    return rows.map(lambda rows: [[[pair[i] for pair in row] for row in rows] for i in (0, 1)])


def check(make):
    with suppress(InputError):
        page = make()
        assert "nan" not in Parsed(page.html()).text.split()
        assert "nan" not in str(page).split()
        json.dumps(page.as_dict(), allow_nan=False)


@settings(max_examples=12)
@given(st.data(), st.sampled_from([["O", "B-X", "I-X", "B-Y"], ["O", "B-X", None], ["N", "V"], ["O"]]), SENTENCES)
def test_taggers(data, tags, raw):
    labelled, test = data.draw(tagged(tags)), data.draw(st.none() | tagged(tags))
    check(lambda: report(Tagger().fit(*labelled, raw=raw), test))
    check(lambda: compare(*labelled, raw, test=test, folds=None if test else 1))


@settings(max_examples=12)
@given(st.data(), TEXTS, TEXTS, TEXTS)
def test_classifiers(data, texts, test_texts, raw):
    labels, test_labels = ([data.draw(st.sampled_from("xyz")) for _ in part] for part in (texts, test_texts))
    test = (test_texts, test_labels) if test_texts else None
    check(lambda: report(Classifier().fit(texts, labels, raw=raw), test))
    check(lambda: compare(texts, labels, raw, test=test, folds=None if test else 1))

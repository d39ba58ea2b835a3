"""Whatever little data a model can be trained on gets a page, or a message."""

import json
import re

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


def check(page):
    assert "nan" not in Parsed(page.html()).text.split()
    assert "nan" not in str(page).split()
    json.dumps(page.as_dict(), allow_nan=False)


def check_pages(estimator, labelled, raw, test):
    """A page may be refused only for one of these reasons. Returns how many pages there were."""
    refusals = {
        "fit": "tag in y is unknown|No token is tagged O|only one class|no document|no words|has a label|same labels",
        "report": "Every tag in y is unknown|Cannot score against|none of the model's",
        "compare": "No label can be held out|in the test data too|have no words",
    }
    n_pages, step = 0, "fit"
    try:
        model, step = estimator.fit(*labelled, raw=raw), "report"
        check(report(model, test))
        n_pages, step = 1, "compare"
        check(compare(*labelled, raw, test=test, folds=None if test else 1))
        n_pages = 2
    except InputError as error:
        assert re.search(refusals[step], str(error)), f"{step}: {error}"
    return n_pages


@settings(max_examples=12)
@given(st.data(), st.sampled_from([["O", "B-X", "I-X", "B-Y"], ["O", "B-X", None], ["N", "V"], ["O"]]), SENTENCES)
def test_taggers(data, tags, raw):
    check_pages(Tagger(), data.draw(tagged(tags)), raw, data.draw(st.none() | tagged(tags)))


@settings(max_examples=12)
@given(st.data(), TEXTS, TEXTS, TEXTS)
def test_classifiers(data, texts, test_texts, raw):
    labels, test_labels = ([data.draw(st.sampled_from("xyz")) for _ in part] for part in (texts, test_texts))
    check_pages(Classifier(), (texts, labels), raw, (test_texts, test_labels) if test_texts else None)


@settings(max_examples=12)
@given(st.data(), TEXTS, TEXTS, TEXTS)
def test_classifiers_with_several_labels(data, texts, test_texts, raw):
    sets = st.lists(st.sampled_from("xyz"), unique=True)
    labels, test_labels = ([data.draw(sets) for _ in part] for part in (texts, test_texts))
    check_pages(Classifier(), (texts, labels), raw, (test_texts, test_labels) if test_texts else None)


def test_the_least_data_that_can_be_held_out_gets_both_pages():
    assert check_pages(Tagger(), ([["a", "B"], ["c"]], [["O", "B-X"], ["O"]]), [["the"]], None) == 2
    assert check_pages(Classifier(), (["cat", "cat dog", "owl", "owl dog"], [*"xxyy"]), ["cat owl"], None) == 2

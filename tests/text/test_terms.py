import random
from collections import Counter

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from fewlabel.classifier.weighting import tf_idf
from fewlabel.text import terms
from fewlabel.text.term_counts import Vocabulary, count_all
from fewlabel.text.terms import keys_of, located_terms

UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}😀]"


def expected_terms(text):
    found = []
    for alone, word in regex.findall(rf"({UNSPACED}+)|((?:(?!{UNSPACED})[\p{{L}}\p{{M}}\d])+)", text.lower()):
        found += [word] if word else [*alone, *(alone[i : i + 2] for i in range(len(alone) - 1))]
    return found


def test_counts_match_a_regular_expression_on_random_text(monkeypatch):
    monkeypatch.setattr(terms, "_BATCH_CHARACTERS", 100)
    choose = random.Random(0)
    alphabet = [*"aAbÉé1дД日本のกข😀  ,'\n\0", "कि"]
    texts = ["".join(choose.choices(alphabet, k=choose.randrange(30))) for _ in range(400)]
    counted = [Counter(expected_terms(text)) for text in texts]
    names = sorted(set().union(*counted))
    expected = np.array([[counts[name] for name in names] for counts in counted])
    rows, keys = count_all(texts, 2)
    assert sorted(rows.to_scipy().toarray().T.tolist()) == sorted(expected.T.tolist())
    assert (Vocabulary(keys[5:]).count(texts).to_scipy() != rows.to_scipy()[:, 5:]).nnz == 0


@pytest.mark.parametrize(
    ("text", "same"),
    [("ＡＢＣ１ ｶﾀｶﾅ", "abc1 カタカナ"), ("cafe\u0301", "CAFÉ"), ("ΟΔΟΣ", "οδος"), ("it’s\r\n", "it s")],
)
def test_spellings_of_the_same_terms(text, same):
    assert keys_of([text])[0].tolist() == keys_of([same])[0].tolist()


def test_keys_are_those_of_stored_models():
    assert keys_of(["Word 日本"])[0].tolist() == [
        0xEEB929F572BF2D2F,
        0xC8BA551439EF71F7,
        0xB551DC141AE1EB50,
        0xFF2CD48574513035,
    ]


def test_tf_idf_is_scikit_learns():
    texts = ["aa bb bb cc", "bb cc cc cc dd", "", "aa " * 50]
    rows, _ = count_all(texts, 1)
    expected = TfidfVectorizer(sublinear_tf=True).fit_transform(texts).toarray()
    assert tf_idf(rows, binary=False)(rows).to_scipy().toarray() == pytest.approx(expected, abs=1e-6)


@given(st.text("aB1 \n.ßΣςé\u0301\u3099か東京ｶก\u0e31😀\u200d", max_size=30))
def test_a_located_term_is_spelt_by_its_extent(text):
    text, keys, extents = located_terms(text)
    assert len(keys) == len(extents)
    for key, (begin, end) in zip(keys, extents, strict=True):
        if not regex.match(r"[\p{M}\u200d]", text[begin]):  # alone, a combining mark is a word
            assert key in keys_of([text[begin:end]])[0]

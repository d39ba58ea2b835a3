import random
from collections import Counter

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from fewlabel.classifier.weighting import tf_idf
from fewlabel.text import terms
from fewlabel.text.term_counts import UNKNOWN, Vocabulary, count_all, counted_batches, merged
from fewlabel.text.terms import NGRAM, PAIR, SYMBOL, WORD, TermRules, Terms, keys_of, kinds_of, ngrams_of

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
    [
        ("ＡＢＣ１ ｶﾀｶﾅ", "abc1 カタカナ"),
        ("cafe\u0301", "CAFÉ"),
        ("ΟΔΟΣ", "οδος"),
        ("IŞIK İPTAL", "ışık iptal"),
        ("it’s\r\n", "it s"),
    ],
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


EVERYTHING = TermRules(symbols=True, pairs=True, spellings=True)


def counted(texts):
    return merged(list(counted_batches(texts, 1, EVERYTHING)), 1)


def vocabulary_of(texts):
    _, keys, spellings = counted(texts)
    return Vocabulary(np.concatenate([keys, [UNKNOWN], np.unique(ngrams_of(spellings)[0])]))


def test_symbols_pairs_and_ngrams_match_a_regular_expression_on_random_text():
    choose = random.Random(1)
    texts = ["".join(choose.choices("aAbé1  :)+", k=choose.randrange(20))) for _ in range(300)]
    tokens = [regex.findall(r"\w+|[^\w\s]+", text.lower()) for text in texts]
    bags = [Counter([*row, *zip(["^", *row], row, strict=False)]) for row in tokens]
    names = list(set().union(*bags))
    rows, keys, spellings = counted(texts)
    assert sorted(rows.to_scipy().toarray().T.tolist()) == sorted([bag[name] for bag in bags] for name in names)
    spelt = [name for name in names if isinstance(name, str)]
    n_words = sum(name.isalnum() for name in spelt)
    assert np.bincount(kinds_of(keys)).tolist() == [n_words, len(spelt) - n_words, len(names) - len(spelt)]
    cut = CountVectorizer(analyzer="char", ngram_range=(2, 5)).build_analyzer()
    ngrams = Counter(ngram for name in spelt for ngram in cut(f" {name} "))
    assert sorted(Counter(ngrams_of(spellings)[0].tolist()).values()) == sorted(ngrams.values())


def test_keys_of_symbols_pairs_and_ngrams_are_those_of_stored_models():
    _, keys, spellings = counted([":)"])
    assert [*keys.tolist(), ngrams_of(spellings)[0][0]] == [0x46C6CE9FBB1B87DB, 0x350EC1D497D7EE00, 0x1E7E6A85B3EF91C2]


def test_an_unknown_word_counts_as_its_known_ngrams():
    vocabulary = vocabulary_of(["cat"])
    row = vocabulary.count(["cat cap xyz"])
    found = Counter(kinds_of(vocabulary.keys[row.columns.repeat(row.values.astype(int))]).tolist())
    assert found == {WORD: 1, SYMBOL: 2, PAIR: 1, NGRAM: len([" c", "ca", " ca"])}  # UNKNOWN is a symbol


def test_a_vocabulary_without_symbols_does_not_count_them_as_unknown():
    vocabulary = vocabulary_of(["cat"])
    for rows in (vocabulary.count(["cat!"]), vocabulary.recount(counted(["cat!"]))):
        assert UNKNOWN not in vocabulary.keys[rows.columns]


@given(st.lists(st.text("aB1 \n.:ßΣςé\u0301\u3099か東京ｶก\u0e31😀\u200d", max_size=30), min_size=2, max_size=4))
def test_counting_recounting_and_locating_agree(texts):
    vocabulary = vocabulary_of([texts[0], "!"])  # one without symbols pairs words across them
    rows = vocabulary.count(texts).to_scipy().toarray()
    assert (vocabulary.recount(counted(texts)).to_scipy().toarray() == rows).all()
    text, columns, extents = vocabulary.locate(texts[1])
    assert (np.bincount(columns, minlength=rows.shape[1]) == rows[1]).all()
    for key, (begin, end) in zip(vocabulary.keys[columns], extents, strict=True):
        is_spelt = key != UNKNOWN and kinds_of(key) != NGRAM
        if is_spelt and not regex.search(r"[\p{M}\u200d]", text):  # alone, a combining mark is a word
            assert key in Terms([text[begin:end]], EVERYTHING).keys

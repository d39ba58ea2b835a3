import itertools
import random
import re

import numpy as np

from fewlabel.text.duplicates import NO_LETTERS, NearDuplicates, Overlap, document_keys, sentence_keys, text_keys
from fewlabel.text.sentences import Sentences
from fewlabel.text.term_counts import count_all


def sentences(seed, words, lengths, n=400):
    rng = random.Random(seed)
    return [rng.choices(words, k=rng.choice(lengths)) for _ in range(n)]


def same_groups(keys, expected):
    """Both tell the same items apart, and some items are duplicates."""
    return 1 < len(set(zip(keys, expected, strict=True))) == len(set(keys)) == len(set(expected)) < len(keys)


def test_sentences_and_texts_share_a_key_exactly_when_they_have_the_same_letters():
    rows = sentences(0, ["a", "A", "b", "ab", "B.", ",", "é", "7"], range(5))
    texts = [" ".join(row) for row in rows]
    keys = sentence_keys(Sentences.of_lists(rows))
    letters = [re.sub(r"\W", "", text.lower()) for text in texts]
    assert same_groups(keys, letters) and np.array_equal(keys, text_keys(texts))
    assert (keys == NO_LETTERS).tolist() == [not text for text in letters]


def test_documents_share_a_key_exactly_when_they_have_the_same_bag_of_words():
    rows = sentences(1, ["cat", "Cat", "dog", "eel", "fox"], range(6))
    texts, bags = [" ".join(row) for row in rows], [tuple(sorted(map(str.lower, row))) for row in rows]
    counted = count_all(texts, 1)
    assert same_groups(document_keys(*counted), bags) and same_groups(document_keys(counted[0]), bags)
    assert np.array_equal(document_keys(*count_all(texts[::-1], 1))[::-1], document_keys(*counted))


def test_the_keys_that_stored_models_hold_stay_the_same():
    texts = ["Oslo is cold.", "東京 2020"]
    assert text_keys(texts).tolist() == [9369151730595915054, 13580805013542628844]
    assert document_keys(*count_all(texts, 1)).tolist() == [17315276295154288731, 17143374049663146360]


def test_overlap_is_the_same_letters_or_a_shared_run_of_eight_words():
    def runs(row):
        return {tuple(row[i : i + 8]) for i in range(len(row) - 7)}

    known, others = (sentences(seed, "ab", range(3, 14), n) for seed, n in ((2, 20), (3, 400)))
    expected = [any(row == other or runs(row) & runs(other) for other in known) for row in others]
    assert Overlap(Sentences.of_lists(known)).matches(Sentences.of_lists(others)).tolist() == expected
    assert 20 < sum(expected) < 380


def test_near_duplicates_follow_the_jaccard_similarity_of_word_pairs():
    near, admitted = NearDuplicates(), []
    for row in sentences(4, ["cat", "dog", "eel"], range(1, 10)):
        pairs = set(itertools.pairwise(["", *row, ""]))
        is_new = all(len(pairs & other) < 0.7 * len(pairs | other) for other in admitted)
        assert near.admits(" ".join(row)) == is_new
        admitted += [pairs] * is_new
    assert 20 < len(admitted) < 380

import pytest

from fewlabel import Classifier, document_overlap, vocabulary_overlap

LABELLED = ["the cat purrs", "dog barks"]
RAW = ["cat cat fish", "fish bird dog", "bird of prey", "the dog"]


def test_overlaps_leave_out_stop_words_and_words_of_one_raw_document():
    assert vocabulary_overlap(LABELLED, RAW) == pytest.approx((2 / 4, 2 / 4, 2 / 6))
    assert document_overlap(LABELLED, RAW) == pytest.approx([1 / 2, 1 / 3, 0, 1])


@pytest.mark.parametrize(("share", "n_kept"), [(0, 4), (0.3, 3), (0.5, 2), (1, 1)])
def test_selection_keeps_documents_with_at_least_the_share(share, n_kept):
    model = Classifier("mhle", min_overlap=share).fit(LABELLED, [0, 1], raw=RAW)
    assert model.model_.training["n_raw"] == n_kept

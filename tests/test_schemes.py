import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.text.schemes import bad_tag


def learn(*rows):
    rows = [row.split() for row in rows]
    return TrainingSentences.of(Tagged.of(rows, rows))


def written(data):
    return " ".join(data.scheme.spellings[data.scheme.write(data.labels, data.sentences.starts)])


@pytest.mark.parametrize(
    ("name", "tags"),
    [
        ("IOB2", "B-X I-X B-X O B-Y-Z I-Y-Z I-Y-Z"),
        ("IOB2", "b_x i_x o b_y"),
        ("IOB2", "B I O B B"),
        ("IOB1", "I-X I-X B-X O I-Y I-X"),
        ("IO", "I-X I-X O I-Y I-X"),
        ("BIOES", "B-X I-X E-X S-X O"),
        ("BIOES", "B M E S B E"),
        ("BILOU", "B-X I-X L-X U-X O"),
        ("plain", "NOUN B-movie S-curve I"),
        ("plain", "PER PER O LOC"),
    ],
)
def test_the_scheme_is_recognised_and_written_back(name, tags):
    data = learn(tags)
    assert (data.scheme.name, written(data)) == (name, tags)


def test_a_few_spans_that_open_wrongly_do_not_change_the_scheme():
    assert written(learn("B-X O B-X I-X O I-X")) == "B-X O B-X I-X O B-X"


def test_iob1_does_not_join_spans_across_sentences():
    assert written(learn("O I-X B-X", "I-X O")) == "O I-X B-X I-X O"


@given(st.lists(st.sampled_from(["O", *(f"{role}-{kind}" for role in "BIES" for kind in "XY")]), min_size=1))
def test_any_sequence_gives_conllevals_spans_and_a_legal_path(tags):
    data = learn(" ".join(tags))
    assume(data.scheme.name != "plain")
    scheme, labels, n = data.scheme, data.labels, len(data.scheme.labels)
    spans = [(scheme.kinds[kind], first, last) for first, last, kind in zip(*scheme.spans(labels), strict=True)]
    assert spans == get_entities(tags) == get_entities(written(data).split())
    assert scheme.allowed[np.r_[n, labels[:-1]], labels].all() and scheme.allowed[n + 1, labels[-1]]


def test_a_stray_tag_is_found_but_a_plain_tag_set_is_left_alone():
    assert bad_tag([["O", "B-X", "I-X"], ["O", "0"]])[:2] == (1, 1)
    assert bad_tag([["B-movie", "NOUN", "VERB"]]) is None

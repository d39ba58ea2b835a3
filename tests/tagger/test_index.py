import collections
import itertools
import re

import numpy as np
import pytest

from fewlabel.kernels.lanes import matrix, pad
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.features.embeddings import Embeddings
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS
from fewlabel.tagger.features.templates import SKIP
from fewlabel.tagger.learning.coverage import index_labelled
from fewlabel.text.sentences import Sentences

TRAINING = [["The", "U.S.", "rose", "1,200", "pts"], ["the"], ["A-1", "ROSE", "1,500", "Rosemary", "Roseberry", "pts"]]
NEW = [["The", "Rosary", "rose", "9,999"], [], ["zzz", "the"]]


def attributes(word):
    lower = re.sub(r"\d", "0", word.lower())
    runs = [
        (c, len(list(run)))
        for c, run in itertools.groupby(re.sub(r"\d", "d", re.sub("[A-Z]", "X", re.sub("[a-z]", "x", word))))
    ]
    shapes = "".join(c for c, _ in runs), "".join(c * min(n, 4) for c, n in runs)
    return word, lower, *shapes, *(lower[:n] for n in (1, 2, 3, 4)), *(lower[-n:] for n in (1, 2, 3, 4))


def named_features(sentences, templates):
    """Per token and template, the feature as strings."""
    for tokens in sentences:
        padded = [attributes(word) for word in ["", "", *tokens, "", ""]]
        for t in range(2, len(padded) - 2):
            for name, reads, offsets, _ in templates.patterns:
                for at in offsets:
                    yield name, at, *(padded[t + at + i][read] for i, read in enumerate(reads) if read != SKIP)


@pytest.fixture(scope="module")
def index():
    return index_labelled(TrainingSentences.of(Tagged.of(TRAINING, TRAINING)))


def test_features_share_a_row_exactly_when_their_strings_agree(index):
    assert len(index.templates) == 32
    rows = index.encode(Sentences.of_lists(TRAINING + NEW)).rows().ravel().tolist()
    rows_of, names_of = collections.defaultdict(set), collections.defaultdict(set)
    for name, row in zip(named_features(TRAINING + NEW, index.templates), rows, strict=True):
        rows_of[name].add(row)
        names_of[row].add(name)
    assert all(len(found) == 1 for found in rows_of.values())
    assert all(len(names) == 1 for row, names in names_of.items() if row >= N_UNKNOWN_ROWS)
    assert all(min(rows_of[name]) >= N_UNKNOWN_ROWS for name in named_features(TRAINING, index.templates))
    assert max(rows_of["lower", 0, "zzz"]) < N_UNKNOWN_ROWS


@pytest.mark.parametrize("n_labels", [3, 40])
def test_folded_scores_and_counts_equal_the_sums_over_templates(index, n_labels):
    rng = np.random.default_rng(0)
    table = pad(rng.normal(size=(index.n_rows, n_labels)))
    encoded = index.encode(Sentences.of_lists(TRAINING + NEW))
    (piece,), rows = encoded.pieces(table.shape[1]), encoded.rows()
    no_vectors = table[:0]
    scores = piece.scores(encoded.fold(table, no_vectors), table, no_vectors, matrix(piece.tokens.stop, table.shape[1]))
    np.testing.assert_allclose(scores, table[rows].sum(axis=1), atol=1e-4)

    posteriors = pad(rng.random((len(rows), n_labels)))
    counts, expected, folded = matrix(*table.shape), np.zeros(table.shape), encoded.empty_fold(table.shape[1])
    piece.add_counts(posteriors, folded, counts)
    encoded.unfold(folded, counts)
    np.add.at(expected, rows, posteriors[:, None])
    np.testing.assert_allclose(counts, expected, atol=1e-4)


def test_tagging_and_training_read_the_same_vectors():
    rng, sentences = np.random.default_rng(0), Sentences.of_lists(NEW)
    vectors = pad(np.vstack([np.zeros(32), rng.normal(size=(200, 32))]))
    keys = Sentences.of_lists([["the", "rose", "Rosary"]]).attributes()[1:, 0]
    embeddings = Embeddings(keys, np.int32([1, 150, 200]), vectors, np.zeros((201, 0), np.uint16))
    features = index_labelled(TrainingSentences.of(Tagged.of(NEW, NEW)), embeddings)
    encoded, table, weights = (
        features.encode(sentences),
        matrix(features.n_rows, 16),
        pad(rng.normal(size=(6 * 32, 16))),
    )
    used, rows = encoded.vectors()
    topic = (vectors[150] + vectors[200]) / np.linalg.norm(vectors[150] + vectors[200])
    np.testing.assert_allclose(used[rows[1]], [*vectors[[0, 1, 200, 150, 0]], topic], atol=1e-6)
    (piece,) = encoded.pieces(16)
    scores = piece.scores(encoded.fold(table, weights), table, weights, matrix(piece.tokens.stop, table.shape[1]))
    np.testing.assert_allclose(scores, used[rows].reshape(len(rows), -1) @ weights, atol=1e-4)


def test_shapes_go_by_script():
    shapes = Sentences.of_lists([["東京", "大阪府", "ひらがな", "カタカナー", "हिन्दी", "भाषा"]]).attributes()[1:, 2]
    assert [shapes.tolist().index(shape) for shape in shapes] == [0, 0, 2, 3, 4, 4]

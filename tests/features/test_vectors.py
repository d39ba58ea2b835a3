import collections

import numpy as np

from fewlabel.features import neighbours, vectors
from fewlabel.features.lexicon import Lexicon
from fewlabel.features.neighbours import N_CONTEXTS, Neighbours
from fewlabel.features.vectors import learn_lexicon
from fewlabel.kernels.words import FORM, LOWERED
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences
from tests.language import NAMES, sample
from tests.raw import sharded


def test_neighbour_counts_add_up_over_shards():
    shards = sample(40, seed=0)[0], sample(40, seed=1)[0]
    words, contexts = ["to", "about", "."], ["", "flew", "was", "."]
    keys = Sentences.of_lists([words]).attributes()[1:, FORM]
    lexicon = Lexicon(keys, np.int32([1, 2, 3]), np.empty((4, 0)), np.empty((4, 0)))
    table = KeyTable(Sentences.of_lists([contexts]).attributes()[:, LOWERED])
    found = (
        Neighbours.total(Neighbours.of(Sentences.of_lists(s), lexicon, table, range(4)) for s in shards)
        .rows(1)
        .to_scipy()
    )

    expected = collections.Counter()
    for tokens in (["", "", *tokens, "", ""] for shard in shards for tokens in shard):
        for t, word in enumerate(tokens):
            for k, offset in enumerate((-2, -1, 1, 2) if word in words else ()):
                if tokens[t + offset] in contexts:
                    expected[words.index(word) + 1, k * N_CONTEXTS + contexts.index(tokens[t + offset]) + 1] += 1
    assert {cell: n for cell, n in found.todok().items() if cell[1] % N_CONTEXTS <= len(contexts)} == expected
    assert found.sum() == 4 * sum(word in words for shard in shards for tokens in shard for word in tokens)


def test_words_in_like_contexts_get_like_vectors_and_rare_casings_borrow():
    labelled = Sentences.of_lists([["hello"]])
    with sharded(sample(6000, seed=0)[0]) as raw:
        lexicon = learn_lexicon(raw, labelled, 0, 1)

    def entries(words):
        return lexicon.entries(Sentences.of_lists([words]).attributes())[1:]

    people, places = (lexicon.vectors[entries(NAMES[kind])] for kind in ("PER", "LOC"))
    assert ((people @ people.mean(0)) > (people @ places.mean(0))).mean() > 0.95
    name = NAMES["PER"][0]
    assert len(set(entries([name, name.upper(), name.lower()]))) == 1
    assert entries(["unheard"]) == [0]


def test_words_counted_in_later_blocks_get_vectors_on_the_same_axes(monkeypatch):
    monkeypatch.setattr(neighbours, "_CELLS_A_BLOCK", 120_000)
    blocks = []
    monkeypatch.setattr(vectors, "blocks_of", lambda counts: blocks.extend(neighbours.blocks_of(counts)) or blocks)
    with sharded(sample(6000, seed=0)[0]) as raw:
        lexicon = learn_lexicon(raw, Sentences.of_lists([["hello"]]), 0, 1)
    entries = [lexicon.entries(Sentences.of_lists([NAMES[kind]]).attributes())[1:] for kind in ("PER", "ORG")]
    assert len(blocks) > 1 and any(entry in blocks[-1] for entry in entries[0])
    people, firms = (lexicon.vectors[some] for some in entries)
    assert ((people @ people.mean(0)) > (people @ firms.mean(0))).mean() > 0.95

import collections

import numpy as np

from fewlabel.kernels.words import FORM, LOWERED
from fewlabel.tagger.features import cooccurrences, embedding_training
from fewlabel.tagger.features.cooccurrences import N_CONTEXTS, Cooccurrences
from fewlabel.tagger.features.embedding_training import learn_embeddings
from fewlabel.tagger.features.embeddings import Embeddings
from fewlabel.text.keys import KeyTable
from fewlabel.text.sentences import Sentences
from tests.language import NAMES, sample
from tests.raw import sharded


def test_neighbour_counts_add_up_over_shards():
    shards = sample(40, seed=0)[0], sample(40, seed=1)[0]
    words, contexts = ["to", "about", "."], ["", "flew", "was", "."]
    keys = Sentences.of_lists([words]).attributes()[1:, FORM]
    embeddings = Embeddings(keys, np.int32([1, 2, 3]), np.empty((4, 0)), np.empty((4, 0)))
    table = KeyTable(Sentences.of_lists([contexts]).attributes()[:, LOWERED])
    found = (
        Cooccurrences.total(Cooccurrences.of(Sentences.of_lists(s), embeddings, table, range(4)) for s in shards)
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
        embeddings = learn_embeddings(raw, labelled, 0, 1)

    def entries(words):
        return embeddings.entries(Sentences.of_lists([words]).attributes())[1:]

    people, places = (embeddings.vectors[entries(NAMES[kind])] for kind in ("PER", "LOC"))
    assert ((people @ people.mean(0)) > (people @ places.mean(0))).mean() > 0.95
    name = NAMES["PER"][0]
    assert len(set(entries([name, name.upper(), name.lower()]))) == 1
    assert entries(["unheard"]) == [0]


def test_words_counted_in_later_blocks_get_vectors_on_the_same_axes(monkeypatch):
    monkeypatch.setattr(cooccurrences, "_CELLS_A_BLOCK", 120_000)
    blocks = []
    monkeypatch.setattr(
        embedding_training, "blocks_of", lambda counts: blocks.extend(cooccurrences.blocks_of(counts)) or blocks
    )
    with sharded(sample(6000, seed=0)[0]) as raw:
        embeddings = learn_embeddings(raw, Sentences.of_lists([["hello"]]), 0, 1)
    entries = [embeddings.entries(Sentences.of_lists([NAMES[kind]]).attributes())[1:] for kind in ("PER", "ORG")]
    assert len(blocks) > 1 and any(entry in blocks[-1] for entry in entries[0])
    people, firms = (embeddings.vectors[some] for some in entries)
    assert ((people @ people.mean(0)) > (people @ firms.mean(0))).mean() > 0.95

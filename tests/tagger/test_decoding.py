"""The n best, and constraints, against enumeration of every path."""

import collections
import dataclasses
import itertools
import random

import numpy as np
import pytest

from fewlabel import InputError, Tagger
from fewlabel.text.sentences import Sentences
from tests.language import sample
from tests.oracles import enumerate_paths

WORDS = [["a", "b", "c", "d"], ["b", "a", "d"], ["c", "c", "a", "b", "d"]]
TAGS = {
    "IOB2": ["B-X I-X B-X O", "B-X O B-Y", "O B-X I-X I-X B-Y"],
    "IOB1": ["I-X I-X B-X O", "I-X O I-Y", "O I-X B-X I-X I-Y"],
    "IO": ["I-X I-X O O", "I-X O I-Y", "O I-X I-X I-X I-Y"],
    "BILOU": ["B-X L-X U-X O", "U-X O U-Y", "O B-X I-X L-X U-Y"],
    "plain": ["N V N D", "V N D", "D D N V V"],
}


@pytest.fixture(scope="module", params=TAGS)
def small(request):
    tagger = Tagger("crf").fit(WORDS, [row.split() for row in TAGS[request.param]])
    assert tagger.scheme_ == request.param
    return tagger


def every_answer(tagger, sentence, allowed=None):
    """{tags: probability}, given the restrictions."""
    scheme, scorer = tagger.model_.scheme, tagger.model_.scorer
    ((_, scores),) = scorer.scored(scorer.features.encode(Sentences.of_lists([sentence])))
    paths, probabilities, _ = enumerate_paths(scores[:, : len(scheme.labels)], scorer.transitions)
    answers = {}
    for path, probability in zip(paths[probabilities > 0], probabilities[probabilities > 0], strict=True):
        tags = tuple(scheme.spellings[scheme.write(path, np.array([0, len(path)]))])
        if all(some is None or tag in some for tag, some in zip(tags, allowed or (), strict=False)):
            answers[tags] = probability
    return {tags: p / sum(answers.values()) for tags, p in answers.items()}


def check_ranking(found, expected, n):
    assert len(found) == min(n, len(expected)) == len({tuple(tags) for tags, _ in found})
    assert [p for _, p in found] == pytest.approx(sorted(expected.values(), reverse=True)[:n], rel=1e-3)
    assert [p for _, p in found] == pytest.approx([expected[tuple(tags)] for tags, _ in found], rel=1e-3)
    assert all(a[1] >= b[1] for a, b in itertools.pairwise(found))


@pytest.mark.parametrize("n", [1, 4, 2000])
def test_the_n_best_are_exact_and_distinct(small, n):
    sentences = [["a"], ["d", "z", "z", "a", "c"], [], ["z", "z", "z", "z"]]
    found = small.predict_nbest(sentences, n)
    assert found[2] == [([], 1.0)]
    assert [ranking[0][0] for ranking in found] == small.predict(sentences)
    for i in (0, 1, 3):
        check_ranking(found[i], every_answer(small, sentences[i]), n)


def test_restrictions_condition_every_kind_of_answer(small):
    rng, tags, outcomes = random.Random(0), list(small.classes_), collections.Counter()
    for _ in range(60):
        sentence = rng.choices("abcdz", k=rng.randint(1, 4))
        allowed = [rng.choice([None, set(rng.sample(tags, 1)), rng.sample(tags, 2)]) for _ in sentence]
        expected = every_answer(small, sentence, allowed)
        outcomes[bool(expected)] += 1
        if not expected:
            with pytest.raises(InputError, match=r"allowed\[1\]\[\d\]: no legal"):
                small.predict([["a"], sentence], allowed=[None, allowed])
            continue
        check_ranking(small.predict_nbest([sentence], 5, allowed=[allowed])[0], expected, 5)
        (best,) = small.predict([sentence], allowed=[allowed])
        assert expected[tuple(best)] == pytest.approx(max(expected.values()), rel=1e-4)
        for t, marginals in enumerate(small.predict_marginals([sentence], allowed=[allowed])[0]):
            wanted = {tag: sum(p for path, p in expected.items() if path[t] == tag) for tag in tags}
            assert marginals == pytest.approx(wanted, abs=1e-4)
    assert outcomes[True] > 10 and (outcomes[False] or small.scheme_ in ("plain", "IO"))


def test_pins_hold_in_a_long_sentence(tagger):
    sentence = list(itertools.chain.from_iterable(sample(60, seed=5)[0]))
    pins = dict.fromkeys(range(64, len(sentence), 64), "I-LOC") | {127: "B-LOC"}
    (pinned,), (free,) = tagger.predict([sentence], allowed=[pins]), tagger.predict([sentence])
    assert len(pins) > 3
    assert all(pinned[t] == tag and pinned[t - 1][2:] == tag[2:] for t, tag in pins.items() if tag[0] == "I")
    assert np.mean(np.array(pinned) == free) > 0.9


@pytest.mark.parametrize(
    ("allowed", "message"),
    [
        ([["O", "B-NOPE"]], r"allowed\[0\]\[1\]: the model has no tag 'B-NOPE'"),
        ([["O", "I-PER"]], r"allowed\[0\]\[1\]: no legal IOB2"),
        ([["O", set()]], r"allowed\[0\]\[1\]: no legal"),
        ([["O"]], "has 2 tokens"),
        ([{2: "O"}], "names token 2"),
        ([None, None], "allowed has 2"),
    ],
)
def test_bad_restrictions_name_their_place(tagger, allowed, message):
    with pytest.raises(InputError, match=message):
        tagger.predict([["a", "b"]], allowed=allowed)


def test_the_n_best_of_a_text_range_over_its_sentences(tagger):
    first, second = "nobody remembers Zuzu .", "they talked about Kiki today ."
    alone = dataclasses.replace(tagger.model_, context_weight=0)
    (found, empty) = alone.predict_nbest_spans([f"{first}\n\n{second}", ""], 6)
    rankings = tagger.predict_nbest([first.split(), second.split()], 6)
    products = sorted((p * q for (_, p), (_, q) in itertools.product(*rankings)), reverse=True)
    assert [p for _, p in found] == pytest.approx(products[:6], rel=1e-4)
    assert len({tuple(span[:4] for span in spans) for spans, _ in found}) == 6
    assert empty == [([], 1.0)]


def test_a_threshold_drops_exactly_the_less_probable_spans(tagger):
    sentences = [[word.replace("a", "y") if word.istitle() else word for word in row] for row in sample(60, seed=4)[0]]
    texts = [" ".join(row) for row in sentences]
    everything, kept = tagger.predict_spans(texts), tagger.predict_spans(texts, min_confidence=0.8)
    assert kept == [[span for span in spans if span.confidence >= 0.8] for spans in everything] != everything
    tags = tagger.predict(sentences, min_confidence=0.8)
    assert [sum(tag[0] == "B" for tag in row) for row in tags] == list(map(len, kept))
    with pytest.raises(InputError, match="from 0 to 1"):
        tagger.predict_spans(texts, min_confidence=80)


def test_without_an_outside_tag_a_dropped_token_is_none():
    tagger = Tagger("crf").fit(WORDS, [row.split() for row in TAGS["plain"]])
    assert tagger.predict([["z", "z"]], min_confidence=0.99) == [[None, None]]

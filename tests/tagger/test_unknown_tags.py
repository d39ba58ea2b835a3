import itertools
import random

import numpy as np
import pytest

from fewlabel import InputError, Tagger
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.learning.coverage import index_labelled
from fewlabel.tagger.published.likelihood import Likelihood
from tests.language import sample
from tests.oracles import enumerate_paths, slope
from tests.tagger.test_decoding import TAGS, WORDS


def hidden(tags, share, seed=0):
    rng = random.Random(seed)
    return [[None if rng.random() < share else tag for tag in row] for row in tags]


@pytest.mark.parametrize("name", ["IOB2", "IO", "BILOU", "plain"])
@pytest.mark.parametrize("seed", range(3))
def test_the_loss_sums_over_the_paths_that_agree_with_the_known_tags(name, seed):
    tags = [row.split() for row in TAGS[name]]
    tags += [[row[0], *more] for row in tags for more in hidden([row[1:]], 0.5, seed)]
    data = TrainingSentences.of(Tagged.of(WORDS * 2, tags))
    likelihood, scheme = Likelihood(index_labelled(data), data, 1e9, 1), data.scheme
    point, direction = np.random.default_rng(seed).normal(size=(2, likelihood.n_weights)) * 0.02
    scorer, expected = likelihood.unpack(point)[0], 0
    for i, row in enumerate(tags):
        ((_, scores),) = scorer.scored(scorer.features.encode(data.sentences.select(np.array([i]))))
        paths, probabilities, _ = enumerate_paths(scores[:, : len(scheme.labels)], scorer.transitions)
        agree = ((scheme.spellings[paths] == row) | np.equal(row, None)).all(axis=1)
        expected -= np.log(probabilities[agree].sum())
    loss, gradient = likelihood(point)
    assert scheme.name == name and loss == pytest.approx(expected, rel=1e-4)
    assert gradient @ direction == pytest.approx(slope(lambda x: likelihood(x)[0], point, direction, 0.05), rel=0.02)


@pytest.mark.parametrize("method", ["auto", "crf"])
def test_half_of_the_tags_teach_nearly_as_much(method):
    (X, y), test = sample(600, seed=0), sample(300, seed=1)
    tagger = Tagger(method).fit(X, hidden(y, 0.5))
    assert tagger.scheme_ == "IOB2" and None not in tagger.classes_
    as_outside = [[tag or "O" for tag in row] for row in hidden(y, 0.5)]
    whole, wrong = (Tagger(method).fit(X, tags).score(*test) for tags in (y, as_outside))
    assert tagger.score(*test) > max(whole - 0.1, wrong + 0.2)


def test_raw_text_helps_partly_labelled_data():
    (X, y), test = sample(200, seed=0), sample(300, seed=1)
    scores = (Tagger().fit(X, hidden(y, 0.3), raw=raw).score(*test) for raw in (None, sample(6000, seed=2)[0]))
    assert next(scores) + 0.05 < next(scores)


def test_tagging_only_the_entities_is_refused_unless_the_task_has_no_outside():
    X, y = sample(40, seed=0)
    with pytest.raises(InputError, match="No token is tagged O"):
        Tagger().fit([*X, ["Oslo"]], [*([None if tag == "O" else tag for tag in row] for row in y), ["B-LOC"]])
    y = [["B-REST" if tag == "O" else tag for tag in row] for row in y]
    assert "O" not in Tagger().fit(X, y[:3] + hidden(y[3:], 0.5)).classes_


def test_iob1_is_recognised_through_the_gaps():
    X, y = sample(100, seed=0)
    y = [*([tag.replace("B-", "I-") for tag in row] for row in y), ["I-PER", "B-PER"], ["I-PER", "B-PER"]]
    assert Tagger().fit([*X, ["A", "B"], ["A", "B"]], [*hidden(y[:-1], 0.5), y[-1]]).scheme_ == "IOB1"


def test_scores_count_only_what_the_known_tags_settle(tagger):
    X, _ = sample(200, seed=7)
    answers = tagger.predict(X)
    result = tagger.evaluate(X, gold := hidden(answers, 0.4))
    assert result.score == 1 and 0 < result.overall.gold < tagger.evaluate(X, answers).overall.gold
    assert result.tokens.gold == result.tokens.correct == sum(map(bool, itertools.chain(*gold)))


@pytest.mark.parametrize(
    ("tags", "message"),
    [([[None] * 3, [None] * 3], "Every tag in y is unknown"), ([[None] * 3, ["B-X", None, "E-Y"]], r"y\[1\]\[2\]: no")],
)
def test_hopeless_tags_are_refused(tags, message):
    with pytest.raises(InputError, match=message):
        Tagger().fit([["a", "b", "c"]] * 2, tags)


def test_the_marks_of_files_are_unknown_in_python_too():
    X, y = sample(60, seed=0)
    tags = hidden(y, 0.3)
    marked = Tagger().fit(X, [[tag or "_?"[t % 2] for t, tag in enumerate(row)] for row in tags])
    assert marked.predict_marginals(X) == Tagger().fit(X, tags).predict_marginals(X)

import copy
import doctest
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from fewlabel import Corpus, InputError, Tagger
from fewlabel.corpus import sharding
from fewlabel.tagger import estimator
from fewlabel.tagger.data import Tagged
from fewlabel.tagger.features import index
from fewlabel.tagger.learning import auto
from fewlabel.tagger.learning.holdout import splits_of
from tests.language import sample

LABELLED, TEST = sample(80, seed=1), sample(300, seed=3)


def test_raw_text_helps_and_the_summary_says_so(tagger):
    assert tagger.score(*TEST) > Tagger().fit(*LABELLED).score(*TEST) + 0.1
    assert tagger.summary_.with_raw > tagger.summary_.without_raw + 0.1
    assert tagger.summary_.n_held_out == 80 and len(tagger.history_) == 3


def test_twenty_sentences_are_enough():
    few = sample(20, seed=4)
    tagger = Tagger().fit(*few, raw=map(" ".join, sample(6000, seed=2)[0]))
    assert tagger.score(*TEST) > Tagger().fit(*few).score(*TEST) + 0.05


def test_labelled_sentences_in_the_raw_text_change_nothing(tagger):
    with_copies = Tagger().fit(*LABELLED, raw=sample(6000, seed=2)[0] + LABELLED[0] * 20)
    assert with_copies.predict_marginals(TEST[0]) == tagger.predict_marginals(TEST[0])


def test_held_out_labels_never_reach_training():
    """Tags drawn by chance can be remembered, but not predicted."""
    rng = random.Random(0)
    sentences = [
        [f"w{rng.randrange(10**6)}x".translate(str.maketrans("0123456789", "abcdefghij")) for _ in range(6)]
        for _ in range(150)
    ] * 2
    tags = [[rng.choice("PQ") for _ in range(6)] for _ in range(150)] * 2
    tagger = Tagger().fit(sentences, tags, raw=[row[::-1] for row in sentences] * 3)
    assert max(tagger.history_.values()) < 0.58 and tagger.score(sentences, tags) > 0.9


def test_many_labels_hold_out_one_fold_and_few_hold_out_all():
    few, many = (splits_of(Tagged.of(*sample(n, seed=0))) for n in (30, 20_000))
    assert (len(few), len(many)) == (5, 1)
    assert len(many[0].training) + len(many[0].held_out.sentences) == 20_000


def test_a_dev_set_gets_the_finished_models_own_score():
    tagger = Tagger().fit(*LABELLED, raw=sample(2000, seed=2)[0], dev=TEST)
    assert tagger.summary_.with_raw == tagger.score(*TEST) and tagger.summary_.n_held_out == 300


@pytest.mark.parametrize("method", ["auto", "jess-cm", "crf"])
def test_the_model_does_not_depend_on_the_threads(method, tmp_path, monkeypatch):
    monkeypatch.setattr(sharding, "SHARD_CHARACTERS", 20_000)
    monkeypatch.setattr(index, "PIECE_CELLS", 1500)

    def saved(**options):
        Tagger(method, **options).fit(*sample(25, seed=1), raw=sample(1500, seed=2)[0]).save(tmp_path / "model")
        return (tmp_path / "model").read_bytes()

    assert saved(n_jobs=1) == saved(n_jobs=5)


def test_another_seed_gives_another_model():
    first, second = (Tagger(random_state=seed).fit(*LABELLED).predict_marginals(TEST[0][:1]) for seed in (0, 1))
    assert first != second


@pytest.mark.parametrize("n_tags", [1, 2, 300])
def test_any_number_of_tags(n_tags):
    rng = random.Random(0)
    sentences = [[chr(0x4E00 + rng.randrange(n_tags)) for _ in range(8)] for _ in range(300)]
    tags = [[f"tag{ord(word)}" for word in row] for row in sentences]
    assert Tagger().fit(sentences[:250], tags[:250], raw=sentences[250:]).score(sentences[250:], tags[250:]) > 0.98


@pytest.mark.parametrize("method", ["auto", "jess-cm"])
@pytest.mark.parametrize("raw", [[], [""], ["a"], ["Ada flew"], ["全く 別 の 言葉"] * 3])
def test_the_smallest_inputs_train(method, raw):
    sentences, tags = [["Ada", "flew"], []], [["B-PER", "O"], []]
    assert Tagger(method).fit(sentences, tags, raw=raw).predict(sentences) == tags


def test_data_without_sentence_breaks_trains_about_as_well():
    labelled = sample(1500, seed=1)
    joined, test = ([[[item for row in rows for item in row]] for rows in data] for data in (labelled, TEST))
    assert Tagger().fit(*joined).score(*test) > Tagger().fit(*labelled).score(*TEST) - 0.03


def test_empty_input_gets_an_empty_answer(tagger):
    assert tagger.predict([]) == tagger.predict_marginals([]) == tagger.predict_spans([]) == []
    assert tagger.predict([[]]) == tagger.predict_marginals([[]]) == tagger.predict_spans([""]) == [[]]
    assert [len(row) for row in tagger.predict([[], ["", "\n", "\0"], []])] == [0, 3, 0]


def test_an_answer_does_not_depend_on_its_batch_or_on_other_threads(tagger):
    sentences = sample(15_000, seed=6)[0]
    together = tagger.predict(iter(sentences))
    with ThreadPoolExecutor(4) as pool:
        assert [row for (row,) in pool.map(lambda tokens: tagger.predict([tokens]), sentences[::20])] == together[::20]
    assert tagger.predict([np.array(sentences[0]), tuple(sentences[1])]) == together[:2]


def test_pickles_and_copies_predict_the_same(tagger):
    expected = tagger.predict_marginals(TEST[0])
    for other in (pickle.loads(pickle.dumps(tagger)), copy.deepcopy(tagger)):
        assert other.predict_marginals(TEST[0]) == expected and other.summary_ == tagger.summary_
    assert pickle.loads(pickle.dumps(Tagger("crf"))).method == "crf"


def test_a_grid_search_passes_the_corpus_whole(tmp_path):
    (tmp_path / "raw").write_text("\n".join(map(" ".join, sample(3000, seed=2)[0])))
    search = GridSearchCV(Tagger(), {"method": ["crf", "auto"]}, cv=2).fit(*LABELLED, raw=Corpus(tmp_path / "raw"))
    assert search.best_params_ == {"method": "auto"} and search.best_estimator_.summary_.n_raw_tokens > 20_000


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda t: t.fit([["a"], ["b"]], [["O"]]), "X has 2 sentences, but y has 1"),
        (lambda t: t.fit([["a"], ["b", "c"]], [["O"], ["O"]]), r"X\[1\] has 2 tokens, but y\[1\] has 1 tags"),
        (lambda t: t.fit([["a", "b"]], [["O", 3]]), r"y\[0\]\[1\] is 3"),
        (lambda t: t.fit([["a", "b"]], [["O", ""]]), r"y\[0\]\[1\]: the tag is empty"),
        (lambda t: t.fit([[]], [[]]), "holds no tokens"),
        (lambda t: t.fit(["a b"], [["O", "O"]]), "For tags, give each sentence as a list of tokens"),
        (lambda t: t.fit(*LABELLED, dev=LABELLED[0]), "dev must be a pair"),
        (lambda t: t.fit(*LABELLED, dev=([["a"]], [["NOUN"]])), "the tag 'NOUN'"),
        (lambda t: t.fit([["a"] * 1001], [[f"t{n}" for n in range(1001)]]), "the limit is 1,000"),
        (lambda t: t.set_params(method="hmm").fit(*LABELLED), "Choose from auto, jess-cm, crf"),
        (lambda t: t.set_params(n_jobs=0).fit(*LABELLED), "Cannot run on 0 threads"),
        (lambda t: t.fit(*LABELLED).predict_marginals(["Ada flew"]), "use predict_spans"),
        (lambda t: t.fit(*LABELLED).predict([["a"] * 9] * 9000 + [[None]]), r"X\[9000\]\[0\] is None"),
        (lambda t: t.fit(*LABELLED).predict_spans("Ada flew"), r"Pass \[text\]"),
        (lambda t: t.fit(*LABELLED).predict_spans([["Ada"]]), "use predict"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call(Tagger())


def test_use_before_fitting_is_refused():
    with pytest.raises(NotFittedError):
        Tagger().predict([["a"]])


def test_the_docstrings_example_runs():
    failed, attempted = doctest.testmod(estimator)
    assert attempted and not failed


def test_a_data_frame_is_not_read_as_its_column_names(tagger):
    class Frame:
        ndim = 2

        def __iter__(self):
            return iter(["text"])

    for use in (tagger.predict_spans, tagger.suggest, lambda raw: Tagger().fit([["a"]], [["O"]], raw=raw)):
        with pytest.raises(InputError, match="Pass a column"):
            use(Frame())


def test_of_two_equal_biases_the_one_that_finds_enough_spans_is_chosen():
    predicted = np.array([400, 500, 600, 700, 800, 900, 1000, 1100])
    counts = np.column_stack([(predicted + 1000) // 4, predicted, np.full(8, 1000)])  # F1 is always one half
    assert auto._BIASES[auto._best(counts)] == 2
    assert auto._BIASES[auto._best(np.full((8, 3), 1000))] == 0

"""`CRF` beside sklearn-crfsuite."""

import copy
import inspect
import pickle
import random

import numpy as np
import pytest
import scipy.stats
import sklearn_crfsuite
import sklearn_crfsuite.metrics
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import make_scorer
from sklearn.model_selection import RandomizedSearchCV, cross_val_predict, cross_val_score

import fewlabel
from fewlabel import CRF, InputError, ModelFileError, metrics, scorers
from fewlabel.cli import main
from fewlabel.crf import options
from tests.language import sample
from tests.tagger.test_unknown_tags import hidden


def dicts(sentences):
    return [
        [
            {"bias": 1.0, "word": word, "title": word.istitle(), "length": len(word), "end": word[-2:]}
            | ({"before": row[t - 1]} if t else {"BOS": True})
            | ({"after": row[t + 1]} if t + 1 < len(row) else {"EOS": True})
            for t, word in enumerate(row)
        ]
        for row in sentences
    ]


(X, Y), (NEW, NEW_Y) = ((dicts(sentences), tags) for sentences, tags in (sample(100, seed=0), sample(200, seed=1)))


def assert_same_model(ours, theirs, tolerance=0.1):
    assert ours.training_log_.last_iteration["loss"] == pytest.approx(
        theirs.training_log_.last_iteration["loss"], rel=1e-3
    )
    for name in ("state_features_", "transition_features_"):
        a, b = getattr(ours, name), getattr(theirs, name)
        assert max(abs(a.get(key, 0) - b.get(key, 0)) for key in {*a, *b}) < tolerance


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"c1": 0.1, "c2": 0.1, "all_possible_transitions": True},
        {"c1": 0.5, "c2": 0.5, "all_possible_states": True},
        {"c2": 0.3, "min_freq": 3, "num_memories": 10},
    ],
)
def test_it_reaches_the_weights_of_crfsuite(settings):
    data = X
    if "min_freq" in settings:  # CRFsuite would sum the lengths, where we count them
        data = [[{key: value for key, value in token.items() if key != "length"} for token in row] for row in X]
    ours, theirs = (kind(delta=1e-8, **settings).fit(data, Y) for kind in (CRF, sklearn_crfsuite.CRF))
    assert_same_model(ours, theirs)
    assert ours.classes_ == theirs.classes_ and ours.score(NEW, theirs.predict(NEW)) > 0.995
    for a, b in zip(ours.predict_marginals_single(NEW[0]), theirs.predict_marginals_single(NEW[0]), strict=True):
        assert a == pytest.approx(b, abs=0.005)
    if "c1" not in settings:
        assert ours.state_features_.keys() == theirs.state_features_.keys()
        assert set(ours.attributes_) == set(theirs.attributes_) and ours.num_attributes_ == theirs.num_attributes_


def test_every_kind_of_value_becomes_the_same_attribute():
    rng = random.Random(0)
    forms = [
        {"a": "b", "empty": "", "é\n": "東京", "f": 0.5, "n": np.int8(3)},
        {"a": b"b", "yes": np.True_, "no": False, "f": np.float32(2)},
        {"a": ["b", "c"], "set": {"x", "y"}, "no": True},
        {"deep": {"b": "c", "d": {"e": 2.0}}, "a:b": 1},
        ["a:c", "u", "u", "a:2"],
        ("deep:b:c",),
        {},
    ]
    data = [rng.choices(forms, k=4) for _ in range(30)]
    labels = [rng.choices("PQR", k=4) for _ in data]
    ours = CRF(delta=1e-8).fit(data, labels)
    renamed = [[{k.replace("\n", ""): v for k, v in x.items()} if isinstance(x, dict) else x for x in r] for r in data]
    theirs = sklearn_crfsuite.CRF(delta=1e-8).fit(renamed, labels)  # whose own inspection fails on a line end
    found = {(name.replace("\n", ""), label): weight for (name, label), weight in ours.state_features_.items()}
    assert found == pytest.approx(theirs.state_features_, abs=0.005)


def test_the_constructor_is_the_same():
    ours, theirs = (inspect.signature(kind).parameters for kind in (CRF, sklearn_crfsuite.CRF))
    assert [(p.name, p.default) for p in ours.values()][: len(theirs)] == [(p.name, p.default) for p in theirs.values()]
    assert CRF().classes_ is CRF().state_features_ is CRF().size_ is CRF().training_log_ is None


def test_the_steps_of_a_usual_search(capsys):
    crf = CRF(algorithm="lbfgs", max_iterations=20, all_possible_transitions=True)
    labels = sorted({tag for row in Y for tag in row} - {"O"})
    space = {"c1": scipy.stats.expon(scale=0.5), "c2": scipy.stats.expon(scale=0.05)}
    scorer = make_scorer(metrics.flat_f1_score, average="weighted", labels=labels)
    search = RandomizedSearchCV(crf, space, cv=3, n_iter=3, scoring=scorer, random_state=0, error_score="raise")
    best = search.fit(X, Y).best_estimator_
    assert search.best_score_ > 0.5 and best.size_ > 1000 and len(best.training_log_.iterations) == 20
    found = best.predict(NEW)
    for name in ("flat_f1_score", "flat_precision_score", "flat_recall_score", "flat_classification_report"):
        settings = {"labels": labels} | ({"digits": 3} if "report" in name else {"average": "weighted"})
        ours, theirs = (getattr(module, name) for module in (metrics, sklearn_crfsuite.metrics))
        assert ours(NEW_Y, found, **settings) == theirs(NEW_Y, found, **settings)
    assert metrics.sequence_accuracy_score(NEW_Y, found) == np.mean([a == b for a, b in zip(NEW_Y, found, strict=True)])
    assert cross_val_score(crf, X, Y, cv=2, scoring=scorers.flat_accuracy).min() > 0.7
    assert list(map(len, cross_val_predict(crf, X, Y, cv=2))) == list(map(len, Y))
    assert capsys.readouterr().out == ""


def test_dev_data_is_scored_and_not_trained_on(capsys):
    crf = CRF(max_iterations=5, verbose=True).fit(iter(X), iter(Y), iter(NEW), iter(NEW_Y))
    last = crf.training_log_.last_iteration
    assert last["item_accuracy_float"] == crf.score(NEW, NEW_Y) and last["scores"]["O"].f1 > 0.9
    assert crf.state_features_ == CRF(max_iterations=5, n_jobs=1).fit(X, Y).state_features_
    assert capsys.readouterr().out.count("Iter") == 5


@pytest.mark.parametrize("algorithm", ["ap", "pa", "arow", "l2sgd"])
def test_online_algorithms_learn_and_say_so_once(algorithm, recwarn):
    options._say_online.cache_clear()
    crf, again = (CRF(algorithm, max_iterations=15).fit(X, Y) for _ in range(2))
    assert len(recwarn) == 1 and "online trainer" in str(recwarn[0].message)
    assert crf.state_features_ == again.state_features_ and len(crf.training_log_.iterations) == 15
    assert crf.score(NEW, NEW_Y) > sklearn_crfsuite.CRF(algorithm).fit(X, Y).score(NEW, NEW_Y) - 0.02
    sparse = CRF(algorithm, all_possible_states=False, all_possible_transitions=False).fit(X, Y)
    assert ("O", "I-PER") in crf.transition_features_.keys() - sparse.transition_features_.keys()
    assert sparse.state_features_.keys() <= CRF().fit(X, Y).state_features_.keys()


@pytest.mark.filterwarnings("ignore:l2sgd")
@pytest.mark.parametrize("algorithm", ["lbfgs", "pa"])
def test_raw_dicts_help_and_the_labelled_ones_among_them_do_not_count(algorithm):
    raw = dicts(sample(3000, seed=2)[0])
    crf = CRF(algorithm).fit(X, Y, raw=iter(raw))
    assert crf.score(NEW, NEW_Y) > CRF(algorithm).fit(X, Y).score(NEW, NEW_Y) + 0.02
    assert CRF(algorithm, n_jobs=1).fit(X, Y, raw=raw + X).state_features_ == crf.state_features_
    assert ("title=False", "O") in crf.state_features_  # an HMM emits False too
    with pytest.raises(InputError, match="no key whose strings"):
        CRF(algorithm).fit(X, Y, raw=[[{"length": 1}, {"length": 2}]])


@pytest.mark.filterwarnings("ignore:l2sgd")
@pytest.mark.parametrize("algorithm", ["lbfgs", "ap"])
def test_vectors_with_negative_and_huge_values_work(algorithm):
    rng = np.random.default_rng(0)
    points = rng.normal(size=(200, 5, 3))
    data = [[{"v": point * [1e4, 1, 1], "minus": -1} for point in row] for row in points]
    labels = np.where(points[..., 0] + points[..., 1] > 0, "P", "N").tolist()
    crf = CRF(algorithm).fit(data, labels)
    assert crf.score(data, labels) > 0.9 and ("minus", "P") in crf.state_features_
    assert sum(crf.predict_marginals_single([{"v": [1e11, 0, 0]}])[0].values()) == pytest.approx(1)


def test_unknown_labels_pins_and_the_n_best():
    crf = CRF(c2=0.1).fit(X, hidden(Y, 0.3))
    assert None not in crf.classes_ and crf.score(NEW, NEW_Y) > CRF(c2=0.1).fit(X, Y).score(NEW, NEW_Y) - 0.05
    assert [ranking[0][0] for ranking in crf.predict_nbest(NEW, 3)] == crf.predict(NEW)
    assert all(row[0] == "I-LOC" for row in crf.predict(NEW, allowed=[{0: "I-LOC"}] * len(NEW)))


def test_the_n_best_know_no_tag_scheme():
    crf = CRF().fit(X, Y)
    (ranking,) = crf.predict_nbest([X[0][:2]], 1000)
    assert len({tuple(labels) for labels, _ in ranking}) == len(crf.classes_) ** 2
    assert ["O", "I-LOC"] in [labels for labels, _ in ranking]


def test_answers_keep_their_shape():
    crf = CRF().fit([[], *X], [[], *Y])
    assert crf.predict([]) == crf.predict_single([]) == crf.predict_marginals_single([]) == []
    assert np.asarray(crf.predict([X[0], X[0]])).shape == (2,) and crf.predict([[], [{}]]).tolist()[0] == []


def test_copies_and_files_are_whole(tmp_path, capsys):
    crf = CRF(c1=np.float64(0.1)).fit(X, Y)
    crf.save(tmp_path / "model")
    for other in (pickle.loads(pickle.dumps(crf)), copy.deepcopy(crf), fewlabel.load(tmp_path / "model")):
        assert other.predict_marginals(NEW) == crf.predict_marginals(NEW)
        assert (other.state_features_, other.get_params()) == (crf.state_features_, crf.get_params())
    assert main(["predict", str(tmp_path / "model")]) == 1 and "feature dicts" in capsys.readouterr().err
    (tmp_path / "model").write_bytes((tmp_path / "model").read_bytes()[:-1])
    with pytest.raises(ModelFileError):
        fewlabel.load(tmp_path / "model")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"algorithm": "ap", "c1": 0.1}, 'use algorithm="lbfgs"'),
        ({"algorithm": "pa", "pa_type": 2}, "Leave it out"),
        ({"calibration_eta": 0.1}, "Leave it out"),
        ({"linesearch": "MoreThuente"}, 'use "Backtracking"'),
        ({"model_filename": "x"}, r"save\(path\)"),
        ({"algorithm": "adam"}, "Choose from"),
        ({"c2": -1}, "from 0 up"),
        ({"max_iterations": 1.5}, "whole number"),
    ],
)
def test_no_argument_is_ignored(settings, message):
    with pytest.raises(InputError, match=message):
        CRF(**settings).fit(X, Y)


@pytest.mark.parametrize(
    ("data", "labels", "message"),
    [
        ([[{"a": 1}], [{"a": 1}, {"b": None}]], [["P"], ["P", "Q"]], r"X\[1\]\[1\]\['b'\] is None"),
        ([[{"a": float("nan")}]], [["P"]], r"X\[0\]\[0\]\['a'\] is nan"),
        ([[{"a": 10**400}]], [["P"]], "finite number"),
        ([[{1: "a"}]], [["P"]], "Names must be strings"),
        ([["word"]], [["P"]], "Give each token a dict"),
        ([{"a": 1}], [["P"]], "a dict per token"),
        ([[{"a": 1}]], [[1]], r"y\[0\]\[0\] is 1"),
        ([[{"a": 1}]] * 2, [["P"]], "X has 2 sentences, but y has 1"),
        ([[{"a": 1}]], [["P", "Q"]], "has 1 tokens"),
        ([], [], "holds no tokens"),
    ],
)
def test_bad_data_is_named(data, labels, message):
    with pytest.raises(InputError, match=message):
        CRF().fit(data, labels)


def test_labelling_only_the_entities_is_refused():
    with pytest.raises(InputError, match="No token is tagged O"):
        CRF().fit(X, [[None if tag == "O" else tag for tag in row] for row in Y])


def test_a_line_search_that_runs_out_is_not_called_convergence():
    with pytest.warns(ConvergenceWarning, match="max_linesearch"):
        assert CRF(max_linesearch=1).fit(X, Y).training_log_.stop_reason == "reached max_linesearch"
    with pytest.raises(InputError, match="threads"):
        CRF(n_jobs=0).fit(X, Y)

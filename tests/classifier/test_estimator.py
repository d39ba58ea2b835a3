import dataclasses
import doctest
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import sklearn
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from fewlabel import Classifier, Corpus, load
from fewlabel.classifier import estimator
from fewlabel.classifier.options import METHODS
from fewlabel.errors import InputError, ModelFileError
from fewlabel.modelfile import container
from fewlabel.numerics import csr as sparse_rows
from fewlabel.text import terms
from tests.classifier.synthetic import documents

TEXTS, LABELS = documents([8] * 3, 0, on_topic=0.4)
RAW = documents([100] * 3, 1, on_topic=0.4)[0]
TEST = documents([50] * 3, 2, on_topic=0.4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("method", METHODS)
def test_scikit_learns_checks(method):
    results = check_estimator(Classifier(method), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 55


def test_the_docstring_example():
    assert doctest.testmod(estimator) == (0, 3)


@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_and_survives_saving(method, tmp_path):
    model = Classifier(method).fit(TEXTS, LABELS, raw=RAW)
    assert model.score(*TEST) > 0.8
    model.save(tmp_path / "model")
    for copy in (load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert (copy.predict_proba(TEST[0]) == model.predict_proba(TEST[0])).all()
        assert (copy.get_params(), copy.history_) == (model.get_params(), model.history_)


@pytest.mark.parametrize("raw", [None, [], ["zebra"], ["apple pie", "", "oak tree", "whale"] * 40])
@pytest.mark.parametrize("method", METHODS)
def test_one_example_a_class_and_texts_with_nothing_to_go_on(method, raw):
    model = Classifier(method).fit(["apple pie", "oak tree", "blue whale"], ["food", "plant", "animal"], raw=raw)
    assert model.predict(["Apple!", "an oak"]).tolist() == ["food", "plant"]
    empty, unseen = model.predict_proba(["", "qwerty uiop"])
    assert (empty == unseen).all()
    assert empty.sum() == pytest.approx(1)
    assert model.predict([]).shape == (0,)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_tiny_and_repetitive_data_gives_a_distribution(seed):
    random = np.random.default_rng(seed)
    words = [f"w{i}" for i in range(random.choice([1, 2, 5, 50]))]

    def texts(n):
        return [" ".join(random.choice(words, random.integers(4))) for _ in range(n)]

    labels = [0, 1, *random.integers(random.integers(1, 6), size=random.choice([0, 1, 5, 40]))]
    X, raw = ["w0", *texts(len(labels) - 1)], texts(random.choice([0, 1, 3, 200]))
    dev = (texts(3), [0, 1, labels[-1]]) if seed % 4 == 0 else None
    for method in ("auto", METHODS[1 + seed % 8]):
        model = Classifier(method, shift=seed % 3 == 0).fit(X, labels, raw=raw, dev=dev)
        assert model.predict_proba(texts(5)).sum(axis=1) == pytest.approx(np.ones(5))


def test_a_classifier_stored_by_the_first_release_opens(tmp_path):
    options = {"method": "nb", "shift": False, "binary": False, "class_weight": [["a", 2]], "min_overlap": 0.0}
    options |= {"settings": None, "search": False, "seed": 0}
    training = {"options": options, "n_labelled": 2, "n_raw": 0, "history": [], "stop_reason": "", "findings": {}}
    header = {"task": "classification", "classes": ["a", "b"], "damping": "log", "norm": 1, "smoothing": 0.2}
    arrays = {"scale": [2], "weights": [[0, np.log(6)]], "bias": [np.log(2), 0]}
    arrays = {name: np.array(values, np.float32) for name, values in arrays.items()}
    container.write(
        tmp_path / "model",
        container.Stored(header | {"training": training}, arrays | {"terms": terms.keys_of(["word"])[0]}),
    )
    model = load(tmp_path / "model")
    assert model.predict_proba(["a word"])[0] == pytest.approx([0.3, 0.7])
    assert model.class_weight == {"a": 2}


@pytest.mark.parametrize("method", ["auto", "mhle", "tsvm"])
def test_threads_change_nothing(method, monkeypatch):
    monkeypatch.setattr(terms, "_BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(sparse_rows, "_MULTIPLICATIONS_PER_TASK", 50_000)
    one, three = (Classifier(method, n_jobs=n).fit(TEXTS, LABELS, raw=RAW) for n in (1, 3))
    assert (one.model_.weights == three.model_.weights).all()
    with ThreadPoolExecutor(4) as pool:
        assert all((p == one.predict_proba(RAW)).all() for p in pool.map(three.predict_proba, [RAW] * 4))


@pytest.mark.parametrize("names", [["b", "a", "é"], [-1, 7, 1], [0.0, 2.0, 1.0], [True, False, True]])
def test_labels_keep_their_type(names, tmp_path):
    Classifier().fit(TEXTS, [names[k] for k in LABELS]).save(tmp_path / "model")
    (answer,) = load(tmp_path / "model").predict(TEXTS[:1]).tolist()
    assert (answer, type(answer)) == (names[LABELS[0]], type(names[0]))


def test_japanese_and_chinese_need_no_spaces():
    texts = ["今日は野球の試合を見た", "サッカーの試合に勝った", "这家餐厅的菜很好吃", "我喜欢吃中国菜"]
    model = Classifier().fit(texts, ["sport", "sport", "food", "food"])
    assert model.predict(["明日の試合", "好吃的饺子"]).tolist() == ["sport", "food"]


def test_every_form_of_raw_text_gives_the_same_model(tmp_path):
    (tmp_path / "raw.txt").write_text("\n".join(RAW))
    forms = [RAW, iter(RAW), [text.split() for text in RAW], tmp_path / "raw.txt", Corpus(tmp_path / "*.txt")]
    first, *others = (Classifier().fit(iter(TEXTS), LABELS, raw=raw).predict_proba(TEST[0]) for raw in forms)
    assert all((first == other).all() for other in others)


def test_matrices_sparse_dense_and_signed():
    counts = CountVectorizer().fit(TEXTS + RAW)
    X, raw, test = (counts.transform(texts) for texts in (TEXTS, RAW, TEST[0]))
    model = Classifier().fit(X, LABELS, raw=raw)
    assert model.score(test, TEST[1]) > 0.95
    dense = Classifier().fit(X.toarray(), LABELS, raw=raw.toarray())
    assert (dense.predict_proba(test.toarray()) == model.predict_proba(test)).all()
    signs = sparse.diags_array(np.resize([1.0, -1.0], X.shape[1]))
    for method in ("auto", "mhle", "nb"):
        assert Classifier(method).fit(X @ signs, LABELS, raw=raw @ signs).score(test @ signs, TEST[1]) > 0.85
    flowers, species = load_iris(return_X_y=True)
    assert Classifier().fit(flowers[::5], species[::5], raw=flowers).score(flowers, species) > 0.85


def test_searches_and_pipelines_pass_raw_text_on():
    search = GridSearchCV(Classifier(), {"method": ["nb", "auto"]}, cv=2).fit(TEXTS, LABELS, raw=RAW)
    assert search.best_params_ == {"method": "auto"}
    with sklearn.config_context(enable_metadata_routing=True):
        steps = [("counts", CountVectorizer()), ("classifier", Classifier())]
        pipeline = Pipeline(steps, transform_input=["raw"]).fit(TEXTS, LABELS, raw=RAW)
    assert pipeline[-1].model_.training["n_raw"] == len(RAW)


@pytest.mark.parametrize("method", ["auto", "mlr"])
def test_a_costly_class_is_answered_more(method):
    plain, costly = (Classifier(method, class_weight=w).fit(TEXTS, LABELS) for w in (None, {2: 50}))
    assert costly.predict_proba(RAW)[:, 2].mean() > plain.predict_proba(RAW)[:, 2].mean() + 0.01


def test_balanced_class_weights_leave_the_class_shares_out():
    plain, balanced = (Classifier(class_weight=w).fit(*documents([20, 3], 3)) for w in (None, "balanced"))
    expected = plain.model_.bias - np.log(plain.findings_["class_shares"])
    assert np.diff(balanced.model_.bias) == pytest.approx(np.diff(expected), abs=1e-5)


def test_binary_counts_a_word_once():
    model = Classifier("nb", binary=True).fit(["cat", "dog"], ["cat", "dog"])
    assert model.predict_proba(["cat cat cat dog"])[0] == pytest.approx([0.5, 0.5])


@pytest.mark.parametrize("method", ["auto", "mhle", "jess-cm"])
def test_a_dev_set_gives_each_halfs_accuracy_by_round(method):
    model = Classifier(method).fit(TEXTS, LABELS, raw=RAW, dev=TEST)
    assert len(model.history_) == model.n_iter_ + 1 > 1
    first, last = model.history_[0], model.history_[-1]
    assert first["generative_accuracy"] == pytest.approx(1 / 3)
    assert last["generative_accuracy"] > 0.8
    assert last["discriminative_accuracy"] > (0.8 if method != "jess-cm" else 0)  # whose W sees only labels
    assert last["accuracy"] == pytest.approx(model.score(*TEST), abs=0.02)


def test_the_papers_grid_on_request():
    assert Classifier("nb", settings={"xi": 0.3}, search=True).fit(TEXTS, LABELS).findings_["settings"] == {"xi": 0.3}
    searched = Classifier("nb-em", search=True, settings={"xi": 0.3}).fit(TEXTS, LABELS, raw=RAW)
    direct = Classifier("nb-em", settings=searched.findings_["settings"]).fit(TEXTS, LABELS, raw=RAW)
    assert (searched.predict_proba(RAW) == direct.predict_proba(RAW)).all()


@pytest.mark.parametrize(
    ("parameters", "arguments", "message"),
    [
        ({}, {"y": [1] * 24}, "only one class, 1"),
        ({}, {"X": [], "y": []}, "no document"),
        ({}, {"y": LABELS[1:]}, "24 documents, but 23 labels"),
        ({}, {"y": ["a", float("nan")] * 12}, r"y\[1\] is nan.*raw="),
        ({}, {"y": ["a", -1] * 12}, r"y\[1\] is -1.*raw="),
        ({}, {"X": "one text"}, "single string"),
        ({}, {"X": [*TEXTS[1:], None]}, r"X\[23\] is None"),
        ({}, {"X": [text.split() for text in TEXTS]}, "list of tokens"),
        ({}, {"X": [" "] * 24}, "no words"),
        ({}, {"X": np.zeros((24, 2))}, "Every feature"),
        ({}, {"X": np.array(TEXTS)[:, None]}, "Pass the column itself"),
        ({}, {"X": np.full((24, 2), np.nan)}, "NaN"),
        ({}, {"X": np.eye(24), "raw": np.eye(3)}, "raw has 3 features, but X has 24"),
        ({}, {"X": np.eye(24), "raw": RAW}, "raw is text"),
        ({}, {"raw": np.eye(3)}, "X is text"),
        ({}, {"raw": ["inbox.txt"]}, "is the path"),
        ({}, {"dev": (["x"], [9])}, "dev set has the label 9"),
        ({}, {"dev": (["x"], [0])}, "dev set has only one class"),
        ({}, {"sample_weight": [-1] * 24}, "not negative"),
        ({"method": "crf"}, {}, "Use one of: auto, mhle"),
        ({"search": True}, {}, "no settings"),
        ({"method": "nb", "settings": {"beta": 1}}, {}, "It has: xi"),
        ({"method": "nb", "settings": {"xi": 0}}, {}, "above 0"),
        ({"min_overlap": 75}, {}, "from 0 to 1"),
        ({"class_weight": {"0": 2}}, {}, "not a label"),
    ],
)
def test_bad_input_is_named(parameters, arguments, message):
    with pytest.raises(ValueError, match=message):
        Classifier(**parameters).fit(**{"X": TEXTS, "y": LABELS, **arguments})


def test_texts_and_matrices_are_not_mixed_up():
    model = Classifier().fit(np.eye(24), LABELS)
    with pytest.raises(InputError, match="trained on a feature matrix"):
        model.predict(TEXTS)
    with pytest.raises(InputError, match="trained on texts"):
        model.fit(TEXTS, LABELS).predict(np.eye(24))
    assert not hasattr(model, "n_features_in_")


def test_a_stored_model_whose_parts_do_not_fit_is_refused(tmp_path):
    Classifier().fit(TEXTS, LABELS).save(tmp_path / "model")
    with container.opened(tmp_path / "model") as stored:
        arrays = stored.arrays | {"scale": stored.arrays["scale"][:5]}
    container.write(tmp_path / "model", dataclasses.replace(stored, arrays=arrays))
    with pytest.raises(ModelFileError, match="damaged"):
        load(tmp_path / "model")

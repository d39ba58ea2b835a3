import numpy as np
import pytest
from scipy.sparse import csr_array

from fewlabel import Classifier
from fewlabel.errors import InputError
from tests.classifier.synthetic import documents, topic_words


@pytest.fixture(scope="module")
def classifier():
    return Classifier().fit(*documents([10, 10, 10], 0), raw=documents([200, 200, 200], 1)[0])


def test_doubtful_texts_come_back_as_given(classifier):
    pool = documents([700, 700, 700], 2)[0]
    chosen = classifier.suggest(iter(pool), 20)
    assert len({id(text) for text in chosen} & set(map(id, pool))) == 20
    assert classifier.predict_proba(chosen).max(axis=1).mean() < classifier.predict_proba(pool).max(axis=1).mean()
    assert classifier.suggest(pool[::-1] * 2, 20) == chosen
    assert set(classifier.suggest(pool, 20, exclude=map(str.upper, chosen))).isdisjoint(chosen)


def test_each_new_topic_gets_a_place_though_one_is_far_commoner(classifier):
    pool = documents([500, 80, 80], 2, first_topic=3, on_topic=0.35)[0]
    chosen = " ".join(classifier.suggest(pool, 30))
    assert all(topic_words(topic) & set(chosen.split()) for topic in (3, 4, 5))


@pytest.mark.parametrize("form", [np.asarray, csr_array, np.ndarray.tolist])
def test_a_matrix_gives_its_distinct_rows_near_the_boundary(form):
    y = np.arange(2000) % 2
    X = np.random.default_rng(0).normal(size=(2000, 4)) + 2 * y[:, None]
    fitted = Classifier().fit(X[:40], y[:40])
    chosen = fitted.suggest(form(np.vstack([X, X])), 10)
    assert type(chosen) is type(form(X))
    chosen = csr_array(chosen).toarray()
    assert len({*map(tuple, chosen)} & {*map(tuple, X)}) == 10
    assert np.abs(chosen.mean(axis=1) - 1).mean() < 0.6 * np.abs(X.mean(axis=1) - 1).mean()
    assert len(fitted.suggest(X[:5], exclude=X[:3])) == 2
    assert len(fitted.suggest(X[:3], exclude=X[:3])) == 0
    with pytest.raises(InputError, match="3 features"):
        fitted.suggest(X[:, :3])

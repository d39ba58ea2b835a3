import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

from fewlabel import Classifier, load
from fewlabel.classifier import sampling
from fewlabel.classifier.dataset import gather
from fewlabel.cli import main
from fewlabel.text import terms
from tests.classifier.synthetic import documents

TEXTS, LABELS = documents([10, 10, 10], 0)


@pytest.fixture
def small_budget(monkeypatch):
    monkeypatch.setattr(sampling, "_DOCUMENTS_BUDGET", 3_000_000)
    monkeypatch.setattr(sampling, "_TERMS_BUDGET", 2_000_000)
    monkeypatch.setattr(terms, "_BATCH_CHARACTERS", 20_000)


def growing(n):
    """Each text has a word of its own, and one that it shares with its neighbour."""
    texts = documents([300, 300, 300], 1)[0]
    return (f"{texts[i % len(texts)]} own{i} pair{i // 2}" for i in range(n))


@pytest.mark.parametrize("method", ["auto", "mhle"])
def test_memory_does_not_follow_the_corpus(small_budget, method):
    Classifier(method).fit(TEXTS, LABELS, raw=growing(100))  # loads the kernels
    peaks = []
    for n in (3000, 30_000):
        tracemalloc.start()
        found = Classifier(method).fit(TEXTS, LABELS, raw=growing(n)).findings_
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert found["n_raw_given"] == n and 900 < found["n_raw_sampled"] < 1200
    assert peaks[1] < 1.25 * peaks[0] < 3 * 3_000_000


def test_the_sample_is_even_over_a_sorted_corpus_and_over_lengths(small_budget):
    raw = [f"part{i // 5000} " + " ".join(f"w{j}" for j in range(i % 2 * 40)) for i in range(20_000)]
    data = gather(TEXTS, LABELS, raw)
    counts = data.raw.to_scipy().sum(axis=0)
    keys = terms.keys_of(["part0 part1 part2 part3 w0"])[0]
    shares = [counts[data.terms == key].sum() / len(data.raw) for key in keys]
    assert shares == pytest.approx([0.25, 0.25, 0.25, 0.25, 0.5], abs=0.05)


def test_the_sample_follows_the_seed_and_not_the_threads(small_budget, tmp_path):
    files = []
    for n_jobs, seed in ((1, 0), (3, 0), (3, 1)):
        Classifier(n_jobs=n_jobs, random_state=seed).fit(TEXTS, LABELS, raw=growing(8000)).save(tmp_path / "model")
        files.append((tmp_path / "model").read_bytes())
    assert files[0] == files[1] != files[2]


def test_a_sampled_fit_is_accurate_and_keeps_every_labelled_word(small_budget, monkeypatch):
    assert Classifier().fit(TEXTS, LABELS, raw=growing(8000)).score(*documents([100, 100, 100], 2)) > 0.95
    monkeypatch.setattr(sampling, "_TERMS_BUDGET", 100_000)
    kept, labelled = Classifier().fit(TEXTS, LABELS, raw=growing(500)).model_.terms, set(terms.keys_of(TEXTS)[0])
    assert labelled <= set(kept) and len(kept) <= len(labelled) + 3 * sampling.max_terms(3) + 1


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_a_matrix_is_sampled_too(small_budget, form):
    y = np.arange(10_020) % 2
    X = form(np.random.default_rng(0).normal(size=(len(y), 8)) + 3 * y[:, None])
    classifier = Classifier().fit(X[:20], y[:20], raw=X[20:])
    assert classifier.findings_["n_raw_sampled"] < 2000 and classifier.score(X, y) > 0.99


def test_train_says_how_many_raw_texts_it_used(small_budget, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("text,label\n" + "".join(map("{},c{}\n".format, TEXTS, LABELS)))
    (tmp_path / "raw.txt").write_text("\n".join(growing(5000)))
    assert main(["train", str(tmp_path / "a.csv"), "--raw", str(tmp_path / "raw.txt"), "-o", str(tmp_path / "m")]) == 0
    n_used = load(tmp_path / "m").findings_["n_raw_sampled"]
    assert f"and a random {n_used:,} of the 5,000 raw texts" in capsys.readouterr().out

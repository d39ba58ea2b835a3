import numpy as np
import pytest
import sklearn_crfsuite
from sklearn.base import clone

from benchmarks.tagger.crfsuite import features as feature_dicts
from fewlabel import Tagger
from fewlabel.chain import hmm
from fewlabel.kernels.lanes import pad
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS
from fewlabel.tagger.learning import hmms
from fewlabel.tagger.learning.coverage import find_coverage, index_labelled
from fewlabel.tagger.published import jess_cm
from fewlabel.tagger.published.likelihood import Likelihood
from tests.language import sample
from tests.oracles import slope
from tests.raw import sharded


@pytest.fixture
def likelihood():
    data = TrainingSentences.of(Tagged.of(*sample(12, seed=0)))
    return Likelihood(index_labelled(data), data, 2.0, 1), data


@pytest.mark.parametrize("with_hmms", [False, True])
def test_the_gradient_matches_finite_differences(likelihood, with_hmms):
    objective, data = likelihood
    rng, n_labels = np.random.default_rng(0), len(data.scheme.labels)
    if with_hmms:
        emissions = pad(-3 * rng.random((objective.features.n_rows, n_labels)))
        objective.set_hmms(emissions, -3 * rng.random((n_labels + 2, n_labels)))
    point = rng.normal(0, 0.1, objective.n_weights)
    gradient = objective(point)[1]
    # Feature weights, moves, and the last 32, which are the HMMs' weights.
    for index in [*rng.choice(len(point) - 32, 15), *range(-45, 0, 2)]:
        direction = np.eye(1, len(point), index % len(point))[0]
        expected = slope(lambda vector: objective(vector)[0], point, direction, 0.02)
        assert gradient[index] == pytest.approx(expected, abs=3e-3, rel=3e-3)


def test_the_raw_step_never_lowers_its_objective(likelihood):
    """With every λ_j ≥ 0, and each HMM's prior weighted by its λ_j."""
    objective, data = likelihood
    rng, n_labels = np.random.default_rng(0), len(data.scheme.labels)
    vector = np.r_[rng.normal(0, 0.3, objective.n_weights - 32), rng.uniform(0, 0.5, 32)]
    values = []
    with sharded(sample(300, seed=1)[0]) as raw:
        features, n_emitted = coverage = find_coverage(objective.features, raw, 100_000)
        emissions, transitions, _ = jess_cm.raw_step(objective.unpack(vector)[0], coverage, raw, "start")
        for step in range(8):
            objective.set_hmms(emissions.at(objective.features), transitions)
            scorer, hmm_weights = objective.unpack(vector)
            log_prior = hmms.combined_table(features, emissions.log_theta, hmm_weights)[:, :n_labels].sum(dtype=float)
            log_prior += hmm_weights.sum() * transitions.sum(dtype=float)
            emissions, transitions, log_z = jess_cm.raw_step(
                emissions.fold_into(scorer, hmm_weights), coverage, raw, str(step)
            )
            values.append(log_z + hmm.PRIOR * log_prior)
    assert (np.diff(values) > -1e-6 * abs(values[0])).all() and values[-1] > values[0] + 1
    for block, n in zip(features.blocks(emissions.log_theta), n_emitted, strict=True):
        assert not block[n:].any() and np.exp(block[:n, :, :n_labels]).sum(axis=0) == pytest.approx(1, abs=1e-3)
    assert not emissions.log_theta[:N_UNKNOWN_ROWS].any()


def test_the_supervised_crf_agrees_with_crfsuite():
    def plain(n, seed):
        sentences, tags = sample(n, seed)
        return sentences, [[tag[2:] or "none" for tag in row] for row in tags]

    def described(sentences):  # CRFsuite has no weights for a sentence's first and last label
        return [
            [{**token, "first": t == 0, "last": t == len(tokens) - 1} for t, token in enumerate(feature_dicts(tokens))]
            for tokens in sentences
        ]

    (sentences, tags), (new, _) = plain(100, 0), plain(50, 1)
    peer = sklearn_crfsuite.CRF(c2=0.5 / jess_cm.VARIANCE, all_possible_transitions=True).fit(
        described(sentences), tags
    )
    ours = Tagger("crf").fit(sentences, tags).predict_marginals(new)
    gaps = [
        abs(mine[tag] - theirs[tag])
        for pair in zip(ours, peer.predict_marginals(described(new)), strict=True)
        for mine, theirs in zip(*pair, strict=True)
        for tag in mine
    ]
    assert np.mean(gaps) < 0.002 and max(gaps) < 0.05


def test_jess_cm_learns_from_raw_text_and_says_why_it_stopped(monkeypatch):
    labelled, raw, test = sample(80, seed=1), sample(6000, seed=2)[0], sample(300, seed=3)
    tagger = Tagger("jess-cm").fit(*labelled, raw=raw, dev=test)
    assert tagger.summary_.without_raw == Tagger("crf").fit(*labelled).score(*test)
    assert tagger.summary_.with_raw == tagger.score(*test) > tagger.summary_.without_raw + 0.05
    assert (tagger.n_iter_, tagger.stop_reason_) == (hmm.MAX_ROUNDS, "reached the cap on rounds")
    monkeypatch.setattr(jess_cm, "EPSILON", 0.9)
    early = clone(tagger).fit(*labelled, raw=raw)
    assert (early.n_iter_, early.stop_reason_) == (2, "converged")

import numpy as np
import pytest

from fewlabel.chain.inference import best_labels, forward_backward
from fewlabel.kernels.chain import FORBIDDEN, chain_of, count_transitions
from fewlabel.kernels.lanes import matrix, pad
from tests.oracles import enumerate_paths, log_space_forward


def random_chain(n_labels, n_tokens, seed, spread=3.0):
    """A third of the moves are forbidden, but label 0 can always be reached and left."""
    rng = np.random.default_rng(seed)
    transitions = rng.normal(0, 2, (n_labels + 2, n_labels)).astype(np.float32)
    transitions[:, 1:][rng.random((n_labels + 2, n_labels - 1)) < 0.3] = FORBIDDEN
    return rng.normal(0, spread, (n_tokens, n_labels)).astype(np.float32), transitions


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_labels", "longest"), [(1, 3), (2, 7), (5, 5), (16, 3), (17, 3), (33, 3), (300, 2)])
def test_every_quantity_matches_enumeration(n_labels, longest, seed):
    starts = np.cumsum([0, longest, 0, 1, 2])
    scores, transitions = random_chain(n_labels, starts[-1], seed)
    chain, padded = chain_of(transitions), pad(scores)
    padded[:, n_labels:] = 1000  # padding must not matter
    labels = best_labels(padded.copy(), starts, chain)
    lattice, log_z = forward_backward(padded, starts, chain)
    counts = matrix(*chain.transitions.shape)
    count_transitions(starts, chain, lattice, counts, 1.0)

    true_log_z, true_counts = 0, np.zeros(transitions.shape)
    for begin, end in {(b, e) for b, e in zip(starts, starts[1:], strict=False) if b < e}:  # noqa: RUF007
        paths, probabilities, sentence_log_z = enumerate_paths(scores[begin:end], transitions)
        true_log_z += sentence_log_z
        assert labels[begin:end].tolist() == paths[probabilities.argmax()].tolist()
        for t, column in enumerate(paths.T):
            expected = np.bincount(column, probabilities, padded.shape[1])
            assert lattice.marginals[begin + t] == pytest.approx(expected, abs=1e-5)
            np.add.at(true_counts, (paths[:, t - 1] if t else n_labels, column), probabilities)
        np.add.at(true_counts, (n_labels + 1, paths[:, -1]), probabilities)
    assert log_z == pytest.approx(true_log_z, abs=1e-4)
    np.testing.assert_allclose(counts[:, :n_labels], true_counts, atol=1e-5)


def test_costly_labels_are_exact_too():
    """HMMs make every move into a rare label cost tens of nats, which the label's emissions then pay back."""
    scores, transitions = random_chain(5, 5, seed=0)
    costs = np.float32([0, 40, 80, 120, 160])
    scores, transitions[:-1] = scores + costs, transitions[:-1] - costs
    paths, probabilities, true_log_z = enumerate_paths(scores, transitions)
    lattice, log_z = forward_backward(pad(scores), np.array([0, 5]), chain_of(transitions))
    assert log_z == pytest.approx(true_log_z, abs=1e-3)
    assert lattice.marginals[2, :5] == pytest.approx(np.bincount(paths[:, 2], probabilities), abs=1e-4)


def test_a_long_sentence_keeps_its_precision():
    scores, transitions = random_chain(6, 30_000, seed=0)
    scores += 50
    starts, chain = np.array([0, len(scores)]), chain_of(transitions)
    true_log_z, best = log_space_forward(scores, transitions)
    labels = best_labels(pad(scores), starts, chain)
    steps = transitions[np.r_[6, labels], np.r_[labels, 0]][:-1].sum(dtype=float) + transitions[7, labels[-1]]
    assert scores[np.arange(len(labels)), labels].sum(dtype=float) + steps == pytest.approx(best, abs=0.01)
    lattice, log_z = forward_backward(pad(scores), starts, chain)
    assert log_z == pytest.approx(true_log_z, rel=1e-7)
    assert lattice.marginals.sum(axis=1) == pytest.approx(1, abs=1e-3)


@pytest.mark.parametrize("spread", [30, 1e4])
def test_huge_scores_still_give_distributions(spread):
    scores, transitions = random_chain(9, 500, seed=1, spread=spread)
    lattice, log_z = forward_backward(pad(scores), np.arange(0, 501, 10), chain_of(transitions))
    assert np.isfinite(log_z)
    assert lattice.marginals.sum(axis=1) == pytest.approx(1, abs=1e-2)


@pytest.mark.parametrize(("n_labels", "spread"), [(97, 1), (128, 8), (200, 30)])
def test_with_many_labels_no_skipped_transition_could_have_won(n_labels, spread):
    scores, transitions = random_chain(n_labels, 400, seed=0, spread=spread)
    transitions[1:9, 1:] = FORBIDDEN
    labels = best_labels(pad(scores), np.array([0, 400]), chain_of(transitions))
    steps = transitions[np.r_[n_labels, labels[:-1]], labels].sum(dtype=float) + transitions[-1, labels[-1]]
    assert scores[np.arange(400), labels].sum(dtype=float) + steps == pytest.approx(
        log_space_forward(scores, transitions)[1]
    )

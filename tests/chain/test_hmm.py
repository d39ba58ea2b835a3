import itertools

import numpy as np
import pytest

from fewlabel.chain import hmm
from fewlabel.chain.inference import forward_backward
from fewlabel.kernels.chain import chain_of
from fewlabel.kernels.lanes import pad


@pytest.mark.parametrize("seed", range(3))
def test_expected_transitions_are_those_of_enumeration(seed):
    rng, starts = np.random.default_rng(seed), np.array([0, 4, 5, 8])
    scores, transitions = rng.normal(size=(8, 3)), rng.normal(size=(5, 3)).astype(np.float32)
    expected = np.zeros((5, 3))
    for begin, end in itertools.pairwise(starts):
        counts, total = np.zeros((5, 3)), 0
        for path in itertools.product(range(3), repeat=end - begin):
            cells = (3, *path[:-1], 4), (*path, path[-1])  # rows 3 and 4 begin and end a sentence
            weight = np.exp(scores[range(begin, end), path].sum() + transitions[cells].sum())
            np.add.at(counts, cells, weight)
            total += weight
        expected += counts / total
    chain = chain_of(transitions)
    found = hmm.expected_transitions(starts, chain, forward_backward(pad(scores), starts, chain)[0])
    assert found[:, :3] == pytest.approx(expected, abs=1e-4)


def test_the_m_step_gives_smoothed_relative_frequencies():
    counts = np.array([[0.9, 0], [2.9, 0]])
    assert np.exp(hmm.log_emissions(counts.copy())) == pytest.approx(np.array([[0.25, 0.5], [0.75, 0.5]]))
    transitions = np.exp(hmm.log_transitions(np.vstack([counts.T, counts.T])))
    assert transitions == pytest.approx(np.array([[0.25, 0.75], [0.5, 0.5], [0.25, 0.75], [1, 1]]))

import itertools

import numpy as np
import pytest

from fewlabel.tagger import scorer as scoring
from fewlabel.text.sentences import Sentences
from tests.language import sample


@pytest.mark.parametrize("cells", [16 * 5, 16 * 40, 1 << 17])
def test_the_one_kernel_gives_the_labels_of_its_steps(tagger, cells, monkeypatch):
    monkeypatch.setattr(scoring, "PIECE_CELLS", cells)
    rows, scorer = sample(60, seed=3)[0], tagger.model_.scorer
    for some in ([], [[]], [[]] * 50, [["a"]] * 50, [[], *rows[:30], [], [], list(itertools.chain(*rows)), *rows, []]):
        sentences = Sentences.of_lists(some)
        starts, pieces = sentences.starts.copy(), scorer.scored(scorer.features.encode(sentences))
        expected = [scoring.best_labels(scores, piece.sentences.starts, scorer.chain) for piece, scores in pieces]
        assert np.array_equal(scorer.decode(sentences), np.concatenate(expected))
        assert np.array_equal(sentences.starts, starts)

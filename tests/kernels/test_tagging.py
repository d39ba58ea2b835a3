import itertools
from dataclasses import replace

import numpy as np
import pytest

from fewlabel import Tagger, load
from fewlabel.kernels.lanes import pad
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


@pytest.mark.parametrize("n_tags", [17, 33])
def test_a_label_that_spills_is_left_out_of_the_table_and_changes_no_probability(n_tags, tmp_path):
    X, _ = sample(200, seed=0)
    y = [[f"T{sum(map(ord, word)) % n_tags}" for word in row] for row in X]
    tagger = Tagger(warm_start=True).fit(X, y, raw=sample(300, seed=1)[0])
    scorer = tagger.model_.scorer
    assert scorer.table.shape[1] == n_tags and scorer._weights[0].shape[1] == n_tags - 1
    padded = replace(tagger.model_, scorer=replace(scorer, table=pad(scorer.table)))
    assert tagger.predict(X) == padded.predict(X)
    for ours, expected in zip(tagger.predict_marginals(X[:1])[0], padded.predict_marginals(X[:1])[0], strict=True):
        assert ours == pytest.approx(expected, abs=1e-5)
    for compact in (False, True):
        tagger.save(tmp_path / "model", compact)
        assert load(tmp_path / "model").score(X, y) > 0.99
    assert tagger.fit(X[:20], y[:20]).score(X, y) > 0.95

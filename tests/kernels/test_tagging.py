import itertools
from dataclasses import replace

import numpy as np
import pytest

from fewlabel import Tagger, load
from fewlabel.kernels import tagging
from fewlabel.kernels.lanes import pad
from fewlabel.numerics.ragged import starts_of
from fewlabel.tagger import fast_path
from fewlabel.text.sentences import Sentences
from tests.language import sample


@pytest.mark.parametrize("cells", [16 * 5, 16 * 40, 1 << 17])
def test_the_one_kernel_gives_the_labels_of_its_steps(tagger, cells, monkeypatch):
    monkeypatch.setattr(fast_path, "PIECE_CELLS", cells)
    rows, scorer = sample(60, seed=3)[0], tagger.model_.scorer
    mixed, distinct = [[], *rows[:30], [], [], list(itertools.chain(*rows)), *rows, []], [[*map(str, range(9000))]]
    for some in ([], [[]], [[]] * 5000, [["a"]] * 50, [["", "a", ""]], mixed, distinct):
        labels = fast_path.FastPath(scorer, normalises=True).labels(some, starts_of(some))
        assert np.array_equal(labels, scorer.decode(Sentences.of_lists(some)))


def test_the_one_kernel_stays_inside_the_scratch_that_it_asks_for(tagger, monkeypatch):
    def with_no_room_to_spare(*arguments):
        *others, _, labels = arguments
        size = 1
        while size > 0:
            fenced = np.full(size + 128, 7)
            size = tag(*others, fenced[64:-64], labels)
            assert (fenced[:64] == 7).all() and (fenced[-64:] == 7).all()
        return size

    tag, rows = tagging.tag, sample(60, seed=3)[0]
    expected = tagger.predict(rows)
    monkeypatch.setattr(tagging, "tag", with_no_room_to_spare)
    assert tagger.predict(rows) == expected
    assert [tagger.predict([row])[0] for row in rows] == expected


def test_a_null_in_a_token_does_not_cut_it(tagger):
    row = sample(1, seed=3)[0][0]
    assert tagger.predict([["a\0b\0", *row], row]) == tagger.predict([["a\ufffdb\ufffd", *row], row])


@pytest.mark.parametrize("n_tags", [17, 33])
def test_a_label_that_spills_is_left_out_of_the_table_and_changes_no_probability(n_tags, tmp_path):
    X, _ = sample(200, seed=0)
    y = [[f"T{sum(map(ord, word)) % n_tags}" for word in row] for row in X]
    tagger = Tagger(warm_start=True).fit(X, y, raw=sample(300, seed=1)[0])
    scorer = tagger.model_.scorer
    assert scorer.table.shape[1] == n_tags and scorer.weights[0].shape[1] == n_tags - 1
    padded = replace(tagger.model_, scorer=replace(scorer, table=pad(scorer.table)))
    assert tagger.predict(X) == padded.predict(X)
    for ours, expected in zip(tagger.predict_marginals(X[:1])[0], padded.predict_marginals(X[:1])[0], strict=True):
        assert ours == pytest.approx(expected, abs=1e-5)
    for compact in (False, True):
        tagger.save(tmp_path / "model", compact)
        assert load(tmp_path / "model").score(X, y) > 0.99
    assert tagger.fit(X[:20], y[:20]).score(X, y) > 0.95

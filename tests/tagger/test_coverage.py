from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.learning import coverage
from tests.language import sample
from tests.raw import sharded

DATA = TrainingSentences.of(Tagged.of(*sample(50, seed=0)))


def test_a_large_table_loses_its_rare_word_pairs_but_no_word(monkeypatch):
    whole = coverage.index_labelled(DATA)
    monkeypatch.setattr(coverage, "_MANY_LABELLED_CELLS", 0)
    sizes = zip(whole.templates.patterns, whole.keys, coverage.index_labelled(DATA).keys, strict=True)
    lost = {pattern.name: len(before) - len(after) for pattern, before, after in sizes}
    assert lost["word pair"] > 0 == lost["lower"] == lost["form"]


def test_the_hmms_keep_to_their_budget_and_the_labelled_features_stay():
    labelled = coverage.index_labelled(DATA)
    with sharded(sample(3000, seed=1)[0]) as raw:
        features, n_emitted = coverage.find_coverage(labelled, raw, 2000)
    assert 1000 < sum(n * len(p.offsets) for n, p in zip(n_emitted, features.templates.patterns, strict=True)) <= 2000
    assert all(set(ours) <= set(all_keys) for ours, all_keys in zip(labelled.keys, features.keys, strict=True))

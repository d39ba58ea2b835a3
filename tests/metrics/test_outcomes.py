from collections import Counter

import numpy as np
import pytest
from seqeval.metrics.sequence_labeling import get_entities

from fewlabel.errors import ModelFileError
from fewlabel.metrics.diagnostics import Curve, Diagnostics
from fewlabel.metrics.outcomes import Outcomes, PairedOutcomes
from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, evaluate, match
from tests.pages import Parsed

TAGS = ["O", "B-X", "I-X", "B-<y>", "I-<y>"]


def random_tags(seed):
    rng = np.random.default_rng(seed)
    starts = np.r_[0, np.cumsum(rng.integers(1, 8, 60))]
    gold = rng.choice(len(TAGS), starts[-1], p=[0.6, 0.1, 0.1, 0.1, 0.1])
    return gold, np.where(rng.random(len(gold)) < 0.7, gold, rng.integers(0, len(TAGS), len(gold))), starts


@pytest.mark.parametrize("seed", range(4))
def test_span_counts_and_confusions_match_a_plain_count(seed):
    gold, predicted, starts = random_tags(seed)
    counts, confusions = [], Counter()
    for rows in zip(*(np.split(np.array(TAGS)[ids], starts[1:-1]) for ids in (gold, predicted)), strict=True):
        truth, found = ({(a, b): kind for kind, a, b in get_entities(row.tolist())} for row in rows)
        counts.append([len(truth.items() & found.items()), len(found), len(truth)])
        for first, last in truth.keys() | found.keys():
            overlaps = (any(a <= last and first <= b for a, b in side) for side in (truth, found))
            sides = zip((truth, found), overlaps, strict=True)
            confusions[tuple(side.get((first, last), OTHER_ENDS if near else NO_SPAN) for side, near in sides)] += 1

    outcomes = Outcomes.of_spans(match(TAGS, gold, predicted, starts, True), starts)
    assert outcomes.counts.tolist() == counts
    assert outcomes.confusions == confusions
    assert outcomes.per_label() == evaluate(TAGS, gold, predicted, starts, True).types


def test_an_evaluation_shows_as_a_table():
    result = evaluate(TAGS, *random_tags(0), True)
    shown = Parsed(result._repr_html_())
    assert shown.within("bdi") == ["<y>", "X"]
    assert shown.within("strong")[0] == f"{100 * result.score:.1f}"


def test_packed_evidence_keeps_the_numbers_and_not_the_items_order():
    rng = np.random.default_rng(0)
    gold, probabilities, groups = rng.integers(0, 3, 50), rng.dirichlet([1] * 3, (2, 50)), np.arange(50)

    def evidence(order):
        sides = (Outcomes.of_classes("abc", gold[order], side[order]) for side in probabilities)
        return Diagnostics(
            50, PairedOutcomes(*sides, groups[order]), curves=[Curve("loss", "epoch", 1, {"": [0.5, 0.25]})]
        )

    original = evidence(groups)
    assert original.packed()["evidence"].tobytes() == evidence(rng.permutation(50)).packed()["evidence"].tobytes()
    restored = Diagnostics.unpacked(original.packed())
    assert (restored.held_out.gain, restored.curves) == (original.held_out.gain, original.curves)
    assert restored.held_out.with_raw.confusions == original.held_out.with_raw.confusions
    with pytest.raises(ModelFileError, match="damaged"):
        Diagnostics.unpacked({"evidence": original.packed()["evidence"][:-9]})

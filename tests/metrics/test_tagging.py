import numpy as np
import pytest
from seqeval.metrics import accuracy_score, classification_report

from fewlabel.metrics.tagging import evaluate


@pytest.mark.parametrize("roles", ["BI", "BIES"])
@pytest.mark.parametrize("seed", range(5))
def test_span_scores_match_seqeval_even_on_illegal_sequences(roles, seed):
    rng = np.random.default_rng(seed)
    tags = ["O", *(f"{role}-{kind}" for role in roles for kind in ("X", "Y", "Z-1"))]
    starts = np.r_[0, np.cumsum(rng.integers(1, 8, 60))]
    gold = rng.integers(0, len(tags), starts[-1])
    predicted = np.where(rng.random(len(gold)) < 0.8, gold, rng.integers(0, len(tags), len(gold)))
    rows = [[row.tolist() for row in np.split(np.array(tags)[ids], starts[1:-1])] for ids in (gold, predicted)]

    result, expected = evaluate(tags, gold, predicted, starts, True), classification_report(*rows, output_dict=True)
    for kind, counts in {**result.types, "micro avg": result.overall}.items():
        assert [counts.precision, counts.recall, counts.f1, counts.gold] == pytest.approx([*expected[kind].values()])
    assert result.tokens.recall == pytest.approx(accuracy_score(*rows))
    assert result.sentences.correct == sum(a == b for a, b in zip(*rows, strict=True))


def test_plain_tags_score_by_accuracy():
    result = evaluate(["N", "V"], np.array([0, 1, 0, 0]), np.array([0, 1, 1, 0]), np.array([0, 2, 4]), False)
    assert (result.score, result.sentences.recall, result.types["V"].precision) == (0.75, 0.5, 0.5)

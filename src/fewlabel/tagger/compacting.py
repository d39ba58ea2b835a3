"""A smaller model that only predicts: without the features that hardly move a score."""

from dataclasses import replace

from fewlabel.tagger.scorer import Scorer

# In nats, between the labels that a feature most favours and most disfavours.
_LEAST_EFFECT = 0.05
WEIGHT_STEP, VECTOR_STEP = 0.01, 0.01  # that weights, and the coordinates of unit vectors, are rounded to


def compacted(scorer: Scorer) -> Scorer:
    weights = scorer.table[:, : scorer.transitions.shape[1]]
    high, low = weights.max(axis=1, keepdims=True), weights.min(axis=1, keepdims=True)
    blocks = scorer.features.blocks(high - low)
    keys = [
        keys[block.max(axis=(1, 2)) >= _LEAST_EFFECT] for keys, block in zip(scorer.features.keys, blocks, strict=True)
    ]
    centred = replace(
        scorer, table=weights - weights.mean(axis=1, keepdims=True)
    )  # which changes no probability, and saves range
    return centred.over(replace(scorer.features, keys=keys))

"""Pruning for a compact model, which only predicts: features that hardly change a score are dropped."""

from dataclasses import replace

from fewlabel.tagger.scorer import Scorer

# The smallest gap, in nats, between a feature's highest and lowest label weights for which it is kept.
_MIN_EFFECT = 0.05
WEIGHT_STEP, VECTOR_STEP = 0.01, 0.01  # the quantisation steps of weights and of word vectors


def compacted(scorer: Scorer) -> Scorer:
    weights = scorer.table[:, : scorer.transitions.shape[1]]
    high, low = weights.max(axis=1, keepdims=True), weights.min(axis=1, keepdims=True)
    blocks = scorer.features.blocks(high - low)
    keys = [
        keys[block.max(axis=(1, 2)) >= _MIN_EFFECT] for keys, block in zip(scorer.features.keys, blocks, strict=True)
    ]
    # Centring changes no probability, and leaves a smaller range to quantise.
    centred = replace(scorer, table=weights - weights.mean(axis=1, keepdims=True))
    return centred.over(replace(scorer.features, keys=keys))

"""What a model keeps for retraining, beyond the weights that it predicts with."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from fewlabel.modelfile.quantised import quantised
from fewlabel.tagger.features.embeddings import NO_EMBEDDINGS, Embeddings
from fewlabel.tagger.features.index import N_UNKNOWN_ROWS, FeatureIndex
from fewlabel.tagger.features.templates import Pattern
from fewlabel.text.duplicates import sentence_keys
from fewlabel.text.sentences import Sentences

_N_HASHES = 256


def sentence_hashes(sentences: Sentences) -> np.ndarray:
    """The sorted 32-bit hashes of the distinct sentences."""
    return np.unique(sentence_keys(sentences).astype(np.uint32))


@dataclass(frozen=True)
class WarmStartState:
    """`marks` are a sample of the labelled sentences' hashes. `embeddings` is kept even if the model does not use it.

    `hmms` is empty, or holds each pattern's emitted `keys`, their `counts`, and a quantised `log_theta`.
    """

    marks: np.ndarray
    bias: float = 0.0  # the penalty on O
    embeddings: Embeddings = NO_EMBEDDINGS
    hmms: dict[str, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, sentences: Sentences, bias: float = 0.0, embeddings: Embeddings = NO_EMBEDDINGS) -> "WarmStartState":
        return cls(sentence_hashes(sentences)[:_N_HASHES], bias, embeddings)

    def with_sentences(self, sentences: Sentences) -> "WarmStartState":
        return replace(self, marks=np.union1d(self.marks, sentence_hashes(sentences))[:_N_HASHES])

    def with_hmms(self, features: FeatureIndex, n_emitted: Sequence[int], log_theta: np.ndarray) -> "WarmStartState":
        """Add the HMMs' emissions, quantised. `log_theta` has no padding."""
        blocks = (block[:n] for block, n in zip(features.blocks(log_theta), n_emitted, strict=True))
        rows = np.concatenate([log_theta[:N_UNKNOWN_ROWS], *(block.reshape(-1, block.shape[2]) for block in blocks)])
        rows -= (
            np.einsum("ij->i", rows)[:, None] / rows.shape[1]
        )  # centring changes no probability, and quantises better
        keys = np.concatenate([keys[:n] for keys, n in zip(features.keys, n_emitted, strict=True)])
        return replace(
            self, hmms={"keys": keys, "counts": np.array(n_emitted, np.int64), **quantised("log_theta", rows)}
        )

    def share_in(self, sentences: Sentences) -> float:
        """An estimate of the share of the earlier labelled sentences that are among these."""
        return float(np.isin(self.marks, sentence_hashes(sentences)).mean())


def keys_by_pattern(old: FeatureIndex, patterns: Sequence[Pattern]) -> list[np.ndarray]:
    """The features that an index has of each pattern, if it has the pattern."""
    known = {
        (pattern.name, pattern.reach): keys for pattern, keys in zip(old.templates.patterns, old.keys, strict=True)
    }
    return [known.get((pattern.name, pattern.reach), np.empty(0, np.uint64)) for pattern in patterns]

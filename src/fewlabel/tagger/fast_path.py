"""The fast path: one kernel from token lists to labels, for a model whose templates read only the words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fewlabel.kernels import tagging
from fewlabel.limits import MAX_SENTENCE_TOKENS
from fewlabel.tagger.features.index import PIECE_CELLS
from fewlabel.tagger.scorer import Scorer
from fewlabel.text.characters import character_table
from fewlabel.text.sentences import joined_by_nulls


class FastPath:
    """The arguments of `fewlabel.kernels.tagging.tag`, worked out once."""

    def __init__(self, scorer: Scorer, normalises: bool) -> None:
        self._normalises = normalises
        features, embeddings, (table, vector_weights) = scorer.features, scorer.features.embeddings, scorer.weights
        words, contexts = features.templates.of_words, features.templates.of_contexts
        of_words = character_table(), embeddings.table.slots, embeddings.classes, embeddings.vectors
        weights = features.first_rows.slots, table, vector_weights
        self._tables = *of_words, *weights, words.near, words.plan, contexts.near, contexts.plan
        self._transitions, self._width = tuple(scorer.chain), scorer.chain.transitions.shape[1]

    def labels(self, rows: Sequence[Sequence[Any]], starts: np.ndarray) -> np.ndarray | None:
        """The best labels, or None if the general path is needed: for tuples, NUL characters or very many tokens."""
        if (n_tokens := int(starts[-1])) > MAX_SENTENCE_TOKENS:
            return None
        try:
            text = joined_by_nulls(rows, self._normalises)
        except TypeError:
            return None
        labels, max_tokens = np.empty(n_tokens, np.int32), PIECE_CELLS // self._width
        # One scratch buffer serves all steps, which saves page faults. If it is too small, the kernel says so.
        size = min(n_tokens + 8, 2048 + n_tokens // 4) * (64 + 3 * self._width)
        while size > 0:
            size = tagging.tag(
                text, starts, self._tables, self._transitions, max_tokens, np.empty(size, np.int64), labels
            )
        return None if size == tagging.STRAY_NULL else labels

"""Span precision, recall and F1 as conlleval counts them, with token and sentence accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel import schemes


@dataclass(frozen=True)
class Counts:
    """Of spans, or of tokens with a plain tag. Scores run from 0 to 1."""

    correct: int = 0
    predicted: int = 0
    gold: int = 0

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(self.correct + other.correct, self.predicted + other.predicted, self.gold + other.gold)

    @property
    def precision(self) -> float:
        return self.correct / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return self.correct / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 2 * self.correct / max(self.predicted + self.gold, 1)

    def as_dict(self) -> dict[str, float]:
        return {"precision": self.precision, "recall": self.recall, "f1": self.f1, **vars(self)}


@dataclass(frozen=True)
class Evaluation:
    has_spans: bool
    types: dict[str, Counts]
    tokens: Counts
    sentences: Counts

    @property
    def overall(self) -> Counts:
        """For plain tags, its precision, recall and F1 all equal the token accuracy."""
        return sum(self.types.values(), Counts())

    @property
    def score(self) -> float:
        """Span F1, or token accuracy for plain tags."""
        return self.overall.f1

    def as_dict(self) -> dict[str, Any]:
        return {
            **(self.overall.as_dict() if self.has_spans else {}),
            "token_accuracy": self.tokens.recall,
            "sentence_accuracy": self.sentences.recall,
            "tokens": self.tokens.gold,
            "sentences": self.sentences.gold,
            "types": {kind: counts.as_dict() for kind, counts in self.types.items()},
        }


def evaluate(
    tags: Sequence[str], gold: np.ndarray, predicted: np.ndarray, starts: np.ndarray, has_spans: bool
) -> Evaluation:
    """Score the tags `tags[predicted]` against `tags[gold]`.

    Empty sentences do not count. Nor do tokens whose gold tag is unknown, and spans that depend on those.
    """
    known = gold != schemes.UNKNOWN
    if has_spans:
        kinds = schemes.kinds_of(tags)
        gold_spans, found = (schemes.spans_of(tags, ids, starts, kinds, known) for ids in (gold, predicted))
        expected = np.full((2, len(gold)), -1)
        expected[:, gold_spans.firsts] = gold_spans.lasts, gold_spans.kinds
        right = (expected[:, found.firsts] == (found.lasts, found.kinds)).all(axis=0)
        columns = found.kinds[right], found.kinds, gold_spans.kinds
    else:
        kinds, columns = list(tags), (gold[gold == predicted], predicted[known], gold[known])
    table = np.column_stack([np.bincount(column, minlength=len(kinds)) for column in columns])
    types = {kind: Counts(*row) for kind, row in sorted(zip(kinds, table.tolist(), strict=True)) if any(row)}

    mistakes = np.diff(np.r_[0, np.cumsum(known & (gold != predicted))][starts])[np.diff(starts) > 0]
    n_tokens, n_sentences = int(known.sum()), len(mistakes)
    return Evaluation(
        has_spans,
        types,
        Counts(n_tokens - int(mistakes.sum()), n_tokens, n_tokens),
        Counts(int((mistakes == 0).sum()), n_sentences, n_sentences),
    )

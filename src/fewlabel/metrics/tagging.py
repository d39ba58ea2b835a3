"""Span precision, recall and F1 as conlleval counts them, with token and sentence accuracy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fewlabel.io.markup import notebook
from fewlabel.io.markup.blocks import Bar, Table, Tile, Tiles, percent, signed
from fewlabel.io.writers.terminal import as_line
from fewlabel.text import schemes

# These stand in for a span's kind when there is no span at all, or one that overlaps but has other ends.
NO_SPAN, OTHER_ENDS = -1, -2


@dataclass(frozen=True)
class Counts:
    """Counts of spans, or of tokens with a plain tag. Scores run from 0 to 1."""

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


def counts_by_label(confusions: Mapping[tuple[Any, Any], int]) -> dict[Any, Counts]:
    """Each label's counts, from how often each pair of a gold label and a prediction occurs."""
    totals: dict[Any, Counts] = {}
    for (label, answer), n in confusions.items():
        totals[label] = totals.get(label, Counts()) + Counts(n * (label == answer), 0, n)
        totals[answer] = totals.get(answer, Counts()) + Counts(0, n, 0)
    return totals


@dataclass(frozen=True)
class Evaluation:
    has_spans: bool
    types: dict[str, Counts]
    tokens: Counts
    sentences: Counts
    item_counts: np.ndarray = field(repr=False, compare=False)  # per sentence: correct, predicted and gold answers

    @property
    def overall(self) -> Counts:
        """The micro-averaged counts. For plain tags, precision, recall and F1 all equal the token accuracy."""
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

    def __str__(self) -> str:
        rows = [*self.types.items(), *([("all spans", self.overall)] if self.has_spans else [])]
        totals = [
            f"token accuracy     {100 * self.tokens.recall:6.2f}  of {self.tokens.gold:,}",
            f"sentence accuracy  {100 * self.sentences.recall:6.2f}  of {self.sentences.gold:,}",
        ]
        return "\n".join([*score_lines(rows), "", *totals])

    def _repr_html_(self) -> str:
        overall = [Tile("Span F1", percent(self.score), f"of {self.overall.gold:,} spans")] if self.has_spans else []
        accuracies = (
            Tile(f"{name} accuracy", percent(counts.recall), f"of {counts.gold:,}")
            for name, counts in (("Token", self.tokens), ("Sentence", self.sentences))
        )
        return notebook.html(Tiles([*overall, *accuracies]), label_table(self.types))


def score_lines(rows: Sequence[tuple[Any, Counts]]) -> list[str]:
    """A heading and a line per label, for a terminal."""
    rows = [(as_line(str(name)), counts) for name, counts in rows]
    width = max((len(name) for name, _ in rows), default=0)
    return [f"{'':{width}}  precision  recall      F1    gold"] + [
        f"{name:{width}}  {100 * c.precision:9.2f}  {100 * c.recall:6.2f}  {100 * c.f1:6.2f}  {c.gold:6}"
        for name, c in rows
    ]


def label_table(labels: Mapping[str, Counts], without_raw: Mapping[str, Counts] | None = None) -> Table:
    """A table of each label's scores, and of their gain over a model without raw text."""

    def gain(name: str) -> list[str]:
        if not without_raw:
            return []
        return [signed(labels[name].f1 - without_raw.get(name, Counts()).f1)]

    return Table(
        ["Label", "Gold", "Precision", "Recall", "F1", "", *(["Gain from raw text"] if without_raw else [])],
        [
            [name, f"{c.gold:,}", *map(percent, (c.precision, c.recall, c.f1)), Bar(c.f1), *gain(name)]
            for name, c in labels.items()
        ],
    )


class Matching(NamedTuple):
    """The gold and the predicted spans, each with its `counterparts` on the other side. A plain tag is a span too."""

    kinds: Sequence[str]
    gold: schemes.Spans
    found: schemes.Spans
    for_gold: np.ndarray
    for_found: np.ndarray

    @property
    def right(self) -> np.ndarray:
        """Which predicted spans are right."""
        return self.for_found == self.found.kinds

    def totals(self) -> tuple[int, int, int]:
        """How many spans are correct, predicted and gold."""
        return int(self.right.sum()), len(self.found.firsts), len(self.gold.firsts)

    def item_counts(self, starts: np.ndarray) -> np.ndarray:
        """Per sentence: its correct, predicted and gold spans."""
        columns = (self.found.firsts[self.right], self.found.firsts, self.gold.firsts)
        return np.column_stack([np.diff(np.searchsorted(firsts, starts)) for firsts in columns])


def match(
    tags: Sequence[str], gold: np.ndarray, predicted: np.ndarray, starts: np.ndarray, has_spans: bool
) -> Matching:
    """Match the spans of `tags[predicted]` with those of `tags[gold]`, except those that depend on an unknown tag."""
    known = gold != schemes.UNKNOWN
    if not has_spans:
        at = np.flatnonzero(known)
        gold_spans, found = (schemes.Spans(at, at, ids[at]) for ids in (gold, predicted))
        return Matching(tags, gold_spans, found, found.kinds, gold_spans.kinds)
    kinds = schemes.kinds_of(tags)
    gold_spans, found = (schemes.spans_of(tags, ids, starts, kinds, known) for ids in (gold, predicted))
    return Matching(kinds, gold_spans, found, counterparts(gold_spans, found), counterparts(found, gold_spans))


def counterparts(spans: schemes.Spans, others: schemes.Spans) -> np.ndarray:
    """For each span, the kind of the other span that has the same ends, or else OTHER_ENDS or NO_SPAN."""
    at = np.searchsorted(others.lasts, spans.firsts)
    firsts, lasts, kinds = (np.append(column, np.iinfo(np.int64).max)[at] for column in others)
    same_ends = (firsts == spans.firsts) & (lasts == spans.lasts)
    return np.where(same_ends, kinds, np.where(firsts <= spans.lasts, OTHER_ENDS, NO_SPAN))


def evaluate(
    tags: Sequence[str],
    gold: np.ndarray,
    predicted: np.ndarray,
    starts: np.ndarray,
    has_spans: bool,
    matching: Matching | None = None,
) -> Evaluation:
    """Score the tags `tags[predicted]` against `tags[gold]`. A `matching` by characters replaces that by tokens.

    Empty sentences do not count. Nor do tokens whose gold tag is unknown, and spans that depend on those.
    """
    known = gold != schemes.UNKNOWN
    kinds, gold_spans, found, _, _ = matching = matching or match(tags, gold, predicted, starts, has_spans)
    columns = found.kinds[matching.right], found.kinds, gold_spans.kinds
    table = np.column_stack([np.bincount(column, minlength=len(kinds)) for column in columns])
    types = {kind: Counts(*row) for kind, row in sorted(zip(kinds, table.tolist(), strict=True)) if any(row)}

    mistakes, sizes = (np.diff(np.r_[0, np.cumsum(flags)][starts]) for flags in (known & (gold != predicted), known))
    item_counts = matching.item_counts(starts)
    is_flawless = (mistakes == 0) & (item_counts[:, 0] == item_counts[:, 2])
    n_tokens, n_sentences = int(known.sum()), int(np.count_nonzero(sizes))
    return Evaluation(
        has_spans,
        types,
        Counts(n_tokens - int(mistakes.sum()), n_tokens, n_tokens),
        Counts(int(is_flawless[sizes > 0].sum()), n_sentences, n_sentences),
        item_counts,
    )

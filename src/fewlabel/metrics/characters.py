"""Exact matching of spans by character offsets, against gold spans that may overlap or lie inside tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fewlabel.metrics.tagging import NO_SPAN, OTHER_ENDS, Matching
from fewlabel.text.schemes import Spans


class CharacterGold(NamedTuple):
    """The user's own spans, and where the tokens lie in `text`."""

    text: str
    begins: np.ndarray  # per token
    ends: np.ndarray
    kinds: list[str]
    edges: np.ndarray  # per span, its start and end
    nearest: Spans  # per span, the tokens of one sentence that stand for it, in order of the first

    @classmethod
    def of(
        cls,
        text: str,
        tokens: tuple[np.ndarray, np.ndarray],
        starts: np.ndarray,
        spans: Sequence[tuple[int, int, str]],
    ) -> "CharacterGold":
        """`tokens` has the begins and the ends, and `starts` each sentence's first token."""
        (begins, ends), kinds = tokens, {kind: i for i, kind in enumerate(sorted({span[2] for span in spans}))}
        table = np.array(sorted((start, end, kinds[kind]) for start, end, kind in spans), np.int64).reshape(-1, 3)
        firsts = np.minimum(ends.searchsorted(table[:, 0], "right"), len(ends) - 1)
        lasts = np.clip(begins.searchsorted(table[:, 1]) - 1, firsts, starts[starts.searchsorted(firsts, "right")] - 1)
        return cls(text, begins, ends, list(kinds), table[:, :2], Spans(firsts, lasts, table[:, 2]))

    def select(self, tokens: np.ndarray) -> "CharacterGold":
        """Keep these tokens, which are whole sentences, and the spans that begin in them."""
        places = np.full(len(self.begins), -1)
        places[tokens] = np.arange(len(tokens))
        firsts, lasts, kinds = places[self.nearest.firsts], places[self.nearest.lasts], self.nearest.kinds
        kept = np.argsort(firsts, kind="stable")[np.count_nonzero(firsts < 0) :]
        nearest = Spans(firsts[kept], lasts[kept], kinds[kept])
        return CharacterGold(self.text, self.begins[tokens], self.ends[tokens], self.kinds, self.edges[kept], nearest)

    def match(self, found: Spans, found_kinds: Sequence[str], known: np.ndarray) -> Matching:
        """Predicted spans of tokens count only if all of their tokens are `known` to be annotated."""
        index = {kind: i for i, kind in enumerate(sorted({*self.kinds, *found_kinds}))}
        n_unknown = np.r_[0, np.cumsum(~known)]
        counted = n_unknown[found.firsts] == n_unknown[found.lasts + 1]
        found = Spans(*(column[counted] for column in found))
        gold, found = (
            spans._replace(kinds=np.array([index[name] for name in names], np.int64)[spans.kinds])
            for spans, names in ((self.nearest, self.kinds), (found, found_kinds))
        )
        truths = np.column_stack([self.edges, gold.kinds])
        answers = np.column_stack([self.begins[found.firsts], self.ends[found.lasts], found.kinds])
        return Matching(list(index), gold, found, _counterparts(truths, answers), _counterparts(answers, truths))


def _counterparts(spans: np.ndarray, others: np.ndarray) -> np.ndarray:
    """As `tagging.counterparts`, for rows of start, end and kind in any order. Each other span is right only once."""
    others = others[np.argsort(others[:, 0], kind="stable")]
    reach = np.r_[-1, np.maximum.accumulate(others[:, 1])]
    result = np.where(reach[others[:, 0].searchsorted(spans[:, 1])] > spans[:, 0], OTHER_ENDS, NO_SPAN)
    unused: dict[tuple[int, int], list[int]] = {}
    for start, end, kind in others.tolist():
        unused.setdefault((start, end), []).append(kind)
    for i, (start, end, kind) in enumerate(spans.tolist()):
        if kinds := unused.get((start, end)):
            result[i] = kinds.pop(kinds.index(kind)) if kind in kinds else kinds[0]
    return result

"""Offset mapping: rewriting a text while remembering where each part of it came from."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

Edit = tuple[int, int, str]  # the start and end of what is replaced, and its replacement


class _Places(NamedTuple):
    """Where one pass's edits lie in a text, after an empty edit that stands before the text."""

    begins: np.ndarray
    ends: np.ndarray


def _moved(begins: np.ndarray, ends: np.ndarray, source: _Places, target: _Places) -> tuple[np.ndarray, np.ndarray]:
    """Ranges of one side of a pass on its other side. A range that holds part of an edit gets all of it."""
    last = source.begins.searchsorted(begins, "right") - 1
    past = begins - source.ends[last]
    begins = np.where(past < 0, target.begins[last], target.ends[last] + past)
    last = source.begins.searchsorted(ends, "left") - 1
    return begins, target.ends[last] + np.maximum(ends - source.ends[last], 0)


class Rewrite:
    """`text` is `source` after some passes of edits."""

    def __init__(self, text: str) -> None:
        self.source = self.text = text
        self._passes: list[tuple[_Places, _Places]] = []

    def edit(self, edits: Iterable[Edit]) -> None:
        """Apply one pass of edits, which are in order and do not overlap."""
        text, pieces, done, growth, places = self.text, list[str](), 0, 0, array("q", [-1] * 4)
        for begin, end, new in edits:
            pieces += text[done:begin], new
            done = end
            if not end - begin == len(new) == 1:
                places.extend((begin, end, begin + growth, begin + growth + len(new)))
                growth += len(new) - end + begin
        if pieces:
            self.text = "".join([*pieces, text[done:]])
        if len(places) > 4:
            columns = np.frombuffer(places, np.int64).reshape(-1, 4).T.copy()
            self._passes.append((_Places(*columns[:2]), _Places(*columns[2:])))

    def substitute(self, pattern: Any, replace: Callable[[Any], str]) -> None:
        """As `pattern.sub(replace, text)`."""
        matches = pattern.finditer(self.text)
        self.edit((match.start(), match.end(), new) for match in matches if (new := replace(match)) != match[0])

    def original(self, begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where ranges of the rewritten text lie in the original. What was deleted at their edges is left out."""
        for before, after in reversed(self._passes):
            begins, ends = _moved(begins, ends, after, before)
        return begins, ends

    def rewritten(self, begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where ranges of the original lie in the rewritten text."""
        for before, after in self._passes:
            begins, ends = _moved(begins, ends, before, after)
        return begins, ends

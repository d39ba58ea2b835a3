"""Offset mapping: rewriting a text while remembering where each part of it came from."""

from array import array
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from fewlabel.kernels.rewriting import move_ranges

Edit = tuple[int, int, str]  # the start and end of what is replaced, and its replacement


class Rewrite:
    """`text` is `source` after some passes of edits."""

    def __init__(self, text: str) -> None:
        self.source = self.text = text
        self._passes: list[tuple[np.ndarray, np.ndarray]] = []  # where the edits lay before a pass, and after it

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
            columns = np.frombuffer(places, np.int64).reshape(-1, 4)
            self._passes.append((columns[:, :2].copy(), columns[:, 2:].copy()))

    def substitute(self, pattern: Any, replace: Callable[[Any], str]) -> None:
        """As `pattern.sub(replace, text)`."""
        matches = pattern.finditer(self.text)
        self.edit((match.start(), match.end(), new) for match in matches if (new := replace(match)) != match[0])

    def original(self, begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where ranges of the rewritten text lie in the original. What was deleted at their edges is left out."""
        begins, ends = begins.astype(np.int64), ends.astype(np.int64)
        for before, after in reversed(self._passes):
            move_ranges(begins, ends, after, before)
        return begins, ends

    def rewritten(self, begins: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Where ranges of the original lie in the rewritten text."""
        begins, ends = begins.astype(np.int64), ends.astype(np.int64)
        for before, after in self._passes:
            move_ranges(begins, ends, before, after)
        return begins, ends

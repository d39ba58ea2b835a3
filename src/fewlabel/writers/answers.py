"""A model's answer for one record, and what every writer has in common."""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from fewlabel.readers.records import Reading, Record

# Values that JSON lacks, such as a Parquet file's bytes, are written as text.
as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


class Answer(NamedTuple):
    """`kind` is `label`, `spans`, `tags` or `nbest`.

    Spans are objects with the fields of `Span`, and the n best are objects with a `probability`, and `tags` or `spans`.
    """

    kind: str
    value: Any
    confidence: float | None = None


class Writer:
    """Gives the lines for one or more files in turn. Items of a JSON array wait for the comma that follows them."""

    def __init__(self) -> None:
        self._in_array = False
        self._last_item: str | None = None

    def start(self, reading: Reading) -> Iterable[str]:
        return ()

    def lines(self, record: Record, answer: Answer | None) -> Iterable[str]:
        """`answer` is None for a record that holds nothing to answer."""
        raise NotImplementedError

    def finish(self) -> Iterable[str]:
        return self._set_array(False)

    def _set_array(self, wanted: bool) -> list[str]:
        if wanted == self._in_array:
            return []
        lines = ["["] if wanted else [*filter(None, [self._last_item]), "]"]
        self._in_array, self._last_item = wanted, None
        return lines

    def _item(self, line: str) -> list[str]:
        if not self._in_array:
            return [line]
        previous, self._last_item = self._last_item, line
        return [f"{previous},"] if previous else []

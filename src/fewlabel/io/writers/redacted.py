"""Redaction: each span is replaced by its type, in the text and in any other column that would give it away."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from fewlabel.io.readers.fields import is_unspaced
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.answers import Answered, Answering
from fewlabel.io.writers.rows import Carried, Row, Rows, Shape, free_names, origin

_WORD = re.compile(r"[^\W_]{3,}")  # shorter words would be found in ids by chance
_TWO_WORDS = re.compile(r"[^\W\d]\S*+\s++\S|\s[^\W\d]")


def redacted(text: str, spans: Iterable[Row]) -> str:
    """Replace each span with its type in brackets. The spans must be in order, and must not overlap."""
    pieces, position = [], 0
    for span in spans:
        pieces += [text[position : span["start"]], f"[{span['label']}]"]
        position = span["end"]
    return "".join([*pieces, text[position:]])


class Redacted(Shape):
    """The redacted rows. Other columns may repeat the text or add to it, so they are redacted too.

    Lists and objects, such as tokens and earlier annotations, are left out. `finding` predicts the spans to hide.
    """

    def __init__(self, finding: Answering) -> None:
        self._finding = finding

    def rows(self, batch: Answered) -> Rows:
        carried, cells = Carried(batch.reading, batch.records), []
        others = [carried.others(record) for record, _ in batch.pairs()]
        prose = list(dict.fromkeys(value for row in others for value in row.values() if _is_prose(value)))
        answers = self._finding([Record("", text) for text in prose]) if prose else ()
        found = {text: answer.value for text, answer in zip(prose, answers, strict=True)}
        for (record, answer), row in zip(batch.pairs(), others, strict=True):
            name = carried.text if record.tokens is None else free_names(["text"], row)[0]
            if row:
                spans = [*answer.value, *(s for value in row.values() if _is_prose(value) for s in found[value])]
                hide = _hider(spans, found)
                row = {key: hide(value) for key, value in row.items() if not isinstance(value, list | tuple | dict)}
            row[name] = redacted(record.as_text(), answer.value)
            in_order = {key: row[key] for key in carried.whole(record) if key in row} if len(row) > 1 else {}
            cells.append((in_order | row, origin(batch, record)))
        changed = {
            key
            for before, (after, _) in zip(others, cells, strict=True)
            for key in before
            if isinstance(after.get(key), str) and after[key] != before[key]
        }
        types = {name: None if name in changed else kind for name, kind in carried.columns.items()}
        return Rows(types | {carried.text: "VARCHAR"}, {}, cells)


def _is_prose(value: Any) -> bool:
    """Whether a cell has several words. One word alone is an id or a category, which a tagger cannot judge."""
    return isinstance(value, str) and bool(_TWO_WORDS.search(value) or is_unspaced(value))


def _hider(spans: list[Row], found: dict[str, list[Row]]) -> Callable[[Any], Any]:
    """Return a function that hides a cell's own spans, and any word that is hidden elsewhere in its row."""
    types = {word.casefold(): f"[{span['label']}]" for span in spans for word in _WORD.findall(span["text"])}
    wholes = {span["text"].casefold(): f"[{span['label']}]" for span in spans if not span["text"].isdigit()}
    unspaced = [span for span in spans if len(span["text"]) > 1 and is_unspaced(span["text"])]

    def hide_words(text: str) -> str:
        for span in unspaced:
            text = text.replace(span["text"], f"[{span['label']}]")
        return _WORD.sub(lambda word: types.get(word[0].casefold(), word[0]), text)

    def hide(value: Any) -> Any:
        if not spans or value is None or isinstance(value, bool):
            return value
        text = str(value)
        hidden = wholes.get(text.casefold()) or hide_words(redacted(text, found.get(text, ())))
        return value if hidden == text else hidden

    return hide

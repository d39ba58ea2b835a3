"""Redaction: each span is replaced by its type, in the text and in any other column that would give it away."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from fewlabel.io.readers.fields import NESTED, is_bookkeeping, is_unspaced
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.answers import Answered, Answering
from fewlabel.io.writers.rows import Carried, Row, Rows, Shape, free_names, origin

# Shorter words would be found in ids by chance. The ranges add accents, and the vowel signs of Indian scripts.
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff]){3,}")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]++@[\w-]++(?:\.[\w-]++)+")
_LONG_NUMBER = re.compile(r"(?:\d[-. ()/]{0,2}){7}")  # such as that of a phone or a card
_PERSONAL_COLUMN = re.compile("name|customer|client|patient|author|sender|recipient|contact|city|town|address|company")
_TWO_WORDS = re.compile(r"[^\W\d]\S*+\s++\S|\s[^\W\d]")


def redacted(text: str, spans: Iterable[Row]) -> str:
    """Replace each span with its type in brackets. The spans must be in order, and must not overlap."""
    pieces, position = [], 0
    for span in spans:
        pieces += [text[position : span["start"]], f"[{' '.join(span['label'].splitlines())}]"]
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
        judged = [[value for key, value in row.items() if _can_be_judged(key, value)] for row in others]
        prose = list(dict.fromkeys(value for values in judged for value in values))
        answers = self._finding([Record("", text) for text in prose]) if prose else ()
        found = {text: answer.value for text, answer in zip(prose, answers, strict=True)}
        for (record, answer), row, values in zip(batch.pairs(), others, judged, strict=True):
            name = carried.text if record.tokens is None else free_names(["text"], row)[0]
            if row:
                hide = _hider([*answer.value, *(span for value in values for span in found[value])], found)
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


def _can_be_judged(column: str, value: Any) -> bool:
    """Whether to ask the tagger about a cell. One word alone is mostly an id or a category, which it would mistake."""
    if not isinstance(value, str) or _is_nested(value):
        return False
    if _TWO_WORDS.search(value) or is_unspaced(value):
        return True
    return not is_bookkeeping(column) and bool(_PERSONAL_COLUMN.search(column.lower()) or _LONG_NUMBER.search(value))


def _is_nested(cell: str) -> bool:
    """Whether a table's cell spells a list or an object, in which escapes could disguise a hidden word."""
    return cell.endswith(("]", "}")) and bool(NESTED.match(cell))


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
        if value is None or isinstance(value, bool):
            return value
        if _is_nested(text := str(value)):
            return ""
        own = [span for span in found.get(text, ()) if not _EMAIL.fullmatch(text)]
        hidden = wholes.get(text.casefold()) or hide_words(_EMAIL.sub("[EMAIL]", redacted(text, own)))
        return value if hidden == text else hidden

    return hide

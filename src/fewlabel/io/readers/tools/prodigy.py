"""Prodigy's exports, in which each row is a question with the annotator's `answer`."""

from collections.abc import Iterable
from typing import Any

from fewlabel.io.readers.keys import Keys, Row, as_list, field
from fewlabel.io.readers.records import Notes, brief
from fewlabel.io.readers.span_shapes import comparable

_ANSWERS = ("accept", "reject", "ignore")
_KEY_OF_VIEW = {"classification": "label", "choice": "accept"}
_KEY_OF_VIEW |= dict.fromkeys(["ner", "ner_manual", "spans", "spans_manual"], "spans")


def are_answers(values: Iterable[Any]) -> bool:
    return any(value in _ANSWERS for value in values)


def label_key(rows: list[Row]) -> str | None:
    """The key that the annotators were asked about. Other keys, such as a pattern's matches, were only shown."""
    views = {str(row.get("view_id") or row.get("_view_id")) for row in rows}  # a review names the view that it repeats
    keys = {_KEY_OF_VIEW.get(view) for view in views}
    if keys == {None} and not any(row.get("spans") for row in rows):
        keys = {"accept"}
    key = keys.pop() if len(keys) == 1 else None
    return key if any(key in row for row in rows) else None


def accepted(rows: list[Row], places: list[str], keys: Keys, notes: Notes) -> list[Row | None]:
    """Apply each row's answer to its labels. A row that gives no label becomes None."""
    key = keys.label or ""
    sole = None if keys.is_spans or keys.is_tokens else _sole_class(rows, key)
    kept: list[Row | None] = []
    for row, place in zip(rows, places, strict=True):
        answer, value = row.get("answer"), field(row, key)
        if sole is not None and key == "accept" and answer == "accept":
            kept.append(row | {key: {sole: bool(value)}})
        elif sole is not None and key != "accept" and value not in (None, "") and answer in ("accept", "reject"):
            kept.append(row | {key: {sole: answer == "accept"}})
        elif answer in ("reject", "ignore"):
            notes.add("Rows that were rejected or ignored, and are left out", place)
            kept.append(None)
        elif keys.is_spans and answer == "accept" and isinstance(value, list | None):
            kept.append(row | {key: _accepted_spans(value or [], row, place, notes)})
        else:
            kept.append(row)
    if keys.is_spans:
        _join_same_texts(kept, places, keys.text, key, notes)
    return kept


def _sole_class(rows: list[Row], key: str) -> Any:
    """The class of a yes-or-no task: the one label that every row asks about, or the one option."""
    if key == "accept":
        options = (option for row in rows if "options" in row for option in as_list(row["options"]))
        asked = (option.get("id") for option in options if isinstance(option, dict))
    else:
        asked = (label for row in rows if (label := field(row, key)) not in (None, ""))
    first = next(asked, None)
    is_sole = isinstance(first, str | int) and all(str(label).strip() == str(first).strip() for label in asked)
    return first if is_sole else None


def _accepted_spans(spans: list[Any], row: Row, place: str, notes: Notes) -> list[Any]:
    kept = []
    for span in spans:
        if isinstance(span, dict) and span.get("answer") in ("reject", "ignore"):
            shown = f"{brief(span.get('label'))} at {brief(span.get('start'))}-{brief(span.get('end'))}"
            notes.add("Spans that were rejected or ignored, and count as O", f"{place}: {shown}")
        else:
            kept.append(span)
    if row.get("_view_id") in ("ner", "spans"):
        notes.add("Rows from a yes-or-no recipe, in which any other entity counts as O", place)
    return kept


def _join_same_texts(rows: list[Row | None], places: list[str], text: str, key: str, notes: Notes) -> None:
    """Merge the rows of a text, which recurs for each span or type asked about. A review replaces the other rows."""
    groups: dict[str, list[tuple[int, Row]]] = {}
    for number, row in enumerate(rows):
        if row is not None and isinstance(row.get(key), list):
            groups.setdefault(str(row.get(text)), []).append((number, row))
    for group in groups.values():
        if len(group) > 1 and len({comparable(row[key], "label") for _, row in group}) > 1:
            counting = [row for _, row in group if row.get("_view_id") == "review"][-1:] or [row for _, row in group]
            for number, _ in group:
                rows[number] = None
            first = group[0][0]
            rows[first] = counting[0] | {key: [span for row in counting for span in row[key]]}
            notes.add("Texts in several rows, whose spans are joined (or else taken from their review)", places[first])

"""Rows with named fields, from JSON or Parquet: documents, token lists, and the exports of annotation tools."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from fewlabel.errors import InputError
from fewlabel.readers import feature_columns, fields, label_studio
from fewlabel.readers.choices import CLASSIFICATION, TAGGING, Choices
from fewlabel.readers.feature_columns import fit_model
from fewlabel.readers.offsets import checked_marks
from fewlabel.readers.records import Mark, Notes, Object, Reading, Record, brief, check_length

_MOST_KEYS = 200
_SPAN_NAMES = {"label", "labels", "spans", "entities", "ents", "annotations"}
_CHOICE_NAMES = {"accept", "cats", "choices"}
_SPAN_PARTS = (
    ("start", "start_offset", "startOffset", "begin"),
    ("end", "end_offset", "endOffset"),
    ("label", "labels", "type", "entity", "tag"),
    ("text",),
)

Item = tuple[str, Object]  # with its place


class _Keys(NamedTuple):
    text: str
    is_tokens: bool
    label: str | None = None
    is_spans: bool = False
    features: Sequence[str | None] = ()


def read(
    items: Iterable[Item],
    n_ready: int,
    format: str,
    name: str,
    choices: Choices,
    stored_names: Mapping[str, Sequence[str]] | None = None,
) -> Reading:
    """`n_ready` items can be looked at without a wait. `stored_names` has the names of numbered labels, by field."""
    notes = Notes()
    flat = ((place, item, _flattened(item.fields, place, choices, notes)) for place, item in items)
    first = list(itertools.islice(flat, None if choices.labelled else max(n_ready, 1)))
    if not first:
        return Reading(format, iter(()))
    keys, spare = _with_features(_keys(sample := [row for _, _, row in first], name, choices), sample, name, choices)
    names = choices.label_names or (stored_names or {}).get(keys.label or "", ())
    rows = itertools.chain(first, flat)
    records = (_record(place, item, row, keys, names, notes) for place, item, row in rows)
    if label_studio.is_task(first[0][1].fields):
        return Reading(f"a Label Studio export (text under {keys.text!r})", records, notes, text_column=keys.text)
    roles = ("tokens", "tags") if keys.is_tokens else ("text", "spans" if keys.is_spans else "labels")
    description = f"{format} ({roles[0]} under {keys.text!r}, {roles[1]} under {keys.label!r})"
    features = list(filter(None, keys.features))
    return Reading(description, records, notes, features=features, spare=spare, text_column=keys.text)


def _with_features(keys: _Keys, rows: list[dict[str, Any]], file: str, choices: Choices) -> tuple[_Keys, list[str]]:
    """And the keys that could be features: the others with an entry per token."""
    if not keys.is_tokens:
        return keys, []
    names = list(dict.fromkeys([keys.text, *itertools.chain.from_iterable(rows[:200])]))[:_MOST_KEYS]
    lists = [
        i for i, name in enumerate(names) if any(_is_list_of(row.get(name), str | int | float) for row in rows[:200])
    ]
    spare = [i for i in lists if names[i] not in (keys.text, keys.label) and _runs_beside(rows, names, 0, i)]
    found = feature_columns.find(names, lambda i: _sampled(rows, names[i]), spare, choices, file)
    return keys._replace(features=[None if i is None else names[i] for i in found]), [names[i] for i in spare]


def _flattened(row: dict[str, Any], place: str, choices: Choices, notes: Notes) -> dict[str, Any]:
    return label_studio.flattened(row, place, choices.labelled, notes) if label_studio.is_task(row) else row


def _is_list_of(value: Any, kinds: Any) -> bool:
    return isinstance(value, list) and isinstance(next((item for item in value if item is not None), None), kinds)


def _keys(rows: list[dict[str, Any]], file: str, choices: Choices) -> _Keys:
    spellings: dict[str, str] = {}  # a later row may write a key in another case
    keys = list(dict.fromkeys(itertools.chain.from_iterable(rows)))[:_MOST_KEYS]
    names = [key for key in keys if spellings.setdefault(fields.plain_name(key), key) == key or key in rows[0]]

    def values(column: int) -> list[Any]:
        return [row.get(names[column]) for row in rows]

    def lists_of(kinds: Any, among: Iterable[int]) -> list[int]:
        return [i for i in among if any(_is_list_of(value, kinds) for value in values(i))]

    def cells(column: int) -> list[str]:
        return _sampled(rows, names[column])

    asked = fields.asked_text(names, choices, file)
    token_keys = fields.named(names, fields.WORD_NAMES | {"text", "sentence"}) if asked is None else [asked]
    tokens = next(iter(lists_of(str, token_keys)), None)
    has_text = asked is None and any(i != tokens for i in fields.named(names, {"text"}))
    if not choices.labelled:
        if tokens is not None and not (has_text and choices.task == CLASSIFICATION):
            return _Keys(names[tokens], True)
        return _Keys(names[fields.text_column(names, values, choices, file)], False)

    column = choices.label_column
    allowed = range(len(names)) if column is None else [fields.position(column, names, "--label-column", file)]
    if tokens is not None and choices.task != CLASSIFICATION:
        tags = [i for i in lists_of(str | int | float, allowed) if i != tokens and _runs_beside(rows, names, tokens, i)]
        tags = feature_columns.tag_candidates(names, cells, tags, choices)
        usual = [i for i in fields.named(names, fields.ENTITY_NAMES) if i in lists_of(str | int | float, allowed)]
        known = [i for i in tags if fit_model(cells(i), choices.tags)]
        known = feature_columns.with_rivals(cells, known, usual or tags, choices)
        if tags or not has_text:
            return _Keys(names[tokens], True, names[fields.only(known or usual or tags, names, "label", file)])

    text = fields.text_column(names, values, choices, file)
    span_keys = allowed if column is not None else fields.named(names, _SPAN_NAMES)
    spans = lists_of(list | dict, span_keys) if choices.task != CLASSIFICATION else []
    class_keys = allowed if column is not None else fields.named(names, _CHOICE_NAMES | {"label", "labels"})
    classes = [i for i in class_keys if i not in spans and any(v not in (None, "", [], {}) for v in values(i))]
    if choices.task == TAGGING:
        spans, classes = spans or [i for i in span_keys if i not in classes][:1], [] if spans else classes
    if spans or classes:
        label = fields.only([*spans, *classes], names, "label", file)
        return _Keys(names[text], False, names[label], label in spans)
    return _Keys(names[text], False, names[fields.label_column(names, values, text, choices, file)])


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _sampled(rows: list[dict[str, Any]], key: str) -> list[str]:
    return [str(cell) for row in rows[:200] for cell in _listed(row.get(key)) if cell is not None]


def _runs_beside(rows: list[dict[str, Any]], names: list[str], tokens: int, tags: int) -> bool:
    """Whether a field mostly has an entry per token."""
    pairs = [(_listed(row.get(names[tokens])), _listed(row.get(names[tags]))) for row in rows[:200]]
    return 2 * sum(len(a) == len(b) for a, b in pairs if b) >= sum(bool(b) for _, b in pairs)


def _record(place: str, item: Object, row: dict[str, Any], keys: _Keys, names: Sequence[str], notes: Notes) -> Record:
    record, content = Record(place, original=item), _field(row, keys.text, missing=False)
    if keys.is_tokens and isinstance(content, list) and set(map(type, content)) <= {str}:
        check_length(len(content), place)
        record.tokens = content
        record.cells = [_cells(row, key, len(content), place) if key else None for key in keys.features]
    elif not keys.is_tokens and isinstance(content, str | int | float | None) and not isinstance(content, bool):
        record.text = "" if content is None or content != content else str(content)
    else:
        wanted = "list of strings" if keys.is_tokens else "string"
        raise InputError(
            f"{place}: has no {wanted} under {keys.text!r}; its keys are {fields.listed(list(row))}. "
            "Give every row the same keys."
        )
    if keys.label is None:
        return record
    if row.get("answer") in ("reject", "ignore") and keys.label != "answer":
        notes.add("Rows that were rejected or ignored, and are left out", place)
        return Record(place)
    value = _field(row, keys.label)
    if record.tokens is not None:
        record.tags = None if value is None else _tags(value, len(record.tokens), names, place)
    elif keys.is_spans:
        if row.get("_view_id") == "ner":
            notes.add("Rows from a yes-or-no recipe, in which any other entity counts as O", place)
        if value is not None or row.get("answer") == "accept":
            record.marks = _marks(record.as_text(), _listed(value), names, place, notes)
    else:
        record.label = fields.as_label(_one_class(value, place), names, place)
    return record


def _field(row: dict[str, Any], key: str, missing: Any = None) -> Any:
    if key in row:
        return row[key]
    return next((value for name, value in row.items() if fields.plain_name(name) == fields.plain_name(key)), missing)


def _cells(row: dict[str, Any], key: str, n_tokens: int, place: str) -> list[str | None] | None:
    if (cells := _listed(_field(row, key))) and len(cells) != n_tokens:
        raise InputError(f"{place}: has {n_tokens} tokens, but {len(cells)} values under {key!r}. Give one per token.")
    return [None if cell is None or cell != cell else str(cell).strip() for cell in cells] or None


def _one_class(value: Any, place: str) -> Any:
    if isinstance(value, dict) and all(isinstance(score, int | float) for score in value.values()):
        value = [name for name, score in value.items() if score >= 0.5]
    if len(labels := _listed(value)) > 1:
        raise InputError(f"{place}: has the labels {brief(labels)}. Give each text one label.")
    return labels[0] if labels else None


def _tags(value: Any, n_tokens: int, names: Sequence[str], place: str) -> list[Any]:
    if len(tags := _listed(value)) != n_tokens:
        raise InputError(f"{place}: has {n_tokens} tokens, but {len(tags)} tags. Give one tag per token.")
    if not names and set(map(type, tags)) <= {str}:
        return list(map(str.strip, tags))
    tags = [fields.as_label(tag, names, place) for tag in tags]
    if not all(isinstance(tag, str | None) for tag in tags):
        raise InputError(
            f"{place}: the tags are numbers. Give their names in order, as in --label-names O,B-PER,I-PER "
            "(in Python, label_names=)."
        )
    return tags


def _marks(text: str, spans: list[Any], names: Sequence[str], place: str, notes: Notes) -> list[Mark]:
    marks, quotes = [], []
    for span in spans:
        if isinstance(span, dict):
            parts = [next((span[key] for key in keys if key in span), None) for keys in _SPAN_PARTS]
        else:
            parts = [*_listed(span)[:3], None, None, None, None]
        start, end, labels, quote = _offset(parts[0]), _offset(parts[1]), parts[2], parts[3]
        labels = [fields.as_label(label, names, place) for label in _listed(labels)]
        if start is None or end is None or not labels or None in labels:
            raise InputError(
                f"{place}: cannot read the span {brief(span)}. Give its start and end as character offsets into "
                "plain text, and its label."
            )
        marks += [Mark(start, end, str(label), place) for label in labels]
        quotes += [quote if isinstance(quote, str) else None] * len(labels)
    return checked_marks(text, marks, quotes, place, notes)


def _offset(value: Any) -> int | None:
    digits = str(value).removesuffix(".0")
    return int(digits) if fields.is_number(digits) else None

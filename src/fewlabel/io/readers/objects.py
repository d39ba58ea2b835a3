"""Reading rows with named fields, from JSON, Parquet or Python: documents, token lists and tools' exports."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import classes, fields, nested_cells, spans
from fewlabel.io.readers.keys import Keys, Row, as_list, field, find, names_in, respelt, with_columns, with_features
from fewlabel.io.readers.options import CLASSIFICATION, Purpose, ReadOptions
from fewlabel.io.readers.records import Notes, Object, Reading, Record, check_length
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.io.readers.tools import doccano, label_studio, prodigy

Item = tuple[str, Object]  # a row's place, and the row


def read(
    items: Iterable[Item],
    n_ready: int,
    format: str,
    name: str,
    options: ReadOptions,
    stored_names: Mapping[str, Sequence[str]] | None = None,
) -> Reading:
    """Read rows as records.

    The first `n_ready` items can be inspected without waiting. `stored_names` has the names of each field's numbered
    labels.
    """
    items = iter(items)
    first = list(itertools.islice(items, None if options.labelled else max(n_ready, 1)))
    if not first:
        return Reading(format, iter(()))
    if options.labelled:
        return _labelled(first, format, name, options, stored_names or {})

    def content(item: Object) -> Row:
        return item.fields["data"] if label_studio.is_task(item.fields) else item.fields

    sample = [content(item) for _, item in first]
    keys, spare = with_features(find(sample, name, options, Notes()), sample, name, options)
    keys = with_columns(keys, sample, name, options)
    records = (_record(place, item, content(item), keys) for place, item in itertools.chain(first, items))
    return _reading(format, keys, records, Notes(), spare)


def _reading(format: str, keys: Keys, records: Iterable[Record], notes: Notes, spare: list[str]) -> Reading:
    content = "tokens" if keys.is_tokens else "text"
    labels = "spans" if keys.is_spans else "tags" if keys.is_tokens else "labels"
    texts = fields.listed([name for name, _ in keys.columns]) or repr(keys.text)
    description = f"{format} ({content} under {texts}, {labels} under {keys.label!r})"
    features = list(filter(None, keys.features))
    return Reading(description, iter(records), notes, features=features, spare=spare, text_column=keys.text)


def _labelled(
    items: list[Item], format: str, file: str, options: ReadOptions, stored_names: Mapping[str, Sequence[str]]
) -> Reading:
    notes, places = Notes(), [place for place, _ in items]
    rows = respelt(nested_cells.parsed([item.fields for _, item in items], options), {"answer"})
    columns, one_hot = names_in(rows), list[str]()
    kept: Sequence[Row | None] = rows  # None stands for a row that the tool's answers rule out
    if is_label_studio := label_studio.is_task(rows[0]) or label_studio.is_flat(rows[0]):
        format = "a Label Studio export"
        keys, kept = label_studio.labelled(rows, places, file, options, notes)
    elif prodigy.are_answers(row["answer"] for row in rows if "answer" in row):
        key = prodigy.label_key(rows) if options.label_column is None else options.label_column
        keys = find(rows, file, replace(options, label_column=key), notes)
        kept = rows if keys.label == "answer" else prodigy.accepted(rows, places, keys, notes)
    elif one_hot := classes.one_hot_columns(columns, lambda i: [row.get(columns[i]) for row in rows], options, file):
        texts = replace(options, label_column=None, task=CLASSIFICATION, purpose=Purpose.TO_PREDICT)
        key = ", ".join(one_hot if len(one_hot) <= 5 else [*one_hot[:3], "...", one_hot[-1]])
        keys = find(rows, file, texts, notes)._replace(label=key)
        labels = map(classes.one_hot_labels, rows, itertools.repeat(one_hot), places)
        kept = [row | {key: value} for row, value in zip(rows, labels, strict=True)]
    else:
        keys = find(rows, file, options, notes)
    keys, spare = with_features(keys, rows, file, options)
    key, read = keys.label or "", [row for row in kept if row is not None]
    keys = with_columns(keys, read or rows, file, options)
    names = options.label_names or stored_names.get(key, ())

    records = [_record(*item, row, keys) for item, row in zip(items, kept, strict=True) if row is not None]
    values = [field(row, key) for row in read]
    for record, value in zip(records, values, strict=True):
        if type(value) is nested_cells.Broken:
            raise value.error(record.place)
        if record.tokens is not None and value is not None:
            tags = spans.token_tags if keys.is_spans else _tags
            record.tags = tags(record.tokens, value, names, record.place, notes)
    if keys.is_spans and not keys.is_tokens:
        spans.set_marks(records, values, names, doccano.counts_utf16(rows, key), notes)
        if not is_label_studio:
            doccano.note_unvisited(rows, records, file, notes)
        for place in (place for place, row in zip(places, rows, strict=True) if row.get("relations")):
            notes.add("Texts with relations between spans, which are not read", place)
    elif not keys.is_tokens:
        classes.set_labels(records, values, names)
        taken = {keys.text, key, "answer", *one_hot, *(own for _, own in keys.columns)}
        others = [] if is_label_studio else [name for name in columns if name not in taken]
        spare = fields.left_out(others, lambda i: [row.get(others[i]) for row in rows[:1000]])
    return _reading(format, keys, records, notes, spare)


def _record(place: str, item: Object, row: Row, keys: Keys) -> Record:
    record, content = Record(place, original=item), field(row, keys.text, missing=False)
    if keys.columns and not keys.is_tokens:
        record.text = TableRow.of({name: field(row, key) for name, key in keys.columns})
    elif keys.is_tokens and isinstance(content, list) and set(map(type, content)) <= {str}:
        check_length(len(content), place)
        record.tokens = content
        record.cells = [_cells(row, key, len(content), place) if key else None for key in keys.features]
    elif not keys.is_tokens and type(content) is str:
        record.text = content
    elif not keys.is_tokens and isinstance(content, str | int | float | None) and not isinstance(content, bool):
        record.text = "" if content is None or content != content else str(content)
    else:
        wanted = "list of strings" if keys.is_tokens else "string"
        raise InputError(
            f"{place}: has no {wanted} under {keys.text!r}; its keys are {fields.listed(list(row))}. "
            "Give every row the same keys."
        )
    return record


def _cells(row: Row, key: str, n_tokens: int, place: str) -> list[str | None] | None:
    if (cells := as_list(field(row, key))) and len(cells) != n_tokens:
        raise InputError(f"{place}: has {n_tokens} tokens, but {len(cells)} values under {key!r}. Give one per token.")
    return [None if cell is None or cell != cell else str(cell).strip() for cell in cells] or None


def _tags(tokens: list[str], value: Any, names: Sequence[str], place: str, notes: Notes) -> list[Any]:
    if len(tags := as_list(value)) != len(tokens):
        raise InputError(f"{place}: has {len(tokens)} tokens, but {len(tags)} tags. Give one tag per token.")
    if not names and set(map(type, tags)) <= {str}:
        return list(map(str.strip, tags))
    tags = [fields.as_label(tag, names, place) for tag in tags]
    if not all(isinstance(tag, str | None) for tag in tags):
        raise InputError(
            f"{place}: the tags are numbers. Give their names in order, as in --label-names O,B-PER,I-PER "
            "(in Python, label_names=)."
        )
    return tags

"""Label Studio's exports: JSON, with one task per row, and JSON-MIN, CSV and TSV, with one annotation per row.

A project's controls can have any names, and the flat exports mix them with the columns that were imported.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.keys import Keys, Row, as_list, names_in, respelt
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, ReadOptions
from fewlabel.io.readers.records import Notes, brief
from fewlabel.io.readers.span_shapes import comparable

_FLAT_KEYS = {"id", "annotator", "annotation_id"}
_STATISTICS = ("agreement", "history")
_YES = (True, "True", "true", "TRUE")
_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d")
# These are the kinds of answer that a control can give, in order of preference as the labels.
_SPANS, _CHOICES, _SPAN_CHOICES, _RATING, _OTHER = "spans", "choices", "span choices", "rating", "other"
_KINDS = (_SPANS, _CHOICES, _SPAN_CHOICES, _RATING)


class _Annotation(NamedTuple):
    """One annotation of a task. `about` holds its metadata, and `values` holds each control's answers."""

    about: Row
    values: dict[str, list[Any]]


class _Task(NamedTuple):
    row: int
    data: Row
    annotations: list[_Annotation]


def is_task(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and "text" not in row


def is_flat(names: Sequence[str] | Row) -> bool:
    return set(map(fields.plain_name, names)) >= _FLAT_KEYS


def labelled(
    rows: list[Row], places: list[str], file: str, options: ReadOptions, notes: Notes
) -> tuple[Keys, list[Row | None]]:
    """Return the keys, and a row for each task with its text and its final annotation. Other rows become None."""
    if is_task(rows[0]):
        text, tasks = _nested_tasks(rows, file, options)
    else:
        rows = respelt(rows, _FLAT_KEYS | {"created_at"})
        text, tasks = _flat_tasks(rows, file, options)
    kinds = _kinds(tasks)
    if (asked := options.label_column) is None or asked == "predictions":
        controls = _likeliest_controls(kinds, tasks, rows, file, options)
        for name in (name for name in kinds if name not in controls):
            notes.add_unread(file, name, controls)
    elif not (controls := [name for name in kinds if name == asked] or [n for n in kinds if kinds[n] == asked]):
        names = list(dict.fromkeys([*names_in([task.data for task in tasks]), *kinds]))
        if (name := names[fields.position(asked, names, "--label-column", file)]) not in kinds:  # an imported column
            tasks = [t._replace(annotations=[_Annotation({}, {name: as_list(t.data.get(name))})]) for t in tasks]
        controls = [name]
    is_spans = kinds.get(controls[0]) in (_SPANS, _SPAN_CHOICES)
    label = ", ".join(controls) + " labels" * (controls == [text])
    kept: list[Row | None] = [None] * len(rows)
    for row, data, annotations in tasks:
        answers = [_labels(one, controls, is_spans, places[row], notes) for one in _counting(annotations)]
        if len(answers) > 1 and len({comparable(answer, "labels") for answer in answers}) > 1:
            notes.add("Tasks whose annotations disagree, of which the last is used", places[row])
        kept[row] = data | {label: answers[-1] if answers else None}
    return Keys(text, False, label, is_spans), kept


def _objects(value: Any) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text_key(data: list[Row], file: str, options: ReadOptions) -> str:
    names = names_in(data)
    unlabelled = replace(options, label_column=None)
    return names[fields.text_column(names, lambda i: [row.get(names[i]) for row in data], unlabelled, file)]


def _nested_tasks(rows: list[Row], file: str, options: ReadOptions) -> tuple[str, list[_Task]]:
    tasks, targets = [], set()
    for number, row in enumerate(rows):
        given = row.get("annotations") or row.get("completions")
        annotations = []
        for annotation in _objects(row.get("predictions") if options.label_column == "predictions" else given):
            values: dict[str, list[Any]] = {}
            for result in _objects(annotation.get("result")):
                value = result.get("value")
                name = result.get("from_name") or result.get("type") or _kind(value)
                values.setdefault(str(name), []).append(value if isinstance(value, dict) else {})
                if "to_name" in result:
                    targets.add(str(result["to_name"]))
            annotations.append(_Annotation(annotation, values))
        tasks.append(_Task(number, row["data"] if is_task(row) else row, annotations))
    # An answer names the element that it is about, and that name is usually the text's column.
    if len(targets) == 1 and options.text_column is None and targets <= tasks[0].data.keys():
        return targets.pop(), tasks
    return _text_key([task.data for task in tasks], file, options), tasks


def _flat_tasks(rows: list[Row], file: str, options: ReadOptions) -> tuple[str, list[_Task]]:
    text = _text_key(rows, file, options)
    names = [name for name in names_in(rows) if name not in (text, *_STATISTICS) and not fields.is_bookkeeping(name)]
    tasks: dict[tuple[str, str], _Task] = {}
    for number, row in enumerate(rows):
        task = tasks.setdefault((str(row.get("id")), str(row.get(text))), _Task(number, row, []))
        if row.get("annotation_id") not in (None, ""):
            values = {name: as_list(row[name]) for name in names if row.get(name) not in (None, "", [])}
            task.annotations.append(_Annotation(row | {"id": row["annotation_id"]}, values))
    return text, list(tasks.values())


def _kind(value: Any) -> str:
    if not isinstance(value, dict):
        return _CHOICES  # the flat exports write a single choice as it is
    has_choices = value.get("choices") or value.get("taxonomy")
    if value.get("start") is not None:
        has_labels = any(key.endswith("labels") and labels is not None for key, labels in value.items())
        return _SPANS if has_labels else _SPAN_CHOICES if has_choices else _OTHER
    is_rating = value.get("rating") is not None or value.get("number") is not None
    return _CHOICES if has_choices else _RATING if is_rating else _OTHER


def _kinds(tasks: list[_Task]) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for task in tasks:
        for annotation in task.annotations:
            for name, values in annotation.values.items():
                if values and kinds.get(name, _OTHER) == _OTHER:
                    kinds[name] = _kind(values[0])
    return kinds


def _likeliest_controls(
    kinds: dict[str, str], tasks: list[_Task], rows: list[Row], file: str, options: ReadOptions
) -> list[str]:
    """Choose the controls that hold the labels. All span controls are read together; other kinds must be unique."""
    found = {kind: [name for name in kinds if kinds[name] == kind] for kind in _KINDS}
    if not is_task(rows[0]):
        found[_CHOICES] = _among_imported(found[_CHOICES], tasks, names_in(rows), bool(found[_RATING]))
    elif found[_SPANS] and found[_CHOICES] and options.task is None:
        found[_CHOICES] += found.pop(_SPANS)  # the user must choose between tagging and classifying
    unwanted = {CLASSIFICATION: (_SPANS, _SPAN_CHOICES), TAGGING: (_CHOICES, _RATING)}.get(options.task or "", ())
    for kind in sorted(found, key=unwanted.__contains__):
        if names := found[kind]:
            return names if kind == _SPANS else [names[fields.only(range(len(names)), names, "label", file)]]
    raise InputError(
        f"{file}: no task has an annotation with a label. Submit annotations in Label Studio, and export again. "
        + ("To take a model's predictions as labels, give --label-column predictions." * ("predictions" in rows[0]))
    )


def _among_imported(names: list[str], tasks: list[_Task], order: list[str], has_rating: bool) -> list[str]:
    """Find those of a flat export's plain columns that may hold the annotators' choices."""

    def narrowed(kept: list[str]) -> list[str]:
        return kept if kept or has_rating else names

    def values(name: str) -> list[Any]:
        return [value for task in tasks for one in task.annotations for value in one.values.get(name, ())]

    # A column of objects, such as a taxonomy's answers, was not imported.
    if structured := [name for name in names if any(isinstance(value, dict) for value in values(name))]:
        return structured
    # Nor was a column in which two annotations of one task differ.
    if differing := [n for n in names if any(len({str(a.values.get(n)) for a in t.annotations}) > 1 for t in tasks)]:
        return differing
    # A column that is filled in a task without annotations was imported.
    fresh = [task.data for task in tasks if not task.annotations]
    names = narrowed([name for name in names if all(data.get(name) in (None, "") for data in fresh)])
    # Free text and serial numbers are not classes.
    names = narrowed([name for name in names if fields.may_be_classes(list(map(str, values(name))))])
    # JSON-MIN has the imported keys, then the task's id, and then the controls. CSV has its columns sorted.
    if is_ordered := order.index("id") < order.index("annotator"):
        names = narrowed([name for name in names if order.index(name) > order.index("id")])
    usual = [names[i] for i in fields.named(names, fields.LABEL_NAMES | {"choice", "choices"})]
    if is_ordered:
        return names[-1:] if names[-1:] == ["label"] or usual == names[-1:] else names
    return usual if usual == ["label"] else names


def _counting(annotations: list[_Annotation]) -> list[_Annotation]:
    """The annotations that count: the ground truth, or else all that were not cancelled. The newest is last."""
    kept = [a for a in annotations if a.about.get("was_cancelled") not in _YES and a.about.get("skipped") not in _YES]
    return kept if len(kept) < 2 else sorted([a for a in kept if a.about.get("ground_truth") in _YES] or kept, key=_age)


def _age(annotation: _Annotation) -> tuple[str, int]:
    time = str(annotation.about.get("created_at"))
    return time if _ISO_TIME.match(time) else "", fields.as_integer(annotation.about.get("id")) or 0


def _chosen(value: Any) -> list[Any]:
    """The classes of one answer. A taxonomy's answer is a path, and only the deepest paths are kept."""
    if not isinstance(value, dict):
        return [value]
    chosen = value.get("choices") or value.get("taxonomy") or value.get("rating", value.get("number"))
    names = [" / ".join(map(str, choice)) if isinstance(choice, list) else choice for choice in as_list(chosen)]
    if len(names) < 2:
        return names
    above = {str(name).rpartition(" / ")[0] for name in names}
    return [name for name in names if str(name) not in above]


def _labels(annotation: _Annotation, controls: list[str], is_spans: bool, place: str, notes: Notes) -> list[Any]:
    values = [value for name in controls for value in annotation.values.get(name, ())]
    if not is_spans:
        return [label for value in values for label in _chosen(value)]
    spans = []
    for value in values:
        if not isinstance(value, dict) or value.get("labels") or not str(value.get("start")).isdecimal():
            spans.append(value)
        elif labels := _chosen(value):
            spans.append(value | {"labels": labels})
        else:
            notes.add("Spans with no label, which are left out", f"{place}: {brief(value.get('text'))}")
    return spans

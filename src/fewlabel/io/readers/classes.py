"""Reading a text's class from a name, a list of names, or spaCy's scores for each name."""

from collections.abc import Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.records import Notes, Record, brief


def set_labels(records: list[Record], values: list[Any], names: Sequence[str], notes: Notes) -> None:
    """Set each record's label. If the file scores only one name, the texts without it form the class NOT_<name>."""
    scored = {name for value in values if isinstance(value, dict) and _is_scores(value) for name in value}
    for record, value in zip(records, values, strict=True):
        if isinstance(value, dict) and _is_scores(value):
            scores = {name: score for name, score in value.items() if score is not None}
            value = [name for name, score in scores.items() if score >= 0.5]
            if scores and not value and len(scored) == 1:
                value = [f"NOT_{str(name).strip()}" for name in scores]
            elif scores and not value:
                notes.add("Texts that are in none of the classes, and count as raw text", record.place)
        if isinstance(value, list):
            value = only_label(value, record.place)
        record.label = fields.as_label(_name(value) if isinstance(value, dict) else value, names, record.place)


def _is_scores(value: dict[str, Any]) -> bool:
    return "label" not in value and all(isinstance(score, int | float | None) for score in value.values())


def _name(value: Any) -> Any:
    return value.get("label", value) if isinstance(value, dict) else value


def only_label(labels: list[Any], place: str) -> Any:
    if len(labels) > 1 and any(_name(label) != _name(labels[0]) for label in labels[1:]):
        raise InputError(f"{place}: has the labels {brief(labels)}. Give each text one label.")
    return labels[0] if labels else None

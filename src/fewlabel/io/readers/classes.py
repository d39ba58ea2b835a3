"""A text's labels, from a name, a list of names, spaCy's scores for each name, or one-hot columns.

A list becomes a tuple, whatever its length. Only the whole data shows whether its texts may have several labels.
"""

from collections.abc import Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import fields
from fewlabel.io.readers.options import TAGGING, ReadOptions
from fewlabel.io.readers.records import Label, NoLabel, Record, brief

_YES, _NO = {"1", "1.0", "true", "yes", "y", "x"}, {"0", "0.0", "false", "no", "n"}
_FLAGS = {*_YES, *_NO, ""}


def set_labels(records: list[Record], values: list[Any], names: Sequence[str]) -> None:
    """Set each record's label. If the file scores only one name, the texts without it form the class NOT_<name>."""
    scored = {name for value in values if isinstance(value, dict) and _is_scores(value) for name in value}
    for record, value in zip(records, values, strict=True):
        if isinstance(value, dict) and _is_scores(value):
            scores = {name: score for name, score in value.items() if score is not None}
            value = [name for name, score in scores.items() if score >= 0.5] if scores else None
            if value == []:
                value = [f"NOT_{str(name).strip()}" for name in scores] if len(scored) == 1 else NoLabel()
        if isinstance(value, NoLabel):
            record.label = value
        elif isinstance(value, list):
            record.label = label_set([_name(part) for part in value], names, record.place)
        else:
            record.label = fields.as_label(_name(value), names, record.place)


def label_set(values: Sequence[Any], names: Sequence[str], place: str) -> tuple[Label, ...]:
    labels = (fields.as_label(value, names, place) for value in values)
    return tuple(dict.fromkeys(label for label in labels if label is not None))


def _is_scores(value: dict[str, Any]) -> bool:
    return "label" not in value and all(isinstance(score, int | float | None) for score in value.values())


def _name(value: Any) -> Any:
    return value.get("label", value) if isinstance(value, dict) else value


def _flag(cell: Any) -> str:
    return "" if cell is None or cell != cell else str(cell).strip().lower()


def one_hot_columns(names: Sequence[str], values: fields.Values, options: ReadOptions, file: str) -> list[str]:
    """The columns that each say whether a text has one label, or none if the labels are not written so.

    They are those that the user names, or a model's classes, or else all that hold only yes and no, provided that
    no other column could hold the labels.
    """
    if options.label_column is not None:
        asked = fields.positions(options.label_column, names, "--label-column", file)
        return [names[i] for i in asked] if len(asked) > 1 else []
    if options.task == TAGGING or fields.named(names, {"label", "labels"}):
        return []
    texts = fields.asked_texts(names, options, file)
    cells = {name: values(i) for i, name in enumerate(names) if not (i in texts or fields.is_about_annotating(name))}
    # Most tables are settled by their first rows.
    if sum(_FLAGS.issuperset(map(_flag, column[:100])) for column in cells.values()) < 2:
        return []
    if any(isinstance(cell, list | dict) for column in cells.values() for cell in column):
        return []
    filled = {name: list(filter(None, map(_flag, column))) for name, column in cells.items()}
    flags = [name for name, column in filled.items() if column and name and _FLAGS.issuperset(column)]
    if len(known := [name for name in flags if name in options.classes]) > 1:
        return known
    others = [name for name in filled if name not in flags and filled[name] and not fields.is_bookkeeping(name)]
    others = [name for name in others if not (fields.named([name], fields.TEXT_NAMES) or fields.is_prose(cells[name]))]
    has_rival = fields.named(others + flags, fields.LABEL_NAMES) or any(fields.repeats(filled[n]) for n in others)
    # A column such as `spam` is the class itself if the other columns of yes and no never change.
    n_varied = sum(len({_flag(cell) in _YES for cell in cells[name]}) > 1 for name in flags)
    return flags if n_varied > 1 and not has_rival else []


def one_hot_labels(row: dict[str, Any], columns: Sequence[str], place: str) -> list[str] | NoLabel | None:
    """None if all of the cells are empty. Beside a filled cell, an empty one means no."""
    flags = {name: _flag(row.get(name)) for name in columns}
    for name, flag in flags.items():
        if flag not in _FLAGS:
            raise InputError(f"{place}: has {brief(row[name])} under {name!r}. With a column a label, write 1 or 0.")
    return ([name for name, flag in flags.items() if flag in _YES] or NoLabel()) if any(flags.values()) else None

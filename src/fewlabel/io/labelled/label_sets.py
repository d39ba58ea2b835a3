"""Multi-label data: whether the texts may have several labels, and cells such as `a;b` that join them."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import NoLabel, Notes, Record, brief

_SEPARATORS = ";|#,"


def joined_cells(labels: Iterable[Any], known: Collection[str] = ()) -> dict[str, tuple[str, ...]]:
    """The cells that join several labels, with their parts. `known` labels are never split.

    A separator counts once some cell's parts all occur alone too, so `C#` and `Arts, crafts` stay classes. A rare
    label may never occur alone, so that separator then also splits the cells that share a part with a split one.
    """
    cells = {label for label in labels if isinstance(label, str)}
    alone, found = {*cells, *known}, dict[str, tuple[str, ...]]()
    for separator in _SEPARATORS:
        waiting = {cell: parts for cell in cells - {*known, *found} if (parts := _parts(cell, separator))}
        ready = [cell for cell, parts in waiting.items() if alone.issuperset(parts)]
        while ready:
            found |= {cell: waiting.pop(cell) for cell in ready}
            alone.update(part for cell in ready for part in found[cell])
            ready = [cell for cell, parts in waiting.items() if not alone.isdisjoint(parts)]

    def leaves(cell: str) -> list[str]:  # one cell may mix separators
        return [leaf for part in found[cell] for leaf in leaves(part)] if cell in found else [cell]

    return {cell: tuple(dict.fromkeys(leaves(cell))) for cell in found}


def _parts(cell: str, separator: str) -> tuple[str, ...]:
    parts = tuple(part.strip() for part in cell.removesuffix(";").split(separator))
    return parts if len(parts) > 1 and all(parts) else ()


def settle(records: Sequence[Record], options: ReadOptions, notes: Notes) -> None:
    """Leave every record with one label, or every record with a tuple of them.

    Among single labels, an empty list is what annotation tools export for a text that nobody has labelled yet.
    """
    listed = {str(label) for record in records if isinstance(record.label, tuple) for label in record.label}
    cells = {record.label for record in records if isinstance(record.label, str)}
    joined = joined_cells(cells, listed.union(options.classes))
    for record in records if joined else ():
        record.label = joined.get(record.label, record.label) if isinstance(record.label, str) else record.label
    _note_unsplit(cells - joined.keys() - set(options.classes), records, notes)
    several = next((record for record in records if isinstance(record.label, tuple) and len(record.label) > 1), None)
    if several and options.multilabel is False:
        raise InputError(
            f"{several.place}: has the labels {brief([*several.label])}, "  # type: ignore[misc]
            "but the training data has one label a text. Give each text one label here too."
        )
    if (is_multilabel := options.multilabel) is None:
        is_multilabel = bool(several) or any(isinstance(record.label, NoLabel) for record in records)
    for record in records:
        if is_multilabel and not isinstance(record.label, tuple | None):
            record.label = (record.label,)
        elif not is_multilabel and isinstance(record.label, tuple):
            record.label = record.label[0] if record.label else None
    if 2 * len(empty := [record.place for record in records if record.label == ()]) > len(records):
        notes["Texts that count as having none of the labels (if they were never annotated, remove them)"] = empty


def _note_unsplit(cells: set[str], records: Sequence[Record], notes: Notes) -> None:
    suspects = {cell for cell in cells if _parts(cell, ";") or _parts(cell, "|")}
    for record in records if suspects else ():
        if record.label in suspects:
            suspects.remove(record.label)
            notes.add(
                "Labels that stay whole, as their parts do not occur alone (to split one, write it as a JSON list)",
                f"{record.place}: {brief(record.label)}",
            )

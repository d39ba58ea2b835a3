"""doccano's exports, which do not say how offsets count, nor whether a text with no spans was ever opened."""

import itertools

from fewlabel.io.readers.keys import Row, as_list
from fewlabel.io.readers.offsets import Utf16
from fewlabel.io.readers.records import Notes, Record

_KEYS_OF_PYTHON_TOOLS = {"token_start", "entity_group", "entity_type", "word"}  # Prodigy, Hugging Face, Presidio
_MIN_EMPTY = 3
_CHANCE = 0.001  # a final run of texts with no spans that is less probable than this is no accident


def _is_export(row: Row) -> bool:
    return "Comments" in row or "annotation_approver" in row or ("id" in row and "relations" in row)


def counts_utf16(rows: list[Row], key: str) -> Utf16:
    """Judge how offsets count. doccano keeps a browser's offsets, but programs also write its import format."""
    if any(row.get("offsets") == "utf-16" for row in rows):
        return Utf16.DECLARED
    first = next((spans[0] for row in rows if (spans := as_list(row.get(key)))), None)
    parts = first.keys() if isinstance(first, dict) else set()
    if "Comments" in rows[0]:
        return Utf16.KNOWN
    if (isinstance(first, list) and key in ("label", "labels")) or "end_offset" in parts:
        return Utf16.KNOWN if _is_export(rows[0]) else Utf16.LIKELY
    return Utf16.RULED_OUT if parts & _KEYS_OF_PYTHON_TOOLS else Utf16.UNLIKELY


def note_unvisited(rows: list[Row], records: list[Record], file: str, notes: Notes) -> None:
    """Warn if most texts have no spans, or if the spans stop partway through the file."""
    if "answer" in rows[0] or not (_is_export(rows[0]) or "id" in rows[0]):
        return
    empty = [not record.marks for record in records if record.marks is not None]
    n_empty, n_last = sum(empty), len(list(itertools.takewhile(bool, reversed(empty))))
    earlier_share = (n_empty - n_last + 1) / (len(empty) - n_last + 2)
    if n_empty >= _MIN_EMPTY and (2 * n_empty > len(empty) or earlier_share**n_last < _CHANCE):
        notes.add(
            "Many texts with no spans, whose words all count as O",
            f"{file}: {n_empty:,} of {len(empty):,} texts. doccano also exports texts that were never opened or "
            "annotated. If these are such, tick 'Export only approved documents' there, or remove them.",
        )

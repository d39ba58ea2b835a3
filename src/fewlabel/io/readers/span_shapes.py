"""Parsing the many shapes in which tools and language models write spans in JSON."""

import functools
from typing import Any, NamedTuple

from fewlabel.io.readers import fields

# These are the keys for each part of a span, in order of preference.
_STARTS = "start start_offset startoffset begin beginoffset start_position start_char start_index start_idx"
_ENDS = "end end_offset endoffset end_position end_char end_index end_idx"
_LABELS = "label labels entity_group entity_type type category class entity tag extraction_class"
_QUOTES = "text entity_value"
# These keys are not checked against offsets, since they may hold a word piece or a normalised value.
_WORDINGS = "word entity_text entity_name extraction_text mention surface quote phrase span value name entity"
_PARTS = [keys.split() for keys in (_STARTS, _ENDS, _LABELS, _QUOTES, _WORDINGS)]
_OF_CLASSES = ("label", "score", "prob", "probability")


class RawSpan(NamedTuple):
    """A span as the file gives it, not yet validated. A part that it lacks is None."""

    start: Any = None
    end: Any = None
    label: Any = None
    quote: Any = None
    wording: Any = None
    is_pair: bool = False  # a bare pair, whose label and quote may be swapped
    is_piece: bool = False  # from a Hugging Face pipeline, which gives a span in several pieces


@functools.lru_cache(maxsize=64)
def _layout(keys: tuple[str, ...]) -> tuple[list[list[str]], bool]:
    """Find which of an object's keys hold each part of a span, and whether the object may be a piece of one."""
    plain = {fields.plain_name(key): key for key in keys}
    parts = [[plain[n] for n in names if n in plain] for names in _PARTS]
    parts[-1] = [key for key in parts[-1] if key not in parts[2][:1]]  # `entity` may be the label
    return parts, parts[2][:1] in (["entity"], ["entity_group"]) and ("word" in plain or "score" in plain)


def _of_object(span: dict[str, Any]) -> RawSpan:
    layout, is_piece = _layout(tuple(span))
    parts: list[Any] = []
    for keys in layout:
        for key in keys:
            if (part := span[key]) is not None:
                break
        else:
            part = None
        parts.append(part)
    if parts[0] is None and isinstance(edges := span.get("span") or span.get("offsets"), list) and len(edges) == 2:
        parts[:2] = edges
    return RawSpan._make([*parts, False, is_piece])


def _is_class(value: dict[str, Any]) -> bool:
    """Whether an object is a class, that is, a label with nothing that could place it in the text."""
    keys = [key for key in value if not fields.is_bookkeeping(key) or key.lower().startswith("start")]
    return "label" in keys and all(key in _OF_CLASSES for key in keys)


def may_be_spans(value: Any) -> bool:
    """Whether a value may hold spans, as opposed to classes: names, names with scores, or objects with a label."""
    if isinstance(value, dict):
        return not _is_class(value) and any(isinstance(part, str | list | dict) for part in value.values())
    first = next((item for item in value if item is not None), None) if isinstance(value, list) else None
    return not _is_class(first) if isinstance(first, dict) else isinstance(first, list)


def are_plainly_spans(value: Any) -> bool:
    """Whether a value is a list of spans, whatever its key is called."""
    if isinstance(value, dict):
        return isinstance(value.get("entities", value.get("spans")), list)
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        given = _of_object(first)
        return given.label is not None and (given.quote is not None or None not in (given.start, given.end))
    return isinstance(first, list) and list(map(type, first)) == [int, int, str]


def comparable(spans: list[Any], label_key: str) -> frozenset[str]:
    """Reduce an annotation to its offsets and labels, so that two can be compared whatever their order and ids."""
    return frozenset(repr([*map(s.get, ("start", "end", label_key))] if isinstance(s, dict) else s) for s in spans)


def parse_spans(value: Any) -> list[tuple[Any, RawSpan]]:
    """Return each span as it was written, together with its parsed parts."""
    if isinstance(value, dict):
        return _by_key(value)
    found: list[tuple[Any, RawSpan]] = []
    for span in value if isinstance(value, list) else [value]:
        if isinstance(span, list):
            is_pair = len(span) == 2 and isinstance(span[0], str)
            found.append((span, RawSpan(None, None, span[1], span[0], is_pair=True) if is_pair else RawSpan(*span[:3])))
        elif isinstance(span, dict):
            found += _by_key(span) if len(span) == 1 and "text" not in span else [(span, _of_object(span))]
        elif span is not None:
            found.append((span, RawSpan()))
    return found


def _by_key(value: dict[str, Any]) -> list[tuple[Any, RawSpan]]:
    """Parse an object that wraps the spans, is a span, has a list for each part, or lists each type's mentions."""
    for key in ("entities", "spans"):
        if isinstance(value.get(key), list | dict):
            return parse_spans(value[key])
    whole = _of_object(value)
    if whole.label is not None and (whole.start is not None or whole.quote is not None):
        columns = [part for part in value.values() if isinstance(part, list)]
        if len(columns) == len(value) and len(set(map(len, columns))) == 1:
            return parse_spans(fields.as_rows(value))
        return [(value, whole)]
    found = []
    for kind, mentions in value.items():
        for mention in mentions if isinstance(mentions, list) else [mentions]:
            if isinstance(mention, list | dict):
                given = _of_object(mention) if isinstance(mention, dict) else RawSpan(*mention[:3])
                found.append((mention, given if given.label else given._replace(label=kind)))
            elif mention not in (None, ""):
                found.append((mention, RawSpan(None, None, kind, mention, is_pair=not isinstance(mentions, list))))
    return found

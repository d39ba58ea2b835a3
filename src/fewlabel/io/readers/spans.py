"""Turning the spans that a file gives, by offsets, quotes or token numbers, into marks and tags."""

from collections.abc import Sequence
from typing import Any

from fewlabel.errors import InputError
from fewlabel.io.readers import fields, offsets, quotes
from fewlabel.io.readers.records import OVERLAPPING, Mark, Notes, Record, brief
from fewlabel.io.readers.span_shapes import RawSpan, parse_spans
from fewlabel.text import schemes


def set_marks(
    records: list[Record], values: list[Any], names: Sequence[str], utf16: offsets.Utf16, notes: Notes
) -> None:
    """Set each record's marks.

    The whole file is read at once, since one text may not show how offsets count, or which half of a pair is the label.
    """
    given = [(r, parse_spans(value)) for r, value in zip(records, values, strict=True) if value not in (None, "")]
    pairs = [(record.as_text(), span) for record, spans in given for _, span in spans if span.is_pair]
    is_swapped = sum((str(span.label) in text) - (str(span.quote) in text) for text, span in pairs) > 0
    parts = [(record, *_sorted_out(record, spans, names, is_swapped)) for record, spans in given]
    counting = offsets.counting_of(((r.as_text(), marks) for r, marks, quoted, _ in parts if not any(quoted)), utf16)
    for record, marks, quoted, mentions in parts:
        text = record.as_text()
        record.marks = marks and offsets.checked_marks(text, marks, quoted, record.place, notes, counting)
        if mentions:
            record.marks = [*record.marks, *quotes.found(text, mentions, record.place, notes)]


def _sorted_out(
    record: Record, spans: list[tuple[Any, RawSpan]], names: Sequence[str], is_swapped: bool
) -> tuple[list[Mark], list[str | None], list[quotes.Mention]]:
    """Return the spans that have offsets, the quote of each of those, and the spans that have only a quote."""
    marks: list[Mark] = []
    quoted: list[str | None] = []
    mentions = []
    if spans and spans[0][1].is_piece:
        spans = _joined_pieces(spans, record.as_text())
    for written, (start, end, label, quote, wording, is_pair, _) in spans:
        if is_pair and is_swapped:
            label, quote = quote, label
        labels = _labels(label, names, record.place)
        if labels and (first := fields.as_integer(start)) is not None and (last := fields.as_integer(end)) is not None:
            for label in labels:
                marks.append(Mark(first, last, label, record.place))
                quoted.append(quote if isinstance(quote, str) else None)
        elif labels and start is end is None and isinstance(quote := wording if quote is None else quote, str | int):
            mentions += [quotes.Mention(str(quote), label) for label in labels]
        else:
            raise InputError(
                f"{record.place}: cannot read the span {brief(written)}. Give its label, and either its start and "
                "end as character offsets into plain text, or its text."
            )
    return marks, quoted, mentions


def _labels(value: Any, names: Sequence[str], place: str) -> list[str]:
    """A span's labels, or an empty list if any of them is missing."""
    if not names and isinstance(value, str):
        return [label] if (label := value.strip()) else []
    labels = [fields.as_label(label, names, place) for label in (value if isinstance(value, list) else [value])]
    return [] if None in labels else list(map(str, labels))


def _joined_pieces(pieces: list[tuple[Any, RawSpan]], text: str) -> list[tuple[Any, RawSpan]]:
    """Join pieces into spans. A piece continues a span if its tag says so, or if it is the rest of a word."""
    spans: list[tuple[Any, RawSpan]] = []
    for written, piece in pieces:
        tag, word = str(piece.label), str(piece.wording or "")
        role, kind = (schemes.parse(tag) if tag == "O" or tag[1:2] == "-" else None) or (schemes.BEGIN, piece.label)
        last = spans[-1][1] if spans else RawSpan()
        start, end = fields.as_integer(piece.start), fields.as_integer(last.end)
        if start is not None and text[start : start + 1] == " ":  # some tokenizers count the space before a word
            piece = piece._replace(start=(start := start + 1))
        if start is not None and end is not None:
            is_next = end <= start and not text[end:start].strip()
            in_word = end == start and fields.is_inside_word(text[max(start - 1, 0) : start + 1])
        else:
            is_next, in_word = True, word.startswith("##")
        if last.label == kind and (in_word or (is_next and role in (schemes.INSIDE, schemes.END))):
            wording = f"{last.wording}{word[2:]}" if word.startswith("##") else f"{last.wording} {word}"
            spans[-1] = written, last._replace(end=piece.end, wording=wording)
        else:
            spans.append((written, piece._replace(label=kind)))
    return [(written, span) for written, span in spans if span.label != ""]  # a piece tagged O has the empty label


def token_tags(tokens: list[str], value: Any, names: Sequence[str], place: str, notes: Notes) -> list[str]:
    """IOB2 tags from GLiNER's spans, each of which has the numbers of its first and last token."""
    spans = []
    for written, span in parse_spans(value):
        first, last, labels = (
            fields.as_integer(span.start),
            fields.as_integer(span.end),
            _labels(span.label, names, place),
        )
        if first is None or last is None or not labels or not 0 <= first <= last < len(tokens):
            raise InputError(
                f"{place}: cannot read the span {brief(written)}. Give the numbers of its first and last token, "
                f"from 0 to {len(tokens) - 1}, and its label."
            )
        spans += [(first, last + 1, label) for label in labels]
    tags = ["O"] * len(tokens)
    for start, end, label in sorted(dict.fromkeys(spans), key=lambda span: span[0] - span[1]):
        # Spans are placed longest first, so an earlier one that overlaps this span covers one of its ends.
        if rival := tags[start][2:] or tags[end - 1][2:]:
            notes.add(OVERLAPPING, f"{place}: {label} {brief(' '.join(tokens[start:end][:40]))} gives way to {rival}")
        else:
            tags[start:end] = [f"B-{label}", *[f"I-{label}"] * (end - start - 1)]
    return tags

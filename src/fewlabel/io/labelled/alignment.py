"""Offset alignment: from spans at character offsets to IOB2 tags. Every span that changes or is lost gets a note."""

import itertools
from collections.abc import Iterator

import numpy as np

from fewlabel.io.labelled.cutting import cut_to_fit
from fewlabel.io.readers.records import OVERLAPPING, UNKNOWN, Mark, Notes, Record, brief
from fewlabel.numerics.ragged import starts_of
from fewlabel.text.sentences import Tokens
from fewlabel.text.tokenizer import Tokenizer, in_pieces


def as_sentences(records: list[Record], splitter: str, tokenizer: Tokenizer | None, notes: Notes) -> list[Record]:
    texts = [record.as_text() for record in records]
    text, offsets = "\n".join(texts), starts_of(texts) + np.arange(len(texts) + 1)
    marks = [
        Mark(offset + start, offset + end, label, place)
        for record, offset in zip(records, offsets.tolist(), strict=False)
        for start, end, label, place in dict.fromkeys(record.marks or ())
    ]
    unknown, marks = [m for m in marks if m.label == UNKNOWN], [m for m in marks if m.label != UNKNOWN]
    edges = np.array([mark[:2] for mark in marks], np.int64).reshape(-1, 2)
    tokens = in_pieces(cut_to_fit(text, edges.ravel(), splitter, tokenizer))
    words = [text[begin:end] for begin, end in zip(tokens.begins.tolist(), tokens.ends.tolist(), strict=True)]
    tags: list[str | None] = ["O"] * len(words)
    for start, end, *_ in unknown:
        first, last = int(np.searchsorted(tokens.ends, start, "right")), int(np.searchsorted(tokens.begins, end))
        tags[first:last] = [None] * (last - first)
    for first, last, label in _placed(marks, edges, tokens, text, notes):
        tags[first:last] = [f"B-{label}", *[f"I-{label}"] * (last - first - 1)]
    # A sentence never ends inside a span.
    starts = [start for start in tokens.starts.tolist() if start == len(tags) or (tags[start] or "O")[0] != "I"]
    bounds = list(itertools.pairwise(dict.fromkeys(starts)))
    owners = np.searchsorted(offsets, tokens.begins[[first for first, _ in bounds]], "right") - 1
    return [
        Record(records[owner].place, tokens=words[first:last], tags=tags[first:last])
        for owner, (first, last) in zip(owners.tolist(), bounds, strict=True)
    ]


def _placed(
    marks: list[Mark], edges: np.ndarray, tokens: Tokens, text: str, notes: Notes
) -> Iterator[tuple[int, int, str]]:
    """Yield each span that is kept, as its first token, the token after its last, and its label."""
    firsts = np.searchsorted(tokens.ends, edges[:, 0], "right").tolist()
    lasts = np.searchsorted(tokens.begins, edges[:, 1]).tolist()
    owners = np.full(len(tokens.begins), -1)

    def shown(mark: Mark) -> str:
        return f"{mark.label} {brief(text[mark.start : min(mark.end, mark.start + 80)])}"

    for index in np.argsort(edges[:, 0] - edges[:, 1], kind="stable").tolist():
        mark, first, last = marks[index], firsts[index], lasts[index]
        if last <= first or mark.start == mark.end:
            notes.add("Spans that cover no token, and are left out", f"{mark.place}: {shown(mark)}")
        # Spans are placed longest first, so an earlier one that overlaps this span covers one of its ends.
        elif (rival := max(owners[first], owners[last - 1])) >= 0:
            if marks[rival][:3] != mark[:3]:
                notes.add(
                    OVERLAPPING,
                    f"{mark.place}: {shown(mark)} gives way to {shown(marks[rival])}",
                )
        else:
            owners[first:last] = index
            begin, end = int(tokens.begins[first]), int(tokens.ends[last - 1])
            if begin < mark.start or end > mark.end:
                notes.add(
                    "Spans that miss token edges, and are widened to whole tokens",
                    f"{mark.place}: {shown(mark)} becomes {brief(text[begin:end])}",
                )
            yield first, last, mark.label

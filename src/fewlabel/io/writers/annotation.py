"""Pre-annotations that doccano and Label Studio can import, to be corrected there."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from fewlabel.io.readers.fields import plain_name
from fewlabel.io.readers.keys import CHOICE_NAMES, SPAN_NAMES, as_list
from fewlabel.io.readers.records import Record
from fewlabel.io.writers.answers import Answer, Answered
from fewlabel.io.writers.rows import Carried, Columns, Row, Rows, Shape, joined, origin
from fewlabel.text.schemes import PLAIN, Scheme, spans_of

# An input column with one of these names would be taken for the text or the label, by the tools or by `train`.
_RESERVED = {"text", "tokens", "relations", "data", "answer", "annotation_id"} | SPAN_NAMES | CHOICE_NAMES
_RESERVED |= {"filename", "upload_name", "example_uuid"}


def spans_in(tokens: list[str], tags: list[str], scheme: Scheme) -> list[dict[str, Any]]:
    """The spans of tagged tokens, with offsets into the tokens joined by spaces."""
    if scheme.name == PLAIN or not tags:
        found = [(i, i, tag) for i, tag in enumerate(tags) if tag != "O"]
    else:
        firsts, lasts, kinds = spans_of(tags, np.arange(len(tags)), np.array([0, len(tags)]), scheme.kinds)
        found = [(first, last, scheme.kinds[kind]) for first, last, kind in zip(firsts, lasts, kinds, strict=True)]
    return spans_at(tokens, found)


def spans_at(tokens: list[str], found: list[tuple[int, int, str]]) -> list[dict[str, Any]]:
    """Give spans their character offsets, from each one's first token, last token and type."""
    text, starts = " ".join(tokens), list(itertools.accumulate((len(token) + 1 for token in tokens), initial=0))
    edges = ((starts[first], starts[last + 1] - 1, label) for first, last, label in found)
    return [{"start": start, "end": end, "text": text[start:end], "label": label} for start, end, label in edges]


def _carried(batch: Answered) -> Iterator[tuple[Record, Answer, Row]]:
    """Yield each record with its answer and its other columns, which both tools keep and export again."""
    carried = Carried(batch.reading, batch.records)
    for record, answer in batch.pairs():
        row = carried.others(record)
        clashing = {f"input_{name}": value for name, value in row.items() if plain_name(name) in _RESERVED}
        row = {name: value for name, value in row.items() if plain_name(name) not in _RESERVED}
        explained = {} if answer.explanation is None else {"explanation": answer.explanation}
        yield record, answer, joined(joined(row, clashing), explained | origin(batch, record))


class Doccano(Shape):
    """Objects for a sequence labelling or a text classification project, or a table to correct by hand."""

    def rows(self, batch: Answered) -> Rows:
        cells: list[tuple[Row, Row]] = [
            ({"text": record.as_text(), "label": answer.value} | row, {}) for record, answer, row in _carried(batch)
        ]
        types = {name: kind for name, kind in batch.reading.types.items() if name not in _RESERVED}
        columns: Columns = {"text": "VARCHAR", "label": None}
        return Rows(columns | types if cells else columns, {}, cells)

    def objects(self, batch: Answered) -> Iterator[Row]:
        for record, answer, row in _carried(batch):
            text = record.as_text()
            if answer.kind == "label":
                yield {"text": text, "label": _names(answer)} | row
                continue
            spans = [[span["start"], span["end"], span["label"]] for span in answer.value]
            if not text.isascii() and max(text) > "\uffff":
                # doccano stores offsets as they are, and a browser then counts them in UTF-16 units.
                units = list(itertools.accumulate((1 + (character > "\uffff") for character in text), initial=0))
                spans = [[units[start], units[end], label] for start, end, label in spans]
                row = row | {"offsets": "utf-16"}  # this tells fewlabel's reader how they count
            yield {"text": text, "label": spans} | row


class LabelStudio(Shape):
    """Tasks with predictions, for a control named `label` on a text named `text`. Offsets count code points."""

    def objects(self, batch: Answered) -> Iterator[Row]:
        for record, answer, row in _carried(batch):
            prediction: dict[str, Any] = {"model_version": "fewlabel"}
            if answer.kind == "label":
                prediction["score"] = answer.confidence
                names = _names(answer)
                prediction["result"] = [_result("choices", {"choices": names}, answer.confidence)] if names else []
            else:
                prediction["result"] = [
                    _result("labels", _value(span), span.get("confidence")) | {"id": f"span{number}"}
                    for number, span in enumerate(answer.value)
                ]
            yield {"data": {"text": record.as_text()} | row, "predictions": [prediction]}


def _names(answer: Answer) -> list[str]:
    return [str(label) for label in as_list(answer.value)]


def _value(span: dict[str, Any]) -> dict[str, Any]:
    return {"start": span["start"], "end": span["end"], "text": span["text"], "labels": [span["label"]]}


def _result(kind: str, value: dict[str, Any], score: float | None) -> dict[str, Any]:
    result = {"from_name": "label", "to_name": "text", "type": kind, "value": value}
    return result if score is None else result | {"score": score}

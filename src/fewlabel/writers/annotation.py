"""Answers that doccano and Label Studio can import, to be corrected there."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from fewlabel.readers.records import Reading, Record
from fewlabel.schemes import PLAIN, Scheme, spans_of
from fewlabel.writers.answers import Answer, Writer, as_json


def spans_in(tokens: list[str], tags: list[str], scheme: Scheme) -> list[dict[str, Any]]:
    """The spans of tagged tokens, in the text that has a space between each two."""
    if scheme.name == PLAIN or not tags:
        found = [(i, i, tag) for i, tag in enumerate(tags) if tag != "O"]
    else:
        firsts, lasts, kinds = spans_of(tags, np.arange(len(tags)), np.array([0, len(tags)]), scheme.kinds)
        found = [(first, last, scheme.kinds[kind]) for first, last, kind in zip(firsts, lasts, kinds, strict=True)]
    text, starts = " ".join(tokens), list(itertools.accumulate((len(token) + 1 for token in tokens), initial=0))
    edges = ((starts[first], starts[last + 1] - 1, label) for first, last, label in found)
    return [{"start": start, "end": end, "text": text[start:end], "label": label} for start, end, label in edges]


class Doccano(Writer):
    """JSONL, for a sequence labelling or a text classification project."""

    def lines(self, record: Record, answer: Answer | None) -> Iterable[str]:
        if answer is None:
            return ()
        is_class = answer.kind == "label"
        label = [str(answer.value)] if is_class else [[s["start"], s["end"], s["label"]] for s in answer.value]
        return [as_json({"text": record.as_text(), "label": label})]


class LabelStudio(Writer):
    """One array of tasks with predictions, for a control named `label` on a text named `text`."""

    def start(self, reading: Reading) -> Iterable[str]:
        return self._set_array(True)

    def lines(self, record: Record, answer: Answer | None) -> Iterable[str]:
        if answer is None:
            return ()
        prediction: dict[str, Any] = {"model_version": "fewlabel"}
        if answer.kind == "label":
            prediction["score"] = answer.confidence
            prediction["result"] = [_result("choices", {"choices": [str(answer.value)]}, answer.confidence)]
        else:
            prediction["result"] = [
                _result("labels", _value(span), span.get("confidence")) | {"id": f"span{number}"}
                for number, span in enumerate(answer.value)
            ]
        return self._item(as_json({"data": {"text": record.as_text()}, "predictions": [prediction]}))


def _value(span: dict[str, Any]) -> dict[str, Any]:
    return {"start": span["start"], "end": span["end"], "text": span["text"], "labels": [span["label"]]}


def _result(kind: str, value: dict[str, Any], score: float | None) -> dict[str, Any]:
    result = {"from_name": "label", "to_name": "text", "type": kind, "value": value}
    return result if score is None else result | {"score": score}

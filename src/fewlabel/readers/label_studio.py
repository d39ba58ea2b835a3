"""Label Studio's tasks, as flat rows with `spans` or `choices`."""

import json
from typing import Any

from fewlabel.readers.records import Notes


def is_task(row: dict[str, Any]) -> bool:
    return isinstance(row.get("data"), dict) and "text" not in row


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _labels(annotation: dict[str, Any]) -> dict[str, list[Any]]:
    values = _objects([result.get("value") for result in _objects(annotation.get("result"))])
    return {
        "spans": [value for value in values if "start" in value],
        "choices": [
            choice for value in values if isinstance(value.get("choices"), list) for choice in value["choices"]
        ],
    }


def _verdict(annotation: dict[str, Any]) -> frozenset[str]:
    labels = _labels(annotation)
    spans = [[span.get(key) for key in ("start", "end", "labels")] for span in labels["spans"]]
    return frozenset(map(json.dumps, spans + labels["choices"]))


def flattened(task: dict[str, Any], place: str, labelled: bool, notes: Notes) -> dict[str, Any]:
    """Predictions and cancelled annotations are no labels. Of several, the ground truth counts, or else the last."""
    if not labelled:
        return task["data"]
    given = _objects(task.get("annotations") or task.get("completions"))
    kept = [annotation for annotation in given if not (annotation.get("was_cancelled") or annotation.get("skipped"))]
    kept = [annotation for annotation in kept if annotation.get("ground_truth")] or kept
    if len(kept) > 1 and len(set(map(_verdict, kept))) > 1:
        notes.add("Tasks whose annotations disagree, of which the last is used", place)
    data = {key: value for key, value in task["data"].items() if key not in ("label", "labels", "spans", "entities")}
    return data | (_labels(kept[-1]) if kept else {"spans": None, "choices": None})

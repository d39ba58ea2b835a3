"""What `train` first says of its data."""

import logging
from collections import Counter

from fewlabel.io.labelled import checks
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers import fields
from fewlabel.io.readers.options import TAGGING

_LABELS_SHOWN = 30

_log = logging.getLogger(__name__)


def say_understood(data: LabelledData, dev: LabelledData | None, kind: str, counts: Counter[str]) -> None:
    """`kind` says what the labels are, and `counts` how often each occurs."""
    _log.info(f"Read {data.name} as {data.format}: {_size(data)}")
    shown = [f"{name} {n:,}" for name, n in counts.most_common(_LABELS_SHOWN)]
    _log.info(f"  {kind}: {', '.join(shown + ['...'] * (len(counts) > _LABELS_SHOWN))}")
    if data.feature_columns:
        _log.info(f"  features also from: {fields.listed(data.feature_columns)}")
    elif data.spare_columns:
        _log.info(f"  not read, unless --feature-columns names them: {fields.listed(data.spare_columns)}")
    data.inspect()
    say_notes(data)
    if dev:
        _log.info(f"Read {dev.name} as {dev.format}: {_size(dev)}")
        checks.note_overlap(dev.X, dev.places, data.X, dev.notes)
        say_notes(dev)


def say_notes(data: LabelledData) -> None:
    for line in checks.note_lines(data.notes):
        _log.warning(line)


def _size(data: LabelledData) -> str:
    if data.task == TAGGING:
        return f"{len(data.X):,} sentences, {sum(map(len, data.X)):,} tokens"
    unlabelled = f", and {len(data.unlabelled):,} with no label that count as raw text" if data.unlabelled else ""
    return f"{len(data.X):,} labelled texts{unlabelled}"

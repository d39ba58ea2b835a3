"""fastText's lines: a document a line, in which a word that starts with `__label__` is its label."""

import re
from collections.abc import Iterator

from fewlabel.errors import InputError
from fewlabel.readers.choices import Choices
from fewlabel.readers.fields import as_label
from fewlabel.readers.files import Source
from fewlabel.readers.records import Reading, Record, brief

_LABEL = re.compile(r"(?<!\S)__label__(\S+?),?(?:\s+,)?(?:\s+|$)")


def fits(source: Source, choices: Choices) -> bool:
    marked = [bool("__label__" in line and _LABEL.search(line)) for line in source.head if line.strip()]
    return any(marked) and (choices.labelled or 2 * sum(marked) >= len(marked))


def read(source: Source, choices: Choices) -> Reading:
    return Reading("fastText lines", _documents(source, choices))


def _documents(source: Source, choices: Choices) -> Iterator[Record]:
    for number, line in enumerate(source.lines(), 1):
        record = Record(f"{source.name}, line {number}", _LABEL.sub("", line).strip())
        if choices.labelled and (labels := list(dict.fromkeys(_LABEL.findall(line)))):
            if len(labels) > 1:
                raise InputError(f"{record.place}: has the labels {brief(labels)}. Give each text one label.")
            record.label = as_label(labels[0], choices.label_names, record.place)
        yield record

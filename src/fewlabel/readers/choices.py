"""What the user and the model can say about a file, where its content is not enough."""

import enum
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

TAGGING, CLASSIFICATION = "tagging", "classification"

Format = Literal[
    "auto", "text", "columns", "conllu", "crfsuite", "csv", "tsv", "excel", "json", "jsonl", "parquet", "fasttext"
]
Column = str | int


class Purpose(enum.Enum):
    """Only labelled data has its labels looked at. The others may be plain text, so a format needs more evidence."""

    LABELLED = enum.auto()
    TO_PREDICT = enum.auto()
    RAW = enum.auto()


@dataclass(frozen=True)
class Choices:
    """A column is a name, or a number that counts from 1 (or back from -1). `task` and `tags` are a model's."""

    format: Format = "auto"
    text_column: Column | None = None
    label_column: Column | None = None
    label_names: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    purpose: Purpose = Purpose.LABELLED
    task: str | None = None
    tags: frozenset[str] = frozenset()

    @property
    def labelled(self) -> bool:
        return self.purpose is Purpose.LABELLED

"""Read options: what the user and the model can say about a file, where its content is not enough."""

import enum
import zlib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from fewlabel.text.numerals import as_feature

TAGGING, CLASSIFICATION = "tagging", "classification"

Format = Literal[
    "auto", "text", "columns", "conllu", "crfsuite", "csv", "tsv", "excel", "json", "jsonl", "parquet", "fasttext",
    "inline", "spacy",
]  # fmt: skip
Column = str | int
ColumnList = Column | Sequence[Column]  # A string may name several, with commas between them.
NEXT_SPARE = 0  # a feature column with this place is the next one that holds neither words nor tags
_MAX_KNOWN_VALUES = 160  # with more, a column is most likely a lemma, an affix or a cluster


@dataclass(frozen=True)
class HashedValues:
    """A set of a column's values, held as hashes so that no model file spells them."""

    hashes: tuple[int, ...]

    @classmethod
    def of(cls, values: Iterable[str | int]) -> "HashedValues":
        """Hash the strings. Integers are taken to be hashes already."""
        hashes = (zlib.crc32(v.encode(errors="surrogatepass")) if isinstance(v, str) else int(v) for v in values)
        return cls(tuple(sorted(set(hashes))))

    def __len__(self) -> int:
        return len(self.hashes)

    def __contains__(self, value: object) -> bool:
        return self.issuperset([str(value)])

    def issuperset(self, values: Iterable[str]) -> bool:
        return all(key in self.hashes for key in self.of(set(values)).hashes)


class FeatureColumn(NamedTuple):
    """A feature column's place. A model's column also has `values`, which is empty if there were too many to keep."""

    place: Column
    values: HashedValues | None = None

    @classmethod
    def learnt(cls, place: Column, values: Collection[str]) -> "FeatureColumn":
        return cls(place, HashedValues.of(map(as_feature, values) if len(values) <= _MAX_KNOWN_VALUES else ()))


class Purpose(enum.Enum):
    """Why a file is read. Any but a labelled file may be plain text, so other formats need stronger evidence there."""

    LABELLED = enum.auto()
    TO_PREDICT = enum.auto()
    RAW = enum.auto()


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. A column is a name, or a number from 1 (or back from -1). A model gives `task` and `tags`."""

    format: Format = "auto"
    text_column: ColumnList | None = None
    label_column: ColumnList | None = None
    label_names: Sequence[str] = ()
    sheet: str | None = None
    encoding: str | None = None
    purpose: Purpose = Purpose.LABELLED
    task: str | None = None
    tags: frozenset[str] = frozenset()
    may_add_tags: bool = False  # true if the file is to be trained on
    feature_columns: Sequence[FeatureColumn] = ()
    unknown_tag: str | None = None
    whole: bool = False  # each file is one text
    batch_by_document: bool = False  # the model reads context, so a batch must not end inside a document
    classes: Sequence[str] = ()  # of the model or the training data that the file goes with
    multilabel: bool | None = None  # whether that has several labels a text; None leaves it to the file

    @property
    def labelled(self) -> bool:
        return self.purpose is Purpose.LABELLED

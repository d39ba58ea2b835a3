"""Reading labelled data from a file in any format, or from Python objects."""

import functools
import itertools
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from fewlabel.errors import InputError
from fewlabel.garbage import uncollected
from fewlabel.io.labelled import checks, label_sets
from fewlabel.io.labelled.documents import CharacterSpan, checked_documents, from_sentences, holds_texts
from fewlabel.io.readers import fields, in_memory
from fewlabel.io.readers.files import PathLike, name_of
from fewlabel.io.readers.opening import opened
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, Column, ColumnList, FeatureColumn, Format, ReadOptions
from fewlabel.io.readers.records import UNKNOWN, Lines, Notes, Record
from fewlabel.io.readers.table_rows import TableRow, is_frame
from fewlabel.limits import MAX_CLASSES, MAX_TAGS
from fewlabel.text import schemes

if TYPE_CHECKING:
    from fewlabel.io.labelled.alignment import Alignment
    from fewlabel.text.tokenizer import Tokenizer

_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0)?")


@dataclass
class LabelledData:
    """Labelled data. `X` and `y` are what `fit` takes: token lists and tag lists, or texts and labels.

    Attributes
    ----------
    texts, spans : for tagging, the documents as the file has them, and each one's `(start, end, label)`s
    task : "tagging" or "classification"
    format : what the file was read as, with the columns that were chosen
    places : where each item of `X` comes from
    unlabelled : for classification, the texts with no label, to pass as `raw`
    notes : what may hurt a model; under each topic, every case with its place
    feature_columns, spare_columns : the names of the columns that the tokens hold, and of all that they could
    """

    name: str
    task: str
    format: str
    X: list[Any] = field(repr=False)
    y: list[Any] = field(repr=False)
    places: list[str] = field(repr=False)
    unlabelled: list[str] = field(repr=False)
    notes: Notes = field(repr=False)
    splitter: str = field(default="auto", repr=False)
    feature_columns: Sequence[str] = field(default=(), repr=False)
    spare_columns: Sequence[str] = field(default=(), repr=False)
    # If the labels are spans at character offsets: the texts with them, and how `X` and `y` were cut from those.
    documents: Sequence[Record] = field(default=(), repr=False)
    alignment: "Alignment | None" = field(default=None, repr=False, compare=False)

    @classmethod
    def of(cls, data: Any, name: str, task: str = "") -> "LabelledData":
        """Wrap a pair `(X, y)`, which the model validates later. What `read` returned is passed through."""
        if isinstance(data, LabelledData):
            return data
        if not (isinstance(data, tuple | list) and len(data) == 2):
            raise InputError(f"{name} must be a pair (X, y), or what fewlabel.read returns, but is {data!r:.60}.")
        X, y = (list(part) if isinstance(part, Iterator) else part for part in data)
        return cls(name, task or _task_of(X, y), "", X, y, [], [], Notes())

    @property
    def is_read(self) -> bool:
        """Whether the data came from `read`, as opposed to a pair `(X, y)`."""
        return bool(self.format)

    @property
    def is_multilabel(self) -> bool:
        """Whether `y` has a list of labels for each text."""
        return self.task == CLASSIFICATION and _holds_lists(self.y)

    @property
    def labels(self) -> Iterable[Any]:
        """A classifier's labels, each as often as it occurs."""
        return itertools.chain.from_iterable(self.y) if self.is_multilabel else self.y

    @property
    def short_name(self) -> str:
        """The name without its folder, for pages that may be shared."""
        return PurePath(self.name).name or self.name

    def place(self, index: int) -> str:
        return self.places[index].replace(self.name, self.short_name, 1) if self.places else f"item {index}"

    def select(self, indices: Sequence[int]) -> "LabelledData":
        """A copy with only these labelled items."""
        X = self.X[indices] if getattr(self.X, "ndim", 1) == 2 else [self.X[i] for i in indices]  # type: ignore
        places = self.places and [self.places[i] for i in indices]
        data = replace(self, X=X, y=[self.y[i] for i in indices], places=places, unlabelled=[])
        if self.alignment:
            data.alignment = self.alignment.select(indices)
        return data

    def cut(self, tokenizer: "Tokenizer | None", splitter: str = "auto", known: Iterable[str] = ()) -> "LabelledData":
        """With texts and spans as sentences and tags, cut by `tokenizer` or else by one that is learnt from them.

        `known` are the tags of the model or the data that these go with. Data that came as tokens is left as it is.
        """
        if not self.documents and holds_texts(self.X):
            documents = checked_documents(self.X, self.y, self.names)
            return replace(self, documents=documents).cut_anew(tokenizer, splitter, known)
        if not self.documents or (self.alignment and self.alignment.serves(tokenizer, splitter, known)):
            return self
        return self.cut_anew(tokenizer, splitter, known)

    def cut_anew(self, tokenizer: "Tokenizer | None", splitter: str, known: Iterable[str]) -> "LabelledData":
        from fewlabel.io.labelled.alignment import TOPICS, Alignment  # a bad file should not wait for Numba

        alignment = Alignment.of(self.documents, tokenizer, splitter, known)
        notes = Notes({topic: [*cases] for topic, cases in self.notes.items() if topic not in TOPICS})
        X, y, places = alignment.sentences(self.documents, notes)
        return replace(self, X=X, y=y, places=places, notes=notes, alignment=alignment)

    @property
    def names(self) -> tuple[str, str]:
        """What errors call `X` and `y`."""
        return ("X", "y") if self.is_read or self.name == "X" else (f"{self.name}[0]", f"{self.name}[1]")

    @functools.cached_property
    def _documents(self) -> Sequence[Record]:
        return self.documents or from_sentences(self.X, self.y)

    @property
    def texts(self) -> list[str]:
        return [document.as_text() for document in self._documents] if self.task == TAGGING else self.X

    @functools.cached_property
    def spans(self) -> list[list[CharacterSpan]]:
        if self.task != TAGGING:
            raise InputError(f"{self.name}: is data for {self.task}, and has no spans. Its labels are in y.")
        return [[mark[:3] for mark in d.marks or () if mark.label != UNKNOWN] for d in self._documents]

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None

    @functools.cached_property
    def tokenizer(self) -> "Tokenizer":
        """The tokenizer that a tagger would learn from this data."""
        if self.alignment:
            return self.alignment.tokenizer
        from fewlabel.text.cells import sentences_of
        from fewlabel.text.conventions import learn_tokenizer

        return learn_tokenizer(sentences_of(self.X, normalises=True), self.splitter)

    def learnt_columns(self) -> list[FeatureColumn]:
        """The feature columns with their values, by which they are recognised in other files."""
        tokens = (
            [token for row in self.X for token in row if not isinstance(token, str)] if self.feature_columns else []
        )
        values = ({token[i] for token in tokens} - {None} for i in range(1, len(self.feature_columns) + 1))
        return [*map(FeatureColumn.learnt, self.feature_columns, values)]

    def log_notes(self) -> None:
        self.notes.log()

    def inspect(self) -> None:
        """Check the labels, and add a note for each problem."""
        checks.note_lookalikes(self.y, self.places, self.task, self.notes)
        if self.task == TAGGING:
            checks.note_marks(self.y, self.places, schemes.UNKNOWN_MARKS, self.notes)
        elif checks.looks_unlabelled(self.y):
            topic = "The label -1, which counts as a class (if it means 'unlabelled', leave it empty, or use raw=)"
            self.notes.add(topic, self.name)
        y = [tuple(sorted(labels)) for labels in self.y] if self.is_multilabel else self.y
        checks.note_conflicts(self.X, y, self.places, self.notes)


def _first(items: Any) -> Any:
    return next(iter(items), None) if hasattr(items, "__iter__") else None


def _holds_lists(y: Any) -> bool:
    return hasattr(first := _first(y), "__len__") and not isinstance(first, str)


def _task_of(X: Any, y: Any) -> str:
    """Lists are tags beside lists of tokens. Beside texts they are labels, unless they hold spans."""
    if not _holds_lists(y) or hasattr(y, "tocsr") or is_frame(X):
        return CLASSIFICATION
    item = _first(X)
    if isinstance(item, str):
        return TAGGING if _holds_lists(next(filter(len, y), ())) else CLASSIFICATION
    return CLASSIFICATION if len(getattr(X, "shape", ())) == 2 and not isinstance(_first(item), str) else TAGGING


def read(
    path: PathLike | Any,
    *,
    format: Format = "auto",
    text_column: ColumnList | None = None,
    label_column: ColumnList | None = None,
    label_names: Sequence[str] = (),
    feature_columns: Sequence[Column] = (),
    unknown_tag: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    splitter: str = "auto",
    tokenizer: "Tokenizer | None" = None,
) -> LabelledData:
    """Read labelled data from a file in any known format or from Python, and log what may hurt a model.

    Parameters
    ----------
    path
        A file, which may be compressed; a folder; or `-` for standard input. Or the data itself: a list of dicts,
        a pandas or polars frame, or a Hugging Face dataset.
    format, sheet, encoding
        Needed only where the content is not enough.
    text_column, label_column
        A name, or a number that counts from 1.
    label_names
        The names of the labels 0, 1, 2 and so on.
    feature_columns
        More columns to read, by name or number. Each token is then a tuple of its word and these.
    unknown_tag
        The tag that stands for "not labelled", and is read as None. Among span tags, `_` and `?` always do.
    splitter
        As for `Tagger`, for texts with character offsets.
    tokenizer
        For dev or test texts with character offsets: the training data's `tokenizer`, or a tagger's `tokenizer_`.
    """
    asked = [feature_columns] if isinstance(feature_columns, str | int) else feature_columns
    options = ReadOptions(format, text_column, label_column, label_names, sheet, encoding)
    options = replace(options, feature_columns=[FeatureColumn(str(place)) for place in asked], unknown_tag=unknown_tag)
    data = gather(path, options, splitter, tokenizer)
    data.inspect()
    data.log_notes()
    return data


def read_columns(path: PathLike, encoding: str | None = None) -> tuple[list[list[str]], list[list[str]]]:
    """The sentences and tags of a column file, as plain lists. `read` takes any format, and keeps the documents."""
    data = gather(path, ReadOptions("columns", encoding=encoding))
    return [*map(list, data.X)], data.y


@uncollected()
def gather(
    path: PathLike | Any, options: ReadOptions, splitter: str = "auto", tokenizer: "Tokenizer | None" = None
) -> LabelledData:
    is_path = isinstance(path, str | os.PathLike)
    name = name_of(path) if is_path else in_memory.NAME
    with opened(path, options) if is_path else nullcontext(in_memory.read(path, options)) as reading:
        records = _within_limits(reading.records, name)
    if not records:
        advice = _first_note(reading.notes) or " Check that it is the right file."
        raise InputError(f"{name}: holds no sentences or documents.{advice}")
    task = TAGGING if any(record.tags or record.marks for record in records) else CLASSIFICATION
    if options.task == TAGGING and any(record.marks is not None for record in records):
        task = TAGGING
    data = LabelledData(name, task, reading.description, [], [], [], [], reading.notes, splitter)
    data.feature_columns, data.spare_columns = reading.features, reading.spare
    if not reading.features and any(column.values is None for column in options.feature_columns):
        raise InputError(f"{data.name}: has no columns beside its tokens to take features from, as {data.format}.")
    if task == TAGGING and isinstance(records[0].text, TableRow):
        raise InputError(fields.ONE_TEXT_TO_TAG)
    if task == TAGGING:
        mark_unknown(records, options.unknown_tag)
        data = _with_sentences(data, records, tokenizer, options.tags)
    else:
        label_sets.settle(records, options, data.notes)
        _add_documents(data, records)
    if not data.X:
        advice = f"Try --label-column.{_first_note(data.notes)}"
        raise InputError(f"{data.name}: no row has a label, when read as {data.format}. {advice}")
    if options.task not in (None, task):
        raise InputError(f"{data.name}: is data for {task}, when read as {data.format}. Give data for {options.task}.")
    return data


def _within_limits(records: Iterable[Record], name: str) -> list[Record]:
    """Collect the non-empty records. Labels are counted on the way, so that too many are refused at once."""
    kept: list[Record] = []
    tags: set[str | None] = set()
    classes: set[object] = set()
    for record in records:
        if record.tokens or record.label is not None or record.as_text().strip():
            kept.append(record)
            classes.update(record.label if isinstance(record.label, tuple) else [record.label])
            if record.tags or record.marks:
                tags.update(record.tags or (mark.label for mark in record.marks or ()))
        if len(tags) > MAX_TAGS or len(classes) > MAX_CLASSES:
            _check_limit(tags, MAX_TAGS, "tags", name)
            _check_limit(classes, MAX_CLASSES, "classes", name)
    return kept


def _check_limit(found: set[Any], most: int, kind: str, name: str) -> None:
    if len(found) - (None in found) > most:
        raise InputError(
            f"{name}: has more different {kind} than the limit of {most:,}. "
            "Check that the right column is read as the labels; --label-column chooses it."
        )


def _first_note(notes: Notes) -> str:
    """The first note, as a sentence for an error message, since it may tell why no data is left."""
    return next((f" {topic} ({len(cases):,}), such as {cases[0]}." for topic, cases in notes.items()), "")


def _add_documents(data: LabelledData, records: list[Record]) -> None:
    for record in records:
        if record.label is None:
            data.unlabelled.append(record.as_text())
        else:
            data.X.append(record.as_text())
            data.y.append(record.label)
            data.places.append(record.place)
    data.y = alike(data.y)


def alike(labels: list[Any]) -> list[Any]:
    """Give the labels one type. Whole numbers become ints, since a CSV cannot tell 1 from "1" and frames write 1.0."""
    if any(isinstance(label, tuple | list) for label in labels):
        rows = [label if isinstance(label, tuple | list) else [label] for label in labels]
        flat = iter(alike([label for row in rows for label in row]))
        return [list(itertools.islice(flat, len(row))) for row in rows]
    if all(_WHOLE_NUMBER.fullmatch(str(label)) for label in set(labels)):
        return [int(str(label).removesuffix(".0")) for label in labels]
    return labels if all(isinstance(label, bool) for label in labels) else list(map(str, labels))


def mark_unknown(records: Sequence[Record], unknown_tag: str | None) -> None:
    """Replace the tags that mean "not labelled" with None."""
    tags = {tag for record in records for tag in record.tags or ()} - {None}
    marks = {unknown_tag} | schemes.unknown_marks(tags - {unknown_tag})
    for record in records if tags & marks else ():
        record.tags = record.tags and [None if tag in marks else tag for tag in record.tags]


def _with_sentences(
    data: LabelledData, records: list[Record], tokenizer: "Tokenizer | None", known: frozenset[str]
) -> LabelledData:
    """Add the labelled records to `data`. `known` are the tags of the model or the data that they go with."""
    labelled = []
    for record in records:
        if record.marks is not None or any(tag is not None for tag in record.tags or ()):
            labelled.append(record)
        else:
            data.notes.add("Texts with no labels, which are left out", record.place)
    if any(record.marks is not None for record in labelled):
        data = replace(data, documents=labelled).cut(tokenizer, data.splitter, known)
    else:
        data.X, data.y = [record.as_tokens() for record in labelled], [record.tags for record in labelled]
        data.places = [record.place for record in labelled]
    if not data.documents and (bad := schemes.bad_tag(data.y)):
        place, original = data.places[bad.sentence], labelled[bad.sentence].original
        if isinstance(original, Lines) and bad.token < len(original.slots):
            place = f"{data.name}, line {original.first + original.slots[bad.token]}"
        raise InputError(f"{place}: {bad.message}")
    if len(data.X) == 1 and len(data.X[0]) > 100:
        data.notes.add("All tokens form one sentence, so none can be held out (a blank line ends one)", data.name)
    return data

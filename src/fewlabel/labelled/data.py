"""Labelled data from a file in any format."""

import functools
import logging
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from fewlabel import schemes
from fewlabel.errors import InputError
from fewlabel.labelled import checks
from fewlabel.limits import MOST_CLASSES, MOST_TAGS
from fewlabel.readers.choices import CLASSIFICATION, TAGGING, Choices, Column, Format
from fewlabel.readers.files import PathLike, name_of
from fewlabel.readers.opening import opened
from fewlabel.readers.records import Lines, Notes, Record

if TYPE_CHECKING:
    from fewlabel.text.tokenizer import Tokenizer

_WHOLE_NUMBER = re.compile(r"(0|-?[1-9][0-9]{0,17})(\.0)?")

_log = logging.getLogger(__name__)


@dataclass
class LabelledData:
    """`X` and `y` are what `fit` takes: token lists and tag lists, or texts and labels.

    Attributes
    ----------
    task : "tagging" or "classification"
    format : what the file was read as, with the columns that were chosen
    places : where each item of `X` comes from
    unlabelled : for classification, the texts with no label, to pass as `raw`
    notes : what may hurt a model; under each topic, every case with its place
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

    @functools.cached_property
    def tokenizer(self) -> "Tokenizer":
        """The one that a tagger learns from these sentences."""
        from fewlabel.text.conventions import learn_tokenizer
        from fewlabel.text.sentences import Sentences

        return learn_tokenizer(Sentences.of_lists(self.X), self.splitter)

    def inspect(self) -> None:
        """Add notes on the labels."""
        checks.note_lookalikes(self.y, self.places, self.task, self.notes)
        checks.note_conflicts(self.X, self.y, self.places, self.notes)


def read(
    path: PathLike,
    *,
    format: Format = "auto",
    text_column: Column | None = None,
    label_column: Column | None = None,
    label_names: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
    splitter: str = "auto",
    tokenizer: "Tokenizer | None" = None,
) -> LabelledData:
    """Read labelled data from a file or folder in any known format, and log what may hurt a model.

    Parameters
    ----------
    path
        A file, which may be compressed; a folder; or `-` for standard input.
    format, sheet, encoding
        Needed only where the content is not enough.
    text_column, label_column
        A name, or a number that counts from 1.
    label_names
        The names of the labels 0, 1, 2 and so on.
    splitter
        As for `Tagger`, for texts with character offsets.
    tokenizer
        For dev or test texts with character offsets: the training data's `tokenizer`, or a tagger's `tokenizer_`.
    """
    data = gather(path, Choices(format, text_column, label_column, label_names, sheet, encoding), splitter, tokenizer)
    data.inspect()
    for line in checks.note_lines(data.notes):
        _log.warning(line)
    return data


def read_columns(path: PathLike, encoding: str | None = None) -> tuple[list[list[str]], list[list[str]]]:
    """The sentences and tags of a column file: `Tagger().fit(*read_columns(path))`. `read` takes any format."""
    data = gather(path, Choices("columns", encoding=encoding))
    return data.X, data.y


def gather(
    path: PathLike, choices: Choices, splitter: str = "auto", tokenizer: "Tokenizer | None" = None
) -> LabelledData:
    with opened(path, choices) as reading:
        records = _within_limits(reading.records, name_of(path))
    if not records:
        raise InputError(f"{name_of(path)}: holds no sentences or documents. Check that it is the right file.")
    task = TAGGING if any(record.tags or record.marks for record in records) else CLASSIFICATION
    if choices.task == TAGGING and any(record.marks is not None for record in records):
        task = TAGGING
    data = LabelledData(name_of(path), task, reading.description, [], [], [], [], reading.notes, splitter)
    if task == TAGGING:
        _add_sentences(data, records, tokenizer)
    else:
        _add_documents(data, records)
    if not data.X:
        raise InputError(f"{data.name}: no row has a label, when read as {data.format}. Try --label-column.")
    if choices.task not in (None, task):
        raise InputError(f"{data.name}: is data for {task}, when read as {data.format}. Give data for {choices.task}.")
    return data


def _within_limits(records: Iterable[Record], name: str) -> list[Record]:
    """The records that hold something. Labels are counted on the way, so that too many are refused at once."""
    kept: list[Record] = []
    tags: set[str | None] = set()
    classes: set[object] = set()
    for record in records:
        if record.tokens or record.label is not None or record.as_text().strip():
            kept.append(record)
            classes.add(record.label)
            tags.update(record.tags or (mark.label for mark in record.marks or ()))
        for found, most, kind in ((tags, MOST_TAGS, "tags"), (classes, MOST_CLASSES, "classes")):
            if len(found) - (None in found) > most:
                raise InputError(
                    f"{name}: has more different {kind} than the limit of {most:,}. "
                    "Check that the right column is read as the labels; --label-column chooses it."
                )
    return kept


def _add_documents(data: LabelledData, records: list[Record]) -> None:
    for record in records:
        if record.label is None:
            data.unlabelled.append(record.as_text())
        else:
            data.X.append(record.as_text())
            data.y.append(record.label)
            data.places.append(record.place)
    # A CSV cannot tell 1 from "1", and data frames write 1 as 1.0, so whole numbers are numbers in every format.
    if all(_WHOLE_NUMBER.fullmatch(str(label)) for label in set(data.y)):
        data.y = [int(str(label).removesuffix(".0")) for label in data.y]
    elif not all(isinstance(label, bool) for label in data.y):
        data.y = list(map(str, data.y))


def _add_sentences(data: LabelledData, records: list[Record], tokenizer: "Tokenizer | None") -> None:
    labelled = []
    for record in records:
        if record.marks is not None or (record.tags and None not in record.tags):
            labelled.append(record)
        else:
            data.notes.add("Texts with no labels, or with unknown tags, which are left out", record.place)
    if any(record.marks is not None for record in labelled):
        from fewlabel.labelled.alignment import as_sentences  # a bad file should not wait for Numba

        labelled = as_sentences(labelled, data.splitter, tokenizer, data.notes)
    data.X, data.y = [record.tokens for record in labelled], [record.tags for record in labelled]
    data.places = [record.place for record in labelled]
    if bad := schemes.bad_tag(data.y):
        place, original = data.places[bad.sentence], labelled[bad.sentence].original
        if isinstance(original, Lines) and bad.token < len(original.slots):
            place = f"{data.name}, line {original.first + original.slots[bad.token]}"
        raise InputError(f"{place}: {bad.message}")
    if len(data.X) == 1 and len(data.X[0]) > 100:
        data.notes.add("All tokens form one sentence, so none can be held out (a blank line ends one)", data.name)

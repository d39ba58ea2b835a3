"""A folder per class, with a document a file."""

from collections.abc import Iterator
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.readers.binary import BinarySkipper
from fewlabel.readers.choices import Choices
from fewlabel.readers.fields import listed
from fewlabel.readers.files import read_text
from fewlabel.readers.records import Notes, Reading, Record
from fewlabel.readers.remarks import Remarks

_UNLABELLED = {"unsup", "unlabelled", "unlabeled"}
_PARTS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


def read(root: Path, files: list[Path], choices: Choices) -> Reading:
    notes = Notes()
    folders = sorted({parts[0] for file in files if len(parts := file.relative_to(root).parts) > 1})
    if choices.labelled and not folders:
        raise InputError(
            f"{root}: holds neither a folder per class nor brat's .ann files. Name a file, or such a folder."
        )
    if choices.labelled and all(name.lower().rpartition("-")[2] in _PARTS | _UNLABELLED for name in folders):
        raise InputError(
            f"{root}: holds the parts {listed(folders)}, not classes. Name one, such as {root / folders[-1]}."
        )
    return Reading("a folder per class", _documents(root, files, choices, notes), notes)


def _documents(root: Path, files: list[Path], choices: Choices, notes: Notes) -> Iterator[Record]:
    remarks = Remarks()
    skipper = BinarySkipper(len(files), remarks)
    for file in files:
        folder, *below = file.relative_to(root).parts
        if choices.labelled and not below:
            notes.add("Files outside any class's folder, which are left out", str(file))
            continue
        label = folder if choices.labelled and folder.lower() not in _UNLABELLED else None
        with skipper:
            yield Record(str(file), read_text(file, choices.encoding, remarks), label, original=file)
    remarks.sum_up()

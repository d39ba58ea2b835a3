"""Class folders: one folder per class, with one document per file."""

from collections.abc import Iterator
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.io.readers.binary import BinarySkipper
from fewlabel.io.readers.fields import listed
from fewlabel.io.readers.files import read_text
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Notes, Reading, Record
from fewlabel.io.readers.remarks import Remarks

_UNLABELLED = {"unsup", "unlabelled", "unlabeled"}
_PARTS = {"train", "training", "test", "testing", "dev", "val", "valid", "validation"}


def read(root: Path, files: list[Path], options: ReadOptions) -> Reading:
    notes = Notes()
    folders = sorted({parts[0] for file in files if len(parts := file.relative_to(root).parts) > 1})
    if options.labelled and not folders:
        raise InputError(
            f"{root}: holds neither a folder per class nor brat's .ann files. Name a file, or such a folder."
        )
    if options.labelled and all(name.lower().rpartition("-")[2] in _PARTS | _UNLABELLED for name in folders):
        raise InputError(
            f"{root}: holds the parts {listed(folders)}, not classes. Name one, such as {root / folders[-1]}."
        )
    return Reading("a folder per class", _documents(root, files, options, notes), notes)


def _documents(root: Path, files: list[Path], options: ReadOptions, notes: Notes) -> Iterator[Record]:
    remarks = Remarks()
    skipper = BinarySkipper(len(files), remarks)
    for file in files:
        folder, *below = file.relative_to(root).parts
        if options.labelled and not below:
            notes.add("Files outside any class's folder, which are left out", str(file))
            continue
        label = folder if options.labelled and folder.lower() not in _UNLABELLED else None
        with skipper:
            yield Record(str(file), read_text(file, options.encoding, remarks), label, original=file)
    remarks.sum_up()

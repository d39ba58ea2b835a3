"""brat's standoff files: each `.txt` has its entities in the `.ann` beside it."""

import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.io.readers.files import read_text
from fewlabel.io.readers.offsets import checked_marks
from fewlabel.io.readers.options import ReadOptions
from fewlabel.io.readers.records import Mark, Notes, Reading, Record, brief
from fewlabel.io.readers.remarks import Remarks

_ENTITY = re.compile(r"T\S*\s+(\S+) +(\d{1,9} +\d{1,9}(?:;\d{1,9} +\d{1,9})*)(?:\s(.*))?", re.DOTALL)


def fits(files: list[Path]) -> bool:
    return any(file.suffix.lower() == ".ann" for file in files)


def texts_among(files: list[Path]) -> list[Path]:
    return [file for file in files if file.suffix.lower() == ".txt"]


def read(files: list[Path], options: ReadOptions) -> Reading:
    notes = Notes()
    return Reading("brat files", _documents(files, options, notes), notes)


def _documents(files: list[Path], options: ReadOptions, notes: Notes) -> Iterator[Record]:
    remarks = Remarks()
    annotations = {file.with_suffix(""): file for file in files if file.suffix.lower() == ".ann"}
    # Shorter names come first, so that 2.txt comes before 10.txt.
    for file in sorted(texts_among(files), key=lambda file: (file.parent, len(file.name), file.name)):
        record = Record(str(file), read_text(file, options.encoding, remarks), original=file)
        if (standoff := annotations.pop(file.with_suffix(""), None)) and options.labelled:
            record.place, record.marks = str(standoff), []
            for number, line in enumerate(read_text(standoff, options.encoding, remarks).split("\n"), 1):
                if line.lstrip().startswith("T"):
                    record.marks += _marks(line.strip(), record.as_text(), f"{standoff}, line {number}", notes)
            if not record.marks:
                notes.add("Files with no entities, whose words all count as O (remove any not yet done)", record.place)
        yield record
    remarks.sum_up()
    for standoff in annotations.values():
        raise InputError(f"{standoff}: has no {standoff.stem}.txt beside it. Add the text, or remove the file.")


def _marks(line: str, text: str, place: str, notes: Notes) -> list[Mark]:
    if not (match := _ENTITY.fullmatch(line)):
        raise InputError(f"{place}: cannot read {brief(line)}. An entity is an ID, a type, two offsets and its text.")
    label, offsets, quote = match.groups()
    marks = [Mark(int(start), int(end), label, place) for start, end in map(str.split, offsets.split(";"))]
    if len(marks) == 1:
        return checked_marks(text, marks, [quote], place, notes)
    # brat quotes the pieces of a discontinuous span with a space between them.
    starts = itertools.accumulate((mark.end - mark.start + 1 for mark in marks), initial=0)
    quotes = [
        quote and quote[start : start + mark.end - mark.start] for start, mark in zip(starts, marks, strict=False)
    ]
    marks = checked_marks(text, marks, quotes, place, notes)
    if all(text[a.end : b.start].isspace() for a, b in itertools.pairwise(marks)):  # brat cuts spans at line ends
        return [marks[0]._replace(end=marks[-1].end)]
    notes.add("Spans in several pieces, each of which becomes a span of its own", f"{place}: {label} {brief(quote)}")
    return marks

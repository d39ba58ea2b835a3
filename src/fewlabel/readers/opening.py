"""Recognising a file's format from its start, and opening it with that format's adapter."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.readers import binary
from fewlabel.readers.choices import CLASSIFICATION, Choices, Purpose
from fewlabel.readers.files import STANDARD_INPUT, OnBlock, PathLike, Source, files_under
from fewlabel.readers.formats import (
    brat,
    class_folders,
    columns,
    conllu,
    crfsuite,
    delimited,
    docbin,
    excel,
    fasttext,
    inline,
    json_text,
    parquet,
    plain,
)
from fewlabel.readers.records import Reading
from fewlabel.readers.remarks import Remarks

_READERS: dict[str, Callable[[Source, Choices], Reading]] = {
    "text": plain.read,
    "columns": columns.read,
    "conllu": conllu.read,
    "crfsuite": crfsuite.read,
    "csv": delimited.read,
    "tsv": delimited.read,
    "excel": excel.read,
    "json": json_text.read,
    "jsonl": json_text.read,
    "parquet": parquet.read,
    "fasttext": fasttext.read,
    "inline": inline.read,
    "spacy": docbin.read,
}


def recognise(source: Source, choices: Choices) -> str:
    """Formats with a syntax of their own come first. A file's name only settles what its content leaves open."""
    if parquet.fits(source):
        return "parquet"
    if excel.fits(source) and binary.may_be_workbook(source.start, source.suffix):
        return "excel"
    if docbin.fits(source):
        return "spacy"
    if json_text.fits(source):
        return "json"
    if conllu.fits(source):
        return "conllu"
    if crfsuite.fits(source, choices):
        return "crfsuite"
    grid, separator = delimited.best_grid(source, choices)
    is_table = delimited.fits(grid, separator, source.suffix)
    if fasttext.fits(source, choices) and not (is_table and grid.has_known_names):
        return "fasttext"
    if choices.labelled and not grid.has_known_names and source.suffix not in delimited.SUFFIXES:
        inline.refuse_unasked(source)
    if is_table and (separator != "\t" or not delimited.may_be_columns(grid)):
        return "csv"
    if choices.task != CLASSIFICATION and columns.fits(source, choices):
        return "columns"
    return "csv" if is_table or source.suffix in delimited.SUFFIXES else "text"


@contextmanager
def opened(
    path: PathLike, choices: Choices, on_block: OnBlock | None = None, remarks: Remarks | None = None
) -> Iterator[Reading]:
    """The records of a file, a folder, or standard input for `-`. For `on_block`, see `Source`."""
    if choices.format != "auto" and choices.format not in _READERS:
        raise InputError(f"There is no format {choices.format!r}. Choose from {', '.join(_READERS)}.")
    if str(path) != STANDARD_INPUT and Path(path).is_dir():
        files = files_under(Path(path))
        yield brat.read(files, choices) if brat.fits(files) else class_folders.read(Path(path), files, choices)
    elif brat.fits([Path(path)]):
        yield brat.read([Path(path), Path(path).with_suffix(".txt")], choices)
    else:
        lenient, live = choices.purpose is Purpose.RAW, choices.purpose is Purpose.TO_PREDICT
        with closing(Source(path, choices.encoding, lenient, live, on_block, remarks)) as source:
            format = recognise(source, choices) if choices.format == "auto" else choices.format
            if choices.task == CLASSIFICATION and format in ("columns", "conllu", "crfsuite"):
                raise InputError(
                    f"{source.name}: is read as {format}, with a token a line. A classifier takes documents."
                )
            reading = _READERS[format](source, choices)
            reading.source = source
            yield reading

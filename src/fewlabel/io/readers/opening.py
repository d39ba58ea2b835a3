"""Format detection: recognising a file from its start, and opening it with that format's adapter."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fewlabel.errors import InputError
from fewlabel.io.readers import binary
from fewlabel.io.readers.files import STANDARD_INPUT, OnBlock, PathLike, Source, files_under
from fewlabel.io.readers.formats import (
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
from fewlabel.io.readers.options import CLASSIFICATION, Purpose, ReadOptions
from fewlabel.io.readers.records import Reading
from fewlabel.io.readers.remarks import Remarks

_READERS: dict[str, Callable[[Source, ReadOptions], Reading]] = {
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


def recognise(source: Source, options: ReadOptions) -> str:
    """Name a file's format. Formats with a syntax of their own come first, and the file's name only breaks ties."""
    if parquet.fits(source):
        return "parquet"
    if excel.fits(source) and binary.may_be_workbook(source.start, source.suffix):
        return "excel"
    if docbin.fits(source):
        return "spacy"
    if json_text.fits(source, options):
        return "json"
    if conllu.fits(source):
        return "conllu"
    if crfsuite.fits(source, options):
        return "crfsuite"
    grid, separator = delimited.best_grid(source, options)
    is_table = delimited.fits(grid, separator, source.suffix)
    if fasttext.fits(source, options) and not (is_table and grid.has_known_names):
        return "fasttext"
    if options.labelled and not grid.has_known_names and source.suffix not in delimited.SUFFIXES:
        inline.refuse_unasked(source)
    if is_table and (separator != "\t" or not delimited.may_be_columns(grid)):
        return "csv"
    if options.task != CLASSIFICATION and columns.fits(source, options):
        return "columns"
    return "csv" if is_table or source.suffix in delimited.SUFFIXES else "text"


@contextmanager
def opened(
    path: PathLike, options: ReadOptions, on_block: OnBlock | None = None, remarks: Remarks | None = None
) -> Iterator[Reading]:
    """Open a file, a folder, or standard input for `-`, as a stream of records. For `on_block`, see `Source`."""
    if options.format != "auto" and options.format not in _READERS:
        raise InputError(f"There is no format {options.format!r}. Choose from {', '.join(_READERS)}.")
    if str(path) != STANDARD_INPUT and Path(path).is_dir():
        files = files_under(Path(path))
        yield brat.read(files, options) if brat.fits(files) else class_folders.read(Path(path), files, options)
    elif not options.whole and brat.fits([Path(path)]):
        yield brat.read([Path(path), Path(path).with_suffix(".txt")], options)
    else:
        lenient, live = options.purpose is Purpose.RAW, options.purpose is Purpose.TO_PREDICT
        with closing(Source(path, options.encoding, lenient, live, on_block, remarks)) as source:
            format = (
                "text" if options.whole else recognise(source, options) if options.format == "auto" else options.format
            )
            if options.task == CLASSIFICATION and format in ("columns", "conllu", "crfsuite"):
                raise InputError(
                    f"{source.name}: is read as {format}, with a token a line. A classifier takes documents."
                )
            reading = _READERS[format](source, options)
            reading.source = source
            yield reading

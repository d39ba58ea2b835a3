"""The `predict` command."""

import logging
from contextlib import closing, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, Taggers, given
from fewlabel.cli.output import answers_file, would_mix_with_progress
from fewlabel.errors import OptionError
from fewlabel.io.readers.options import Purpose

_NO_GUARANTEE = (
    "Redaction is no guarantee: the tagger can miss a span, and file names and most one-word cells in other "
    "columns are kept. Read the result before you share it."
)

_log = logging.getLogger(__name__)


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    to: Literal["same", "table", "fields", "redacted", "doccano", "label-studio"] = "same",
    whole: bool = False,
    confidence: Annotated[bool, Classifiers] = False,
    explain: Annotated[bool, Classifiers] = False,
    precision: Annotated[float | None, Classifiers] = None,
    min_confidence: float = 0.0,
    nbest: Annotated[int | None, Taggers] = None,
    pinned: Annotated[bool, Taggers] = False,
    threads: int | None = None,
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Tag or classify files, or standard input. Text gets a JSON object per line, and a table one more column.

    Parameters
    ----------
    model
        A file that `train` wrote.
    files
        What to tag or classify. By default, standard input.
    output
        By default, standard output. The name decides the format: .csv, .tsv, .xlsx, .parquet, .jsonl or .json, and
        then perhaps .gz, .bz2, .xz or .zst. Earlier answers are replaced, and any other file is kept under a number.
    to
        Add the answers to the input, or write what an annotation tool imports. A tagger can also give a row per span
        (table), a row per text with a column per type (fields), or the text with its spans hidden (redacted).
    whole
        Take each file as one text, such as an email or a web page, and not as a text a line.
    confidence
        Add each prediction's probability to a table too.
    explain
        Add the words of each text that decided its answer.
    precision
        Answer only as many texts as keeps this share of the answers right, such as 0.95, going by held-out labels.
    nbest
        Give this many answers, best first, each with its probability.
    min_confidence
        Leave out the spans or labels that are less probable than this.
    pinned
        Keep the tags that the input has, and fill in those that are _ or ?. A|B allows either tag.
    threads
        By default, all cores.
    """
    from fewlabel import api
    from fewlabel.cli.display import show_progress
    from fewlabel.io.readers.batches import read_batches, start_alike
    from fewlabel.io.writers import formats
    from fewlabel.io.writers.answers import answered
    from fewlabel.io.writers.destination import check_answers, format_of
    from fewlabel.io.writers.spans import span_types

    if output:
        check_answers(output, [model, *(files or ["-"])])
    format, opened = format_of(output), api.load(model)
    asked = given(confidence=confidence, min_confidence=min_confidence, pinned=pinned, unknown_tag=reading.unknown_tag)
    asked |= given(explain=explain) | ({} if precision is None else {"precision": precision})
    predictor = api.predictor(opened, to=to, n_jobs=threads, **asked, **({} if nbest is None else {"nbest": nbest}))
    if to == "redacted":
        _log.warning(_NO_GUARANTEE)
    types = span_types(opened.scheme) if hasattr(opened, "scheme") else []
    shape = formats.shape_of(to, format, list(given(confidence=confidence, explanation=explain)), types, predictor)
    options = api.read_options(opened, reading.options(Purpose.LABELLED if pinned else Purpose.TO_PREDICT))
    if whole and reading.format not in ("auto", "text"):
        raise OptionError("whole", f"text files, and not for --format {reading.format}")
    options = replace(options, whole=whole)
    with (
        answers_file(output, "predict") as file,
        nullcontext() if would_mix_with_progress(file) else show_progress(),
        closing(read_batches(files or ["-"], options)) as batches,
    ):
        formats.write(answered(batches, predictor), shape, format, file, len(files) > 1 and start_alike(files))

"""`fewlabel predict`"""

import logging
from contextlib import closing, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fewlabel.cli.models import choices_for, open_model
from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, Taggers, refuse
from fewlabel.cli.output import answers_file, would_mix_with_progress
from fewlabel.io.readers.options import Purpose

_NO_GUARANTEE = (
    "Redaction is no guarantee: the tagger can miss a span, and file names and one-word cells in other columns "
    "are kept. Read the result before you share it."
)

_log = logging.getLogger(__name__)


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    to: Literal["same", "table", "fields", "redacted", "doccano", "label-studio"] = "same",
    confidence: Annotated[bool, Classifiers] = False,
    nbest: Annotated[int | None, Taggers] = None,
    min_confidence: Annotated[float, Taggers] = 0.0,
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
    confidence
        Add each prediction's probability to a table too.
    nbest
        Give this many answers, best first, each with its probability.
    min_confidence
        Leave out the spans that are less probable than this.
    pinned
        Keep the tags that the input has, and fill in those that are _ or ?. A|B allows either tag.
    threads
        By default, all cores.
    """
    from fewlabel.io.writers.destination import check_answers, format_of

    if output:
        check_answers(output, [model, *(files or ["-"])])
    format = format_of(output)
    from fewlabel.classifier.model import ClassifierModel
    from fewlabel.cli import classifying, tagging
    from fewlabel.cli.display import show_progress
    from fewlabel.io.readers.batches import read_batches, start_alike
    from fewlabel.io.writers import formats
    from fewlabel.io.writers.answers import answered
    from fewlabel.io.writers.spans import span_types

    opened, types = open_model(model), list[str]()
    if isinstance(opened, ClassifierModel):
        given = {"nbest": nbest is not None, "min_confidence": min_confidence, "pinned": pinned}
        refuse(given | {f"to {to}": to in ("table", "fields", "redacted")}, f"taggers, and {model} is a classifier")
        answering = partial(classifying.answers, opened, threads)
    else:
        refuse({"confidence": confidence}, f"classifiers, and {model} is a tagger")
        if nbest is not None:
            refuse({"to": to != "same", "min_confidence": min_confidence}, "one answer, and not for --nbest")
        asked = tagging.Asked(to != "same", nbest, min_confidence, pinned, reading.unknown_tag, threads)
        answering, types = partial(tagging.answers, opened, asked), span_types(opened.scheme)
    if to == "redacted":
        refuse({"min_confidence": min_confidence, "pinned": pinned}, "answers, and not for --to redacted")
        answering = partial(tagging.hidden, opened, threads)
        _log.warning(_NO_GUARANTEE)
    shape = formats.shape_of(to, format, confidence, types, answering)
    choices = choices_for(opened, reading.choices(Purpose.LABELLED if pinned else Purpose.TO_PREDICT))
    with (
        answers_file(output, "predict") as file,
        nullcontext() if would_mix_with_progress(file) else show_progress(),
        closing(read_batches(files or ["-"], choices)) as batches,
    ):
        formats.write(answered(batches, answering), shape, format, file, len(files) > 1 and start_alike(files))

"""`fewlabel predict`"""

import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from fewlabel.cli.models import choices_for, open_model
from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, Taggers, refuse
from fewlabel.cli.output import check_output, line_writer
from fewlabel.readers.choices import Purpose


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    to: Literal["same", "doccano", "label-studio"] = "same",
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
        By default, standard output.
    to
        Answer in the input's format, or in one that an annotation tool imports.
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
    if output:
        check_output(output, [str(model), *files])
    from fewlabel.classifier.model import ClassifierModel
    from fewlabel.cli import classifying, predicting, tagging
    from fewlabel.cli.display import show_progress
    from fewlabel.writers.annotation import Doccano, LabelStudio
    from fewlabel.writers.in_kind import InKind

    opened = open_model(model)
    if isinstance(opened, ClassifierModel):
        given = {"nbest": nbest is not None, "min_confidence": min_confidence, "pinned": pinned}
        refuse(given, f"taggers, and {model} is a classifier")
        answering = partial(classifying.answers, opened, threads)
    else:
        refuse({"confidence": confidence}, f"classifiers, and {model} is a tagger")
        if nbest is not None:
            refuse({"to": to != "same", "min_confidence": min_confidence}, "one answer, and not for --nbest")
        asked = tagging.Asked(to != "same", nbest, min_confidence, pinned, reading.unknown_tag, threads)
        answering = partial(tagging.answers, opened, asked)
    choices = choices_for(opened, reading.choices(Purpose.LABELLED if pinned else Purpose.TO_PREDICT))
    writer = {"same": InKind(confidence), "doccano": Doccano(), "label-studio": LabelStudio()}[to]
    # A bar would be drawn over answers on the terminal.
    with line_writer(output) as write, show_progress() if output or not sys.stdout.isatty() else nullcontext():
        predicting.stream(files or ("-",), choices, answering, writer, write)

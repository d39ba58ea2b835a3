"""The `suggest` command."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from fewlabel.cli.options import BY_CONTENT, Output, ReadingOptions
from fewlabel.cli.output import answers_file
from fewlabel.errors import InputError

_log = logging.getLogger(__name__)


def suggest(
    model: Path,
    /,
    *raw: str,
    n: Annotated[int, Parameter(name=["--number", "-n"])] = 50,
    output: Annotated[Path | None, Output] = None,
    to: Literal["doccano", "label-studio"] = "doccano",
    exclude: Annotated[tuple[str, ...], Parameter(show_default=False, consume_multiple=True)] = (),
    tokenized: bool = False,
    threads: int | None = None,
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Choose what is most worth labelling next, with the model's answers filled in to be corrected.

    Parameters
    ----------
    model
        A file that `train` wrote.
    raw
        Unlabelled text to choose from: files, folders or patterns. By default, standard input.
    n
        How many items to choose.
    output
        By default, standard output. The name decides the format, as for `predict`. A different file of that name
        is kept under a number.
    to
        The annotation tool that is to import them.
    exclude
        Files of items that are labelled already, such as the training file.
    tokenized
        The raw text has one sentence per line, with spaces between the tokens.
    threads
        By default, all cores.
    """
    from fewlabel import api
    from fewlabel.active_learning.sources import PLAIN_TEXT, Traced, batch_of
    from fewlabel.cli.display import show_progress
    from fewlabel.corpus.source import Corpus
    from fewlabel.io.readers.batches import Batch
    from fewlabel.io.writers import formats
    from fewlabel.io.writers.answers import answered
    from fewlabel.io.writers.destination import check_answers, format_of

    if len(exclude) > 1 and not raw:
        raise InputError("Name the text to choose from before --exclude, or give - for standard input.")
    how: dict[str, Any] = {"encoding": reading.encoding, "text_column": reading.text_column, "sheet": reading.sheet}
    pool = Corpus(*raw or ["-"], tokenized=tokenized, format=reading.format, **how)
    if labelled := Corpus(*exclude, **how) if exclude else None:
        labelled.options = replace(labelled.options, label_column=reading.label_column)
    if output:
        check_answers(output, [model, *pool.entries(), *(labelled.entries() if labelled else [])])
    shape, opened = formats.shape_of(to, format := format_of(output)), api.load(model)
    options = api.read_options(opened, reading.options())
    pool = pool.with_columns(options.feature_columns, options.tags)
    for corpus in filter(None, (pool, labelled)):  # A classifier remembers its columns.
        corpus.options = replace(corpus.options, text_column=options.text_column)
    with show_progress():
        chosen = api.suggest(opened, Traced(pool), n, exclude=labelled, n_jobs=threads)
    if len(chosen) < n:
        _log.info(f"Found only {len(chosen):,} distinct items that are not labelled yet.")
    # Each item is a batch of its own, since the files may differ in their columns, and hold texts or tokens.
    batches = [*map(batch_of, chosen)] or [Batch(PLAIN_TEXT, [])]
    # Earlier suggestions that needed no correction are labels too, so they are never replaced.
    with answers_file(output, None) as file:
        formats.write(answered(batches, api.predictor(opened, to=to, n_jobs=1)), shape, format, file)

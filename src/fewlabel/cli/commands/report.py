"""The `report` command."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from fewlabel.cli.options import BY_CONTENT, Output, ReadingOptions
from fewlabel.cli.output import save_page, show
from fewlabel.io.readers.options import Format


def report(
    model: Path,
    file: str | None = None,
    /,
    *,
    output: Annotated[Path, Output],
    raw: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    raw_format: Annotated[Format, Parameter(group="Reading", show_choices=False)] = "auto",
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Write a page on whether the raw text helped a model, and where it still fails.

    Parameters
    ----------
    model
        A file that `train` wrote.
    file
        Labelled data that the model was not trained on, as for `train`. The sections that quote text need it.
    output
        The HTML file to write.
    raw
        More text, such as the model's raw text. The lists of strongest words hold words of FILE and of this.
    raw_format
        As --format, for the raw files.
    """
    from fewlabel import api
    from fewlabel.cli.display import show_progress
    from fewlabel.cli.inputs import raw_corpus, test_data
    from fewlabel.io.writers.destination import check_page
    from fewlabel.reporting.report import assembly

    corpus = raw_corpus(raw, [file], False, raw_format, reading)
    check_page(output, [model, file, *(corpus.entries() if corpus else [])])
    opened = api.load(model)
    data = test_data(file, opened, reading) if file else None
    with show_progress():
        page = assembly.report(opened, data, raw=corpus, title=model.name)
        save_page(page.html(), output, "report")
    show([str(page), f"Saved {output}"], output)

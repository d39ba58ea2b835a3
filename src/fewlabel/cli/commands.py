"""The commands and their options. What they do for a task is in that task's module."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fewlabel.cli.output import check_output, line_writer

Output = Parameter(name=["--output", "-o"])


def train(
    labelled: str,
    /,
    *,
    output: Annotated[Path, Output],
    raw: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    tokenized: bool = False,
    dev: str | None = None,
    method: str = "auto",
    threads: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> None:
    """Train a model, and say whether the raw text helped.

    Parameters
    ----------
    labelled
        A column file: a token and its tag on each line, and a blank line between sentences.
    output
        The model file to write.
    raw
        Unlabelled text: files, folders or globs, plain or compressed.
    tokenized
        The raw text has one sentence a line, with spaces between its tokens.
    dev
        Labelled data to choose stages on, in place of a held-out part of the training data.
    method
        auto, or a method as published: jess-cm or crf.
    threads
        By default, all cores. The model does not depend on it.
    seed
        The same data and seed give the same model.
    encoding
        Of the input files, if not UTF-8, UTF-16 or Windows-1252.
    """
    check_output(output, [labelled, *raw, *filter(None, [dev])])
    from fewlabel.cli import tagging
    from fewlabel.cli.display import show_progress
    from fewlabel.corpus.source import Corpus

    corpus = Corpus(*raw, tokenized=tokenized, encoding=encoding) if raw else None
    with show_progress():
        report = tagging.train(labelled, dev, corpus, output, method, seed, threads, encoding)
    with line_writer(None) as write:
        write(report)


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    format: Literal["auto", "text", "columns"] = "auto",
    threads: int | None = None,
    encoding: str | None = None,
) -> None:
    """Tag files, or standard input. Text gets a JSON object per line, and a column file one more column.

    Parameters
    ----------
    model
        A file that `train` wrote.
    files
        What to tag. By default, standard input.
    output
        By default, standard output.
    format
        How to read the input. By default, its content decides.
    threads
        By default, all cores.
    encoding
        Of the input, if not UTF-8, UTF-16 or Windows-1252.
    """
    if output:
        check_output(output, [str(model), *files])
    from fewlabel.cli import tagging
    from fewlabel.cli.display import show_progress

    tagger = tagging.open_model(model)
    with line_writer(output) as write:
        for file in files or ["-"]:
            with show_progress():
                lines = tagging.predict(tagger, file, format, threads, encoding, more=len(files) > 1)
            write(lines)


def evaluate(model: Path, file: str, /, *, json: bool = False, encoding: str | None = None) -> None:
    """Score a model on labelled data.

    Parameters
    ----------
    model
        A file that `train` wrote.
    file
        Labelled data, as for `train`.
    json
        Print one JSON object, with scores from 0 to 1.
    encoding
        Of the file, if not UTF-8, UTF-16 or Windows-1252.
    """
    from fewlabel.cli import tagging

    with line_writer(None) as write:
        write(tagging.evaluate(tagging.open_model(model), file, json, encoding))

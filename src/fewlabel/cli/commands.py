"""The commands and their options. What they do for a task is in that task's module."""

from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from fewlabel.cli.output import check_output, line_writer
from fewlabel.errors import InputError

Output = Parameter(name=["--output", "-o"])
Classifiers = Parameter(group="For classifiers")


def train(
    labelled: str,
    /,
    *,
    output: Annotated[Path, Output],
    raw: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    tokenized: bool = False,
    dev: str | None = None,
    method: str = "auto",
    shift: Annotated[bool, Classifiers] = False,
    binary: Annotated[bool, Classifiers] = False,
    min_overlap: Annotated[float, Classifiers] = 0.0,
    search: Annotated[bool, Classifiers] = False,
    threads: int | None = None,
    seed: int = 0,
    encoding: str | None = None,
) -> None:
    """Train a model, and say whether the raw text helped.

    Parameters
    ----------
    labelled
        For a classifier: CSV, TSV or JSONL with `text` and `label`. A row with an empty label is raw text.
        For a tagger: a token and its tag on each line, and a blank line between sentences.
    output
        The model file to write.
    raw
        Unlabelled text: files, folders or globs, plain or compressed. For a classifier, a file has a text a line
        (or is a table with `text`), and a folder has a text a file.
    tokenized
        The raw text has one sentence a line, with spaces between its tokens.
    dev
        Labelled data to choose stages on, in place of a held-out part of the training data.
    method
        auto, or a method as published. Taggers: jess-cm, crf. Classifiers: mhle, jess-cm, nb-em, mlr-mer, tsvm, nb,
        mlr, svm.
    shift
        The labels come from another domain than the raw text, so lean fully on the raw text.
    binary
        Count a word once per text.
    min_overlap
        Use only raw texts with at least this share (0 to 1) of their words in the labelled texts.
    search
        Choose a published method's settings from its paper's grid. This is slow.
    threads
        By default, all cores. The model does not depend on it.
    seed
        The same data and seed give the same model.
    encoding
        Of the input files, if not UTF-8, UTF-16 or Windows-1252.
    """
    from fewlabel.cli import classifying, tagging
    from fewlabel.cli.display import show_progress
    from fewlabel.corpus.source import Corpus
    from fewlabel.readers.columns import ColumnFile
    from fewlabel.readers.documents import holds_documents, parse_table
    from fewlabel.readers.files import name_of, read_text

    corpus = Corpus(*raw, tokenized=tokenized, encoding=encoding) if raw else None
    check_output(output, [labelled, *filter(None, [dev]), *map(str, corpus.files() if corpus else [])])
    text, name = read_text(labelled, encoding), name_of(labelled)
    choices: dict[str, Any] = {"shift": shift, "binary": binary, "min_overlap": min_overlap, "search": search}
    with show_progress():
        if holds_documents(labelled, text):
            choices |= {"method": method, "seed": seed}
            report = classifying.train(parse_table(text, name), dev, corpus, output, choices, threads, encoding)
        else:
            _refuse(choices, f"{name} holds tagged tokens")
            report = tagging.train(ColumnFile.parse(text, name), dev, corpus, output, method, seed, threads, encoding)
    with line_writer(None) as write:
        write(report)


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    format: Literal["auto", "text", "columns"] = "auto",
    confidence: Annotated[bool, Classifiers] = False,
    threads: int | None = None,
    encoding: str | None = None,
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
    format
        How to read the input. By default, its content decides.
    confidence
        Add each prediction's probability to a table too.
    threads
        By default, all cores.
    encoding
        Of the input, if not UTF-8, UTF-16 or Windows-1252.
    """
    if output:
        check_output(output, [str(model), *files])
    from fewlabel.classifier.model import ClassifierModel
    from fewlabel.cli import classifying, tagging
    from fewlabel.cli.display import show_progress

    opened, files = _open_model(model), files or ("-",)
    with line_writer(output) as write:
        if isinstance(opened, ClassifierModel):
            write(classifying.predict(opened, files, format, confidence, threads, encoding))
            return
        _refuse({"confidence": confidence}, f"{model} is a tagger")
        for file in files:
            with show_progress():
                lines = tagging.predict(opened, file, format, threads, encoding, more=len(files) > 1)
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
    from fewlabel.classifier.model import ClassifierModel
    from fewlabel.cli import classifying, tagging

    opened = _open_model(model)
    task = classifying if isinstance(opened, ClassifierModel) else tagging
    with line_writer(None) as write:
        write(task.evaluate(opened, file, json, encoding))


def _open_model(path: Path) -> Any:
    """A tagger's or a classifier's plain model, which needs no scikit-learn."""
    from fewlabel.classifier.model import TASK, ClassifierModel
    from fewlabel.modelfile import container
    from fewlabel.tagger import storage

    with container.opened(path) as stored:
        return ClassifierModel.from_stored(stored) if stored.header["task"] == TASK else storage.from_stored(stored)


def _refuse(options: dict[str, Any], reason: str) -> None:
    """An option for classifiers must not be ignored in silence."""
    for name in filter(options.get, options):
        raise InputError(f"--{name.replace('_', '-')} is for classifiers, and {reason}. Leave it out.")

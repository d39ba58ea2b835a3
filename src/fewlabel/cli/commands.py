"""The commands and their options. What they do for a task is in that task's module."""

import sys
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from fewlabel.cli.output import check_output, line_writer
from fewlabel.cli.reading import ReadingOptions
from fewlabel.errors import InputError
from fewlabel.readers.choices import CLASSIFICATION, TAGGING, Choices, Format, Purpose

Output = Parameter(name=["--output", "-o"])
Classifiers = Parameter(group="For classifiers")
BY_CONTENT = ReadingOptions()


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
    splitter: Annotated[Literal["auto", "ja", "none"], Parameter(group="For taggers")] = "auto",
    raw_format: Annotated[Format, Parameter(group="Reading", show_choices=False)] = "auto",
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Train a model, and say whether the raw text helped.

    Parameters
    ----------
    labelled
        For a classifier: texts and labels in CSV, TSV, Excel, JSON, JSONL, Parquet, fastText lines or a folder per
        class. For a tagger: CoNLL columns, CoNLL-U, CRFsuite data, tokens with tags, brat files, or an export of
        doccano, Prodigy or Label Studio. `-` is standard input.
    output
        The model file to write.
    raw
        Unlabelled text: files, folders or globs, plain or compressed. In the formats above, labels are ignored.
        For a classifier, a plain file has a text a line, and a folder has a text a file.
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
    splitter
        Whether Japanese text is split into words (the ja extra). By default, where that suits the labelled data.
    raw_format
        As --format, for the raw files.
    """
    from fewlabel.cli.display import show_progress
    from fewlabel.corpus.source import Corpus
    from fewlabel.labelled.data import gather

    if [labelled, dev, *raw].count("-") > 1:
        raise InputError("Standard input (-) can be read only once. Put the other data in files.")
    corpus = None
    if raw:
        corpus = Corpus(
            *raw,
            tokenized=tokenized,
            encoding=reading.encoding,
            format=raw_format,
            text_column=reading.text_column,
            sheet=reading.sheet,
        )
    check_output(output, [labelled, *filter(None, [dev]), *map(str, corpus.files() if corpus else [])])
    data = gather(labelled, reading.choices(), splitter)
    held_out = None
    if dev:
        choices = replace(reading.choices(), task=data.task)
        held_out = gather(dev, choices, tokenizer=data.tokenizer if data.task == TAGGING else None)

    # Only now, so that a bad file is refused without a wait for Numba.
    from fewlabel.cli import classifying, tagging

    options: dict[str, Any] = {"shift": shift, "binary": binary, "min_overlap": min_overlap, "search": search}
    with show_progress():
        if data.task == CLASSIFICATION:
            _refuse({"splitter": splitter != "auto"}, f"taggers, and {data.name} holds documents")
            options |= {"method": method, "seed": seed}
            report = classifying.train(data, held_out, corpus, output, options, threads)
        else:
            _refuse(options, f"classifiers, and {data.name} holds tagged tokens")
            report = tagging.train(data, held_out, corpus, output, method, seed, threads)
    with line_writer(None) as write:
        write(report)


def predict(
    model: Path,
    /,
    *files: str,
    output: Annotated[Path | None, Output] = None,
    to: Literal["same", "doccano", "label-studio"] = "same",
    confidence: Annotated[bool, Classifiers] = False,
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

    opened = _open_model(model)
    if isinstance(opened, ClassifierModel):
        answering = partial(classifying.answers, opened, threads)
    else:
        _refuse({"confidence": confidence}, f"classifiers, and {model} is a tagger")
        answering = partial(tagging.answers, opened, threads, to != "same")
    choices = _choices_for(opened, reading.choices(Purpose.TO_PREDICT))
    writer = {"same": InKind(confidence), "doccano": Doccano(), "label-studio": LabelStudio()}[to]
    # A bar would be drawn over answers on the terminal.
    with line_writer(output) as write, show_progress() if output or not sys.stdout.isatty() else nullcontext():
        predicting.stream(files or ("-",), choices, answering, writer, write)


def evaluate(model: Path, file: str, /, *, json: bool = False, reading: ReadingOptions = BY_CONTENT) -> None:
    """Score a model on labelled data.

    Parameters
    ----------
    model
        A file that `train` wrote.
    file
        Labelled data, as for `train`.
    json
        Print one JSON object, with scores from 0 to 1.
    """
    from fewlabel.cli import classifying, tagging
    from fewlabel.cli.understood import say_notes
    from fewlabel.labelled.data import gather

    opened = _open_model(model)
    choices = _choices_for(opened, reading.choices())
    data = gather(file, choices, tokenizer=opened.tokenizer if choices.task == TAGGING else None)
    say_notes(data)
    with line_writer(None) as write:
        write((tagging if choices.task == TAGGING else classifying).evaluate(opened, data, json))


def _choices_for(model: Any, choices: Choices) -> Choices:
    """A model's task and tags help to tell the format and the columns."""
    if hasattr(model, "scheme"):
        return replace(choices, task=TAGGING, tags=frozenset(model.scheme.tags))
    return replace(choices, task=CLASSIFICATION)


def _open_model(path: Path) -> Any:
    """A tagger's or a classifier's plain model, which needs no scikit-learn."""
    from fewlabel.classifier.model import TASK, ClassifierModel
    from fewlabel.modelfile import container
    from fewlabel.tagger import storage

    with container.opened(path) as stored:
        return ClassifierModel.from_stored(stored) if stored.header["task"] == TASK else storage.from_stored(stored)


def _refuse(options: dict[str, Any], reason: str) -> None:
    """An option for the other task must not be ignored in silence."""
    for name in filter(options.get, options):
        raise InputError(f"--{name.replace('_', '-')} is for {reason}. Leave it out.")

"""`fewlabel train`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, refuse
from fewlabel.cli.output import check_output, line_writer
from fewlabel.errors import InputError
from fewlabel.readers.choices import CLASSIFICATION, TAGGING, Format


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
            refuse({"splitter": splitter != "auto"}, f"taggers, and {data.name} holds documents")
            options |= {"method": method, "seed": seed}
            report = classifying.train(data, held_out, corpus, output, options, threads)
        else:
            refuse(options, f"classifiers, and {data.name} holds tagged tokens")
            report = tagging.train(data, held_out, corpus, output, method, seed, threads)
    with line_writer(None) as write:
        write(report)

"""The `train` command."""

import logging
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, Taggers, given
from fewlabel.cli.output import show
from fewlabel.errors import OptionError
from fewlabel.io.readers.options import CLASSIFICATION, Format
from fewlabel.io.writers.terminal import as_line

_log = logging.getLogger(__name__)


def train(
    labelled: str,
    /,
    *more: str,
    output: Annotated[Path, Output],
    raw: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    tokenized: bool = False,
    dev: str | None = None,
    method: str = "auto",
    shift: Annotated[bool, Classifiers] = False,
    binary: Annotated[bool, Classifiers] = False,
    class_weight: Annotated[str | None, Classifiers] = None,
    min_overlap: Annotated[float, Classifiers] = 0.0,
    search: Annotated[bool, Classifiers] = False,
    compact: bool = False,
    threads: int | None = None,
    seed: int = 0,
    splitter: Annotated[Literal["auto", "ja", "none"], Taggers] = "auto",
    templates: Annotated[Path | None, Taggers, Parameter(alias="--template")] = None,
    only_templates: Annotated[bool, Taggers] = False,
    word_list: Annotated[tuple[Path, ...], Taggers, Parameter(consume_multiple=True, show_default=False)] = (),
    earlier: Annotated[Path | None, Taggers, Parameter(name="--from")] = None,
    scheduler: Annotated[str | None, Taggers] = None,
    work_dir: Annotated[Path | None, Taggers] = None,
    raw_format: Annotated[Format, Parameter(group="Reading", show_choices=False)] = "auto",
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Train a model, and say whether the raw text helped.

    Parameters
    ----------
    labelled
        For a classifier: texts and labels in CSV, TSV, Excel, JSON, JSONL, Parquet, fastText lines or a folder per
        class. For a tagger: CoNLL columns, CoNLL-U, CRFsuite data, brat files, inline marks, or tables and JSON with
        tags or spans. For either: a .spacy file, or an export of doccano, Prodigy or Label Studio. `-` is standard
        input.
    more
        More labelled files, in any of those formats, such as the corrected output of `suggest`.
    output
        The model file to write. It replaces only a model.
    raw
        Unlabelled text: files, folders or globs, plain or compressed. In the formats above, labels are ignored.
        For a classifier, a plain file has one text per line, and a folder has one text per file.
    tokenized
        The raw text has one sentence per line, with spaces between its tokens.
    dev
        Labelled data to choose stages on, in place of a held-out part of the training data.
    method
        auto, or a method as published. Taggers: jess-cm, crf. Classifiers: mhle, jess-cm, nb-em, mlr-mer, tsvm, nb,
        mlr, svm.
    shift
        The labels come from another domain than the raw text, so lean fully on the raw text.
    binary
        Count a word once per text.
    class_weight
        How much a mistake on a class costs: balanced, or weights for some of the classes, as in urgent=5,spam=2.
    min_overlap
        Use only raw texts with at least this share (0 to 1) of their words in the labelled texts.
    search
        Choose a published method's settings from its paper's grid. This is slow.
    compact
        Write a smaller file, which only predicts.
    threads
        By default, all cores. The model does not depend on it.
    seed
        The same data and seed give the same model.
    splitter
        Whether Japanese text is split into words (the ja extra). By default, where that suits the labelled data.
    templates
        A CRF++ template file. Its features are added to the built-in ones.
    only_templates
        Leave out the built-in templates, as CRF++ would.
    word_list
        Files of names or terms, with one entry per line.
    earlier
        A model to retrain in seconds, keeping what it learnt from raw text. It may also be the output.
    scheduler
        The address of a Dask scheduler, whose workers then do the passes over the raw text.
    work_dir
        A folder in which to keep the tokenised raw text for later runs. Workers must be able to reach it.
    raw_format
        As --format, for the raw files.
    """
    from fewlabel import api
    from fewlabel.cli.display import show_progress
    from fewlabel.cli.inputs import class_weights, raw_corpus, training_data
    from fewlabel.io.atomic import is_stream
    from fewlabel.io.labelled.checks import note_overlap
    from fewlabel.io.writers.destination import check_model
    from fewlabel.reporting import training_log

    corpus = raw_corpus(raw, [labelled, *more, dev], tokenized, raw_format, reading)
    check_model(output, [labelled, *more, dev, templates, *word_list, *(corpus.entries() if corpus else [])])
    parameters = given(
        shift=shift,
        binary=binary,
        class_weight=class_weight,
        min_overlap=min_overlap,
        search=search,
        splitter=splitter,
        templates=templates and api.read_templates(templates, reading.encoding),
        only_templates=only_templates,
        word_lists=word_list and api.read_word_lists(word_list, reading.encoding),
        warm_start=earlier and api.load(earlier),
        scheduler=scheduler,
        work_dir=work_dir,
    )
    if first := parameters.get("warm_start"):  # its templates and word lists stay, unless others are given
        if first.task == CLASSIFICATION:
            raise OptionError("warm_start", f"taggers, and {earlier} is a classifier")
        kept = ["word_lists"] if templates else ["word_lists", "templates", "only_templates"]
        parameters = {name: api.parameters(first)[name] for name in kept} | parameters
    data, held_out = training_data([labelled, *more], dev, reading, parameters)
    api.check_parameters(data.task, parameters | {"method": method})

    if class_weight:
        parameters["class_weight"] = class_weights(class_weight, data)

    for line in (training_log.how_read(data), *training_log.labels_and_columns(data)):
        _log.info(line)
    data.inspect()
    data.log_notes()
    if held_out:
        _log.info(training_log.how_read(held_out))
        note_overlap(held_out.X, held_out.places, data.X, held_out.notes)
        held_out.log_notes()

    save = partial(api.save, path=output, compact=compact)
    parameters |= given(cross_validate=data.task == CLASSIFICATION, checkpoint=not is_stream(output) and save)
    with show_progress():
        model = api.fit(data, corpus, held_out, method=method, n_jobs=threads, random_state=seed, **parameters)
        if is_stream(output):  # a pipe can take only one model
            save(model)
    trained, *scores = training_log.outcome(model, data, inherits_raw=bool(earlier and not raw))
    show(map(as_line, [f"{trained} Saved {output}", *scores]), output)

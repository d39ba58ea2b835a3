"""The `compare` command."""

from json import dumps
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from fewlabel.cli.options import BY_CONTENT, Classifiers, Output, ReadingOptions, Taggers, given
from fewlabel.cli.output import save_page, show
from fewlabel.io.readers.options import Format


def compare(
    labelled: str,
    /,
    *,
    raw: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    tokenized: bool = False,
    test: str | None = None,
    output: Annotated[Path | None, Output] = None,
    json: bool = False,
    methods: Annotated[tuple[str, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    no_curves: bool = False,
    folds: int | None = None,
    threads: int | None = None,
    seed: int = 0,
    shift: Annotated[bool, Classifiers] = False,
    binary: Annotated[bool, Classifiers] = False,
    class_weight: Annotated[str | None, Classifiers] = None,
    splitter: Annotated[Literal["auto", "ja", "none"], Taggers] = "auto",
    templates: Annotated[Path | None, Taggers, Parameter(alias="--template")] = None,
    only_templates: Annotated[bool, Taggers] = False,
    word_list: Annotated[tuple[Path, ...], Taggers, Parameter(consume_multiple=True, show_default=False)] = (),
    scheduler: Annotated[str | None, Taggers] = None,
    work_dir: Annotated[Path | None, Taggers] = None,
    raw_format: Annotated[Format, Parameter(group="Reading", show_choices=False)] = "auto",
    reading: ReadingOptions = BY_CONTENT,
) -> None:
    """Score every method side by side, and say whether to get more raw text or more labels.

    Parameters
    ----------
    labelled
        Labelled data, as for `train`.
    raw
        Unlabelled text, as for `train`.
    tokenized
        The raw text has one sentence per line, with spaces between its tokens.
    test
        Labelled data to score on. By default, parts of the labelled data are held out in turn.
    output
        An HTML file to write, with the learning curves drawn.
    json
        Print one JSON object in place of the tables, with scores from 0 to 1.
    methods
        Only these methods. The learning curves are those of the first.
    no_curves
        Leave out the learning curves.
    folds
        Without --test, the most parts to hold out. By default five for small data, and fewer for large.
    threads
        By default, all cores. Only the times depend on it.
    seed
        The same data and seed give the same scores.
    shift
        As for `train`.
    binary
        As for `train`.
    class_weight
        As for `train`.
    splitter
        As for `train`.
    templates
        As for `train`.
    only_templates
        As for `train`.
    word_list
        As for `train`.
    scheduler
        As for `train`.
    work_dir
        As for `train`.
    raw_format
        As --format, for the raw files.
    """
    from fewlabel import api
    from fewlabel.cli.display import show_progress
    from fewlabel.cli.inputs import class_weights, raw_corpus, training_data
    from fewlabel.io.writers.destination import check_page
    from fewlabel.reporting.compare import planning

    corpus = raw_corpus(raw, [labelled, test], tokenized, raw_format, reading)
    if output:
        check_page(output, [labelled, test, templates, *word_list, *(corpus.entries() if corpus else [])])
    settings = given(
        shift=shift,
        binary=binary,
        class_weight=class_weight,
        splitter=splitter,
        templates=templates and api.read_templates(templates, reading.encoding),
        only_templates=only_templates,
        word_lists=word_list and api.read_word_lists(word_list, reading.encoding),
        scheduler=scheduler,
        work_dir=work_dir,
    )
    data, held_out = training_data([labelled], test, reading, settings)
    api.check_parameters(data.task, settings)
    if class_weight:
        settings["class_weight"] = class_weights(class_weight, data)
    for part in filter(None, (data, held_out)):
        part.log_notes()
    settings |= {"curves": not no_curves, "folds": folds, "n_jobs": threads, "random_state": seed}
    names = [name for part in methods for name in part.split(",") if name]
    with show_progress():
        result = planning.compare(data, raw=corpus, test=held_out, methods=names, **settings)
    if output:
        save_page(result.html(), output, "compare")
    show([dumps(result.as_dict(), ensure_ascii=False) if json else str(result)], output)

"""Reading the labelled data and the raw text that a command is given."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fewlabel import api
from fewlabel.cli.options import ReadingOptions
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError, OptionError
from fewlabel.io.labelled.data import LabelledData, gather
from fewlabel.io.labelled.joining import read_like, with_more
from fewlabel.io.readers.options import CLASSIFICATION, NEXT_SPARE, FeatureColumn, Format


def raw_corpus(
    raw: Sequence[str], others: Sequence[str | None], tokenized: bool, format: Format, reading: ReadingOptions
) -> Corpus | None:
    """The corpus of the raw files, if any. `others` are the command's other inputs, which may also be `-`."""
    if [*others, *raw].count("-") > 1:
        raise InputError("Standard input (-) can be read only once. Put the other data in files.")
    if not raw:
        return None
    column, sheet = reading.text_column, reading.sheet
    return Corpus(*raw, tokenized=tokenized, encoding=reading.encoding, format=format, text_column=column, sheet=sheet)


def training_data(
    paths: Sequence[str],
    dev: str | None,
    reading: ReadingOptions,
    parameters: dict[str, Any],
) -> tuple[LabelledData, LabelledData | None]:
    """Read the labelled files as one data set, and the dev or test file. `parameters` are those of the fit."""
    options, earlier, templates = reading.options(), parameters.get("warm_start"), parameters.get("templates")
    # Unless they are named, the feature columns are the earlier model's, or as many as the templates read.
    if earlier and not options.feature_columns:
        options = replace(api.read_options(earlier, options), task=None, may_add_tags=True)
    if hasattr(templates, "n_columns") and not options.feature_columns:
        options = replace(options, feature_columns=[FeatureColumn(NEXT_SPARE)] * parameters["templates"].n_columns)
    first = gather(paths[0], options, parameters.get("splitter", "auto"), earlier and earlier.tokenizer)
    data = with_more(first, paths[1:], options)
    if data.task == CLASSIFICATION and options.unknown_tag:
        raise OptionError("unknown_tag", f"taggers, and {data.name} holds documents")
    return data, read_like(dev, data, options) if dev else None


def class_weights(given: str, data: LabelledData) -> str | dict[Any, float]:
    """`--class-weight` as `fit` takes it. A label may itself hold commas and equals signs."""
    if given == "balanced":
        return given
    labels = {str(label): label for label in data.labels}
    pairs = re.findall(r"\s*(.+?)\s*[=:]\s*(\d+\.?\d*|\.\d+)\s*(?:,|$)", given)
    if not pairs or not given.rstrip(", ").endswith(pairs[-1][1]):
        raise InputError(f"--class-weight is {given!r}. Give balanced, or labels and weights, as in urgent=5,spam=2.")
    return {labels.get(name, name): float(weight) for name, weight in pairs}


def test_data(path: str, model: api.Model, reading: ReadingOptions) -> LabelledData:
    data = gather(path, api.read_options(model, reading.options()), tokenizer=getattr(model, "tokenizer", None))
    data.log_notes()
    return data

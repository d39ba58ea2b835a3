"""The raw text and the second labelled file of a command that trains."""

from collections.abc import Sequence
from dataclasses import replace

from fewlabel.cli.options import ReadingOptions
from fewlabel.corpus.source import Corpus
from fewlabel.errors import InputError
from fewlabel.labelled.data import LabelledData, gather
from fewlabel.readers.choices import TAGGING, Choices, Format


def raw_corpus(
    raw: Sequence[str], others: Sequence[str | None], tokenized: bool, format: Format, reading: ReadingOptions
) -> Corpus | None:
    """`others` are the command's other inputs."""
    if [*others, *raw].count("-") > 1:
        raise InputError("Standard input (-) can be read only once. Put the other data in files.")
    if not raw:
        return None
    column, sheet = reading.text_column, reading.sheet
    return Corpus(*raw, tokenized=tokenized, encoding=reading.encoding, format=format, text_column=column, sheet=sheet)


def read_like(path: str, data: LabelledData, choices: Choices) -> LabelledData:
    """Dev or test data, with the task, columns and tokenizer of the training data."""
    choices = replace(choices, task=data.task, feature_columns=data.learnt_columns())
    return gather(path, choices, tokenizer=data.tokenizer if data.task == TAGGING else None)

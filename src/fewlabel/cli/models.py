"""Opening the model that a command is given."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fewlabel.cli.options import refuse
from fewlabel.errors import ModelFileError
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, ReadOptions


def open_model(path: Path) -> Any:
    """A tagger's or a classifier's plain model, which needs no scikit-learn."""
    from fewlabel.classifier.model import TASK, ClassifierModel
    from fewlabel.modelfile import container
    from fewlabel.tagger import storage

    with container.opened(path) as stored:
        if stored.header["task"] not in (TASK, storage.TASK):
            raise ModelFileError(
                f"{path}: reads feature dicts, which only your program makes. Use fewlabel.load there."
            )
        return ClassifierModel.from_stored(stored) if stored.header["task"] == TASK else storage.from_stored(stored)


def choices_for(model: Any, choices: ReadOptions) -> ReadOptions:
    """A model's task and tags help to tell the format and the columns."""
    if hasattr(model, "scheme"):
        columns = choices.feature_columns or [column.source for column in model.scorer.features.config.columns]
        return replace(choices, task=TAGGING, tags=frozenset(model.scheme.tags), feature_columns=columns)
    refuse({"feature_columns": choices.feature_columns, "unknown_tag": choices.unknown_tag}, "taggers")
    return replace(choices, task=CLASSIFICATION)

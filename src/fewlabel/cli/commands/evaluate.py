"""`fewlabel evaluate`"""

from pathlib import Path

from fewlabel.cli.models import choices_for, open_model
from fewlabel.cli.options import BY_CONTENT, ReadingOptions
from fewlabel.cli.output import show
from fewlabel.io.readers.options import TAGGING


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
    from fewlabel.io.labelled.data import gather

    opened = open_model(model)
    choices = choices_for(opened, reading.choices())
    data = gather(file, choices, tokenizer=opened.tokenizer if choices.task == TAGGING else None)
    say_notes(data)
    show((tagging if choices.task == TAGGING else classifying).evaluate(opened, data, json))

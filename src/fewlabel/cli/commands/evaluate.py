"""The `evaluate` command."""

from json import dumps
from pathlib import Path

from fewlabel.cli.options import BY_CONTENT, ReadingOptions
from fewlabel.cli.output import show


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
    from fewlabel import api
    from fewlabel.cli.inputs import test_data

    opened = api.load(model)
    scores = api.evaluate(opened, test_data(file, opened, reading))
    show([dumps(scores.as_dict(), ensure_ascii=False) if json else str(scores)])

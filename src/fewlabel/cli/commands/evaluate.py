"""The `evaluate` command."""

from json import dumps
from pathlib import Path

from fewlabel.cli.options import BY_CONTENT, ReadingOptions
from fewlabel.cli.output import show
from fewlabel.io.writers.terminal import as_line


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
    figures, table = scores.as_dict(), str(scores)
    for label in map(str, figures.get("types") or figures.get("classes", ())):
        table = table.replace(label, as_line(label))
    show([dumps(figures, ensure_ascii=False) if json else table])

"""The interface that both tasks share: fit, load, predict, evaluate and suggest.

The commands and `compare` call only this. Each function hands over to the `task` module of the tagger or of the
classifier, which the estimators call too. The models here are plain data, so predicting never imports scikit-learn.
"""

import importlib
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, TypeAlias

from fewlabel.errors import ModelFileError, OptionError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.options import CLASSIFICATION, TAGGING, ReadOptions
from fewlabel.io.readers.records import Record
from fewlabel.io.readers.table_rows import TableRow
from fewlabel.io.writers.answers import Answer

if TYPE_CHECKING:
    from fewlabel.classifier.model import ClassifierModel
    from fewlabel.tagger.model import TaggerModel

Model: TypeAlias = "TaggerModel | ClassifierModel"

__all__ = ["Answer", "evaluate", "fit", "load", "predict", "save", "suggest"]

_PACKAGES = {TAGGING: "tagger", CLASSIFICATION: "classifier"}


def fit(data: LabelledData, raw: Any = None, dev: LabelledData | None = None, **parameters: Any) -> Model:
    """Train a tagger or a classifier, whichever suits the data that `fewlabel.read` returned.

    `parameters` are those of the estimator and of its `fit`, except that `warm_start` takes the earlier model.
    `checkpoint` is called with each usable model, and last with the final one, while a failure can still be resumed.
    """
    return _checked(data.task, "fit", parameters)(data, raw, dev, **parameters)


def load(path: PathLike) -> Model:
    """Open a tagger's or a classifier's file."""
    from fewlabel.modelfile import container

    with container.opened(path) as stored:
        if stored.header["task"] not in _PACKAGES:
            raise ModelFileError(
                f"{path}: reads feature dicts, which only your program makes. Use fewlabel.load there."
            )
        return _module(stored.header["task"]).from_stored(stored)


def save(model: Model, path: PathLike, compact: bool = False) -> None:
    """Write a model to one file. A `compact` one is smaller, and only predicts."""
    from fewlabel.modelfile import container

    container.write(path, _module(model.task).to_stored(model, compact))


def predict(model: Model, items: Iterable[str | Sequence[Any] | Record], **options: Any) -> Iterable[Answer]:
    """An answer for each item. The items are all texts or all token lists, and `options` are the command's."""
    is_table = model.task == CLASSIFICATION  # It takes a dict as a row with named columns.
    rows = (TableRow.of(item) if is_table and isinstance(item, Mapping) else item for item in items)
    return predictor(model, **options)([Record.of(item, index) for index, item in enumerate(rows)])


def predictor(model: Model, **options: Any) -> Callable[[list[Record]], Iterable[Answer]]:
    """`predict` for batch after batch of records, with its options checked once."""
    return _checked(model.task, "predictor", options)(model, **options)


def evaluate(model: Model, data: LabelledData, **options: Any) -> Any:
    """The model's scores on labelled data. `print` shows them as a table, and `as_dict()` gives the numbers."""
    with data.named_in_errors():
        return _checked(model.task, "evaluate", options)(model, data, **options)


def suggest(model: Model, items: Any, n: int = 50, *, exclude: Any = None, n_jobs: int | None = None) -> Any:
    """Up to `n` of the unlabelled `items` that are most worth labelling next, best first."""
    return _module(model.task).suggest(model, items, n, n_jobs, exclude)


def parameters(model: Model) -> dict[str, Any]:
    """The parameters that a model was trained with."""
    return _module(model.task).parameters(model)


def read_options(model: Model, options: ReadOptions) -> ReadOptions:
    """`options` for reading a file for this model, whose task and labels help to tell the format and the columns."""
    return _module(model.task).read_options(model, options)


def read_templates(path: PathLike, encoding: str | None = None) -> Any:
    """A CRF++ template file, as `fit` takes it. Its `n_columns` says how many feature columns to read."""
    from fewlabel.tagger.features import crfpp

    return crfpp.read_templates(path, encoding)


def read_word_lists(paths: Sequence[PathLike], encoding: str | None = None) -> dict[str, Any]:
    """Word lists by their files' names, as `fit` takes them."""
    from fewlabel.tagger.features import word_lists

    return {word_list.name: word_list for word_list in word_lists.read_word_lists(paths, encoding)}


def check_parameters(task: str, parameters: dict[str, Any]) -> None:
    """Refuse an unknown method, and the other task's parameters of `fit`."""
    _checked(task, "fit", parameters)
    _module(task).check_method(parameters.get("method", "auto"))


def _module(task: str) -> ModuleType:
    return importlib.import_module(f"fewlabel.{_PACKAGES[task]}.task")


def _checked(task: str, name: str, options: Iterable[str]) -> Callable[..., Any]:
    """A task's function. An option that only the other task has must not be ignored in silence."""
    function = getattr(_module(task), name)
    for option in options:
        if option not in inspect.signature(function).parameters:
            (other,) = _PACKAGES.keys() - {task}
            if option not in inspect.signature(getattr(_module(other), name)).parameters:
                raise TypeError(f"{name}() got an unexpected keyword argument {option!r}")
            raise OptionError(option, f"{_PACKAGES[other]}s, and this is a {_PACKAGES[task]}")
    return function

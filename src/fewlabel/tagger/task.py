"""Tagging, behind the interface of `fewlabel.api`. Training is imported only when it is used."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from fewlabel.errors import InputError, TokenError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.files import PathLike
from fewlabel.io.readers.options import TAGGING, ReadOptions
from fewlabel.metrics.tagging import Evaluation
from fewlabel.numerics.seeds import seed_of
from fewlabel.tagger.answers import Predictor as predictor
from fewlabel.tagger.features.config import FeatureConfig
from fewlabel.tagger.features.word_lists import WordLists
from fewlabel.tagger.model import TaggerModel
from fewlabel.tagger.storage import from_stored, to_stored

__all__ = ["evaluate", "fit", "from_stored", "parameters", "predictor", "read_options", "suggest", "to_stored"]

METHODS = ("auto", "jess-cm", "crf")


def check_method(method: str) -> None:
    if method not in METHODS:
        raise InputError(f"A tagger has no method {method!r}. Choose from {', '.join(METHODS)}.")


def fit(
    data: LabelledData,
    raw: Any = None,
    dev: LabelledData | None = None,
    *,
    method: str = "auto",
    splitter: str = "auto",
    templates: Any = None,
    only_templates: bool = False,
    word_lists: WordLists | None = None,
    warm_start: Any = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
    scheduler: Any = None,
    work_dir: PathLike | None = None,
    checkpoint: Callable[[TaggerModel], None] = lambda model: None,
) -> TaggerModel:
    """`Tagger` documents the parameters. `raw` may also be `Shards` that were tokenised for several fits."""
    from fewlabel.tagger import training

    check_method(method)
    if not isinstance(warm_start, TaggerModel | None):
        raise InputError("A tagger can start only from another tagger. Train it afresh.")
    config, seed = FeatureConfig.of(templates, only_templates, word_lists), seed_of(random_state)
    splitter = data.splitter if splitter == "auto" else splitter
    options = training.TaggerOptions(method, seed, config, data.feature_columns, n_jobs, scheduler, work_dir)
    examples = training.cut(data, splitter, warm_start)
    if not data.is_read and not data.alignment:  # these notes are new, since texts were cut only now
        examples.labelled.log_notes()
    held_out = None if dev is None else examples.beside(dev)[1]
    try:
        return training.train(examples, raw, held_out, options, warm_start, checkpoint)
    except TokenError as error:
        places = examples.labelled.places
        raise error.at(places[error.sentence]) if places else error from None


def evaluate(model: TaggerModel, data: LabelledData, *, check_labels: bool = True) -> Evaluation:
    """Without `check_labels`, tags of which the model knows none count as its mistakes, and are not refused."""
    _, gold = model.gold(data)
    if check_labels:
        gold.check_fits(model.scheme)
    return model.evaluate(gold)


def suggest(model: TaggerModel, items: Any, n: int, n_jobs: int | None, exclude: Any) -> Sequence[Any]:
    from fewlabel.tagger import suggesting

    return suggesting.suggest(model, items, n, n_jobs, exclude)


def parameters(model: TaggerModel) -> dict[str, Any]:
    config = model.scorer.features.config
    return {
        "method": model.summary.method,
        "templates": list(config.templates.lines) if config.templates else None,
        "only_templates": config.only_templates,
        "word_lists": {word_list.name: word_list for word_list in config.word_lists} or None,
        "random_state": model.summary.seed,
    }


def read_options(model: TaggerModel, options: ReadOptions) -> ReadOptions:
    columns = options.feature_columns or [column.source for column in model.scorer.features.config.columns]
    options = replace(options, batch_by_document=model.context_weight > 0)
    return replace(options, task=TAGGING, tags=frozenset(model.scheme.tags), feature_columns=columns)

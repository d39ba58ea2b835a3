"""Checking the feature columns of training data, and training their imputers."""

from collections.abc import Sequence

import numpy as np

from fewlabel.chain.online import Settings
from fewlabel.errors import InputError
from fewlabel.io.readers.options import Column as Place
from fewlabel.io.readers.options import FeatureColumn
from fewlabel.tagger.data import Tagged, TrainingSentences
from fewlabel.tagger.features.config import Column
from fewlabel.tagger.imputers import ByTagger, ByWord, forms_of
from fewlabel.tagger.learning.coverage import index_labelled
from fewlabel.tagger.learning.trainer import Trainer
from fewlabel.text.cells import cell_keys
from fewlabel.text.keys import KeyTable, number
from fewlabel.text.schemes import plain_scheme

_SETTINGS = Settings(epochs=5, rate=0.15, margin=3, miss_margin=0)


def learn_columns(data: Tagged, places: Sequence[Place], earlier: Sequence[Column], seed: int) -> list[Column]:
    """Train an imputer per column. `places` are their names in a file. `earlier` ones fill in for absent columns."""
    earlier = earlier if mismatched_column(data, earlier) is None else ()  # the data has a layout of its own
    columns, tag_keys, following = [], cell_keys(data.tags)[data.ids], iter(places)
    for i, (cells, values) in enumerate(zip(data.sentences.token_cells().T, data.column_values, strict=True)):
        if not values and i < len(earlier):
            columns.append(earlier[i])
            continue
        place = next(following, i + 2)
        name = f"The feature column {place!r}" if places else f"Item {i + 1} of the tokens"
        if not any(values):
            raise InputError(f"{name} is always empty. Leave it out.")
        if len(values) > 1 and np.array_equal(cells[data.ids >= 0], tag_keys[data.ids >= 0]):
            raise InputError(f"{name} holds the tags themselves, which new text will not have. Leave it out.")
        source = FeatureColumn.learnt(place, values)
        impute = _learn_tagger(data, cells, values, seed) if source.values else _learn_by_word(data, cells)
        columns.append(Column(source, impute))
    return [*columns, *earlier[len(columns) :]]


def mismatched_column(data: Tagged, earlier: Sequence[Column]) -> int | None:
    """The index of the first column that shares no value with the earlier model's column in its place."""
    for i, (values, column) in enumerate(zip(data.column_values, earlier, strict=False)):
        given, known = set(values) - {""}, column.source.values or ()
        n_known = len(known) - ("" in known)
        if len(given) + n_known > 4 and given and n_known and not any(value in known for value in given):
            return i
    return None


def _learn_by_word(data: Tagged, cells: np.ndarray) -> ByWord:
    words, cells = forms_of(data.sentences)[cells > 0], cells[cells > 0]
    pairs, firsts = number(words * np.uint64(3) + cells)
    commonest_first = firsts[np.argsort(-np.bincount(pairs), kind="stable")]
    distinct, chosen = np.unique(words[commonest_first], return_index=True)
    return ByWord(distinct, cells[commonest_first[chosen]])


def _learn_tagger(data: Tagged, cells: np.ndarray, values: Sequence[str], seed: int) -> ByTagger:
    keys = cell_keys(values)
    column = TrainingSentences.of(
        Tagged(data.sentences, list(values), KeyTable(keys).find(cells) - 1), plain_scheme(values)
    )
    trained = Trainer(index_labelled(column), column).train(np.arange(len(data.sentences)), _SETTINGS, seed)
    return ByTagger(trained.scorer.pruned().finished(), keys)

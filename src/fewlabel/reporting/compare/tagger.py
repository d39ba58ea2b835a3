"""Taggers in a comparison. The raw text is tokenised once."""

import functools
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from fewlabel.api import Model
from fewlabel.corpus.sampling import sample_share
from fewlabel.corpus.shards import Shards
from fewlabel.corpus.thinning import thinned
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import TAGGING
from fewlabel.reporting.compare.experiment import FitOptions, Setting, duplicates_note, folds_note
from fewlabel.tagger import training
from fewlabel.tagger.data import TrainingSentences
from fewlabel.tagger.features.config import FeatureConfig
from fewlabel.tagger.learning.holdout import Split, splits_of
from fewlabel.tagger.task import METHODS
from fewlabel.tagger.training import TaggerOptions
from fewlabel.text.duplicates import Overlap, sentence_keys
from fewlabel.text.schemes import PLAIN

__all__ = ["METHODS", "SETTINGS", "prepared"]

SETTINGS = ("splitter", "templates", "only_templates", "word_lists", "scheduler", "work_dir")
_WORK = 12_000_000  # raw words, over all folds: a few minutes for all of the fits


@contextmanager
def prepared(
    labelled: LabelledData, raw: Any, test: LabelledData | None, fit_options: FitOptions
) -> Iterator["TaggerExperiment"]:
    settings = {"splitter": labelled.splitter, **fit_options.settings}
    examples = training.cut(labelled, settings.pop("splitter"))
    config = FeatureConfig.of(*(settings.pop(name, None) for name in ("templates", "only_templates", "word_lists")))
    options = TaggerOptions(
        seed=fit_options.seed, config=config, places=labelled.feature_columns, n_jobs=fit_options.n_jobs, **settings
    )
    # The user's files are read once for all of the fits.
    lists = {word_list.name: word_list for word_list in config.word_lists}
    fit_options = fit_options._replace(
        settings=fit_options.settings | {"templates": config.templates, "word_lists": lists}
    )
    with ExitStack() as stack:
        data, tokenizer = training.prepare(examples.tagged, None, options), examples.tokenizer
        scored, splits = _test_split(examples, data, test) if test else (examples.labelled, splits_of(data.tagged))
        if not splits:
            raise InputError("No label can be held out, since there is only one sentence. Label more, or give --test.")
        shards = None if raw is None else stack.enter_context(training.sharded(raw, data, tokenizer, options))
        if shards and test:  # new text would not be in the raw text either
            shards = shards.without(Overlap(splits[0].held_out.sentences))
        n_folds = fit_options.max_folds or max(_WORK // max(shards.n_tokens if shards else 0, 1), 1)
        experiment = TaggerExperiment(examples.labelled, scored, data, splits[:n_folds], shards, fit_options)
        experiment.notes += folds_note(n_folds, len(splits))
        if test:
            experiment.notes += duplicates_note(len(data.sentences) - len(splits[0].training), "labelled sentences")
        yield experiment


def _test_split(
    examples: training.CutData, data: TrainingSentences, test: LabelledData
) -> tuple[LabelledData, list[Split]]:
    with test.named_in_errors():
        test, held_out = examples.beside(test)
        held_out.check_fits(data.scheme)
        held_out.check_columns(len(data.config.columns), "X")
    others = np.flatnonzero(~np.isin(sentence_keys(data.sentences), sentence_keys(held_out.sentences)))
    if not len(others):
        raise InputError("All of the labelled sentences are in the test data too. Give other test data.")
    return test, [Split(others, held_out)]


class TaggerExperiment:
    task, items, raw_items, least_raw = TAGGING, "sentences", "words", 500
    takes_published = True

    def __init__(
        self,
        labelled: LabelledData,
        scored: LabelledData,
        data: TrainingSentences,
        splits: Sequence[Split],
        raw: Shards | None,
        fit_options: FitOptions,
    ) -> None:
        """The splits train on sentences of `labelled`, which `data` encodes, and hold out sentences of `scored`."""
        self._labelled, self._scored = (replace(part, X=list(part.X), y=list(part.y)) for part in (labelled, scored))
        self._splits, self._fit_options = splits, fit_options
        self._origins = np.asarray(data.tagged.origins)
        self._raw = functools.cache(lambda share: thinned(raw, share) if raw and share else None)
        self._priorities = np.random.default_rng(fit_options.seed).random(len(data.sentences))
        self.measure = "accuracy" if data.scheme.name == PLAIN else "span F1"
        self.n_folds, self.groups = len(splits), np.concatenate([sentence_keys(s.held_out.sentences) for s in splits])
        self.notes: list[str] = []
        self.strata: np.ndarray | None = None

    def uses_raw(self, method: str) -> bool:
        return method != "crf"

    def n_labelled(self, fold: int, share: float) -> int:
        return int(np.ceil(share * len(self._splits[fold].training)))

    def n_raw(self, share: float) -> int:
        return raw.n_tokens if (raw := self._raw(share)) else 0

    def fit(self, fold: int, setting: Setting) -> Model:
        pool = self._splits[fold].training
        chosen = self._origins[np.sort(pool[sample_share(self._priorities[pool], setting.labels)])]
        raw = self._raw(setting.raw) if self.n_raw(setting.raw) else None
        with _checkpoints_deleted(raw):
            return self._fit_options.fit(self._labelled.select(chosen.tolist()), raw, setting.method)

    def held_out(self, fold: int) -> LabelledData:
        return self._scored.select(np.asarray(self._splits[fold].held_out.origins).tolist())


@contextmanager
def _checkpoints_deleted(raw: Shards | None) -> Iterator[None]:
    """Delete a fit's checkpoints afterwards, since they would pile up over many fits."""
    before = set(raw.workspace.folder.iterdir()) if raw else set()
    yield
    for path in set(raw.workspace.folder.iterdir()) - before if raw else ():
        path.unlink()

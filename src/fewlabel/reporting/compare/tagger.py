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
from fewlabel.reporting.compare.contest import Rules, Setting, copies_note, folds_note
from fewlabel.tagger import training
from fewlabel.tagger.data import Tagged, TrainingSentences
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
def prepared(labelled: LabelledData, raw: Any, test: LabelledData | None, rules: Rules) -> Iterator["Taggers"]:
    settings = {"splitter": labelled.splitter, **rules.settings}
    config = FeatureConfig.of(*(settings.pop(name, None) for name in ("templates", "only_templates", "word_lists")))
    options = TaggerOptions(
        seed=rules.seed, config=config, places=labelled.feature_columns, n_jobs=rules.n_jobs, **settings
    )
    # The user's files are read once for all of the fits.
    lists = {word_list.name: word_list for word_list in config.word_lists}
    rules = rules._replace(settings=rules.settings | {"templates": config.templates, "word_lists": lists})
    labelled, test = (part and replace(part, X=list(part.X), y=list(part.y)) for part in (labelled, test))  # type: ignore
    with ExitStack() as stack:
        data, tokenizer = training.prepare(Tagged.of(labelled.X, labelled.y), None, options)
        splits = [_test_split(data, test)] if test else splits_of(data.tagged)
        if not splits:
            raise InputError("No label can be held out, since there is only one sentence. Label more, or give --test.")
        shards = None if raw is None else stack.enter_context(training.sharded(raw, data, tokenizer, options))
        if shards and test:  # new text would not be in the raw text either
            shards = shards.without(Overlap(splits[0].held_out.sentences))
        n_folds = rules.max_folds or max(_WORK // max(shards.n_tokens if shards else 0, 1), 1)
        contest = Taggers(labelled, test or labelled, data, splits[:n_folds], shards, rules)
        contest.notes += folds_note(n_folds, len(splits))
        if test:
            contest.notes += copies_note(len(data.sentences) - len(splits[0].training), "labelled sentences")
        yield contest


def _test_split(data: TrainingSentences, test: LabelledData) -> Split:
    with test.named_in_errors():
        held_out = Tagged.of(test.X, test.y)
        held_out.check_fits(data.scheme)
        held_out.check_columns(len(data.config.columns), "X")
    others = np.flatnonzero(~np.isin(sentence_keys(data.sentences), sentence_keys(held_out.sentences)))
    if not len(others):
        raise InputError("All of the labelled sentences are in the test data too. Give other test data.")
    return Split(others, held_out)


class Taggers:
    task, items, raw_items, least_raw = TAGGING, "sentences", "words", 500

    def __init__(
        self,
        labelled: LabelledData,
        scored: LabelledData,
        data: TrainingSentences,
        splits: Sequence[Split],
        raw: Shards | None,
        rules: Rules,
    ) -> None:
        """The splits train on sentences of `labelled`, which `data` encodes, and hold out sentences of `scored`."""
        self._labelled, self._scored, self._splits, self._rules = labelled, scored, splits, rules
        self._origins = np.asarray(data.tagged.origins)
        self._raw = functools.cache(lambda share: thinned(raw, share) if raw and share else None)
        self._tickets = np.random.default_rng(rules.seed).random(len(data.sentences))
        self.measure = "accuracy" if data.scheme.name == PLAIN else "span F1"
        self.n_folds, self.groups = len(splits), np.concatenate([sentence_keys(s.held_out.sentences) for s in splits])
        self.notes: list[str] = []

    def uses_raw(self, method: str) -> bool:
        return method != "crf"

    def n_labelled(self, fold: int, share: float) -> int:
        return int(np.ceil(share * len(self._splits[fold].training)))

    def n_raw(self, share: float) -> int:
        return raw.n_tokens if (raw := self._raw(share)) else 0

    def fit(self, fold: int, setting: Setting) -> Model:
        pool = self._splits[fold].training
        chosen = self._origins[pool[sample_share(self._tickets[pool], setting.labels)]]
        raw = self._raw(setting.raw) if self.n_raw(setting.raw) else None
        with _tidied(raw):
            return self._rules.fit(self._labelled.select(chosen.tolist()), raw, setting.method)

    def held_out(self, fold: int) -> LabelledData:
        return self._scored.select(np.asarray(self._splits[fold].held_out.origins).tolist())


@contextmanager
def _tidied(raw: Shards | None) -> Iterator[None]:
    """What a fit keeps to resume from would pile up over many fits."""
    before = set(raw.workspace.folder.iterdir()) if raw else set()
    yield
    for path in set(raw.workspace.folder.iterdir()) - before if raw else ():
        path.unlink()

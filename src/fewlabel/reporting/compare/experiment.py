"""Cross-validated experiments: what a comparison needs from a task, and the loop that fits and scores."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from fewlabel import api, progress
from fewlabel.io.labelled.data import LabelledData
from fewlabel.metrics import bootstrap
from fewlabel.metrics.bootstrap import Interval
from fewlabel.metrics.outcomes import with_mistakes
from fewlabel.reporting.page import counted

LABEL_SHARES = (1 / 8, 1 / 4, 1 / 2, 1.0)
RAW_SHARES = (1 / 64, 1 / 16, 1 / 4, 1.0)


class Setting(NamedTuple):
    """A method, with shares of the labelled data and of the raw text. A smaller share is part of a larger one."""

    method: str
    labels: float = 1.0
    raw: float = 1.0


class FitOptions(NamedTuple):
    """The options that all of a comparison's fits share. `settings` holds further parameters of the estimator."""

    max_folds: int | None
    seed: int
    n_jobs: int | None
    settings: dict[str, Any]

    def fit(self, data: LabelledData, raw: Any, method: str, **more: Any) -> api.Model:
        parameters = self.settings | more
        return api.fit(data, raw, method=method, random_state=self.seed, n_jobs=self.n_jobs, **parameters)


class Experiment(Protocol):
    """Labelled data cut into folds, and raw text that has been read. No fold trains on what it is scored on."""

    task: str
    measure: str
    items: str  # what is labelled
    raw_items: str  # what raw text is counted in
    least_raw: int  # the least raw text that gets a point on the curve
    n_folds: int
    takes_published: bool  # whether the published methods can learn from this data
    groups: np.ndarray  # per held-out item, fold after fold: a key that its duplicates share
    strata: np.ndarray | None  # per held-out item, its class, if the classes are uneven
    notes: list[str]

    def uses_raw(self, method: str) -> bool: ...

    def n_labelled(self, fold: int, share: float) -> int: ...

    def n_raw(self, share: float) -> int: ...

    def fit(self, fold: int, setting: Setting) -> api.Model: ...

    def held_out(self, fold: int) -> LabelledData: ...


class Result(NamedTuple):
    """How one setting scored. The sizes and the seconds are those of one fit, averaged over the folds."""

    n_labelled: int
    n_raw: int
    seconds: float
    counts: np.ndarray
    score: Interval


class Resampling(NamedTuple):
    """Bootstrap intervals on an experiment's held-out items. With `strata`, the score is balanced accuracy."""

    groups: np.ndarray
    strata: np.ndarray | None = None

    @property
    def has_enough(self) -> bool:
        return len(np.unique(self.groups)) >= bootstrap.FEW_ITEMS

    @property
    def majority_baseline(self) -> float | None:
        return None if self.strata is None else 1 / len(np.unique(self.strata))

    def gain(self, result: Result, baseline: Result) -> Interval:
        return bootstrap.difference(result.counts, baseline.counts, *self)

    def weighted_sum(self, weights: Sequence[float], results: Sequence[Result]) -> Interval:
        return bootstrap.weighted_sum(weights, [result.counts for result in results], *self)


def duplicates_note(n: int, what: str) -> list[str]:
    return [f"Left out of training, as duplicates of what is scored: {counted(n, what)}."] if n else []


def folds_note(n_run: int, n_useful: int) -> list[str]:
    if n_run >= n_useful:
        return []
    return [f"To save time, {n_run} of the folds ran. With --folds {n_useful} the intervals would be narrower."]


def n_labelled(experiment: Experiment, share: float) -> int:
    return round(np.mean([experiment.n_labelled(fold, share) for fold in range(experiment.n_folds)]))


def run(experiment: Experiment, settings: Sequence[Setting]) -> dict[Setting, Result]:
    # A fit's time is taken to grow with the labels and the raw text alike, which is enough for a progress bar.
    costs = {setting: setting.labels + 3 * setting.raw for setting in settings}
    results = {}
    with progress.task("Comparing", len(settings) * experiment.n_folds, "fits") as advance:
        for setting in settings:
            seconds, counts = 0.0, []
            for fold in range(experiment.n_folds):
                with progress.shown_by(progress.silent):
                    started = time.perf_counter()
                    model = experiment.fit(fold, setting)
                    seconds += (time.perf_counter() - started) / experiment.n_folds
                    counts.append(api.evaluate(model, experiment.held_out(fold), check_labels=False).item_counts)
                advance(costs[setting] * len(costs) / sum(costs.values()))
            # Items past the folds' are their class's only example. They cannot be held out, and count as mistakes.
            table = with_mistakes(np.vstack(counts), len(experiment.groups) - sum(map(len, counts)))
            sizes = n_labelled(experiment, setting.labels), experiment.n_raw(setting.raw)
            results[setting] = Result(
                *sizes, seconds, table, bootstrap.score(table, experiment.groups, experiment.strata)
            )
    return results

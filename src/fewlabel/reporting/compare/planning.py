"""From a user's arguments to the fits of a comparison."""

import importlib
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from fewlabel import progress
from fewlabel.errors import InputError
from fewlabel.io.labelled.data import LabelledData
from fewlabel.io.readers.options import TAGGING
from fewlabel.numerics.seeds import seed_of
from fewlabel.reporting.compare.comparison import Comparison, Plan
from fewlabel.reporting.compare.experiment import (
    LABEL_SHARES,
    RAW_SHARES,
    Experiment,
    FitOptions,
    Setting,
    n_labelled,
    run,
)
from fewlabel.reporting.page import caption_of, counted

_LEAST_LABELLED = 4  # for a point on the curve

_log = logging.getLogger(__name__)


def compare(
    X: Any,
    y: Any = None,
    raw: Any = None,
    *,
    test: Any = None,
    methods: Sequence[str] | None = None,
    curves: bool = True,
    folds: int | None = None,
    n_jobs: int | None = None,
    random_state: int | None = 0,
    **settings: Any,
) -> "Comparison":
    """Train every method of the task, and draw learning curves against the raw text and against the labels.

    Parameters
    ----------
    X, y, raw
        As for `fit`. Lists of tags in `y` mean tagging, and anything else classification. `X` may instead be
        what `read` returns, with no `y`.
    test
        Labelled data to score on: a pair `(X, y)`, or what `read` returns. By default, parts of `X` are held out.
    methods
        By default, all of the task's. The curves are those of the first.
    curves
        Whether to draw the curves.
    folds
        Without `test`, the most parts to hold out in turn. By default five for small data, and fewer for large.
    n_jobs, random_state
        As for the estimators.
    **settings
        For taggers: `splitter`, `templates`, `only_templates`, `word_lists`, `scheduler` and `work_dir`.
        For classifiers: `shift`, `binary`, `class_weight` and `min_overlap`.
    """
    if (y is None) != isinstance(X, LabelledData):
        raise InputError("Pass compare(X, y, raw), or a file as compare(fewlabel.read(path), raw=raw).")
    labelled = LabelledData.of(X if y is None else (X, y), "X")
    held_out = None if test is None else LabelledData.of(test, "test")
    if folds is not None and (folds < 1 or test is not None):
        raise InputError(f"folds is {folds}. Give a number from 1 up, and none together with test data.")
    task = importlib.import_module(f"{__package__}.{'tagger' if labelled.task == TAGGING else 'classifier'}")
    chosen = list(dict.fromkeys([methods] if isinstance(methods, str) else methods or task.METHODS))
    for method in (method for method in chosen if method not in task.METHODS):
        raise InputError(f"This task has no method {method!r}. Choose from {', '.join(task.METHODS)}.")
    for name in (name for name in settings if name not in task.SETTINGS):
        raise InputError(f"This task takes no {name!r} in a comparison. It takes {', '.join(task.SETTINGS)}.")

    started = time.perf_counter()
    with task.prepared(
        labelled, raw, held_out, FitOptions(folds, seed_of(random_state), n_jobs, settings)
    ) as experiment:
        seconds = time.perf_counter() - started
        if not experiment.takes_published and chosen != ["auto"]:
            if methods:
                raise InputError("The published methods cannot take several labels or columns. Compare only 'auto'.")
            experiment.notes.append("The published methods take one text and one label, so they were not run.")
            chosen = ["auto"]
        plan = _plan(experiment, chosen, curves)
        fits = sorted(plan.settings(), key=lambda setting: (setting.raw, setting.labels))
        _announce(experiment, plan, len(fits))
        _warm_up(experiment, chosen)
        return Comparison.of(
            experiment, plan, run(experiment, fits), caption_of(held_out) if held_out else None, seconds
        )


def _plan(experiment: Experiment, methods: list[str], curves: bool) -> Plan:
    has_raw = experiment.n_raw(1) > 0
    if not has_raw and (idle := [method for method in methods[1:] if method != "auto" and experiment.uses_raw(method)]):
        experiment.notes.append(f"There is no raw text, so these methods were not run: {', '.join(idle)}.")
        methods = [method for method in methods if method not in idle]
    first, *others = (Setting(method, raw=float(has_raw and experiment.uses_raw(method))) for method in methods)
    baseline = first._replace(raw=0.0)
    if not curves:
        return Plan(first, baseline, others, [], [])
    # Small data may have no smaller share, and then has no point for it.
    by_labels = {n_labelled(experiment, share): share for share in LABEL_SHARES}
    labels = [share for n, share in by_labels.items() if n >= _LEAST_LABELLED or share == 1]
    raws = [
        share for share in RAW_SHARES if first.raw and (experiment.n_raw(share) >= experiment.least_raw or share == 1)
    ]
    return Plan(first, baseline, others, labels, raws)


def _announce(experiment: Experiment, plan: Plan, n_settings: int) -> None:
    methods = ", ".join(setting.method for setting in (plan.first, *plan.others))
    curves = f", and the learning curves of {plan.first.method}" if plan.label_shares else ""
    folds = f" on {experiment.n_folds} folds" if experiment.n_folds > 1 else ""
    _log.info(f"Comparing {methods}{curves}: {counted(n_settings * experiment.n_folds, 'fits')}{folds}.")
    _log.info(
        f"A fit has up to {counted(n_labelled(experiment, 1), f'labelled {experiment.items}')} and "
        f"{counted(experiment.n_raw(1), f'raw {experiment.raw_items}')}. "
        "--methods, --no-curves and --folds make it fewer."
    )


def _warm_up(experiment: Experiment, methods: list[str]) -> None:
    """A tiny fit of each method loads or compiles its kernels, which must not count as its time."""
    labels = min(2 * _LEAST_LABELLED / n_labelled(experiment, 1), 1)
    raw = min(experiment.least_raw / experiment.n_raw(1), 1) if experiment.n_raw(1) else 0
    for method in methods:
        with suppress(InputError), progress.shown_by(progress.silent):  # So few texts may have no words.
            experiment.fit(0, Setting(method, labels, raw * experiment.uses_raw(method)))

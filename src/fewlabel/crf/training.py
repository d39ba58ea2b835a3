"""Training a CRF from feature dicts and labels. With raw text, supervised steps alternate with JESS-CM's EM steps."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from fewlabel.chain.hmm import MAX_ROUNDS
from fewlabel.chain.inference import best_labels
from fewlabel.chain.tags import TagRows, as_rows, check_lengths, check_outside, intern_tags
from fewlabel.chain.targets import Targets
from fewlabel.crf.attributes import Attributes, Sequences
from fewlabel.crf.dicts import Dicts, batches
from fewlabel.crf.labelled_step import CrfWeights, LbfgsStep, OnlineStep, weighted_cells
from fewlabel.crf.log import TrainingLog, as_line, dev_entries
from fewlabel.crf.model import CrfModel
from fewlabel.crf.options import LBFGS, CrfOptions
from fewlabel.crf.raw_step import RawStep
from fewlabel.errors import InputError
from fewlabel.limits import MAX_TAGS
from fewlabel.metrics.tagging import evaluate
from fewlabel.text.schemes import UNKNOWN, plain_scheme

_ONLINE_ROUNDS = 2

_log = logging.getLogger(__name__)


def train(
    X: Dicts, y: TagRows, dev: tuple[Dicts, TagRows] | None, raw: Dicts | None, options: CrfOptions
) -> tuple[CrfModel, TrainingLog]:
    attributes = Attributes()
    labelled = attributes.read(X, "X", options.n_jobs)
    targets = _targets(labelled, y)
    labels, raw_step = list(targets.scheme.labels), None
    cells = weighted_cells(labelled.rows, targets, attributes, options)
    if raw is not None:
        raw_step = RawStep(labelled, attributes.read(raw, "raw", options.n_jobs), attributes, targets.width)
        if not raw_step.n_tokens:
            _log.warning("raw holds no new sentences, so the CRF learns from the labels alone.")
            raw_step = None
    keys = attributes.keys

    def model_of(solution: CrfWeights, with_names: bool) -> CrfModel:
        chosen, weights = np.arange(solution.weights.shape[0]), solution.weights.copy()
        if raw_step:
            chosen, weights = raw_step.attributes, sparse.csr_array(raw_step.table(solution)[:, : len(labels)])
        weights.eliminate_zeros()
        used = np.flatnonzero(np.diff(weights.indptr))
        names = attributes.names(chosen[used]) if with_names else []
        return CrfModel(labels, keys[chosen[used]], names, weights[used], solution.transitions)

    log, score, clock = TrainingLog(), dev and _dev_scorer(*dev, labels), [time.perf_counter()]

    def on_iteration(entry: dict[str, Any], solution: Callable[[], CrfWeights]) -> None:
        scores = score(model_of(solution(), False)) if score else {"scores": {}}
        clock.append(time.perf_counter())
        log.iterations.append({"num": len(clock) - 1, **entry, **scores, "time": round(clock[-1] - clock[-2], 3)})
        if options.verbose:
            print(as_line(log.iterations[-1]), flush=True)

    kind, n_rounds = (LbfgsStep, MAX_ROUNDS) if options.algorithm == LBFGS else (OnlineStep, _ONLINE_ROUNDS)
    with threadpool_limits(1, "blas"):  # BLAS's rounding depends on the number of threads
        labelled_step = kind(labelled.rows, targets, cells, raw_step.n_hmms if raw_step else 0, options)
        solution = labelled_step(None, on_iteration)
        for _ in range(n_rounds if raw_step else 0):
            assert raw_step is not None
            solution = labelled_step(raw_step(solution), on_iteration)
    log.stop_reason = labelled_step.stop_reason
    return model_of(solution, True), log


def _tags(starts: np.ndarray, y: TagRows, names: tuple[str, str]) -> tuple[list[str], np.ndarray]:
    if isinstance(y, Iterable) and not isinstance(y, str):
        y = [list(row) if isinstance(row, Iterator) else row for row in y]
    check_lengths(starts, rows := as_rows(y, names[1]), names)
    tags, ids = intern_tags(rows, names[1])
    for i, row in enumerate(rows if ids.min() == UNKNOWN else ()):
        if "" in (row := list(row)):
            raise InputError(f"{names[1]}[{i}][{row.index('')}] is empty. Give a label, or None if it is unknown.")
    if not tags:
        raise InputError(f"Every label in {names[1]} is unknown. Give at least one.")
    return tags, ids


def _targets(labelled: Sequences, y: TagRows) -> Targets:
    tags, ids = _tags(labelled.starts, y, ("X", "y"))
    if len(tags) > MAX_TAGS:
        raise InputError(f"y has {len(tags):,} different labels, and the limit is {MAX_TAGS:,}. Check that it is y.")
    if not labelled.rows.n_columns:
        raise InputError("No token of X has a feature. Check the function that makes the dicts.")
    check_outside(tags, ids, labelled.starts)
    known = ids != UNKNOWN
    sets = np.vstack([np.eye(len(tags), dtype=bool), np.ones((int(not known.all()), len(tags)), bool)])
    return Targets(
        np.unique(labelled.starts), plain_scheme(tags), np.where(known, ids, len(tags)).astype(np.int32), sets, known
    )


def _dev_scorer(X: Dicts, y: TagRows, labels: Sequence[str]) -> Callable[[CrfModel], dict[str, Any]]:
    parts = [batch._replace(names=[], given=[]) for batch in batches(X, "X_dev")]
    starts = np.r_[0, np.cumsum(np.concatenate([np.diff(batch.starts) for batch in parts]))]
    tags, ids = _tags(starts, y, ("X_dev", "y_dev"))
    every = list(dict.fromkeys([*labels, *tags]))
    gold = np.array([*map(every.index, tags), UNKNOWN])[ids]

    def score(model: CrfModel) -> dict[str, Any]:
        found = [best_labels(model.scores(batch), batch.starts, model.decoder.chain) for batch in parts]
        return dev_entries(evaluate(every, gold, np.concatenate(found), starts, has_spans=False))

    return score

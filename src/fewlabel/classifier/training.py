"""From a dataset and options to a model: choose and weigh the features, then run the method."""

import dataclasses
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel.classifier.auto.recipe import auto
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.overlap import known_shares
from fewlabel.classifier.problem import Judged, Problem, Solution
from fewlabel.classifier.published.systems import SYSTEMS, solve
from fewlabel.classifier.sampling import max_terms
from fewlabel.classifier.vocabulary import useful_columns
from fewlabel.classifier.weighting import Weighting, suited_to, tf_idf, unscaled
from fewlabel.errors import InputError
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.text.duplicates import document_keys
from fewlabel.text.keys import KeyTable


class FittedClassifier(NamedTuple):
    model: ClassifierModel
    judged: Judged | None


def fit(data: Dataset, options: ClassifierOptions) -> FittedClassifier:
    sampled = uses_raw(options.method) and len(data.raw) < data.n_raw_given
    sample = {"n_raw_given": data.n_raw_given, "n_raw_sampled": len(data.raw)} if sampled else {}
    keys = document_keys(data.labelled.rows)  # before weighting, so that raw text cannot change the folds
    raw_sizes = {"n_raw_given": data.n_raw_given, "n_raw_held": len(data.raw)}
    data = _selected(data, options)
    weighting = _weighting(data, options)
    labelled, dev = (part._replace(rows=weighting(part.rows)) for part in (data.labelled, data.dev))
    problem = Problem(labelled, weighting(data.raw), dev, len(data.classes), options.seed, options.shift, keys)
    # BLAS would split its sums by the number of cores, and the model would depend on it.
    with threadpool_limits(1, "blas"):
        solution = _solve(problem, data.classes, options)
    if not (np.isfinite(solution.weights).all() and np.isfinite(solution.bias).all()):
        raise InputError("Training overflowed. Scale the features, weights and settings to a moderate size.")
    record = {
        "options": options.as_json(),
        "n_labelled": len(labelled.y),
        "n_raw": len(problem.raw),
        **raw_sizes,
        "history": solution.history,
        "stop_reason": solution.stop_reason,
        "findings": solution.findings | sample,
    }
    weights, bias = (np.ascontiguousarray(part, np.float32) for part in (solution.weights, solution.bias))
    model = ClassifierModel(data.classes, data.terms, weighting, weights, bias, solution.smoothing, record)
    return FittedClassifier(model, solution.judged)


def probabilities(model: ClassifierModel, data: Dataset, rows: CSRMatrix) -> np.ndarray:
    """For rows over the features of the data that the model was trained on."""
    if data.terms is not None and model.terms is not None:
        rows = rows.with_columns(KeyTable(data.terms).find(model.terms) - 1)
    return model.probabilities(model.scores(rows))


def uses_raw(method: str) -> bool:
    return method == "auto" or SYSTEMS[method].uses_raw


def _selected(data: Dataset, options: ClassifierOptions) -> Dataset:
    """The features and the raw documents that the method is to see."""
    labelled, dev, terms = data.labelled, data.dev, data.terms
    raw = data.raw if uses_raw(options.method) else data.raw[:0]
    if terms is not None:
        published = options.method != "auto"
        columns = useful_columns(labelled.rows, raw, terms, stop_words=published, most=max_terms(len(data.classes)))
        labelled, dev = (part._replace(rows=part.rows.with_columns(columns)) for part in (labelled, dev))
        raw, terms = raw.with_columns(columns), terms[columns]
        if not len(labelled.rows.values):
            but = " but English stop words, which the published methods drop" if published else ""
            raise InputError(f"The labelled texts have no words{but}. Check that they are the right column.")
    elif not len(labelled.rows.values):
        raise InputError("Every feature of the labelled documents is 0, so there is nothing to learn from.")
    kept = np.diff(raw.starts) > 0
    if options.min_overlap:
        kept &= known_shares(labelled.rows, raw) >= options.min_overlap
    return Dataset(labelled, raw if kept.all() else raw[kept], dev, data.classes, terms)


def _weighting(data: Dataset, options: ClassifierOptions) -> Weighting:
    rows = stacked(data.labelled.rows, data.raw)
    if options.method == "auto":
        return suited_to(rows, options.binary) if data.terms is None else tf_idf(rows, options.binary)
    return unscaled(rows, "binary" if options.binary else "none", SYSTEMS[options.method].norm)


def _solve(problem: Problem, classes: np.ndarray, options: ClassifierOptions) -> Solution:
    _, y, weight = problem.labelled
    if options.method == "auto":
        # It trains on evened classes and sets their shares apart, so class weights act as costs of mistakes.
        solution = auto(_reweighted(problem, weight / weight.mean()))  # its priors count on a mean weight of 1
        costs = _class_weights(options, classes, sizes=np.exp(solution.bias))
        return dataclasses.replace(solution, bias=solution.bias + np.log(costs))
    problem = _reweighted(problem, weight * _class_weights(options, classes, np.bincount(y, weight))[y])
    return solve(problem, SYSTEMS[options.method], options.settings or {}, options.search)


def _reweighted(problem: Problem, weight: np.ndarray) -> Problem:
    return dataclasses.replace(problem, labelled=problem.labelled._replace(weight=weight))


def _class_weights(options: ClassifierOptions, classes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    given = options.class_weight
    if not isinstance(given, Mapping):
        return (sizes.mean() / sizes if given else np.ones(len(sizes))).astype(np.float32)
    names = classes.tolist()
    for name, weight in given.items():
        if name not in names and not all(known in given for known in names):
            raise InputError(f"class_weight names {name!r}, which is not a label. The labels are {names[:20]}.")
        if not 0 < weight < np.inf:
            raise InputError(f"class_weight[{name!r}] is {weight!r}. Give a positive number.")
    return np.array([given.get(name, 1) for name in names], np.float32)

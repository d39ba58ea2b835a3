"""From a dataset and options to a model: select and weight the features, then run the method."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from fewlabel import progress
from fewlabel.classifier.auto.class_priors import evenness
from fewlabel.classifier.auto.recipe import auto
from fewlabel.classifier.auto.trust import is_worse
from fewlabel.classifier.column_training import column_scores
from fewlabel.classifier.dataset import Dataset
from fewlabel.classifier.finishing import check_supported, finished
from fewlabel.classifier.model import ClassifierModel
from fewlabel.classifier.multilabel.recipe import solve_multilabel
from fewlabel.classifier.options import ClassifierOptions
from fewlabel.classifier.overlap import known_shares
from fewlabel.classifier.problem import Judged, Problem, Solution, TermBlocks
from fewlabel.classifier.published.systems import SYSTEMS, solve
from fewlabel.classifier.sampling import max_terms
from fewlabel.classifier.vocabulary import default_features, published_columns
from fewlabel.classifier.weighting import Weighting, pivoted, suited_to, unscaled
from fewlabel.errors import InputError
from fewlabel.numerics.csr import CSRMatrix, stacked
from fewlabel.text.duplicates import document_keys
from fewlabel.text.term_counts import Counted, Vocabulary
from fewlabel.text.terms import WORD, kinds_of

_NOVELTY = 0.45


class FittedClassifier(NamedTuple):
    """`labels_only` is the default's fit without the raw text, if it was given any."""

    model: ClassifierModel
    judged: Judged | None
    labels_only: "FittedClassifier | None" = None

    def without_raw_text(self) -> "FittedClassifier":
        """The labels-only model, with a record that says that the raw text was tried and dropped."""
        if (alone := self.labels_only) is None:
            return self
        record, own = self.model.training, alone.model.training
        kept = {name: value for name, value in own["findings"].items() if name in ("class_shares", "threshold")}
        findings = record["findings"] | kept | {"trust": 0.0, "raw_dropped": True}
        record = record | {"history": own["history"], "stop_reason": "the raw text did not help", "findings": findings}
        return FittedClassifier(replace(alone.model, training=record), alone.judged, alone)


def fit(data: Dataset, options: ClassifierOptions) -> FittedClassifier:
    """The default drops the raw text if held-out labels show that it does harm, or cannot vouch for it."""
    check_supported(data, options)
    fitted = _fit(data, options)
    if options.method != "auto" or not fitted.model.training["n_raw"]:
        return fitted
    with progress.shown_by(progress.silent):
        alone = _fit(replace(data, raw=data.raw[:0]), options)
    fitted = fitted._replace(labels_only=alone)
    if fitted.judged and alone.judged and not fitted.model.multilabel and can_judge_raw_text(data, options):
        ours, theirs = (side.scores + side.intercept for side in (fitted.judged, alone.judged))
        y = alone.judged.held_out.y
        is_harmful = not is_worse(theirs, ours, y) if fitted.judged.is_suspect else is_worse(ours, theirs, y)
        if is_harmful:
            return fitted.without_raw_text()
    return fitted


def can_judge_raw_text(data: Dataset, options: ClassifierOptions) -> bool:
    """Held-out labels say nothing about the raw text if the user has declared them to be of another domain."""
    return len(data.dev.y) > 0 or not options.shift


def probabilities(model: ClassifierModel, data: Dataset, rows: CSRMatrix) -> np.ndarray:
    """For rows over the features of the data that the model was trained on."""
    added = column_scores(model.columns, rows, data.terms) if model.columns and data.terms is not None else 0
    if data.terms is not None:
        rows = model.vocabulary.recount(Counted(rows, data.terms, data.spellings).select(slice(None)))
    return model.probabilities(model.scores(rows) + added)


def uses_raw(method: str) -> bool:
    return method == "auto" or SYSTEMS[method].uses_raw


def _fit(data: Dataset, options: ClassifierOptions) -> FittedClassifier:
    sampled = uses_raw(options.method) and len(data.raw) < data.n_raw_given
    sample = {"n_raw_given": data.n_raw_given, "n_raw_sampled": len(data.raw)} if sampled else {}
    problem, terms, weighting = _problem(data, options)
    # BLAS would split its sums by the number of cores, and the model would depend on it.
    with threadpool_limits(1, "blas"):
        solution = _solve(problem, data.classes, options, terms, weighting)
    if not (np.isfinite(solution.weights).all() and np.isfinite(solution.bias).all()):
        raise InputError("Training overflowed. Scale the features, weights and settings to a moderate size.")
    record = {
        "options": options.as_json(),
        "n_labelled": len(data.labelled.y),
        "n_raw": len(problem.raw),
        "n_raw_given": data.n_raw_given,
        "n_raw_held": len(data.raw),
        "history": solution.history,
        "stop_reason": solution.stop_reason,
        "findings": solution.findings | sample,
    }
    weights, bias = (np.ascontiguousarray(part, np.float32) for part in (solution.weights, solution.bias))
    if terms is not None and problem.blocks:  # pairs and n-grams that the fit left at zero need never be looked up
        kept = (np.arange(len(weights)) <= weighting.unknown) | weights.any(axis=1)
        terms, weights, weighting = terms[kept], weights[kept], replace(weighting, scale=weighting.scale[kept])
        if (priors := solution.findings.get("class_shares")) and len(problem.raw) and not problem.has_long_texts():
            # A token that even the raw text lacks marks a text as unlike the others. That lowers its scores, which
            # with uneven classes would favour the commonest.
            weighting.scale[weighting.unknown] *= 1 + _NOVELTY * evenness(np.array(priors))
    model = ClassifierModel(data.classes, terms, weighting, weights, bias, solution.smoothing, record)
    return FittedClassifier(*finished(model, solution.judged, data, problem))


def _problem(data: Dataset, options: ClassifierOptions) -> tuple[Problem, np.ndarray | None, Weighting]:
    """The weighted rows that the method is to see, the keys of the model's terms, and the weighting."""
    labelled, dev, terms, blocks = data.labelled.rows, data.dev.rows, data.terms, None
    raw = data.raw if uses_raw(options.method) else data.raw[:0]
    limit = max_terms(len(data.classes))
    if terms is not None and options.method == "auto":
        raw = _overlapping(labelled, raw, options, np.flatnonzero(kinds_of(terms) == WORD))
        keys, idf, blocks = default_features(labelled, raw, terms, data.spellings, limit)
        vocabulary = Vocabulary(keys[: len(keys) - blocks.spelling.n_columns])  # n-grams come in through `blocks`
        labelled, raw, dev = (vocabulary.recount(Counted(rows, terms, data.spellings)) for rows in (labelled, raw, dev))
        terms, weighting = keys, pivoted(idf, len(blocks.spelling), options.binary)
    else:
        if terms is not None:
            columns = published_columns(labelled, raw, terms, limit)
            labelled, raw, dev, terms = (*(rows.with_columns(columns) for rows in (labelled, raw, dev)), terms[columns])
        raw = _overlapping(labelled, raw, options)
        rows, damping = stacked(labelled, raw), "binary" if options.binary else "none"
        is_default = options.method == "auto"
        weighting = (
            suited_to(rows, options.binary) if is_default else unscaled(rows, damping, SYSTEMS[options.method].norm)
        )
    _check_not_empty(labelled, terms, blocks)
    keys = document_keys(data.labelled.rows, data.terms)  # before weighting, so that raw text cannot change the folds
    parts = data.labelled._replace(rows=weighting(labelled)), weighting(raw), data.dev._replace(rows=weighting(dev))
    return Problem(*parts, len(data.classes), options.seed, options.shift, keys, blocks), terms, weighting


def _overlapping(
    labelled: CSRMatrix, raw: CSRMatrix, options: ClassifierOptions, words: np.ndarray | None = None
) -> CSRMatrix:
    """The raw documents that are not empty, and have enough of their words in the labelled ones."""
    kept = np.diff(raw.starts) > 0
    if options.min_overlap:
        compared = (labelled, raw) if words is None else (labelled.with_columns(words), raw.with_columns(words))
        kept &= known_shares(*compared) >= options.min_overlap
    return raw if kept.all() else raw[kept]


def _check_not_empty(labelled: CSRMatrix, terms: np.ndarray | None, blocks: TermBlocks | None) -> None:
    if terms is None and not len(labelled.values):
        raise InputError("Every feature of the labelled documents is 0, so there is nothing to learn from.")
    if not len(labelled.values):
        but = "" if blocks else " but English stop words, which the published methods drop"
        raise InputError(f"The labelled texts have no words{but}. Check that they are the right column.")


def _solve(
    problem: Problem, classes: np.ndarray, options: ClassifierOptions, terms: np.ndarray | None, weighting: Weighting
) -> Solution:
    _, y, weight = problem.labelled
    if y.ndim == 2:
        solution = solve_multilabel(_reweighted(problem, weight / weight.mean()), classes, terms, weighting)
        return replace(solution, bias=solution.bias + np.log(_class_weights(options, classes, weight @ y + 1)))
    if options.method == "auto":
        # It trains on balanced classes and sets their priors apart, so class weights act as the costs of mistakes.
        solution = auto(_reweighted(problem, weight / weight.mean()))  # its constants assume a mean weight of 1
        costs = _class_weights(options, classes, sizes=np.array(solution.findings["class_shares"]))
        return replace(solution, bias=solution.bias + np.log(costs))
    problem = _reweighted(problem, weight * _class_weights(options, classes, np.bincount(y, weight))[y])
    return solve(problem, SYSTEMS[options.method], options.settings or {}, options.search)


def _reweighted(problem: Problem, weight: np.ndarray) -> Problem:
    return replace(problem, labelled=problem.labelled._replace(weight=weight))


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

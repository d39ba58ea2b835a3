"""The supervised baseline: logistic regression on the labels, over terms and, apart from them, over LSA's axes.

The terms come in blocks: tokens, pairs and character n-grams. They are trained together, and held-out labels then
set the weight of each block.
"""

import functools
from collections.abc import Callable

import numpy as np
from scipy import sparse

from fewlabel.classifier.auto.blend import Prior, fit_scales
from fewlabel.classifier.auto.class_priors import evenness, label_priors
from fewlabel.classifier.auto.domain_shift import Shift
from fewlabel.classifier.auto.folds import MANY_CLASSES, Folds, LinearPart
from fewlabel.classifier.auto.logistic import fit_dual
from fewlabel.classifier.auto.lsa import directions
from fewlabel.classifier.problem import Problem
from fewlabel.numerics.csr import CSRMatrix

_SIGMA2 = 20.0
_STEPS, _STEPS_IF_MANY = 20, 8  # many classes have few labels each, which are soon fitted
_LSA_SIGMA2, _LSA_STEPS = 7.0, 6
# What tokens, pairs and n-grams add to the similarity of two documents. Long ones share most n-grams by chance.
_SHARES, _SHARES_IF_LONG = (0.4, 0.5, 0.9), (0.6, 0.9, 0.4)
_INTERCEPT = 1.0
_BLOCK_SCALE = Prior(1.3, 0.5)
_MAX_DENSE = 2000  # labelled documents whose similarities are worth holding as a matrix

Product = Callable[[np.ndarray], np.ndarray]


def fit_terms(problem: Problem, folds: Folds, shift: Shift) -> tuple[LinearPart, np.ndarray]:
    """The model over terms, and each fold model's scores for the raw documents."""
    rows = problem.labelled.rows
    if problem.blocks is None:
        coefficients, bias = _fit(_gram(rows), folds)
        weights = rows.T @ coefficients
        return folds.part(weights, bias), problem.raw @ weights + bias

    spelling, n_tokens = problem.blocks.spelling, len(problem.blocks.spelling)
    of_tokens, of_pairs, of_ngrams = _SHARES_IF_LONG if problem.has_long_texts() else _SHARES
    tokens, used = rows.with_columns(slice(n_tokens)).without_empty_columns()
    # N-grams far outnumber their tokens, and are scaled to the same length. A token without any takes their share.
    masses, growths = _squared(tokens).T @ np.ones(len(rows)), _squared(spelling) @ np.ones(spelling.n_columns)
    ngram_weight = np.float32(of_ngrams * (masses @ (growths[used] > 0)) / max(masses @ growths[used], 1e-9))
    token_weights = np.where(growths > 0, of_tokens, of_tokens + of_ngrams).astype(np.float32)[:, None, None]
    token_gram = _gram(spelling[used], ngram_weight, token_weights[used, 0, 0])
    pair_gram = _gram(rows.with_columns(slice(n_tokens, None)), of_pairs)

    def similarities(coefficients: np.ndarray) -> np.ndarray:
        found = pair_gram(coefficients)
        found += tokens @ token_gram(tokens.T @ coefficients)
        return found

    coefficients, bias = _fit(similarities, folds)
    weights = rows.T @ coefficients
    by_ngram = ngram_weight * (spelling.T @ weights[:n_tokens])
    spelt = spelling @ by_ngram  # a known token carries the weights of its n-grams
    weights[:n_tokens] *= token_weights
    weights[n_tokens:] *= of_pairs
    by_tokens = folds.scores(weights[:n_tokens])
    scales = _block_scales([by_tokens, folds.scores(weights) - by_tokens, folds.scores(spelt)], folds, shift)
    weights[:n_tokens] *= scales[0]
    weights[n_tokens:] *= scales[1]
    weights[:n_tokens] += scales[2] * spelt
    part = folds.part(weights, bias)
    part = part._replace(weights=np.concatenate([part.weights, scales[2] * by_ngram[:, -1]]))
    return part, problem.raw @ weights + bias


def fit_lsa(words: Problem, folds: Folds, axes: np.ndarray, weight: float) -> tuple[LinearPart, np.ndarray]:
    """The same for the model over LSA's axes. An axis is a sum of words, so the model has a weight for each word."""
    points = directions(words.labelled.rows, axes)[0]

    def by_axis(coefficients: np.ndarray) -> np.ndarray:
        return np.tensordot(points.T, coefficients, 1)

    def similarities(coefficients: np.ndarray) -> np.ndarray:
        return np.tensordot(points, by_axis(coefficients), 1)

    coefficients = fit_dual(similarities, folds.balanced_targets(), 0, _LSA_SIGMA2, _LSA_STEPS)
    weights = np.tensordot(axes, weight * by_axis(coefficients), 1)
    return folds.part(weights), words.raw @ weights


def _fit(similarities: Product, folds: Folds) -> tuple[np.ndarray, np.ndarray]:
    """The dual coefficients and the intercepts. The log class sizes are a fixed offset, and so are not learnt.

    A rare class needs an intercept, or the commonest terms would stand in for one and blur its ranking. Even classes
    get none, so that a text without evidence favours none of them.
    """
    targets, offset = folds.targets, np.log(folds.targets.sum(axis=0))
    constant = np.float32(_INTERCEPT * (1 - evenness(label_priors(targets[:, -1]))) ** 4)
    steps = _STEPS if targets.shape[-1] < MANY_CLASSES else _STEPS_IF_MANY
    if (n := len(targets)) <= min(_MAX_DENSE, 2 * targets[0].size):
        similarities = functools.partial(np.tensordot, similarities(np.eye(n, dtype=np.float32)[:, None])[:, 0], axes=1)
    found = fit_dual(lambda values: similarities(values) + constant * values.sum(0), targets, offset, _SIGMA2, steps)
    return found, constant * found.sum(axis=0)


def _block_scales(blocks: list[np.ndarray], folds: Folds, shift: Shift) -> np.ndarray:
    """Scales that keep the size of the sum. Scores are centred, so that a lean toward some classes does not count."""
    weight = folds.balanced_weight
    centred = [scores - weight @ scores / max(weight.sum(), 1) for scores in blocks]
    scales = fit_scales(centred, folds.held_out.y, weight, [shift.firm(_BLOCK_SCALE)] * len(blocks))
    sizes = np.array([np.linalg.norm(scores) + 1e-9 for scores in centred], np.float32)
    return scales / np.average(scales, weights=sizes)


def _gram(rows: CSRMatrix, weight: float | np.float32 = 1, ridge: np.ndarray | float = 0) -> Product:
    """The product with `weight * rows @ rows.T + diag(ridge)`. Most columns have one entry, and join the diagonal."""
    n_entries = np.bincount(rows.columns, minlength=rows.n_columns)
    shared = rows.with_columns(np.flatnonzero(n_entries > 1)).to_scipy() * np.sqrt(weight)
    diagonal = sparse.diags_array(np.sqrt(weight * (_squared(rows) @ (n_entries == 1)) + ridge))
    root = CSRMatrix.of(sparse.hstack([shared, diagonal], format="csr"), rows.n_jobs)
    return lambda values: root @ (root.T @ values)


def _squared(rows: CSRMatrix) -> CSRMatrix:
    return CSRMatrix(rows.starts, rows.columns, np.square(rows.values), rows.n_columns, rows.n_jobs)

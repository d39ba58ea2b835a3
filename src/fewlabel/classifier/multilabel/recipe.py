"""The default method for several labels a text.

1. Latent semantic analysis (LSA) of the labelled and the raw texts relates words that no label does.
2. Each label gets a logistic regression over the terms and LSA's axes, which starts from the words of its name.
3. Held-out labels weigh the terms against the axes, calibrate the probabilities and choose the threshold. So raw
   text that is of no use counts for little.
"""

import math
from dataclasses import replace

import numpy as np
from scipy import sparse

from fewlabel.classifier.auto.lsa import directions, find_axes
from fewlabel.classifier.multilabel.regression import Regressions, fit_regressions, log_odds
from fewlabel.classifier.multilabel.rule import best_ceiling, best_threshold, sigmoid
from fewlabel.classifier.problem import Judged, LabelledRows, Problem, Solution
from fewlabel.classifier.stacking import fit_stack
from fewlabel.classifier.weighting import Weighting
from fewlabel.metrics.folds import held_out_masks
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.text.term_counts import Vocabulary

_TOKENS, _PAIRS, _NGRAMS, _LSA = 0.67, 0.4, 1.0, 0.6  # the typical length of each block of a row
_MAX_TOKENS = 100  # In longer texts, n-grams add too little for the time that they take.
_MAX_HELD_OUT = 1000
# Priors on the scales of the terms, of LSA, of the regression's bias, of the label's log odds, and of a constant -1.
_PRIORS = [(1.0, 0.3), (1.0, 1.0), (1.0, 0.3), (0.1, 0.3), (0.0, 0.6)]
_BIAS_DEVIATION = 0.3


def solve_multilabel(problem: Problem, classes: np.ndarray, terms: np.ndarray | None, weighting: Weighting) -> Solution:
    """The findings hold the `threshold` that a label's probability must reach."""
    labelled, dev, words = problem.labelled, problem.dev, problem.on_words()
    axes = find_axes(words.rows, problem.n_classes, problem.seed)
    axes *= _LSA / directions(words.labelled.rows, axes)[1]
    names = _name_rows(classes, terms, weighting)
    expansion = _expansion(problem, names)
    features, dev_features = (
        CSRMatrix.of(part.rows.to_scipy() @ expansion[: part.rows.n_columns], part.rows.n_jobs)
        for part in (labelled, dev)
    )
    training, points = labelled._replace(rows=features), words.labelled.rows @ axes
    name_terms = np.ascontiguousarray((names @ expansion).toarray().T, np.float32)
    name_terms /= np.linalg.norm(name_terms, axis=0) + 1e-9

    def parts(found: Regressions, fitted_on: LabelledRows, rows: CSRMatrix, points: np.ndarray) -> np.ndarray:
        return np.stack(np.broadcast_arrays(rows @ found.terms, points @ found.axes, *_biases(found, fitted_on)))

    final = fit_regressions(training, points, name_terms)
    held_out, scored = dev, parts(final, training, dev_features, words.dev.rows @ axes)
    if not len(dev.y) and (masks := held_out_masks(problem.folds(), _MAX_HELD_OUT)):
        held_out = labelled.select(places := np.flatnonzero(np.any(masks, axis=0)))
        scored = np.empty((len(_PRIORS), *held_out.y.shape), np.float32)
        for mask in masks:
            found = fit_regressions(rest := training.select(~mask), points[~mask], name_terms)
            scored[:, mask[places]] = parts(found, rest, features[mask], points[mask])
    scales, offsets = fit_stack(list(scored), held_out.y, _PRIORS, _BIAS_DEVIATION)

    weights = expansion @ (scales[0] * final.terms)
    weights[: len(axes)] += axes @ (scales[1] * final.axes)
    bias, scores = scales[2:] @ _biases(final, training) + offsets, np.tensordot(scales, scored, 1) + offsets
    ceiling = best_ceiling(scores, held_out.y)
    bias, scores = bias - math.log(ceiling), scores - math.log(ceiling)
    findings = {"threshold": best_threshold(ceiling * sigmoid(scores), held_out.y)}
    solution = Solution(weights, bias, findings=findings, smoothing=1 - ceiling)
    reason = "the raw text needs only one pass" if len(problem.raw) else solution.stop_reason
    return replace(solution, stop_reason=reason, judged=Judged(held_out, scores - bias, bias))


def _biases(found: Regressions, training: LabelledRows) -> np.ndarray:
    return np.stack([found.bias, log_odds(training), np.full_like(found.bias, -1)])


def _name_rows(classes: np.ndarray, terms: np.ndarray | None, weighting: Weighting) -> sparse.csr_array:
    """A row for each label, with the terms of its name. A number is no name."""
    if terms is None:
        return sparse.csr_array((len(classes), len(weighting.scale)), dtype=np.float32)
    names = [name.replace("_", " ") * any(map(str.isalpha, name)) for name in map(str, classes.tolist())]
    rows = weighting(Vocabulary(terms).count(names))
    rows.values[rows.columns == weighting.unknown] = 0
    return rows.to_scipy()


def _expansion(problem: Problem, names: sparse.csr_array) -> sparse.csr_array:
    """A matrix from the model's terms to the features that are trained: those of the labelled texts and the names.

    It scales each block to its typical length, and spells tokens out as their character n-grams.
    """
    rows, n_terms = problem.labelled.rows.to_scipy(), names.shape[1]
    expansion = sparse.eye_array(n_terms, dtype=np.float32, format="csr")
    if blocks := problem.blocks:
        n_tokens, n_columns = len(blocks.spelling), rows.shape[1]
        is_short = rows[:, :n_tokens].nnz <= _MAX_TOKENS * rows.shape[0]
        spelling = blocks.spelling.to_scipy() * np.float32(is_short)
        own = rows[:, :n_tokens], rows[:, n_tokens:], rows[:, :n_tokens] @ spelling
        lengths = np.sqrt([part.power(2).sum() / rows.shape[0] for part in own])
        scales = np.divide([_TOKENS, _PAIRS, _NGRAMS], lengths, out=np.zeros(3), where=lengths > 0)
        spelt = sparse.hstack([sparse.csr_array((n_tokens, n_columns), dtype=np.float32), spelling], "csr")
        spelt.resize((n_terms, n_terms))
        sizes = n_tokens, n_columns - n_tokens, n_terms - n_columns
        expansion = (expansion + spelt) @ sparse.diags_array(np.repeat(scales, sizes).astype(np.float32))
    used = np.union1d(rows.indices, names.indices)
    return expansion[:, np.union1d(expansion[used].indices, [0])]

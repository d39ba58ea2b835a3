"""The default method: semi-supervised learning by EM, with its choices made on held-out labels.

1. Run LSA on the words of all the documents, and set raw ones aside if they are clearly off the labels' topic.
2. Fit the supervised baseline on the labels.
3. Run EM on the baseline plus naive Bayes over words. In each round, held-out labels set the weight of each half and
   the class priors of the raw documents.
4. Train logistic regression on the labels and the final posteriors (eq. 9), and blend it in.
5. Keep as much of that model as the held-out labels support, and calibrate the result on them.

The constants here and in the neighbouring modules were tuned on the benchmarks' tasks, with other draws.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewlabel.classifier.auto.baseline import fit_lsa, fit_terms
from fewlabel.classifier.auto.blend import Prior, fit_ratios, fit_scales
from fewlabel.classifier.auto.calibration import calibrate
from fewlabel.classifier.auto.class_priors import label_priors
from fewlabel.classifier.auto.domain_shift import DomainComparison, Shift
from fewlabel.classifier.auto.em_step import EMStep
from fewlabel.classifier.auto.folds import Folds, LinearPart
from fewlabel.classifier.auto.logistic import fit_dual
from fewlabel.classifier.auto.lsa import directions, find_axes
from fewlabel.classifier.auto.subwords import spell_out
from fewlabel.classifier.auto.trust import UNRELATED, choose_trust, enough_raw, relatedness
from fewlabel.classifier.em import Hybrid, alternate
from fewlabel.classifier.problem import CLEAR_DISTANCE, Judged, Problem, Solution
from fewlabel.classifier.softmax import softmax

_ROUNDS, _ROUNDS_UNDER_SHIFT = 6, 10
_SIGMA2, _STEPS = 10.0, 6
_LSA_WEIGHT, _LSA_WEIGHT_IF_LONG = 0.35, 0.8
_KEPT = 0.4  # of the EM model, beside the regression on its posteriors
_BASELINE_SCALE, _PRIORS_SCALE = Prior(1.3, 0.4), Prior(0.9, 0.5)


def auto(problem: Problem) -> Solution:
    # The constants assume rows of unit length, and rows of terms are shorter by their pivot and unknown words.
    rows, gain = problem.labelled.rows, np.float32(1)
    if problem.blocks and (words := rows.values[rows.columns < problem.blocks.n_words]).any():
        gain = np.sqrt(np.float32(len(rows)) / (words @ words))
    problem = problem.with_rows(lambda rows: replace(rows, values=gain * rows.values))
    solution = _with_raw_text(problem) if len(problem.raw) else _labels_only(problem)
    return replace(solution, weights=gain * solution.weights)


def _labels_only(problem: Problem) -> Solution:
    folds, priors = Folds(problem), label_priors(problem.targets)
    baseline, bias = _scaled(fit_terms(problem, folds, Shift(0, 0, 0))[0], folds, np.log(priors))
    return _calibrated(problem, baseline, bias, priors, folds)


def _with_raw_text(problem: Problem) -> Solution:
    n_raw, words = len(problem.raw), problem.on_words()
    axes, comparison = _survey(words)
    if not problem.shift and not (on_topic := comparison.on_topic()).all():
        problem, words = (replace(whole, raw=whole.raw[on_topic]) for whole in (problem, words))
        axes, comparison = _survey(words)
    shift, folds = Shift.judged(problem, comparison.distance), Folds(problem)
    by_terms, raw_scores = fit_terms(problem, folds, shift)
    # LSA is reliable on long texts. There it weighs more, and stays in the baseline even if EM is not trusted.
    is_long = problem.has_long_texts()
    by_lsa, lsa_scores = fit_lsa(words, folds, axes, _LSA_WEIGHT_IF_LONG if is_long else _LSA_WEIGHT)
    raw_scores += lsa_scores
    del lsa_scores

    step = EMStep(words, folds, _sum([1, 1], [by_terms, by_lsa]), raw_scores, shift)
    hybrid, record = alternate(words, step.start(), step.maximise, _ROUNDS_UNDER_SHIFT if problem.shift else _ROUNDS)
    first, second = _KEPT * step.halves
    parts = [by_terms, by_lsa, folds.part(step.generative), _regress_on_posteriors(words, folds, hybrid)]
    usual = [shift.firm(prior) for prior in (Prior(first, 1.0), Prior(first, 0.5), Prior(second, 0.7), Prior(0.9, 0.5))]
    learnt = _sum(fit_ratios([part.held_out for part in parts], folds.held_out.y, folds.balanced_weight, usual), parts)

    log_priors = (1 - shift.of_raw) * np.log(label_priors(problem.targets))  # a shift fades the labels' class mix
    baseline, bias = _scaled(_sum([1, is_long], [by_terms, by_lsa]), folds, log_priors)
    judging = len(problem.raw), softmax(log_priors)
    related = relatedness(words.raw, by_terms.weights) if shift.of_held_out else 1
    if problem.shift and not len(problem.dev.y):
        trust = enough_raw(*judging)
    else:
        trust = choose_trust(learnt.held_out, baseline.held_out, folds, *judging, shift.of_held_out, related)
    model = _sum([trust, 1 - trust], [learnt, baseline])
    bias, log_priors = (trust * hybrid.bias + (1 - trust) * own for own in (bias, log_priors))
    solution = _calibrated(problem, model, bias, softmax(log_priors), folds)
    is_shifted = comparison.sure_distance > CLEAR_DISTANCE
    if solution.judged and ((is_shifted and related <= UNRELATED) or (not trust and (is_shifted or not is_long))):
        solution = replace(solution, judged=solution.judged._replace(is_suspect=True))
    findings = {"domain_distance": comparison.sure_distance, "n_off_topic": n_raw - len(problem.raw), "trust": trust}
    return replace(
        solution, history=record.history, stop_reason=record.stop_reason, findings=findings | solution.findings
    )


def _survey(words: Problem) -> tuple[np.ndarray, DomainComparison]:
    """LSA's axes for all the documents, and how the raw ones compare with the labelled ones along them."""
    axes = find_axes(words.rows, words.n_classes, words.seed)
    points, typical_length = directions(words.rows, axes)
    # The stored model is linear, so it cannot divide by each document's own length along the axes.
    axes /= typical_length
    labelled, raw = np.split(points, [len(words.targets)])
    return axes, DomainComparison(labelled, words.labelled.y, raw)


def _regress_on_posteriors(words: Problem, folds: Folds, hybrid: Hybrid) -> LinearPart:
    rows = words.rows
    targets = np.concatenate([folds.balanced_targets(), softmax(hybrid.raw_scores, hybrid.bias)])
    is_raw = np.arange(len(rows)) >= len(folds.targets)
    bias = is_raw[:, None, None] * hybrid.bias
    return folds.part(rows.T @ fit_dual(lambda values: rows @ (rows.T @ values), targets, bias, _SIGMA2, _STEPS))


def _scaled(baseline: LinearPart, folds: Folds, log_priors: np.ndarray) -> tuple[LinearPart, np.ndarray]:
    """The baseline at the scale of honest probabilities, and its bias for these class priors."""
    bias = (log_priors - log_priors.mean()).astype(np.float32)
    parts = [baseline.held_out, np.broadcast_to(bias, baseline.held_out.shape)]
    scale, of_bias = fit_scales(
        parts, folds.held_out.y, folds.weight_for(softmax(bias)), [_BASELINE_SCALE, _PRIORS_SCALE]
    )
    return _sum([scale], [baseline]), of_bias * bias


def _calibrated(problem: Problem, model: LinearPart, bias: np.ndarray, priors: np.ndarray, folds: Folds) -> Solution:
    if problem.blocks:
        spell_out(model.weights, problem, problem.blocks)
    scale, bias, smoothing = calibrate(model.held_out, bias, folds.held_out.y, priors)
    judged = Judged(folds.held_out, scale * (model.held_out - model.bias), scale * model.bias)
    findings = {"class_shares": priors.tolist()}
    return Solution(
        scale * model.weights, scale * model.bias + bias, findings=findings, smoothing=smoothing, judged=judged
    )


def _sum(factors: Sequence[float] | np.ndarray, parts: Sequence[LinearPart]) -> LinearPart:
    """The weighted sum of parts, of which the first has weights for all of the columns."""
    factors, weights = np.array(factors, np.float32), np.zeros_like(parts[0].weights)
    for factor, part in zip(factors, parts, strict=True):
        weights[: len(part.weights)] += factor * part.weights
    held_out = np.tensordot(factors, [part.held_out for part in parts], 1)
    return LinearPart(weights, factors @ [part.bias for part in parts], held_out)

"""The default method.

1. Find the topics of all the documents, and set raw ones aside if they are clearly off the labels' topic.
2. Fit the anchor on the labels.
3. Run EM on the anchor plus naive Bayes. In each round, held-out labels set the weight of each half and the
   share of each class among the raw documents.
4. Train logistic regression on the labels and the final posteriors (eq. 9), and blend it in.
5. Keep as much of that model as the held-out labels vouch for, and calibrate the result on them.

The constants here and in the neighbouring modules were tuned on the benchmark's tasks, with other draws.
"""

import dataclasses

import numpy as np
from scipy.special import expit

from fewlabel.classifier.auto.baseline import fit_baseline, scale_baseline
from fewlabel.classifier.auto.blend import Prior, fit_ratios, fit_scales, log_likelihood
from fewlabel.classifier.auto.calibration import calibrate
from fewlabel.classifier.auto.domain_shift import DomainComparison, Shift
from fewlabel.classifier.auto.em_step import EMStep
from fewlabel.classifier.auto.folds import Folds
from fewlabel.classifier.auto.logistic import fit_dual
from fewlabel.classifier.auto.lsa import directions, find_topics
from fewlabel.classifier.em import Hybrid, alternate
from fewlabel.classifier.problem import Judged, Problem, Solution
from fewlabel.classifier.softmax import softmax

_ROUNDS, _ROUNDS_UNDER_SHIFT = 6, 10
_SIGMA2, _STEPS = 10.0, 6
_KEPT = 0.4  # of the EM model, beside the regression on its posteriors
_SCALE = Prior(0.92, 0.3)
_FEW_RAW = 120  # raw documents that earn half trust
# In nats over all held-out labels: what EM must gain on chance, and what it may lose to the anchor.
_LEAD_ON_CHANCE, _LAG_ON_ANCHOR = 3.0, 4.0


def auto(problem: Problem) -> Solution:
    n_raw = len(problem.raw)
    topics, comparison = _survey(problem)
    if comparison and not problem.shift and not (on_topic := comparison.on_topic()).all():
        problem = dataclasses.replace(problem, raw=problem.raw[on_topic])
        topics, comparison = _survey(problem)
    shift = Shift.judged(problem, comparison.distance if comparison else 0)
    folds = Folds(problem)
    by_terms, by_topics = fit_baseline(problem, folds, topics)
    baseline = by_terms + by_topics
    safe, safe_bias = scale_baseline(problem, folds, baseline, shift.of_raw)
    if comparison is None:
        return _calibrated(Solution(safe[:, -1], safe_bias), folds, folds.scores(safe))

    step = EMStep(problem, folds, baseline, shift)
    rounds = _ROUNDS_UNDER_SHIFT if problem.shift else _ROUNDS
    hybrid, record = alternate(problem, step.start(), step.maximise, rounds)

    first, second = _KEPT * step.halves
    parts = [by_terms, by_topics, step.generative, _regress_on_posteriors(problem, folds, hybrid)]
    priors = [Prior(first, 1.0), Prior(first, 0.5), Prior(second, 0.7), Prior(0.9, 0.5)]
    scores, y = [folds.scores(part) for part in parts], folds.held_out.y
    ratios = fit_ratios(scores, y, folds.even_weight, [shift.firm(prior) for prior in priors])

    safe_scores = folds.scores(safe)
    trust = _trust(problem, folds, np.tensordot(ratios, scores, 1), safe_scores, shift)
    mix = np.append(trust * ratios, np.float32(1 - trust))
    bias = trust * hybrid.bias + (1 - trust) * safe_bias
    weights = np.tensordot(mix, [part[:, -1] for part in (*parts, safe)], 1)
    findings = {"domain_distance": comparison.distance, "n_off_topic": n_raw - len(problem.raw), "trust": trust}
    solution = dataclasses.replace(record, weights=weights, bias=bias, findings=findings)
    return _calibrated(solution, folds, np.tensordot(mix, [*scores, safe_scores], 1))


def _calibrated(solution: Solution, folds: Folds, held_out_scores: np.ndarray) -> Solution:
    shares = softmax(solution.bias)
    scale, smoothing = calibrate(held_out_scores + solution.bias, folds.held_out.y, folds.weight_for(shares))
    findings = solution.findings | {"class_shares": shares.tolist()}
    judged = Judged(folds.held_out, scale * held_out_scores)
    return dataclasses.replace(
        solution,
        weights=scale * solution.weights,
        bias=scale * solution.bias,
        smoothing=smoothing,
        findings=findings,
        judged=judged,
    )


def _survey(problem: Problem) -> tuple[np.ndarray, DomainComparison | None]:
    """The topics of all the documents, and how the raw ones, if there are any, compare with the labelled."""
    topics = find_topics(problem.rows, problem.n_classes, problem.seed)
    points, typical_length = directions(problem.rows, topics)
    # The stored model is linear, so it cannot divide by each document's own length among the topics.
    topics /= typical_length
    labelled, raw = np.split(points, [len(problem.targets)])
    return topics, DomainComparison(labelled, problem.labelled.y, raw) if raw.size else None


def _regress_on_posteriors(problem: Problem, folds: Folds, hybrid: Hybrid) -> np.ndarray:
    rows = problem.rows
    targets = np.concatenate([folds.evened_targets(), softmax(hybrid.raw_scores, hybrid.bias)])
    is_raw = np.arange(len(rows)) >= len(folds.targets)
    bias = is_raw[:, None, None] * hybrid.bias
    return rows.T @ fit_dual(lambda values: rows @ (rows.T @ values), targets, bias, _SIGMA2, _STEPS)


def _trust(problem: Problem, folds: Folds, scores: np.ndarray, baseline_scores: np.ndarray, shift: Shift) -> float:
    """The probability that EM found the classes, and not some other way of grouping the documents.

    EM follows the strongest clusters, which may be products where the labels are sentiments. The odds come
    from the held-out labels, and labels from another domain have less of a say.
    """
    enough_raw = 1 / (1 + (_FEW_RAW / len(problem.raw)) ** 2)
    if shift.of_held_out == 1:
        return enough_raw
    y, weight = folds.held_out.y, folds.even_weight
    fit = log_likelihood(fit_scales([scores], y, weight, [_SCALE]) * scores, y, weight)
    over_chance = fit + weight.sum() * np.log(problem.n_classes) - _LEAD_ON_CHANCE * (1 - shift.of_held_out)
    over_baseline = fit - log_likelihood(baseline_scores, y, weight) + _LAG_ON_ANCHOR + len(y) * shift.of_held_out
    untested = 1 - len(np.unique(y)) / problem.n_classes
    return enough_raw * float(max(expit(min(over_chance, over_baseline)), untested**2 / 2))

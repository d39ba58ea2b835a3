"""The default's EM step: naive Bayes's M-step for every fold model, then the choices that held-out labels make."""

import numpy as np

from fewlabel.classifier.auto.blend import Prior, fit_ratios
from fewlabel.classifier.auto.class_priors import estimate_log_priors
from fewlabel.classifier.auto.domain_shift import Shift
from fewlabel.classifier.auto.folds import Folds, LinearPart
from fewlabel.classifier.auto.selection_bias import chosen_by_uncertainty, error_ratio
from fewlabel.classifier.em import Halves, Hybrid
from fewlabel.classifier.problem import Problem
from fewlabel.classifier.softmax import softmax

_LABEL_WEIGHT = 2.0
# The weights of the baseline and of naive Bayes.
_HALVES = Prior(0.45, 0.3), Prior(1.1, 1.0)
_HALVES_UNDER_SHIFT = Prior(0.3, 0.3), Prior(1.4, 1.0)


class EMStep:
    """`generative` has every model's naive Bayes weights, and `halves` the weights of the baseline and of those."""

    def __init__(
        self, problem: Problem, folds: Folds, baseline: LinearPart, raw_scores: np.ndarray, shift: Shift
    ) -> None:
        self._problem, self._folds, self._shift = problem, folds, shift
        self._priors = [shift.firm(prior) for prior in (_HALVES_UNDER_SHIFT if problem.shift else _HALVES)]
        self._baseline, self._raw_baseline = baseline.weights[: problem.raw.n_columns], raw_scores
        self._held_out_baseline, self._held_out_generative = baseline.held_out, np.zeros_like(baseline.held_out)
        self._selection_bias = chosen_by_uncertainty(self._held_out_baseline, self._raw_baseline[:, 0])
        rows = problem.rows
        corpus = rows.T @ np.ones(len(rows)) + np.float32(1e-3)
        self._rarity, self._lengths = (corpus.sum() / corpus)[:, None, None], rows @ np.ones(rows.n_columns)
        self.generative, self.halves = np.zeros_like(self._baseline)[:, None], np.array([1, 0], np.float32)

    def start(self) -> Hybrid:
        no_bias = np.zeros(self._problem.n_classes, np.float32)
        return self._with_class_priors(self._raw_baseline, self._held_out_baseline, no_bias)

    def maximise(self, model: Hybrid, posteriors: np.ndarray) -> Hybrid:
        folds = self._folds
        targets = np.concatenate([_LABEL_WEIGHT * folds.targets, posteriors])
        targets[len(folds.targets) :][folds.raw_held_out] = 0
        self.generative = self._naive_bayes(targets)
        held_out = self._held_out_generative = folds.scores(self.generative)
        # Only the ratio of the halves is fitted, since calibrated scores are too soft for EM to make progress.
        # The first round's naive Bayes is too faint to judge, and gets its usual weight.
        judges = slice(None if model.beta else 0)
        parts = [self._held_out_baseline[judges], held_out[judges]]
        self.halves = fit_ratios(parts, folds.held_out.y[judges], folds.balanced_weight[judges], self._priors)
        first, second = self.halves
        raw = self._problem.raw @ (self.generative * (second / first))
        raw += self._raw_baseline
        raw *= first
        return self._with_class_priors(raw, first * self._held_out_baseline + second * held_out, model.bias)

    def _naive_bayes(self, targets: np.ndarray) -> np.ndarray:
        """Eq. 10, except that in place of ξ each class's distribution is mixed evenly with the corpus's.

        It is then divided by the corpus's, which changes no posterior and keeps the logarithms small.
        """
        ratios = self._problem.rows.T @ targets
        ratios /= np.tensordot(self._lengths, targets, 1) + 1e-20
        ratios *= self._rarity
        ratios += 1
        return np.log(ratios, out=ratios)

    def _with_class_priors(self, raw: np.ndarray, held_out: np.ndarray, old_bias: np.ndarray) -> Hybrid:
        # Naive Bayes is too sure of the raw documents that it has trained on, so others are compared if there are any.
        compared = raw[self._folds.raw_held_out] if raw.shape[1] > 1 else raw[:, 0]
        bias = estimate_log_priors(
            softmax(held_out, old_bias),
            self._folds.held_out.y,
            softmax(compared, old_bias).mean(axis=0),
            len(compared),
            self._problem.targets.sum(axis=0, dtype=np.float64),
            self._shift,
            error_ratio(held_out, raw[:, 0], old_bias) ** self._selection_bias if self._selection_bias else 1.0,
        )
        first, second = self.halves
        halves = Halves(self._folds.held_out, first * self._held_out_baseline, self._held_out_generative)
        return Hybrid(first * self._baseline, self.generative[:, -1], float(second), bias, raw, halves=halves)

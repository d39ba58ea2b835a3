"""The losses that L-BFGS minimises: each is minus an objective of the paper, and comes with its gradient."""

import numpy as np

from fewlabel.classifier.softmax import softmax_and_log_total
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.lbfgs import Objective


def total(values: np.ndarray) -> float:
    return float(values.sum(dtype=np.float64))


def gaussian_penalty(weights: np.ndarray, sigma2: float) -> float:
    return total(np.square(weights)) / (2 * sigma2)


def _cross_entropy(scores: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    """−Σ targets · log softmax(scores), and its gradient in the scores."""
    probabilities, log_totals = softmax_and_log_total(scores)
    loss = total(targets * (log_totals[:, None] - scores))
    return loss, probabilities * (targets @ np.ones((targets.shape[1], 1), np.float32)) - targets


def soft_label_loss(rows: CSRMatrix, targets: np.ndarray, sigma2: float) -> Objective:
    """Eq. 6: logistic regression on labels and posteriors alike."""

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        loss, slopes = _cross_entropy(rows @ flat.reshape(rows.n_columns, -1), targets)
        return loss + gaussian_penalty(flat, sigma2), (rows.T @ slopes).ravel() + flat / sigma2

    return objective


def jess_labelled_loss(rows: CSRMatrix, targets: np.ndarray, generative: np.ndarray, sigma2: float) -> Objective:
    """L¹ of section 3.3, given naive Bayes's scores of the rows. The last variable is β."""

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores = rows @ flat[:-1].reshape(rows.n_columns, -1) + flat[-1] * generative
        loss, slopes = _cross_entropy(scores, targets)
        gradient = np.append((rows.T @ slopes).ravel(), np.float32(total(slopes * generative)))
        return loss + gaussian_penalty(flat, sigma2), gradient + flat / sigma2

    return objective


def minimum_entropy_loss(rows: CSRMatrix, targets: np.ndarray, raw_weight: float, sigma2: float) -> Objective:
    """Logistic regression on the first rows, plus `raw_weight` times the entropy of the rest."""

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        scores, raw_scores = np.split(rows @ flat.reshape(rows.n_columns, -1), [len(targets)])
        loss, slopes = _cross_entropy(scores, targets)
        probabilities, log_totals = softmax_and_log_total(raw_scores)
        surprise = log_totals[:, None] - raw_scores
        entropy = np.einsum("dk,dk->d", probabilities, surprise)
        raw_slopes = raw_weight * probabilities * (surprise - entropy[:, None])
        gradient = (rows.T @ np.concatenate([slopes, raw_slopes])).ravel() + flat / sigma2
        return loss + raw_weight * total(entropy) + gaussian_penalty(flat, sigma2), gradient

    return objective

"""Scores of a ranking: precision against coverage for a model that may abstain, and average precision."""

import numpy as np


def precision_coverage(confidence: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A row for each distinct confidence, highest first: that threshold, its coverage and its precision.

    Coverage is the share of the items that reach the threshold, and precision the share of those that are right.
    """
    order = np.argsort(-confidence, kind="stable")
    ends = np.flatnonzero(np.diff(confidence[order], append=-np.inf))
    return np.column_stack(
        [confidence[order][ends], (ends + 1) / len(order), np.cumsum(right[order])[ends] / (ends + 1)]
    )


def at_tenths(curve: np.ndarray) -> np.ndarray:
    """The rows of `precision_coverage` that first reach each tenth of coverage."""
    return curve[np.unique(np.searchsorted(curve[:, 1], np.arange(1, 11) / 10 - 1e-9))]


def average_precision(scores: np.ndarray, is_positive: np.ndarray) -> float:
    """The mean precision at each positive item, going down the ranking. By chance it is the share of positives."""
    _, coverage, precision = precision_coverage(scores, is_positive).T
    return float(np.diff(coverage * precision, prepend=0) @ precision / max(is_positive.mean(), 1e-300))

"""Slow and obviously right: the chain by enumeration, and gradients by finite differences."""

import itertools

import numpy as np
from scipy.special import logsumexp


def enumerate_paths(scores, transitions):
    """Every path of a (tokens, L) matrix under (L + 2, L) moves, with its probability; and log Z."""
    scores, transitions = np.asarray(scores, np.float64), np.asarray(transitions, np.float64)
    n_tokens, n_labels = scores.shape
    paths = np.array(list(itertools.product(range(n_labels), repeat=n_tokens)))
    totals = scores[np.arange(n_tokens), paths].sum(axis=1) + transitions[paths[:, :-1], paths[:, 1:]].sum(axis=1)
    totals += transitions[n_labels, paths[:, 0]] + transitions[n_labels + 1, paths[:, -1]]
    log_z = logsumexp(totals)
    return paths, np.exp(totals - log_z), log_z


def log_space_forward(scores, transitions):
    """log Z and the best path's score, for chains too long to enumerate."""
    n_labels = scores.shape[1]
    summed = best = np.float64(scores[0]) + transitions[n_labels]
    for row in scores[1:]:
        summed = np.logaddexp.reduce(summed[:, None] + transitions[:n_labels], axis=0) + row
        best = (best[:, None] + transitions[:n_labels]).max(axis=0) + row
    return logsumexp(summed + transitions[-1]), (best + transitions[-1]).max()


def slope(function, point, direction, step):
    return (function(point + step * direction) - function(point - step * direction)) / (2 * step)

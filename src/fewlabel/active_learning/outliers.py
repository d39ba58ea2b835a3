"""Outlier detection: texts that are far longer than the rest, mostly symbols, gibberish, or in another language.

The pool itself is the standard, so no list of words or languages is needed.
"""

import numpy as np

from fewlabel.kernels.words import KIND, MARK
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.ragged import starts_of
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.term_counts import count_all
from fewlabel.text.terms import batches

# A text is too long at this many times the median length, but never under this many characters.
_MAX_LENGTH_RATIO, _SAFE_LENGTH = 10, 1000
_VOCABULARY_SIZES = (1, 10, 30, 100, 1000)
_N_ROUNDS, _OUTLIERS_SHARE, _RICH_SHARE = 3, 0.3, 0.15
# A text is an outlier if its rate is under this share of the median, and the log-likelihood ratio is above this.
_LOW_SHARE, _MIN_LOG_RATIO = 0.4, 4.0


def find_outliers(texts: list[str]) -> np.ndarray:
    if not texts:
        return np.zeros(0, bool)
    lengths = np.diff(starts_of(texts))
    counts = count_all(texts, 1)[0]
    n_terms = counts @ np.ones(counts.n_columns)
    is_shared = np.bincount(counts.columns, minlength=counts.n_columns) > 1
    return (
        (lengths > max(_MAX_LENGTH_RATIO * np.median(lengths), _SAFE_LENGTH))
        | _too_few(np.concatenate([_n_letters(run) for run in batches(texts)]), lengths)
        | _too_few(counts @ is_shared, n_terms)
        | _in_another_language(counts, n_terms)
    )


def _n_letters(texts: list[str]) -> np.ndarray:
    is_letter = character_table()[:, KIND].take(code_points("".join(texts)), mode="clip") > MARK
    return np.add.reduceat(is_letter, starts_of(texts)[:-1], dtype=np.int64)


def _in_another_language(counts: CSRMatrix, n_terms: np.ndarray) -> np.ndarray:
    """Find the texts that have few of the main language's commonest words, and also few of its wider vocabulary.

    A text on another topic would still use the wider vocabulary.

    A second language has common words too. So each round counts only the texts that are richest in the last round's
    words, which leaves fewer texts of that language.
    """
    typical, too_few = np.ones(len(counts), bool), []
    for n_words in _VOCABULARY_SIZES:
        frequencies = _frequencies(counts, typical)
        is_common = np.zeros(counts.n_columns)
        is_common[np.argsort(-frequencies, kind="stable")[:n_words]] = 1
        # Without the second factor, a text in a small pool would vouch for itself.
        found = counts @ (is_common * (frequencies > 1))
        too_few.append(_too_few(found, n_terms))
        shares = found / np.maximum(n_terms, 1)
        typical = (shares >= np.median(shares)) & (shares > 0)
    return _with_similar(counts, n_terms, too_few[-2] & too_few[-1])


def _with_similar(counts: CSRMatrix, n_terms: np.ndarray, is_outlier: np.ndarray) -> np.ndarray:
    """Add the texts that are rich in words used mostly by outliers, such as short lines in the outliers' language."""
    everywhere = _frequencies(counts, np.ones(len(counts), bool))
    for _ in range(_N_ROUNDS):
        is_theirs = _frequencies(counts, is_outlier) > 1 + _OUTLIERS_SHARE * everywhere
        is_outlier = is_outlier | (counts @ is_theirs > _RICH_SHARE * n_terms + 1)
    return is_outlier


def _frequencies(counts: CSRMatrix, chosen: np.ndarray) -> np.ndarray:
    """Document frequencies: how many of the chosen texts have each term."""
    return np.bincount(counts.columns[chosen.repeat(np.diff(counts.starts))], minlength=counts.n_columns)


def _too_few(found: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Find where the rate is far below the median text's, by a binomial likelihood-ratio test."""
    rates = np.clip(found / np.maximum(totals, 1), 1e-6, 0.95)
    usual = np.median(rates)
    divergence = rates * np.log(rates / usual) + (1 - rates) * np.log((1 - rates) / (1 - usual))
    return (rates < _LOW_SHARE * usual) & (totals * divergence > _MIN_LOG_RATIO)

"""Which texts are unlike the rest of a pool: far longer, mostly symbols, gibberish, or in another language.

The pool itself is the standard, so no list of words or languages is needed.
"""

import numpy as np

from fewlabel.kernels.words import KIND, MARK
from fewlabel.numerics.csr import CSRMatrix
from fewlabel.numerics.ragged import starts_of
from fewlabel.text.characters import character_table, code_points
from fewlabel.text.term_counts import count_all
from fewlabel.text.terms import batches

_HUGE, _NEVER_HUGE = 10, 1000  # times the median length; characters
_VOCABULARY_SIZES = (1, 10, 30, 100, 1000)
_SPREADS, _THEIR_SHARE, _RICH = 3, 0.3, 0.15
# A text is odd if it has under this share of the usual rate, and chance would give that once in e^4 times.
_LOW, _EVIDENCE = 0.4, 4.0


def find_outliers(texts: list[str]) -> np.ndarray:
    if not texts:
        return np.zeros(0, bool)
    lengths = np.diff(starts_of(texts))
    counts = count_all(texts, 1)[0]
    n_terms = counts @ np.ones(counts.n_columns)
    is_shared = np.bincount(counts.columns, minlength=counts.n_columns) > 1
    return (
        (lengths > max(_HUGE * np.median(lengths), _NEVER_HUGE))
        | _too_few(np.concatenate([_n_letters(run) for run in batches(texts)]), lengths)
        | _too_few(counts @ is_shared, n_terms)
        | _in_another_language(counts, n_terms)
    )


def _n_letters(texts: list[str]) -> np.ndarray:
    is_letter = character_table()[:, KIND].take(code_points("".join(texts)), mode="clip") > MARK
    return np.add.reduceat(is_letter, starts_of(texts)[:-1], dtype=np.int64)


def _in_another_language(counts: CSRMatrix, n_terms: np.ndarray) -> np.ndarray:
    """Few of the main language's commonest words, and few of its wider vocabulary, which another topic would use.

    A second language has common words too. So each round counts only the texts that are richest in the last
    round's words, which leaves fewer of those.
    """
    typical, too_few = np.ones(len(counts), bool), []
    for n_words in _VOCABULARY_SIZES:
        frequencies = _frequencies(counts, typical)
        is_common = np.zeros(counts.n_columns)
        is_common[np.argsort(-frequencies, kind="stable")[:n_words]] = 1
        found = counts @ (is_common * (frequencies > 1))  # or in a small pool a text would vouch for itself
        too_few.append(_too_few(found, n_terms))
        shares = found / np.maximum(n_terms, 1)
        typical = (shares >= np.median(shares)) & (shares > 0)
    return _with_their_like(counts, n_terms, too_few[-2] & too_few[-1])


def _with_their_like(counts: CSRMatrix, n_terms: np.ndarray, is_outlier: np.ndarray) -> np.ndarray:
    """Adds the texts that are rich in words used mostly by the odd ones, such as short lines of their language."""
    everywhere = _frequencies(counts, np.ones(len(counts), bool))
    for _ in range(_SPREADS):
        is_theirs = _frequencies(counts, is_outlier) > 1 + _THEIR_SHARE * everywhere
        is_outlier = is_outlier | (counts @ is_theirs > _RICH * n_terms + 1)
    return is_outlier


def _frequencies(counts: CSRMatrix, chosen: np.ndarray) -> np.ndarray:
    """How many of the chosen texts have each term."""
    return np.bincount(counts.columns[chosen.repeat(np.diff(counts.starts))], minlength=counts.n_columns)


def _too_few(found: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Where the rate is far below the median text's, by a likelihood-ratio test."""
    rates = np.clip(found / np.maximum(totals, 1), 1e-6, 0.95)
    usual = np.median(rates)
    divergence = rates * np.log(rates / usual) + (1 - rates) * np.log((1 - rates) / (1 - usual))
    return (rates < _LOW * usual) & (totals * divergence > _EVIDENCE)

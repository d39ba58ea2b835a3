"""Weights for character n-grams that imitate those of whole words, so that a misspelt word counts as the right one."""

import numpy as np

from fewlabel.classifier.problem import Problem, TermBlocks
from fewlabel.classifier.weighting import document_frequencies

_STEPS = 5


def spell_out(weights: np.ndarray, problem: Problem, blocks: TermBlocks) -> None:
    """Change the n-grams' weights, which are the last rows and serve only tokens that the model does not know.

    This is a few steps of least squares by the simultaneous algebraic reconstruction technique (SART). Common words
    count for more, since theirs are the likely misspellings.
    """
    by_ngram, labelled = weights[problem.raw.n_columns :], problem.labelled.rows
    if problem.has_long_texts():
        by_ngram[:] = 0  # unknown tokens would add too little for the time that they take
        return
    spelling = blocks.spelling[: blocks.n_words]
    importance = np.sqrt(document_frequencies(labelled) + document_frequencies(problem.raw))[: blocks.n_words]
    row_factor = (importance / (spelling @ np.ones(spelling.n_columns) + 1e-6)).astype(np.float32)[:, None]
    column_sums = (spelling.T @ importance + 1e-6)[:, None]
    for _ in range(_STEPS):
        by_ngram += spelling.T @ (row_factor * (weights[: blocks.n_words] - spelling @ by_ngram)) / column_sums

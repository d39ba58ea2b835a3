"""Feature weighting: TF-IDF with pivoted length normalisation for counts, and standardisation for other matrices."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel.kernels.terms import weigh
from fewlabel.numerics.csr import CSRMatrix

# What a count of 0, 1, 2 and so on becomes. Larger counts take the last entry.
DAMPING = {
    "none": np.empty(0, np.float32),
    "binary": np.array([0, 1], np.float32),
    "log": np.concatenate([[0], 1 + np.log(np.arange(1, 4096))]).astype(np.float32),
}
NO_COLUMN = 2**31
_LONG = 75  # different tokens in a text, on average
_PIVOT_TOKENS = 2  # every text is measured as if it had this many more unknown tokens


@dataclass(frozen=True)
class Weighting:
    """Each value is damped and multiplied by its column's `scale`; rows then get unit length in `norm`.

    Naive Bayes cannot take negative values. So where a `centre` is given, each column is first split in two:
    how far it lies above the centre, and how far below. A column of ones follows, for a class
    that lies at the centre.

    If a column counts `unknown` tokens, only they and the columns before it make up a row's length, together with
    `pivot`. A text with few known words then gets a short row, and so a low confidence.
    """

    damping: str
    scale: np.ndarray
    norm: int
    centre: np.ndarray | None = None
    unknown: int = NO_COLUMN
    pivot: float = 0.0

    def __call__(self, rows: CSRMatrix) -> CSRMatrix:
        if self.centre is not None:
            rows = CSRMatrix.of(_split(rows.to_scipy(), self.centre), rows.n_jobs)
        self.write(rows, values := np.empty_like(rows.values))
        return dataclasses.replace(rows, values=values)

    def write(self, rows: CSRMatrix, out: np.ndarray) -> None:
        """The weighted values of rows that need no splitting. `out` may be their own."""
        damped = DAMPING[self.damping]
        weigh(rows.starts, rows.columns, rows.values, damped, self.scale, self.norm, self.unknown, self.pivot, out)


def _split(matrix: Any, centre: np.ndarray) -> Any:
    from scipy import sparse

    if centre.any():
        matrix = sparse.csr_array(matrix.toarray() - centre)
    return sparse.hstack([matrix.maximum(0), (-matrix).maximum(0), np.ones((matrix.shape[0], 1))], format="csr")


def document_frequencies(rows: CSRMatrix) -> np.ndarray:
    return np.bincount(rows.columns, minlength=rows.n_columns)


def are_long(rows: CSRMatrix, is_token: np.ndarray) -> bool:
    """Whether these texts have so many different tokens that no single one matters much."""
    return int(is_token[rows.columns].sum()) > _LONG * len(rows)


def idf(frequencies: np.ndarray, n_documents: int) -> np.ndarray:
    return (1 + np.log((1 + n_documents) / (1 + frequencies))).astype(np.float32)


def tf_idf(counts: CSRMatrix, binary: bool) -> Weighting:
    return Weighting("binary" if binary else "log", idf(document_frequencies(counts), len(counts)), norm=2)


def pivoted(scale: np.ndarray, unknown: int, binary: bool) -> Weighting:
    """TF-IDF for texts, given each term's idf and the column that counts unknown tokens."""
    return Weighting("binary" if binary else "log", scale, 2, None, unknown, float(scale[unknown]) * _PIVOT_TOKENS**0.5)


def unscaled(rows: CSRMatrix, damping: str, norm: int) -> Weighting:
    if (rows.values < 0).any():
        scale = np.append(np.ones(2 * rows.n_columns), 0).astype(np.float32)
        return Weighting(damping, scale, norm, np.zeros(rows.n_columns))
    return Weighting(damping, np.ones(rows.n_columns, np.float32), norm)


def suited_to(rows: CSRMatrix, binary: bool) -> Weighting:
    """A weighting for a matrix of unknown origin.

    A matrix that is mostly zeros describes terms: whole numbers are counts, and anything else has been
    weighted already. Any other holds measurements or embeddings, whose columns are standardised.
    """
    n = rows.n_columns
    if binary or 2 * len(rows.values) <= len(rows) * n:
        if binary or not ((rows.values < 0) | (rows.values % 1 > 0)).any():
            return tf_idf(rows, binary)
        return unscaled(rows, "none", norm=2)
    dense = rows.to_scipy().toarray().astype(np.float64)
    spread = dense.std(axis=0) * np.sqrt(n)
    scale = np.divide(1, spread, out=np.zeros(n), where=spread > 1e-30)
    return Weighting("none", np.concatenate([scale, scale, [0.5]]).astype(np.float32), 0, dense.mean(axis=0))

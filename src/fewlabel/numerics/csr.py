"""Sparse matrices in CSR form, and their threaded products with dense matrices."""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from fewlabel.kernels import lanes
from fewlabel.kernels.sparse import multiply
from fewlabel.numerics.ragged import cut_evenly
from fewlabel.numerics.threads import ordered_map

_MULTIPLICATIONS_PER_TASK = 1 << 24


@dataclass(frozen=True)
class CSRMatrix:
    """A float32 matrix in compressed sparse rows. Predicting needs only this, and so does not import SciPy."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_columns: int
    n_jobs: int | None = 1

    @classmethod
    def of(cls, matrix: Any, n_jobs: int | None = 1) -> "CSRMatrix":
        """Wrap a SciPy CSR matrix."""
        return cls(
            np.require(matrix.indptr, np.int64, ["C", "W"]),
            np.require(matrix.indices, np.int32, ["C", "W"]),
            np.require(matrix.data, np.float32, ["C", "W"]),
            matrix.shape[1],
            n_jobs,
        )

    def to_scipy(self) -> Any:
        """A SciPy matrix that shares this one's memory."""
        from scipy.sparse import csr_array

        starts = self.starts.astype(np.int32 if len(self.values) < 2**31 else np.int64)
        return csr_array((self.values, self.columns, starts), shape=(len(self), self.n_columns))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, chosen: np.ndarray | slice) -> "CSRMatrix":
        return CSRMatrix.of(self.to_scipy()[chosen], self.n_jobs)

    def with_columns(self, chosen: np.ndarray | slice) -> "CSRMatrix":
        return CSRMatrix.of(self.to_scipy()[:, chosen], self.n_jobs)

    def without_empty_columns(self) -> tuple["CSRMatrix", np.ndarray]:
        """Return the matrix without its empty columns, and the indices of those kept. Column 0 is always kept."""
        used = np.union1d(self.columns, [0])
        return self.with_columns(used), used

    @functools.cached_property
    def T(self) -> "CSRMatrix":
        return CSRMatrix.of(self.to_scipy().T.tocsr(), self.n_jobs)

    def __matmul__(self, dense: np.ndarray) -> np.ndarray:
        """The product along the first axis of `dense`. Each row is summed whole by one thread."""
        if len(dense) != self.n_columns:
            raise ValueError(f"Cannot multiply {self.n_columns} columns by {len(dense)} rows.")
        width = int(np.prod(dense.shape[1:]))
        factor = np.require(dense, np.float32, ["C", "W"]).reshape(len(dense), width)
        factor = lanes.pad(factor) if width < lanes.LANES else factor
        out = lanes.matrix(len(self), factor.shape[1], np.empty)

        def fill(run: tuple[int, int]) -> None:
            first, last = run
            multiply(self.starts[first : last + 1], self.columns, self.values, factor, out[first:last])

        runs = cut_evenly(self.starts, _MULTIPLICATIONS_PER_TASK // max(factor.shape[1], 1))
        list(ordered_map(fill, runs, self.n_jobs))
        return np.ascontiguousarray(out[:, :width]).reshape(len(self), *dense.shape[1:])


def stacked(*parts: CSRMatrix) -> CSRMatrix:
    """Stack the parts' rows, in order."""
    lengths = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
    return CSRMatrix(
        np.cumsum(lengths),
        np.concatenate([part.columns for part in parts]),
        np.concatenate([part.values for part in parts]),
        parts[0].n_columns,
        parts[0].n_jobs,
    )

"""Sparse matrices for kernels, in which a full row runs at dense speed."""

from typing import Any, NamedTuple

import numpy as np

from counterplay_engine.kernel import Floats, Indices, kernel


class Rows(NamedTuple):
    """Compressed sparse rows. A row that holds every column is dense, and its `column` part is never read."""

    start: Indices  # (rows + 1,)
    column: Indices
    value: Floats

    @classmethod
    def dense(cls, matrix: Floats) -> "Rows":
        start = np.arange(0, matrix.size + 1, matrix.shape[1], dtype=np.uint32)
        return cls(start, np.empty(0, np.uint32), matrix.ravel())

    @classmethod
    def of(cls, matrix: Floats) -> "Rows":
        """Dense or sparse, as suits the matrix."""
        rows, columns = np.nonzero(matrix)
        if 3 * rows.size > matrix.size:
            return cls.dense(matrix)
        start = np.searchsorted(rows, np.arange(len(matrix) + 1))
        return cls(start.astype(np.uint32), columns.astype(np.uint32), matrix[rows, columns])

    @classmethod
    def of_scipy(cls, matrix: Any) -> "Rows":
        compressed = matrix.tocsr()
        compressed.eliminate_zeros()
        compressed.sort_indices()  # a full row is read as dense
        return cls(compressed.indptr.astype(np.uint32), compressed.indices.astype(np.uint32), compressed.data)

    def to_scipy(self, width: int) -> Any:
        from scipy import sparse

        if self.column.size < self.value.size:
            return sparse.csr_array(self.value.reshape(-1, width))
        indices = self.column.astype(np.int32), self.start.astype(np.int32)
        return sparse.csr_array((self.value, *indices), shape=(self.start.size - 1, width))


@kernel
def dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@kernel
def multiply(rows: Rows, vector: Floats, out: Floats) -> None:
    """Set `out` to the product of the first `out.size` rows with `vector`."""
    start, column, value = rows
    for r in range(out.size):
        first, last = start[r], start[r + 1]
        total = 0.0
        if last - first == vector.size:
            total = dot(vector, value[first:last])
        else:
            for e in range(first, last):
                total += value[e] * vector[column[e]]
        out[r] = total


@kernel
def combine(rows: Rows, weights: Floats, out: Floats) -> None:
    """Set `out` to the weighted sum of the first `weights.size` rows."""
    start, column, value = rows
    out[:] = 0.0
    for r in range(weights.size):
        weight = weights[r]
        if weight == 0.0:
            continue
        first, last = start[r], start[r + 1]
        if last - first == out.size:
            row = value[first:last]
            for c in range(out.size):
                out[c] += weight * row[c]
        else:
            for e in range(first, last):
                out[column[e]] += weight * value[e]


class RowStack:
    """A growing list of vectors of one width, each stored sparse or dense as suits it."""

    def __init__(self, width: int) -> None:
        self.width = width
        self._start = [0]
        self._column = np.empty(width, np.uint32)
        self._value = np.empty(width)

    def __len__(self) -> int:
        return len(self._start) - 1

    @property
    def rows(self) -> Rows:
        end = self._start[-1]
        return Rows(np.array(self._start, np.uint32), self._column[:end], self._value[:end])

    def push(self, vector: Floats) -> None:
        columns = np.flatnonzero(vector != 0)
        if 4 * columns.size > self.width:
            columns = np.arange(self.width)
        first = self._start[-1]
        last = first + columns.size
        if last > self._value.size:
            # The spare room is left untouched, so that it takes no memory until it is used.
            column, value = np.empty(2 * last, np.uint32), np.empty(2 * last)
            column[:first], value[:first] = self._column[:first], self._value[:first]
            self._column, self._value = column, value
        self._column[first:last] = columns
        self._value[first:last] = vector[columns]
        self._start.append(last)

    def replace(self, start: Indices, column: Indices, value: Floats) -> None:
        self._start, self._column, self._value = start.tolist(), column, value

    def pop(self) -> None:
        self._start.pop()

    def __getitem__(self, index: int) -> Floats:
        entries = slice(self._start[index], self._start[index + 1])
        vector = np.zeros(self.width)
        vector[self._column[entries]] = self._value[entries]
        return vector

    def times(self, vector: Floats) -> Floats:
        out = np.empty(len(self))
        multiply(self.rows, vector, out)
        return out

    def mix(self, weights: Floats) -> Floats:
        out = np.empty(self.width)
        combine(self.rows, weights, out)
        return out

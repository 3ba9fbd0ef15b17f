"""Adjacency and similarity matrices: sparse, dense, or in a table with names around them."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._errors import InputError
from ._frames import Frame
from ._ids import IdColumn, text_of

# An array with a row for each edge has no more columns than this.
_WIDEST_ROWS = 4


@dataclass
class Matrix:
    """The entries that are not 0, as compressed rows."""

    ids: list[IdColumn]
    """Those of the rows, and of the columns."""
    offsets: NDArray[np.int64]
    columns: NDArray[np.int64]
    values: NDArray[np.float64]
    is_triangle: bool = False

    def __post_init__(self) -> None:
        self.offsets = np.require(self.offsets, np.int64, ["C", "ALIGNED"])
        self.columns = np.require(self.columns, np.int64, ["C", "ALIGNED"])
        self.values = np.require(self.values, np.float64, ["C", "ALIGNED"])

    @property
    def native_ids(self) -> list[_native._Column]:
        return [ids.native() for ids in self.ids]


def _numbered(shape: tuple[int, ...]) -> list[IdColumn]:
    return [IdColumn(np.arange(size)) for size in shape]


def array_matrix(data: Any, format: str | None) -> Matrix | None:
    """A sparse matrix, or an array that cannot be a list of edges."""
    sparse = sys.modules.get("scipy.sparse")
    if sparse is not None and sparse.issparse(data):
        return _from_sparse(data)
    if isinstance(data, np.ndarray) and data.ndim == 2 and data.dtype.kind in "biuf":
        height, width = data.shape
        if format == "matrix" or height == width > _WIDEST_ROWS:
            return _from_dense(np.asarray(data), _numbered(data.shape))
    return None


def _from_sparse(matrix: Any) -> Matrix:
    if matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise InputError("a sparse matrix must have two axes, and real numbers")
    matrix = matrix.tocsr()
    if not (matrix.has_canonical_format and matrix.data.all()):
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    return Matrix(_numbered(matrix.shape), matrix.indptr, matrix.indices, matrix.data)


def _from_dense(values: NDArray[Any], ids: list[IdColumn]) -> Matrix:
    """NaN is an empty cell."""
    is_filled = ~np.isnan(values)
    rows, columns = np.nonzero(is_filled & (values != 0))
    offsets = np.searchsorted(rows, np.arange(len(values) + 1))
    is_triangle = not (np.triu(is_filled, 1).any() and np.tril(is_filled, -1).any())
    return Matrix(ids, offsets, columns, values[rows, columns], is_triangle)


def frame_matrix(frame: Frame, sample: list[list[str]], request: _native.Request) -> Matrix | None:
    """The matrix in `frame`, if the library takes its `sample` for the start of one."""
    if not sample or len(frame.index) > 1:
        return None
    places = frame.index + [at for at in range(len(frame.columns)) if at not in frame.index]
    rows = [[row[at] for at in places] for row in sample]
    names = frame.names if frame.names != list(range(len(places))) else None
    if names:
        corner = ["" if at in frame.index else text_of(names[at]) for at in places]
        rows.insert(0, corner)
    height = len(frame.columns[0])
    has_row_names = request.row_names(rows, height + bool(names))
    if has_row_names is None:
        return None
    first = int(has_row_names or bool(frame.index))
    row_names = frame.ids(places[0]).array().tolist() if first else None
    column_names = [names[at] for at in places[first:]] if names else None
    values = np.column_stack([frame.numbers(at) for at in places[first:]])
    # These are a cross-table's margins.
    if row_names and column_names and row_names[-1] == column_names[-1] in ("All", "Total"):
        values, row_names, column_names = values[:-1, :-1], row_names[:-1], column_names[:-1]
    if values.shape[0] == values.shape[1]:
        row_names, column_names = row_names or column_names, column_names or row_names
    sides = zip((row_names, column_names), _numbered(values.shape), strict=True)
    return _from_dense(values, [IdColumn.of(own) if own else numbers for own, numbers in sides])

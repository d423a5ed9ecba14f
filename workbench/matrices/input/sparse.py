"""Partial matrices too large to hold whole: SciPy's sparse matrices, and bands stored by diagonals."""

from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import sequence_of, staircase
from workbench.errors import InputError
from workbench.matrices.blocks import compact
from workbench.matrices.input.entries import MAX_ROWS, Mode
from workbench.matrices.input.partial import Chordal, allowed_asymmetry, asymmetries
from workbench.matrices.input.refusals import (
    refuse_asymmetry,
    refuse_infinite,
    require_chordal,
    require_variances,
)

MAX_FACTORED_ROWS = 10_000_000
MAX_FACTORED_ENTRIES = 400_000_000


def to_dense(matrix: Any) -> Matrix:
    """The stored entries of a sparse matrix, and NaN elsewhere."""
    if max(matrix.shape) > MAX_ROWS:
        raise InputError(f"the matrix has more than {MAX_ROWS} rows; use factor_completion")
    stored, dense = _stored(matrix).tocoo(), np.full(matrix.shape, np.nan)
    dense[stored.row, stored.col] = stored.data
    return dense


def from_sparse(matrix: Any, mode: Mode) -> Chordal:
    """A checked partial matrix whose known entries are the stored ones."""
    _check_size(matrix.shape[0], matrix.nnz)
    stored, size = _stored(matrix), matrix.shape[0]
    values = stored.data
    # Places in `values` are mirrored instead of the values, since sparse arithmetic would drop known zeros.
    places = type(stored)(
        (np.arange(1, stored.nnz + 1, dtype=np.int32), stored.indices, stored.indptr), stored.shape
    )
    require_variances(places.diagonal() > 0)
    variances, mirror = values[places.diagonal() - 1], places.T.tocsr()
    if np.isinf(values).any():
        refuse_infinite(*(index[np.isinf(values).argmax()] for index in places.tocoo().coords))
    both = places.maximum(mirror)
    if both.nnz < 2 * places.nnz - size:
        other = places.minimum(mirror).tocoo()
        one, two = values[other.data - 1], values[both.multiply(other.astype(bool)).tocoo().data - 1]
        for k in np.flatnonzero(
            asymmetries(one, two, variances, other.row, other.col) > allowed_asymmetry(values, mode)
        )[:1]:
            refuse_asymmetry(other.row[k], other.col[k], one[k], two[k])
    starts, columns, values = both.indptr, both.indices, values[both.data - 1]
    structure = sequence_of(
        columns[starts[:-1]], both.nnz, lambda row: columns[starts[row] : starts[row + 1]]
    )
    cliques = require_chordal(structure, "the factored form")
    positions = cliques.positions

    def entries(down: Indices, across: Indices) -> Matrix:
        rows = cliques.order[down]
        counts = starts[rows + 1] - starts[rows]
        taken = np.repeat(starts[rows] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        found = positions[columns[taken]]
        if isinstance(span := compact(across), slice):
            where = found - span.start
            where[(where < 0) | (where >= len(across))] = len(across)
        else:
            order = np.argsort(across)
            where = order[np.minimum(np.searchsorted(across, found, sorter=order), len(across) - 1)]
            where[across[where] != found] = len(across)
        block = np.full((len(rows), len(across) + 1), np.nan)  # the last column takes what was not asked for
        block[np.repeat(np.arange(len(rows)), counts), where] = values[taken]
        return block[:, :-1]

    return Chordal(cliques, entries, variances[cliques.order])


def from_diagonals(diagonals: Matrix) -> Chordal:
    """A checked band in LAPACK's lower form."""
    if diagonals.ndim != 2 or not 0 < len(diagonals) <= diagonals.shape[1]:
        raise InputError(
            f"a band is one row for each diagonal, no more than its columns, not shape {diagonals.shape}"
        )
    count, size = diagonals.shape
    _check_size(size, diagonals.size)
    # Row j holds the entries from (j, j) downwards, and one NaN that stands for all those beyond the band.
    lower = np.full((size, count + 1), np.nan)
    lower[:, :count] = diagonals.T
    require_variances(~np.isnan(lower[:, 0]))
    for lag in range(count):
        for column in np.flatnonzero(~np.isfinite(diagonals[lag, : size - lag]))[:1]:
            raise InputError(f"entry ({column + lag}, {column}) of the band is unknown or infinite")

    def entries(down: Indices, across: Indices) -> Matrix:
        lags = np.minimum(np.abs(down[:, None] - across), count)
        return lower.take(np.minimum(down[:, None], across) * (count + 1) + lags)

    return Chordal(staircase(np.maximum(np.arange(size) - count + 1, 0)), entries, lower[:, 0])


def _check_size(rows: int, entries: int) -> None:
    if rows > MAX_FACTORED_ROWS or entries > MAX_FACTORED_ENTRIES:
        raise InputError(
            f"the factored form is limited to {MAX_FACTORED_ROWS} rows and {MAX_FACTORED_ENTRIES} entries"
        )


def _stored(matrix: Any) -> Any:
    """The stored entries in compressed rows: zeros are kept, since they are known, and NaN is dropped."""
    from scipy import sparse

    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise InputError(f"the matrix must be square and not empty, but has shape {matrix.shape}")
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"entries must be real numbers, not of type {matrix.dtype}")
    if matrix.format == "dia":  # whose conversion drops zeros, so it is given their places to convert
        places = np.arange(1, matrix.data.size + 1).reshape(matrix.data.shape)
        stored = sparse.dia_array((places, matrix.offsets), shape=matrix.shape).tocsr()
        stored.data = matrix.data.ravel()[stored.data - 1].astype(float)
    else:
        stored = sparse.csr_array(matrix, dtype=float, copy=True)
    stored.sum_duplicates()
    if np.isnan(stored.data).any():
        listed, keep = stored.tocoo(), ~np.isnan(stored.data)
        stored = sparse.csr_array(
            (listed.data[keep], (listed.row[keep], listed.col[keep])), shape=matrix.shape
        )
    return stored

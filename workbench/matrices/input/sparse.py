"""Partial matrices too large to hold whole: SciPy's sparse matrices, and bands stored by diagonals."""

from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import sequence_of, staircase
from workbench.errors import InputError
from workbench.matrices.blocks import compact
from workbench.matrices.input.containers import known_entries
from workbench.matrices.input.entries import Mode
from workbench.matrices.input.partial import NEGLIGIBLE_ASYMMETRY, Chordal, allowed_asymmetry, asymmetries
from workbench.matrices.input.refusals import (
    refuse_asymmetry,
    refuse_infinite,
    require_chordal,
    require_variances,
)
from workbench.matrices.notes import warn

MAX_FACTORED_ROWS = 10_000_000
MAX_FACTORED_ENTRIES = 400_000_000


def from_sparse(matrix: Any, mode: Mode) -> Chordal:
    """A checked partial matrix whose known entries are the stored ones."""
    _check_size(matrix.shape[0], matrix.nnz)
    symmetric = _mirrored(known_entries(matrix), mode)
    starts, columns, values = symmetric.indptr, symmetric.indices, symmetric.data
    structure = sequence_of(
        columns[starts[:-1]], symmetric.nnz, lambda row: columns[starts[row] : starts[row + 1]]
    )
    cliques = require_chordal(structure, "the factored form")
    positions = cliques.positions

    def entries(down: Indices, across: Indices) -> Matrix:
        rows = cliques.order[down]
        counts = starts[rows + 1] - starts[rows]
        stored = np.repeat(starts[rows] - counts.cumsum() + counts, counts) + np.arange(counts.sum())
        block = np.full((len(rows), len(across) + 1), np.nan)  # the last column takes what was not asked for
        block[np.repeat(np.arange(len(rows)), counts), _places_in(across, positions[columns[stored]])] = (
            values[stored]
        )
        return block[:, :-1]

    return Chordal(cliques, entries, symmetric.diagonal()[cliques.order])


def _mirrored(stored: Any, mode: Mode) -> Any:
    """Check the entries as `partial.checked_form` does, and store each in both triangles."""
    values = stored.data
    # Places in `values`, from 1, are mirrored instead of the values, since sparse arithmetic drops known zeros.
    numbers = np.arange(1, stored.nnz + 1, dtype=np.int32)
    places = type(stored)((numbers, stored.indices, stored.indptr), stored.shape)
    require_variances(places.diagonal() > 0)
    if np.isinf(values).any():
        refuse_infinite(*(index[np.isinf(values).argmax()] for index in places.tocoo().coords))
    mirror = places.T.tocsr()
    later = places.maximum(mirror)
    if later.nnz < 2 * places.nnz - stored.shape[0]:  # some entry off the diagonal is given twice
        earlier = places.minimum(mirror).tocoo()
        upper, lower = values[earlier.data - 1], values[later.multiply(earlier.astype(bool)).tocoo().data - 1]
        sizes = asymmetries(upper, lower, stored.diagonal(), earlier.row, earlier.col)
        k = sizes.argmax()
        if sizes[k] > NEGLIGIBLE_ASYMMETRY:
            if sizes[k] > allowed_asymmetry(values, mode):
                refuse_asymmetry(earlier.row[k], earlier.col[k], upper[k], lower[k])
            warn(
                [
                    f"the triangles differ by up to {sizes[k]:.1e} in units of correlation; the lower one was used"
                ]
            )
    return type(stored)((values[later.data - 1], later.indices, later.indptr), stored.shape)


def _places_in(wanted: Indices, found: Indices) -> Indices:
    """The place of each of `found` in `wanted`, or `len(wanted)` if it is not there."""
    if isinstance(span := compact(wanted), slice):
        places = found - span.start
        places[(places < 0) | (places >= len(wanted))] = len(wanted)
    else:
        order = np.argsort(wanted)
        places = order[np.minimum(np.searchsorted(wanted, found, sorter=order), len(wanted) - 1)]
        places[wanted[places] != found] = len(wanted)
    return places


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

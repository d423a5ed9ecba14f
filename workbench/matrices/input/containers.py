"""Lists, masked arrays, data frames and sparse matrices, as plain arrays with NaN or None for unknown."""

from typing import Any

import numpy as np

from workbench.arithmetic.protocol import Matrix
from workbench.errors import InputError
from workbench.matrices.blocks import listed
from workbench.matrices.input.refusals import require_square
from workbench.matrices.notes import warn

MAX_ROWS = 20_000


def as_array(values: Any) -> Matrix:
    """An array of floats or integers is passed on as it is. Lists keep their Python objects."""
    if hasattr(values, "tocoo"):
        return _dense(values)
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    if isinstance(values, np.ndarray):
        if values.dtype.kind not in "fiuOU":
            raise InputError(f"entries must be real numbers, not of type {values.dtype}")
        if hasattr(values, "mask"):
            return np.where(values.mask, np.array(np.nan if values.dtype.kind == "f" else None), values.data)
        return np.asarray(values)
    if hasattr(values, "tolist"):
        values = values.tolist()
    elif isinstance(values, list | tuple):
        values = [
            row.tolist() if isinstance(row, np.ndarray) and hasattr(row, "mask") else row for row in values
        ]
    try:
        return np.array(values, dtype=object)
    except ValueError as error:
        raise InputError("the rows of the matrix differ in length") from error


def row_labels(matrix: Any) -> list[str] | None:
    """The names of a data frame's rows, as text."""
    return list(map(str, matrix.index)) if hasattr(matrix, "iloc") else None


def in_row_order(matrix: Any) -> Any:
    """A data frame with its columns in the order of its rows. Anything else comes back as it is."""
    rows = row_labels(matrix)
    if rows is None or matrix.shape != (len(rows), len(rows)):
        return matrix
    columns, unnamed = list(map(str, matrix.columns)), list(map(str, range(len(rows))))
    if rows == columns:
        return matrix
    if set(rows) == set(columns) and len(set(rows)) == len(rows):
        column_of = {name: column for column, name in enumerate(columns)}
        return matrix.iloc[:, [column_of[name] for name in rows]]
    # R rewrites "body mass" as "body.mass" in a header, so a name may differ if it is nobody else's.
    misplaced = {row for row, column in zip(rows, columns, strict=True) if row != column} & set(columns)
    if misplaced and unnamed not in (rows, columns):
        raise InputError(
            f"the rows ({listed(rows)}) and the columns ({listed(columns)}) must be the same variables"
        )
    return matrix


def known_entries(matrix: Any) -> Any:
    """The known entries of a sparse matrix, in compressed rows: those it stores, zeros included, but not NaN."""
    from scipy import sparse

    require_square(matrix.shape)
    if matrix.dtype.kind not in "fiu":
        raise InputError(f"entries must be real numbers, not of type {matrix.dtype}")
    if matrix.format == "dia":  # whose conversion drops zeros, so it is given their places to convert
        places = np.arange(1, matrix.data.size + 1).reshape(matrix.data.shape)
        stored = sparse.dia_array((places, matrix.offsets), shape=matrix.shape).tocsr()
        stored.data = matrix.data.ravel()[stored.data - 1].astype(float)
        _warn_of_padded_diagonals(stored.tocoo())
    else:
        stored = sparse.csr_array(matrix, dtype=float, copy=True)
    stored.sum_duplicates()
    unknown = np.isnan(stored.data)
    if matrix.format == "bsr" and matrix.blocksize != (1, 1):
        unknown |= _block_padding(stored.tocoo())
    if not unknown.any():
        return stored
    rows, columns = stored.tocoo().coords
    return sparse.csr_array((stored.data[~unknown], (rows[~unknown], columns[~unknown])), shape=matrix.shape)


def _dense(matrix: Any) -> Matrix:
    if max(matrix.shape) > MAX_ROWS:
        raise InputError(f"the matrix has more than {MAX_ROWS} rows; use factor_completion")
    known, dense = known_entries(matrix).tocoo(), np.full(matrix.shape, np.nan)
    dense[known.row, known.col] = known.data
    return dense


def _block_padding(stored: Any) -> Matrix:
    """Which stored entries only fill up a block: the zeros outside the staircase that the others span.

    A zero inside it could as well be known, so it is refused.
    """
    earlier, later = np.minimum(stored.row, stored.col), np.maximum(stored.row, stored.col)
    zero, nonzero = (stored.data == 0) & (earlier != later), np.abs(stored.data) > 0
    farthest = np.arange(stored.shape[0])
    np.maximum.at(farthest, earlier[nonzero], later[nonzero])
    padding = zero & (later > np.maximum.accumulate(farthest)[earlier])
    remedy = "give the matrix in CSR or COO format, which store only the known entries"
    for k in np.flatnonzero(zero & ~padding)[:1]:
        raise InputError(
            f"entry ({stored.row[k]}, {stored.col[k]}) may be a known 0 or the padding of a BSR block; {remedy}"
        )
    if padding.any():
        warn([f"{padding.sum()} zeros were taken for the padding of BSR blocks; if any is known, {remedy}"])
    return padding


def _warn_of_padded_diagonals(stored: Any) -> None:
    """A band is known all along each diagonal. Any other pattern is padded with zeros when it is put in DIA format."""
    lags = np.abs(stored.row - stored.col)
    outermost = stored.data[lags == lags.max(initial=0)]
    if lags.any() and 0 < (zeros := np.count_nonzero(outermost == 0)) < len(outermost):
        warn(
            [
                f"{zeros} zeros on the outermost stored diagonal were taken as known; if they are the padding of "
                "the DIA format, call tocsr() first"
            ]
        )

"""The form of a partial covariance matrix: square, finite, symmetric, and with every variance known.

Whether its blocks are semidefinite shows when they are factored; see `matrices.validity`.
"""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from workbench.arithmetic.floating import deviations
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import CliqueSequence, clique_sequence
from workbench.errors import InputError
from workbench.matrices.blocks import first_where, same_objects, submatrix
from workbench.matrices.input import refusals
from workbench.matrices.input.containers import in_row_order
from workbench.matrices.input.digits import SINGLE_NOISE, is_single_precision, last_place, noise_level
from workbench.matrices.input.entries import Mode, is_known, read_entries

NEGLIGIBLE_ASYMMETRY = 1e-12  # in correlation: triangles closer than this are both kept as they are
_SMALLEST_FLOAT_VARIANCE = 1e-300
_TILE = 128  # a tile and its mirror image fit in the cache together


@dataclass(frozen=True)
class Chordal:
    """A partial matrix on a chordal pattern, however it is stored. Rows are positions in `cliques.order`."""

    cliques: CliqueSequence
    entries: Callable[[Indices, Indices], Matrix]
    variances: Matrix

    def __len__(self) -> int:
        return len(self.cliques.order)

    def block(self, rows: Indices) -> Matrix:
        return self.entries(rows, rows)


@dataclass(frozen=True)
class Partial:
    """A checked matrix: its `values` in the arithmetic of `mode`, and the mask of those that are `known`.

    `uneven` says that the triangles differ negligibly. If any entry was moved, `given` holds the values as they
    came, and `notes` say what was done.

    >>> read_partial([[1, None], ["1/2", 1]]).values
    array([[1, 1/2],
           [1/2, 1]], dtype=object)
    """

    mode: Mode
    values: Matrix
    known: Matrix
    uneven: bool = False
    notes: tuple[str, ...] = ()
    given: Matrix | None = None

    def __len__(self) -> int:
        return len(self.values)

    @functools.cached_property
    def structure(self) -> CliqueSequence | list[int]:
        """The cliques of the pattern or, if it is not chordal, a chordless cycle."""
        return clique_sequence(self.known)

    @property
    def is_chordal(self) -> bool:
        return not isinstance(self.structure, list)

    def chordal(self, purpose: str = "this") -> Chordal:
        """The matrix in the order of its cliques. Any other pattern is refused, naming the `purpose`."""
        cliques = refusals.require_chordal(self.structure, purpose)
        if cliques.is_serrated:
            return Chordal(cliques, functools.partial(submatrix, self.values), self.values.diagonal().copy())
        order = cliques.order

        def entries(rows: Indices, columns: Indices) -> Matrix:
            return submatrix(self.values, order[rows], order[columns])

        return Chordal(cliques, entries, self.values.diagonal()[order])

    def floats(self) -> Matrix:
        """The entries in floating point, with NaN for unknown."""
        if self.mode.kind == "float":
            return self.values
        (floats,) = read_entries(self.values, exact=False)[1]
        if ((np.abs(floats.diagonal()) < _SMALLEST_FLOAT_VARIANCE) & (self.values.diagonal() != 0)).any():
            raise InputError("a variance is too small for floating point, which this needs; change its units")
        return floats

    def on_rows(self, rows: Indices) -> "Partial":
        """The partial matrix of some of the variables."""
        within = np.ix_(rows, rows)
        return Partial(self.mode, self.values[within], self.known[within], self.uneven)

    def on_pattern(self, mask: Matrix) -> "Partial":
        """The matrix with only the entries of `mask` known."""
        unknown = np.array(np.nan if self.mode.kind == "float" else None)
        return replace(self, values=np.where(mask, self.values, unknown), known=mask)

    def moved_to(self, values: Matrix, note: str) -> "Partial":
        """The matrix with other values on the same pattern, and a note of why."""
        given = self.values if self.given is None else self.given
        return replace(self, values=values, uneven=False, notes=(*self.notes, note), given=given)

    def rounding(self) -> float:
        """How far a correlation may be off because the floats were printed, or held in single precision."""
        given = self.values if self.given is None else self.given
        if self.mode.kind != "float":
            return 0.0
        if (steps := last_place(given)) is None:
            return SINGLE_NOISE / 8 if is_single_precision(given) else 0.0
        varying, scale = given.diagonal() > 0, deviations(given.diagonal())
        relative = (steps / scale[:, None] / scale)[self.known & varying[:, None] & varying]
        return float(relative.max(initial=0.0) / 2)


def read_partial(partial: Any, **options: Any) -> Partial:
    """Check the form of a matrix whose unknown entries are NaN or None. One triangle is enough.

    `options` choose the arithmetic, as for `read_entries`.

    >>> read_partial([[1, 0.5], [0.25, 1]])
    Traceback (most recent call last):
    workbench.errors.InputError: the matrix is not symmetric; the triangles disagree: entry (0, 1) is 0.5 but ...
    """
    mode, (values,) = read_entries(in_row_order(partial), **options)
    return checked_form(mode, values)


def read_whole(matrix: Any, **options: Any) -> Partial:
    """`read_partial` for a matrix with nothing unknown."""
    whole = read_partial(matrix, **options)
    if hole := first_where(~whole.known):
        raise InputError(f"entry {hole} is unknown; complete the matrix first")
    return whole


def checked_form(mode: Mode, values: Matrix) -> Partial:
    """Check the shape, the diagonal, infinities and symmetry, and mirror entries that are given only once."""
    refusals.require_square(values.shape)
    known = is_known(values)
    refusals.require_variances(known.diagonal())
    if _floats_are_mirrored(values, known) if mode.kind == "float" else same_objects(values, values.T):
        return Partial(mode, values, known)
    one_sided, unequal = False, []
    for top, left in _occupied_tiles(known):
        rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
        lower, upper = values[rows, columns], values[columns, rows].T
        known_lower, known_upper = known[rows, columns], known[columns, rows].T
        if mode.kind == "float" and (np.isinf(lower).any() or np.isinf(upper).any()):
            refusals.refuse_infinite(*np.argwhere(np.isinf(values))[0])
        one_sided |= bool((known_lower != known_upper).any())
        i, j = np.nonzero(known_lower & known_upper & (lower != upper))
        if len(i):
            unequal.append(_asymmetry(mode, values, i + top, j + left))
    if one_sided:
        values, known = np.where(known, values, values.T), known | known.T
    partial = Partial(mode, values, known, uneven=bool(unequal))
    if not unequal:
        return partial
    largest, row, column = max(unequal, key=lambda found: found[0])
    if largest <= NEGLIGIBLE_ASYMMETRY:
        return partial
    if mode.kind != "float" or largest > allowed_asymmetry(values, mode):
        refusals.refuse_asymmetry(row, column, values[row, column], values[column, row])
    note = f"the triangles differ by up to {largest:.1e} in units of correlation, and were averaged"
    return partial.moved_to(values / 2 + values.T / 2, note)


def _floats_are_mirrored(values: Matrix, known: Matrix) -> bool:
    """Whether every known float is finite and equal to its mirror image, as is usual.

    Only the tiles between each row's first entry and the diagonal are read. A count shows that none was missed.
    """
    first_columns, mirrored = known.argmax(axis=1), 0
    for top in range(0, len(values), _TILE):
        rows, first = slice(top, top + _TILE), int(first_columns[top : top + _TILE].min())
        for columns in [rows, *(slice(left, min(left + _TILE, top)) for left in range(first, top, _TILE))]:
            tile = values[rows, columns]
            count = int(np.count_nonzero((tile == values[columns, rows].T) & np.isfinite(tile)))
            mirrored += count if columns is rows else 2 * count
    return bool(mirrored == np.count_nonzero(known))


def asymmetries(lower: Matrix, upper: Matrix, variances: Matrix, i: Indices, j: Indices) -> Matrix:
    """How far the floats at (i, j) and at (j, i) differ, in units of correlation."""
    scale = np.sqrt(np.abs(variances))
    with np.errstate(all="ignore"):
        return np.where(lower == upper, 0.0, np.abs(lower - upper) / scale[i] / scale[j])


def allowed_asymmetry(values: Matrix, mode: Mode) -> float:
    return max(noise_level(values), mode.tolerance or 0)


def _asymmetry(mode: Mode, values: Matrix, rows: Indices, columns: Indices) -> tuple[float, int, int]:
    """The largest difference between these entries and their mirror images, and its place.

    Exact entries differ by 0 if they are one formula written in two ways, and otherwise by infinity.
    """
    lower, upper = values[rows, columns], values[columns, rows]
    if mode.kind == "float":
        sizes = asymmetries(lower, upper, values.diagonal(), rows, columns)
    elif mode.kind == "symbolic":
        from workbench.formulas import is_zero

        sizes = np.array([0.0 if is_zero(difference) else np.inf for difference in lower - upper])
    else:
        sizes = np.full(len(rows), np.inf)
    worst = sizes.argmax()
    return float(sizes[worst]), int(rows[worst]), int(columns[worst])


def _occupied_tiles(known: Matrix) -> list[list[int]]:
    """The corners of the tiles, on or below the diagonal, that hold an entry or mirror one."""
    starts = np.arange(0, len(known), _TILE)
    strips = [np.logical_or.reduceat(known[top : top + _TILE].any(axis=0), starts) for top in starts]
    return starts[np.argwhere(np.tril(np.logical_or(strips, np.transpose(strips))))].tolist()

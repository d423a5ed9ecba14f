"""A checked partial matrix, and the blocks on its cliques."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import CliqueSequence, clique_sequence
from workbench.errors import InputError
from workbench.matrices.entries import Mode, is_known, read_entries

ASYMMETRY = 1e-12  # in correlation: floating-point triangles closer than this differ by rounding alone
_TILE = 128  # a tile and its mirror image fit in the cache together


def compact(indices: Indices) -> Indices | slice:
    """Consecutive indices as a slice, which NumPy reads without copying."""
    if len(indices):
        first, stop = indices.item(0), indices.item(-1) + 1
        if stop - first == len(indices) and indices.tobytes() == np.arange(first, stop).tobytes():
            return slice(first, stop)
    return indices


def submatrix(matrix: Matrix, rows: Indices, columns: Indices) -> Matrix:
    down, across = compact(rows), compact(columns)
    if isinstance(across, slice):
        return matrix[down, across]
    if isinstance(down, slice) or 8 * len(columns) > matrix.shape[1]:
        return matrix[down].take(across, axis=1)
    return matrix[np.ix_(rows, columns)]


@dataclass(frozen=True)
class Chordal:
    """A partial matrix on a chordal pattern, however it is stored. Rows are positions in `cliques.order`."""

    cliques: CliqueSequence
    entries: Callable[[Indices, Indices], Matrix]

    def __len__(self) -> int:
        return len(self.cliques.order)

    def block(self, rows: Indices) -> Matrix:
        return self.entries(rows, rows)


@dataclass(frozen=True)
class Partial:
    """Symmetric entries with a known diagonal. `uneven` says that the triangles differ by rounding."""

    mode: Mode
    values: Matrix
    known: Matrix
    uneven: bool = False

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def structure(self) -> CliqueSequence | list[int]:
        """The cliques, or a chordless cycle."""
        return clique_sequence(self.known)

    def floats(self) -> Matrix:
        """The entries in floating point, for the work that only it can do."""
        (floats,) = read_entries(self.values, exact=False)[1]
        if (
            self.mode.kind != "float"
            and ((np.abs(floats.diagonal()) < 1e-300) & (self.values.diagonal() != 0)).any()
        ):
            raise InputError("a variance is too small for floating point, which this needs; change its units")
        return floats

    def chordal(self, purpose: str = "this") -> Chordal:
        cliques = require_chordal(self.structure, purpose)
        order = cliques.order
        return Chordal(cliques, lambda rows, columns: submatrix(self.values, order[rows], order[columns]))


def require_chordal(structure: CliqueSequence | list[int], purpose: str) -> CliqueSequence:
    if isinstance(structure, list):
        message = (
            f"{purpose} needs a chordal pattern, but rows {listed(structure)} form a cycle with no chord"
        )
        raise InputError(message, witness={"cycle": structure})
    return structure


def listed(items: Any, most: int = 8) -> str:
    words = [str(item) for item in items]
    return ", ".join(words if len(words) <= most else [*words[: most - 2], "...", words[-1]])


def read_partial(partial: Any, **options: Any) -> Partial:
    mode, (values,) = read_entries(partial, **options)
    return checked(mode, values)


def read_whole(matrix: Any, **options: Any) -> Partial:
    """A matrix with nothing unknown, of which one triangle is enough."""
    whole = read_partial(matrix, **options)
    if not whole.known.all():
        raise InputError(
            "entry ({}, {}) is unknown; complete the matrix first".format(*np.argwhere(~whole.known)[0])
        )
    return whole


def checked(mode: Mode, values: Matrix) -> Partial:
    """Check the shape, the diagonal, infinities and symmetry, and mirror entries that are given only once."""
    if values.ndim != 2 or values.shape[0] != values.shape[1] or not len(values):
        raise InputError(f"the matrix must be square and not empty, but has shape {values.shape}")
    known = is_known(values)
    check_diagonal(known.diagonal())
    one_sided = uneven = False
    for top, left in _occupied_tiles(known):
        rows, columns = slice(top, top + _TILE), slice(left, left + _TILE)
        lower, upper, here, there = (
            values[rows, columns],
            values[columns, rows].T,
            known[rows, columns],
            known[columns, rows].T,
        )
        if mode.kind == "float":
            equal = np.count_nonzero((lower == upper) & np.isfinite(lower))
            if equal == np.count_nonzero(here) == np.count_nonzero(there):
                continue
            for i, j in np.argwhere(np.isinf(lower) | np.isinf(upper))[:1] + np.array([top, left]):
                refuse_infinite(*((i, j) if np.isinf(values[i, j]) else (j, i)))
        one_sided |= bool((here != there).any())
        i, j = np.nonzero(here & there & (lower != upper))
        if len(i):
            _check_agreement(mode, values, i + top, j + left)
            uneven = True
    if one_sided:
        values, known = np.where(known, values, values.T), known | known.T
    return Partial(mode, values, known, uneven)


def _occupied_tiles(known: Matrix) -> list[list[int]]:
    """The corners of the tiles, on or below the diagonal, that hold an entry or mirror one."""
    starts = np.arange(0, len(known), _TILE)
    strips = [np.logical_or.reduceat(known[top : top + _TILE].any(axis=0), starts) for top in starts]
    return starts[np.argwhere(np.tril(np.logical_or(strips, np.transpose(strips))))].tolist()


def check_diagonal(known: Matrix) -> None:
    if not known.all():
        row = int(known.argmin())
        message = f"the diagonal entry ({row}, {row}) is unknown; every variance must be given"
        raise InputError(message, witness={"rows": [row]})


def refuse_infinite(i: int, j: int) -> NoReturn:
    raise InputError(f"entry ({i}, {j}) is infinite", witness={"rows": sorted({int(i), int(j)})})


def refuse_asymmetry(i: int, j: int, lower: Any, upper: Any) -> NoReturn:
    message = f"the triangles disagree: entry ({i}, {j}) is {lower} but entry ({j}, {i}) is {upper}"
    raise InputError(message, witness={"rows": sorted([int(i), int(j)])})


def beyond_rounding(
    lower: Matrix, upper: Matrix, variances: Matrix, i: Indices, j: Indices, mode: Mode
) -> Matrix:
    scale = np.sqrt(np.abs(variances[i])) * np.sqrt(np.abs(variances[j]))
    return np.abs(lower - upper) > max(ASYMMETRY, mode.tolerance or 0) * scale


def _check_agreement(mode: Mode, values: Matrix, rows: Indices, columns: Indices) -> None:
    lower, upper = values[rows, columns], values[columns, rows]
    if mode.kind == "float":
        wrong = beyond_rounding(lower, upper, values.diagonal(), rows, columns, mode)
    elif mode.kind == "symbolic":
        from workbench.formulas import is_zero

        wrong = np.array([not is_zero(difference) for difference in lower - upper])
    else:
        wrong = np.ones(len(rows), dtype=bool)
    for k in np.flatnonzero(wrong)[:1]:
        refuse_asymmetry(rows[k], columns[k], lower[k], upper[k])

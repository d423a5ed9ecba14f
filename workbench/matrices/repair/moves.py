"""The moves that may make floats a covariance, from the least to the greatest. Each leaves a note.

1. A variance that is zero but for noise becomes zero, with its covariances.
2. Printed entries move within half a unit of their last place, so that they still round to those given.
3. All correlations shrink by as much as noise, or the tolerance, explains.
4. On request, the correlations move to the nearest valid ones.
"""

from dataclasses import replace

import numpy as np

from workbench.arithmetic.floating import EPSILON, shrunk, unit_diagonal
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.errors import InputError
from workbench.matrices.any_pattern import complete_any_pattern
from workbench.matrices.input.digits import NOISE, last_place, noise_level
from workbench.matrices.input.entries import Mode
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance
from workbench.matrices.repair.projections import Splitting, definite_in_box, nearest_correlations

_ZERO_VARIANCE = 4 * EPSILON  # of the largest variance
_INSIDE = 0.999  # of half a unit in the last place, so that no moved entry is a tie
_LEAST_NEAREST_EIGENVALUE = 1e-8  # as in R's nearPD; it keeps the completion well defined
_SMALL_BLOCKS = 200  # cliques; more than this are joined into larger blocks, to save calls
_SMALL_WORK = 1e7  # the sum of the cubes of the cliques' sizes; likewise
_LEAST_JOINED_BLOCK = 32  # rows
_SHIFT_GROWTH = 4


def is_valid(partial: Partial) -> bool:
    """Whether floats have a completion, with no tolerance."""
    return _completion(partial) is not None


def without_noise_in_constants(partial: Partial) -> Partial:
    """Move 1. The matrix itself comes back if there is nothing to move."""
    variances = partial.values.diagonal()
    sizes = np.abs(np.nan_to_num(partial.values)).max(axis=1)
    noisy = (variances <= 0) & (sizes > 0) & (sizes <= _ZERO_VARIANCE * variances.max())
    if not noisy.any():
        return partial
    values = np.where((noisy[:, None] | noisy) & partial.known, 0.0, partial.values)
    note = f"entries of up to {sizes[noisy].max():.1e} in rows with no variance were taken for 0"
    return partial.moved_to(values, note)


def within_rounding(partial: Partial, decimals: int | None) -> Partial | None:
    """Move 2, if the entries look printed and it succeeds. The 1s of a correlation matrix stay."""
    steps = last_place(partial.values, decimals)
    if steps is None:
        return None
    variances, room = partial.values.diagonal(), _INSIDE * steps / 2
    units = np.sqrt(room.diagonal())
    if np.isin(variances, (0, 1)).all():
        np.fill_diagonal(room, 0)
    rows = np.flatnonzero(variances + room.diagonal() > 0)
    if not _others_are_constants(partial, rows):
        return None
    within, scale = np.ix_(rows, rows), np.outer(units[rows], units[rows])
    centre, half_widths = partial.values[within] / scale, room[within] / scale
    # Rounding lowers an eigenvalue by at most the sum of the half-widths in a row.
    start = _filled(centre, first_shift=2.0, last_shift=2 * _SHIFT_GROWTH * half_widths.sum(axis=1).max())
    if start is None:
        return None
    varying = partial.on_rows(rows)
    found = definite_in_box(
        Splitting(start, varying.known, _blocks(varying)), centre - half_widths, centre + half_widths
    )
    if found is None or (found.least_eigenvalue <= 0 and not found.cut_short):
        return None
    moved, outcome = found.matrix * scale, "a valid matrix that rounds to them"
    if found.least_eigenvalue <= 0:
        # Rounding errors that are independent have a spectral norm of about √n half-widths.
        if -found.least_eigenvalue > np.sqrt(len(rows)):
            return None
        moved = shrunk(moved, -2 * found.least_eigenvalue * (units[rows] ** 2 / moved.diagonal()).max())
        outcome = "a valid matrix close by (it is too large to search for one that rounds to them)"
    return _moved(
        partial, rows, moved, f"the entries are no covariance as rounded, and were moved to {outcome}"
    )


def within_noise(partial: Partial) -> Partial | None:
    """Move 3, by about the least amount that succeeds, if any does."""
    noise = noise_level(partial.values)
    # The errors of single precision are large enough to add up, to about √n times one of them.
    most = max(noise if noise == NOISE else noise * np.sqrt(len(partial)), partial.mode.tolerance or 0)
    amount, valid = most, None
    while amount > EPSILON and is_valid(
        replace(partial, values=(candidate := shrunk(partial.values, amount)))
    ):
        amount, valid = amount / _SHIFT_GROWTH, candidate
    if valid is None:
        return None
    reason = "the entries are a covariance only up to noise or the tolerance, so the correlations were shrunk"
    return _moved(partial, np.arange(len(partial)), valid, reason)


def to_nearest(partial: Partial) -> Partial:
    """Move 4. Variances stay, and the sum of the squared changes to the known correlations is least."""
    variances = partial.values.diagonal()
    if (variances < 0).any():
        row = int(variances.argmin())
        raise InputError(
            f"the variance in row {row} is negative, and only correlations move", {"rows": [row]}
        )
    rows = np.flatnonzero(variances > 0)
    varying, moved, remark = partial.on_rows(rows), np.zeros((0, 0)), ""
    if len(rows):
        correlations, scale = unit_diagonal(varying.values)
        start = _filled(correlations.clip(-1, 1), first_shift=1 / 64, last_shift=np.inf)
        assert start is not None
        splitting = Splitting(start, varying.known, _blocks(varying))
        found = nearest_correlations(splitting, correlations, _LEAST_NEAREST_EIGENVALUE)
        lift = max(_LEAST_NEAREST_EIGENVALUE / 2 - found.least_eigenvalue, 0)
        moved = shrunk(found.matrix, lift) * np.outer(scale, scale)
        np.fill_diagonal(moved, variances[rows])
        remark = " that a limited search could find" if found.cut_short else ""
    return _moved(partial, rows, moved, f"the entries were moved to the nearest valid matrix{remark}")


def _moved(partial: Partial, rows: Indices, block: Matrix, reason: str) -> Partial:
    """The matrix with `block` on these rows and constants in the others, and a note of the largest move."""
    values = np.zeros(partial.known.shape)
    values[np.ix_(rows, rows)] = (block + block.T) / 2
    values[~partial.known] = np.nan
    values = np.where(np.isclose(values, partial.values, rtol=8 * EPSILON, atol=0), partial.values, values)
    moves = np.triu(np.nan_to_num(np.abs(values - partial.values)))
    i, j = map(int, np.unravel_index(moves.argmax(), moves.shape))
    note = (
        f"{reason}: {np.count_nonzero(moves)} moved, entry ({i}, {j}) furthest, by {moves[i, j]:.2g} "
        f"from {partial.values[i, j]:.10g}"
    )
    return partial.moved_to(values, note)


def _others_are_constants(partial: Partial, rows: Indices) -> bool:
    return bool(len(rows)) and not np.nan_to_num(np.delete(partial.values, rows, axis=0)).any()


def _completion(partial: Partial) -> Matrix | None:
    try:
        return complete_any_pattern(replace(partial, mode=Mode("float"))).matrix
    except NoCovariance:
        return None


def _filled(values: Matrix, first_shift: float, last_shift: float) -> Matrix | None:
    """A start for the search: holes filled as for the matrix plus a multiple of I, if one in this range will do."""
    known, shift = ~np.isnan(values), first_shift
    if known.all():
        return values
    while shift <= last_shift:
        shifted = Partial(Mode("float"), values + shift * np.eye(len(values)), known)
        if (completed := _completion(shifted)) is not None:
            return np.where(known, values, completed)
        shift *= _SHIFT_GROWTH
    return None


def _blocks(partial: Partial) -> list[Indices]:
    """Sets of rows such that the matrix has a completion exactly when its block on each of them has."""
    if not partial.is_chordal:
        return [np.arange(len(partial))]
    cliques = partial.chordal().cliques
    members = [cliques.order[cliques.clique(k)] for k in range(len(cliques))]
    if len(members) <= _SMALL_BLOCKS and sum(len(rows) ** 3 for rows in members) <= _SMALL_WORK:
        return members
    blocks = members[:1]
    for rows in members[1:]:
        joined = np.union1d(blocks[-1], rows)
        if len(joined) <= max(_LEAST_JOINED_BLOCK, 1.5 * len(rows)):
            blocks[-1] = joined
        else:
            blocks.append(rows)
    return blocks

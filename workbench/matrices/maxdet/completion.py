"""Completion on a pattern that is not chordal: each connected component by itself.

If a definite completion exists, one has the greatest determinant, and its inverse is zero at the holes (Grone,
Johnson, Sá and Wolkowicz, 1984). If all are singular, the determinant is taken on their common range.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.floating import EPSILON, deviations
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import components
from workbench.errors import InputError
from workbench.matrices.chordal.completion import complete_chordal, never_indefinite
from workbench.matrices.evaluation import accuracy_notes
from workbench.matrices.input.entries import read_entries
from workbench.matrices.input.partial import Partial
from workbench.matrices.input.refusals import NoCovariance
from workbench.matrices.maxdet.floats import Maximum, check_block, float_maximum, unresolved_correlation
from workbench.matrices.report import Completion, Progress

MAX_NONCHORDAL_ROWS_WITH_DIGITS = 300

SURELY_DEFINITE = 1e-9  # a least eigenvalue in floats that rounding the entries cannot have made positive
_WELL_CONDITIONED = 1e-6  # the same; below it, exact entries are worth more than floats can make of them
_UNDECIDED_SHIFT = 1e-6


class _Part(NamedTuple):
    """The completion of one component."""

    matrix: Matrix
    rank: int
    error: float = 0.0
    notes: tuple[str, ...] = ()
    moved: float = 0.0


def complete_nonchordal(partial: Partial, progress: Progress = None) -> Completion:
    """Constants and chordal components are completed canonically, and the others by maximum determinant."""
    if any(formula.free_symbols for formula in partial.mode.formulas):
        partial.chordal("a completion with symbols")
    chordal_part, others = split_components(partial)
    if partial.mode.digits and any(len(rows) > MAX_NONCHORDAL_ROWS_WITH_DIGITS for rows in others):
        partial.chordal(
            f"a connected matrix of more than {MAX_NONCHORDAL_ROWS_WITH_DIGITS} rows, with digits,"
        )
    report = replace(complete_chordal(chordal_part), known=partial.known)
    if not others:
        return report
    if partial.mode.name == "exact":
        note = "the pattern is not chordal, so the result is in floating point; ask for digits to refine it"
        report = replace(report, matrix=_floats(report.matrix), arithmetic="float", notes=(note,))
    for rows in others:
        found, component = float_maximum(partial, rows, progress), partial.on_rows(rows)
        complete = {"float": _in_floats, "exact": _from_exact_entries, "digits": _to_digits}[
            partial.mode.name
        ]
        part = complete(component, found)
        report.matrix[np.ix_(rows, rows)] = part.matrix
        report = replace(
            report,
            method="maximum determinant",
            rank=report.rank - len(rows) + part.rank,
            error=max(report.error, part.error),
            notes=tuple(dict.fromkeys(report.notes + part.notes)),
            moved=max(report.moved, part.moved),
        )
    return report


def split_components(partial: Partial) -> tuple[Partial, list[Indices]]:
    """The matrix without the components that are not chordal, of which only the variances stay; and their rows.

    A constant joins nothing, since its covariances must all be zero.
    """
    varying = partial.floats().diagonal() > 0
    for row in np.flatnonzero(~varying):
        for column in np.flatnonzero(partial.known[row] & (partial.values[row] != 0)):
            check_block(partial, np.unique([row, column]))
    mask, others = partial.known & varying[:, None] & varying, []
    for rows in components(mask, varying):
        if len(rows) > 3 and not partial.on_rows(rows).is_chordal:
            others.append(rows)
            mask[rows] = False
    np.fill_diagonal(mask, True)
    return partial.on_pattern(mask), others


def require_decided(component: Partial, found: Maximum) -> None:
    """Refuse floats whose path broke off too early to tell whether they have a completion."""
    if found.shift > max(_UNDECIDED_SHIFT, 2 * (component.mode.tolerance or 0)):
        raise NoCovariance(
            "cannot decide whether a completion exists: the pattern is not chordal, and the best filling "
            f"found may have an eigenvalue of -{found.shift:.1e}; set a larger tolerance to accept it"
        )


def _in_floats(component: Partial, found: Maximum) -> _Part:
    require_decided(component, found)
    entries, size = component.floats(), len(component)
    scale = deviations(entries.diagonal())
    matrix = np.where(component.known, entries, found.correlations * np.outer(scale, scale))
    if not found.shift:
        error = found.error
        if found.least_eigenvalue < _WELL_CONDITIONED:  # the rounding of the entries counts too
            error = max(error, min(1.0, EPSILON / max(found.least_eigenvalue, EPSILON)))
        return _Part(matrix, size, error, tuple(accuracy_notes(error)))
    unresolved = unresolved_correlation(component)
    error = max(found.error, unresolved)
    note = (
        "every completion is singular, or nearly so; the result is the limit of those of greatest "
        f"determinant as a ridge vanishes, to about {error:.0e}"
    )
    matrix, remarks = never_indefinite(matrix)
    rank = int(np.count_nonzero(np.linalg.eigvalsh(found.correlations) > np.sqrt(found.shift)))
    moved = float(np.nanmax(np.abs(matrix - entries)))
    return _Part(matrix, rank, error, (note, *accuracy_notes(unresolved), *remarks), moved)


def _from_exact_entries(component: Partial, found: Maximum) -> _Part:
    """Floats if they leave no doubt about the rank; otherwise the exact face, and floats only at the very end."""
    from workbench.matrices.maxdet.on_face import Budget
    from workbench.matrices.maxdet.singular import Unsettled, maximiser, settle

    least = 0.0 if found.shift else found.least_eigenvalue
    if least > _WELL_CONDITIONED:
        return _in_floats(component, found)
    try:
        settled = settle(component, Budget())
    except Unsettled:
        if least > SURELY_DEFINITE:
            return _in_floats(component, found)
        raise
    matrix, rank = maximiser(settled)
    note = f"every completion is singular; the result has the greatest rank, {rank} on {len(component)} rows"
    error = EPSILON + (settled.end.error if settled.end else 0.0)
    return _Part(_floats(matrix), rank, error, (note,) if rank < len(component) else ())


def _to_digits(component: Partial, found: Maximum) -> _Part:
    from workbench.matrices.maxdet.refinement import refine

    if found.shift:
        raise InputError(
            "cannot guarantee digits: the pattern is not chordal and no completion is clearly definite"
        )
    matrix, notes = refine(component.mode, component.values, ~component.known, found.correlations)
    return _Part(matrix, len(component), notes=tuple(notes))


def _floats(exact: Matrix) -> Matrix:
    return read_entries(exact, exact=False)[1][0]

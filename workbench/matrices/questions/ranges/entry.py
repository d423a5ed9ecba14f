"""The range of an entry on any pattern: which method applies, and how far it can be trusted."""

from typing import Any

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.protocol import Indices
from workbench.errors import InputError
from workbench.matrices.any_pattern import complete_any_pattern
from workbench.matrices.evaluation import accuracy_notes
from workbench.matrices.input.partial import Partial, read_partial
from workbench.matrices.notes import warn
from workbench.matrices.questions.ranges.chains import chordal_range
from workbench.matrices.questions.ranges.report import Range
from workbench.matrices.validity import answer

RANGE_ERROR = 1e-6  # in units of correlation; a larger error is reported
_WORST_RANGE_ERROR = 1e-2  # a larger one is refused
_SHARE_FOR_FLOATS = 0.04  # of the budget for exact work, where an estimate can be given instead
_WELL_CONDITIONED = 1e-4  # a completion's least eigenvalue, with which the solver's residuals are harmless


def entry_range(
    partial: Any, i: int, j: int, *, exact: bool | None = None, tolerance: float | None = None
) -> tuple[float, float]:
    """The least and the greatest value of entry (i, j) over all completions, as floats.

    On a chordal pattern only the cliques between i and j matter: one separator gives a closed form, and
    more give a small cone programme. Other patterns need a semidefinite one. Exact entries have their ranks
    and any forced value decided exactly, however ill-conditioned they are, or are refused.

    >>> low, high = entry_range([[1, 0.8, None], [0.8, 1, 0.8], [None, 0.8, 1]], 0, 2)
    >>> round(low, 12), round(high, 12)
    (0.28, 1.0)
    """
    checked = read_partial(partial, exact=exact, tolerance=tolerance)
    i, j = (whole_number(row, "a row", 0, len(checked) - 1) for row in (i, j))
    if any(formula.free_symbols for formula in checked.mode.formulas):
        raise InputError("a range needs numbers, but the entries contain symbols")

    def work(valid: Partial) -> tuple[float, float]:
        pair = valid.on_rows(np.array([i, j])).floats()
        found = chordal_range(valid, i, j) if valid.is_chordal else _nonchordal_range(valid, i, j)
        if valid.known[i, j]:
            return float(pair[0, 1]), float(pair[0, 1])
        if found.forced is not None:
            return found.forced, found.forced
        if not found.error < _WORST_RANGE_ERROR:
            raise InputError("the range cannot be computed: the cone programme did not converge")
        if found.error > RANGE_ERROR:
            warn([f"the range may be wrong by about {found.error:.0e} in units of correlation"])
        scale = np.sqrt(pair[0, 0]) * np.sqrt(pair[1, 1])
        low, high = np.sort(np.clip([found.low, found.high], -1, 1)) * scale + 0.0  # no -0.0
        return float(low), float(high)

    return answer(checked, work, strictly=True)


def _nonchordal_range(partial: Partial, i: int, j: int) -> Range:
    """Only the component of the two rows matters, once the others are shown to have a completion."""
    from workbench.matrices.maxdet.completion import split_components

    chordal_part, others = split_components(partial)
    rows = next((rows for rows in others if i in rows and j in rows and not partial.known[i, j]), None)
    if rows is None:
        complete_any_pattern(partial)
        return chordal_range(chordal_part, i, j)
    if len(rows) < len(partial):
        rest = partial.known.copy()
        rest[np.ix_(rows, rows)] = np.eye(len(rows), dtype=bool)
        complete_any_pattern(partial.on_pattern(rest))
    return _component_range(partial, rows, *rows.searchsorted([i, j]).tolist())


def _component_range(partial: Partial, rows: Indices, i: int, j: int) -> Range:
    """A solver's tolerance blurs a thin set of completions, so that is taken exactly wherever it can be."""
    from workbench.matrices.maxdet.completion import SURELY_DEFINITE, require_decided
    from workbench.matrices.maxdet.floats import float_maximum, unresolved_correlation
    from workbench.matrices.questions.ranges.cone_programmes import SOLVER_TOLERANCE, semidefinite_range

    found, component = float_maximum(partial, rows), partial.on_rows(rows)
    least = 0.0 if found.shift else found.least_eigenvalue
    if least > _WELL_CONDITIONED:
        return semidefinite_range(component.floats(), i, j)
    share = _SHARE_FOR_FLOATS if partial.mode.kind == "float" or least > SURELY_DEFINITE else 1.0
    try:
        exact = _exact_range(read_partial(component.values, exact=True), i, j, share)
        if partial.mode.kind == "float":  # whose shortest decimals may not be what was meant
            warn(accuracy_notes(unresolved_correlation(component)))
        return exact
    except InputError:
        if partial.mode.kind != "float" and least <= SURELY_DEFINITE:
            raise
    require_decided(component, found)
    blurred = semidefinite_range(component.floats(), i, j)
    if min(blurred.high - blurred.low, SOLVER_TOLERANCE / max(least, SOLVER_TOLERANCE)) > RANGE_ERROR:
        warn(
            [
                "every completion is singular, or nearly so, and the range may be too wide: it is that of the "
                f"matrices within about {SOLVER_TOLERANCE:.0e} of this one"
            ]
        )
    return blurred


def _exact_range(component: Partial, i: int, j: int, share_of_budget: float) -> Range:
    from workbench.matrices.maxdet.on_face import Budget
    from workbench.matrices.maxdet.singular import extreme_correlation, settle

    settled = settle(component, Budget(share_of_budget))
    filled = settled.face.partial
    if filled.known[i, j]:
        return Range(forced=float(filled.on_rows(np.array([i, j])).floats()[0, 1]))
    if filled.is_chordal:
        return chordal_range(filled, i, j)
    (low, low_error), (high, high_error) = (extreme_correlation(settled, i, j, sign) for sign in (-1, 1))
    return Range(low, high, max(low_error, high_error))

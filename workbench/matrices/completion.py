"""Complete a partial covariance matrix: canonically on a chordal pattern, and otherwise by maximum determinant.

Waghmare and Panaretos, *The Completion of Covariance Kernels* (2022); Grone, Johnson, Sá and Wolkowicz,
*Positive definite completions of partial Hermitian matrices* (1984).
"""

from dataclasses import replace
from typing import Any

import numpy as np

from workbench.arguments import whole_number
from workbench.arithmetic.protocol import Matrix
from workbench.matrices.any_pattern import complete_any_pattern
from workbench.matrices.input.partial import Partial, read_partial
from workbench.matrices.notes import warn
from workbench.matrices.report import Completion, Progress
from workbench.matrices.validity import on_valid_entries


def complete_matrix(
    partial: Any,
    *,
    digits: int | None = None,
    exact: bool | None = None,
    tolerance: float | None = None,
    nearest: bool = False,
    decimals: int | None = None,
    progress: Progress = None,
) -> Matrix:
    """The canonical completion of a covariance matrix whose unknown entries are NaN or None.

    Floats give floats. Integers, fractions and SymPy entries give SymPy entries, exactly; `exact` forces the
    choice. `digits` gives mpmath numbers with that many significant digits guaranteed. `tolerance` is the
    conditional variance, relative to the unit-diagonal matrix, that floating point takes for zero.

    Floats that are no covariance only because they were rounded move to a valid matrix that rounds to them.
    `decimals` says how many were printed, where trailing zeros hide it. Other invalid floats are refused or,
    with `nearest`, move to the nearest valid ones.

    On a pattern that is not chordal the result is the completion of greatest determinant, in floating point
    or to `digits`. An `AccuracyWarning` says what moved and when accuracy was lost; an `InputError`, why there
    is no completion.

    >>> complete_matrix([[1, "1/2", None], [None, 1, "1/3"], [None, None, 1]])
    array([[1, 1/2, 1/6],
           [1/2, 1, 1/3],
           [1/6, 1/3, 1]], dtype=object)
    """
    report = completion_report(
        partial,
        digits=digits,
        exact=exact,
        tolerance=tolerance,
        nearest=nearest,
        decimals=decimals,
        progress=progress,
    )
    warn(report.notes)
    return report.matrix


def completion_report(
    partial: Any,
    *,
    digits: int | None = None,
    exact: bool | None = None,
    tolerance: float | None = None,
    nearest: bool = False,
    decimals: int | None = None,
    progress: Progress = None,
) -> Completion:
    """`complete_matrix` with its method, rank, accuracy and assumptions; it takes notes instead of warning.

    >>> from sympy import symbols
    >>> a, b = symbols("a b", real=True)
    >>> report = completion_report([[1, a, None], [a, 1, b], [None, b, 1]])
    >>> report.matrix[0, 2], report.assumptions
    (a*b, ('-(a - 1)*(a + 1) > 0', '-(b - 1)*(b + 1) > 0'))
    """
    checked = read_partial(partial, digits=digits, exact=exact, tolerance=tolerance)
    if decimals is not None:
        whole_number(decimals, "decimals", 0, 300)
    if exact:
        checked.chordal("an exact completion")

    def complete(valid: Partial) -> Completion:
        report = complete_any_pattern(valid, progress)
        if valid.given is not None:
            report = replace(report, moved=float(np.nanmax(np.abs(report.matrix - valid.given))))
        return replace(report, notes=valid.notes + report.notes)

    return on_valid_entries(checked, complete, strictly=True, nearest=nearest, decimals=decimals)

"""Complete a partial covariance matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Arithmetic, Matrix
from workbench.matrices.accuracy import is_covariance, plan, steadied
from workbench.matrices.evaluation import WARNING_ERROR, rigorous, warn
from workbench.matrices.links import Link, Progress, clique_links, fill, in_given_order
from workbench.matrices.partial import Chordal, Partial, read_partial

_NEGLIGIBLE_EIGENVALUE = 1e-10


@dataclass(frozen=True)
class Completion:
    """A completed matrix, and what there is to know about it.

    `method` is "canonical" or "maximum determinant", and `arithmetic` is "exact", "digits" or "float".
    `error` estimates the largest error of a floating-point entry, in units of correlation. `notes` say
    where the result falls short, and `assumptions` what was taken to hold of any symbols.

    >>> completion_report([[1, 1, None], [1, 1, 1], [None, 1, 2]]).rank
    2
    """

    matrix: Matrix
    known: Matrix
    method: str
    arithmetic: str
    rank: int
    error: float = 0.0
    notes: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()


def complete_matrix(
    partial: Any,
    *,
    digits: int | None = None,
    exact: bool | None = None,
    tolerance: float | None = None,
    progress: Progress = None,
) -> Matrix:
    """The canonical completion of a covariance matrix whose unknown entries are NaN or None.

    Floats give floats. Integers, fractions and SymPy entries give SymPy entries, exactly; `exact` forces the
    choice. `digits` gives mpmath numbers with that many significant digits guaranteed. `tolerance` is the
    conditional variance, relative to the unit-diagonal matrix, that floating point takes for zero.

    On a pattern that is not chordal the result is the completion of greatest determinant, in floating point
    or to `digits`. An `AccuracyWarning` says when accuracy was lost; an `InputError`, why there is no
    completion.

    >>> complete_matrix([[1, "1/2", None], [None, 1, "1/3"], [None, None, 1]])
    array([[1, 1/2, 1/6],
           [1/2, 1, 1/3],
           [1/6, 1/3, 1]], dtype=object)
    """
    report = completion_report(partial, digits=digits, exact=exact, tolerance=tolerance, progress=progress)
    warn(report.notes)
    return report.matrix


def completion_report(
    partial: Any,
    *,
    digits: int | None = None,
    exact: bool | None = None,
    tolerance: float | None = None,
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
    if exact:
        checked.chordal("an exact completion")
    return complete_checked(checked, progress)


def complete_checked(partial: Partial, progress: Progress = None) -> Completion:
    if isinstance(partial.structure, list):
        from workbench.matrices.nonchordal import complete_nonchordal

        return complete_nonchordal(partial, progress)
    if partial.mode.kind == "float":
        return _complete_floats(partial, progress)
    chordal = partial.chordal()

    lower, widest = np.tri(len(partial), dtype=bool), max(map(len, chordal.cliques.separators))

    def compute(arithmetic: Arithmetic) -> tuple[Matrix, int]:
        numbers, links = canonical(arithmetic, chordal, progress)
        return numbers[lower], sum(link.rank for link in links)

    triangle, rank, _, assumptions = rigorous(partial.mode, compute, expected_loss=len(partial) + 2 * widest)
    matrix = np.empty(lower.shape, dtype=object)
    matrix[lower] = matrix.T[lower] = triangle
    if partial.mode.kind == "symbolic" and partial.mode.digits is None:
        matrix[partial.known] = partial.values[partial.known]  # as they were written
    return Completion(matrix, partial.known, "canonical", partial.mode.name, rank, assumptions=assumptions)


def canonical(
    arithmetic: Arithmetic, partial: Chordal, progress: Progress = None
) -> tuple[Matrix, list[Link]]:
    """The canonical completion as numbers of an arithmetic, in the given order, and its links."""
    links = list(clique_links(arithmetic, partial))
    return in_given_order(fill(arithmetic, partial, links, progress), partial), links


def _complete_floats(partial: Partial, progress: Progress) -> Completion:
    chordal, tolerance = partial.chordal(), partial.mode.tolerance
    variances = partial.values.diagonal()[chordal.cliques.order]
    chosen = plan(chordal, variances, tolerance)
    rank = sum(link.rank for link in chosen.links)
    with np.errstate(all="ignore"):
        matrix = fill(Floating(), chordal, chosen.links, progress)
        slack = max(_NEGLIGIBLE_EIGENVALUE, 10 * (tolerance or 0))
        if chosen.error > WARNING_ERROR and not is_covariance(matrix, slack):
            del matrix
            chosen = steadied(chosen, variances)
            matrix = fill(Floating(), chosen.partial, chosen.links, progress)
            np.fill_diagonal(matrix, variances)
    matrix = in_given_order(matrix, chordal)
    if partial.uneven:
        np.copyto(matrix, partial.values, where=partial.known)
    return Completion(matrix, partial.known, "canonical", "float", rank, chosen.error, tuple(chosen.notes))

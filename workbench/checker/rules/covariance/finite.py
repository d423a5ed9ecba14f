"""On finitely many times, K is a covariance exactly if its matrix is symmetric and positive semidefinite.

That is so if elimination meets only positive pivots, and zero pivots in rows of zeros.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import S, T, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Segment, pinned, point, signs
from workbench.checker.algebra.terms import Term, require, substitute
from workbench.checker.rules.covariance.identities import branch_free
from workbench.checker.rules.covariance.square import Step

MAX_TIMES = 64
_BITS = 4096  # enough for the Gram matrix of a squared exponential on MAX_TIMES points of a unit interval


def require_semidefinite(proof: Step, scope: Scope) -> list[Segment]:
    """Verify that the kernel is a covariance on the proof's `points`, and return them."""
    times = [scope.constant(text) for text in proof["points"]]
    require(len(times) <= MAX_TIMES, f"a matrix has more than {MAX_TIMES} rows")
    matrix = [[value_at(x, y, scope) for y in times] for x in times]
    is_symmetric = all(
        vanishes(row[j] - matrix[j][i], scope.region) for i, row in enumerate(matrix) for j in range(i)
    )
    require(is_symmetric, "the matrix is not proved symmetric")
    if not _is_definite(matrix):
        eliminate_exactly(matrix, scope)
    return [point(time) for time in times]


def value_at(x: Term, y: Term, scope: Scope) -> Term:
    """K(x, y), verified to be defined."""
    formula = branch_free(scope.kernel, (*scope.region, (S, point(x)), (T, point(y))))
    return pinned(substitute(formula, (S, x), (T, y)), scope.region)


def _is_definite(matrix: list[list[Term]]) -> bool:
    """By ball arithmetic, for a matrix without parameters."""
    if any(entry.symbols for row in matrix for entry in row):
        return False
    with working_precision(_BITS):
        known: dict[Term, flint.arb] = {}
        rows = [[enclose(entry, {}, known) for entry in row] for row in matrix]
        while rows and rows[0][0] > 0:
            rows = _schur_complement(rows)
        return not rows


def eliminate_exactly(rows: list[list[Term]], scope: Scope) -> None:
    while rows:
        pivot = signs(rows[0][0], scope.region)
        if pivot == POSITIVE:
            rows = _schur_complement(rows)
            continue
        is_isolated = all(vanishes(entry, scope.region) for entry in rows[0][1:])
        require(pivot <= NOT_NEGATIVE and is_isolated, "the matrix is not proved positive semidefinite")
        rows = [row[1:] for row in rows[1:]]


def _schur_complement(rows: list[list[Any]]) -> list[list[Any]]:
    """What is left of a matrix of terms, or of balls, once its first row and column are eliminated."""
    (pivot, *first), *others = rows
    multiples = [entry / pivot for entry in first]
    return [
        [entry - row[0] * multiple for entry, multiple in zip(row[1:], multiples, strict=True)]
        for row in others
    ]

"""Proofs that a matrix of balls is positive definite.

If Zᵀ A Z ≥ ½ I for a square matrix Z, then Z is invertible and A ≥ ½ (Z Zᵀ)⁻¹ ≥ I / (2 Σ Z_ij²). Any Z will do, so it
is found without error bounds, as the inverse of a Cholesky factor. Gershgorin's theorem then verifies the premise.
"""

from collections.abc import Iterable

import flint

from workbench.checker.algebra.terms import Rejected, require

Table = list[list[flint.arb]]


class NotDefinite(Rejected):
    """A form was not proved positive definite. It may have a `direction` in which it seems not to be."""

    def __init__(self, failure: str, direction: list[flint.arb] | None = None) -> None:
        super().__init__(failure)
        self.direction = direction


def norm_bound(entries: Iterable[flint.arb]) -> flint.arb:
    """An upper bound on the Euclidean norm of the entries."""
    return sum((x * x for x in entries), flint.arb(0)).upper().sqrt().upper()


def least_eigenvalue_bound(matrix: flint.arb_mat, factor: flint.arb_mat | None = None) -> flint.arb:
    """A number c > 0 with uᵀ A u ≥ c uᵀ u for every A in the balls. The `factor` is Z, if one is at hand.

    >>> 0 < least_eigenvalue_bound(flint.arb_mat([[2, 1], [1, 2]])) <= 1
    True
    """
    symmetric = (matrix + matrix.transpose()) / 2
    factor = inverse_factor(symmetric) if factor is None else factor
    require(factor.nrows() == factor.ncols(), "a factor is not square")
    for k, row in enumerate((factor.transpose() * (symmetric * factor)).tolist()):
        if not row[k] - sum(map(abs, row[:k] + row[k + 1 :])) > 0.5:
            raise NotDefinite("a matrix is too near to singular for the precision")
    return (1 / (2 * norm_bound(factor.entries()) ** 2)).lower()


def inverse_factor(matrix: flint.arb_mat) -> flint.arb_mat:
    """A triangular Z for which Zᵀ A Z is nearly I, by elimination on halves. It carries no guarantee."""
    table = matrix.mid().tolist()
    if len(table) == 1:
        if not table[0][0] > 0:
            raise NotDefinite("a matrix is not proved positive definite", [flint.arb(1)])
        return flint.arb_mat([[table[0][0].rsqrt().mid()]])
    half = len(table) // 2
    first, second = slice(half), slice(half, None)
    try:
        leading = inverse_factor(_part(table, first, first))
    except NotDefinite as failure:
        raise NotDefinite(
            str(failure), [*(failure.direction or []), *[flint.arb(0)] * (len(table) - half)]
        ) from None
    whitened = (leading.transpose() * _part(table, first, second)).mid()
    regression = (-leading * whitened).mid()
    try:
        trailing = inverse_factor(_part(table, second, second) - whitened.transpose() * whitened)
    except NotDefinite as failure:
        below = flint.arb_mat([[x] for x in failure.direction or []])
        raise NotDefinite(str(failure), [*(regression * below).mid().entries(), *below.entries()]) from None
    upper = zip(leading.tolist(), (regression * trailing).mid().tolist(), strict=True)
    lower = [[0] * half + row for row in trailing.tolist()]
    return flint.arb_mat([left + right for left, right in upper] + lower)


def _part(table: Table, rows: slice, columns: slice) -> flint.arb_mat:
    return flint.arb_mat([row[columns] for row in table[rows]])

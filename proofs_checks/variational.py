"""K⋆(x,y) = −(K(x,x) + K(y,y))/2 + sup_f [f(x) + f(y) − ‖f‖²/2], where ‖f‖² is the sum over the squares less
the sum over the overlaps."""

import itertools

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal
from proofs_checks.support.examples import FOUR_POINTS, generic, gram, instances, restricted

claim = Claim("variational", __doc__)
COVER, AT, t = "0:3/5, 2/5:1", ("1/5", "9/10"), wb.formulas.t


def supremum_is_completion(K: sympy.Matrix, terms: list[tuple[int, list[int]]]) -> None:
    """Maximise by calculus, for x = 0 and y = 3. ‖f‖² is the sum of `terms`, each a sign and some rows."""
    form = sympy.zeros(4)
    for sign, rows in terms:
        spread = sympy.eye(4)[:, rows]
        form += sign * spread * K[rows, rows].inv(method="ADJ") * spread.T
    star = wb.complete_matrix(restricted(K, FOUR_POINTS))
    # The form is positive (see "norm"), so the objective is greatest where its gradient vanishes.
    f, ends = sympy.Matrix(star[0] + star[3]), sympy.Matrix([1, 0, 0, 1])
    equal(form * f, ends, "the supremum is elsewhere")
    # There ‖f‖² = f(x) + f(y).
    equal(ends.dot(f) / 2 - (K[0, 0] + K[3, 3]) / 2, star[0, 3], "the supremum is not K⋆")


@claim.check(SYMBOLIC)
def four_points() -> None:
    """The unknown entry of every partial covariance on four points with two positive definite 3 × 3
    squares."""
    supremum_is_completion(generic(4), [(1, [0, 1, 2]), (1, [1, 2, 3]), (-1, [1, 2])])


@claim.check(EXACT)
def singular() -> None:
    """Three entries of each of 12 seeded partial covariances on six points, most of them singular:
    K⋆(x,·) + K⋆(y,·) attains K⋆(x,y), and moving it by any g of a spanning set loses ‖g‖²/2."""
    for (cliques, K), (x, y) in itertools.product(instances(), [(0, 5), (1, 4), (2, 2)]):
        partial = restricted(K, cliques)
        star = wb.complete_matrix(partial)
        best = star[x] + star[y]
        equal(wb.matrices.variational_bound(partial, x, y, best), star[x, y], "the bound is not attained")
        moved = [wb.matrices.variational_bound(partial, x, y, best + g) for g in star]
        equal(moved, star[x, y] - np.diagonal(star) / 2, "another f does better")


@claim.check(EXACT)
def on_the_continuum() -> None:
    """The triangle and min(s,t) + s²t² on two intervals, at (1/5, 9/10): the maximiser attains K⋆, and moving it by
    t or by a hinge g loses ‖g‖²/2."""
    for kernel in ("triangle", "min(s,t) + s^2*t^2"):
        star, best = wb.complete(kernel, COVER)(*AT), wb.continuum.variational_maximiser(kernel, *AT, COVER)
        for g in (sympy.S.Zero, t, sympy.Max(0, t - sympy.S.Half)):
            bound = wb.variational_bound(kernel, *AT, best + g, COVER)
            equal(bound, star - wb.squared_norm(kernel, g, on=COVER) / 2, "another f does better")


@claim.control(EXACT, fails_on="the supremum is not K⋆")
def with_the_norm_of_the_kernel() -> None:
    """With the norm of the whole triangle in place of the formula, the supremum is K, and not K⋆."""
    best = wb.continuum.variational_maximiser("triangle", *AT, "0:1")
    bound = wb.variational_bound("triangle", *AT, best, "0:1")
    equal(bound, wb.complete("triangle", COVER)(*AT), "the supremum is not K⋆")


@claim.control(EXACT, fails_on="the supremum is elsewhere")
def without_the_overlap() -> None:
    """If the overlap's term is left out of the norm, the supremum moves."""
    supremum_is_completion(gram(4, 5, seed=0), [(1, [0, 1, 2]), (1, [1, 2, 3])])

"""For a Gaussian process the separation equation says that Cov(X_u, X_v given X_W) = 0: X_u and X_v are
independent given X_W."""

import sympy

import workbench as wb
from proofs_checks import EXACT, SYMBOLIC, Claim, equal, require
from proofs_checks.support.examples import FOUR_POINTS, TWO, determinant, generic, restricted

claim = Claim("independence", __doc__)
u, v, w, z = sympy.symbols("u v w z", real=True)


def factorises(log_density: sympy.Expr) -> None:
    """A smooth positive density is f(u, rest) g(v, rest) exactly when its logarithm has no mixed term."""
    equal(log_density.diff(u, v), 0, "X_u and X_v are dependent")


def gaussian(K: sympy.Matrix) -> sympy.Expr:
    """The logarithm of the density at (u, w, z, v), up to a constant."""
    x = sympy.Matrix([u, w, z, v])
    adjugate = sympy.Matrix(4, 4, lambda i, j: (-1) ** (i + j) * determinant(K.minor_submatrix(i, j)))
    return -(x.T * adjugate * x)[0] / (2 * determinant(K))


@claim.check(SYMBOLIC)
def gaussian_density() -> None:
    """Every positive definite covariance on four points, with W the middle two: the density factorises
    exactly when the Schur complement vanishes."""
    K = generic(4)
    remaining = wb.matrices.schur_complement(K, [1, 2])[0, 3]
    positive = determinant(K[1:3, 1:3]) / determinant(K)
    equal(gaussian(K).diff(u, v), positive * remaining, "the mixed term is another")
    factorises(gaussian(sympy.Matrix(wb.complete_matrix(restricted(K, FOUR_POINTS)))))


@claim.check(SYMBOLIC)
def in_the_continuum() -> None:
    """The completion of min(s,t) + s²t² on two intervals with free ends: given the overlap, no covariance
    remains between its two sides."""
    cover, ends = TWO
    star = wb.complete("min(s,t) + s^2*t^2", cover, assume=ends)
    remaining = wb.kernel(wb.condition(star, given="a:b"), assume="0 < x < a, b < y < 1")
    equal(remaining("x", "y"), 0, "a covariance remains")


@claim.control(EXACT, fails_on="are dependent")
def not_gaussian() -> None:
    """The density (1 + uvw)/8 on a cube satisfies the separation equation, yet X_u and X_v are dependent
    given X_w."""
    density, cube = (1 + u * v * w) / 8, [(x, -1, 1) for x in (u, w, v)]
    K = [[sympy.integrate(x * y * density, *cube) for x in (u, w, v)] for y in (u, w, v)]  # the means are 0
    require(wb.matrices.schur_complement(K, [1])[0, 2] == 0, "the separation equation fails")
    factorises(sympy.log(density))

"""In H(K⋆), ‖f‖² = Σ_p ‖f on I_p‖² − Σ_p ‖f on J_p‖². A norm is +∞ outside its space, which a pseudoinverse
hides."""

import math

import sympy

import workbench as wb
from proofs_checks import ENCLOSURE, EXACT, SYMBOLIC, Claim, equal, require
from proofs_checks.support.examples import (
    FOUR_POINTS,
    SERRATED,
    Cliques,
    generic,
    gram,
    instances,
    overlaps,
    restricted,
)

claim = Claim("norm", __doc__)


def formula_gives_the_norm(K: sympy.Matrix, cliques: Cliques, weights: sympy.Matrix) -> None:
    """f = K·weights is any function of H(K), and its squared norm is weightsᵀ K weights."""
    f = K * weights
    formula = wb.matrices.squared_norm(restricted(K, cliques), list(f))
    equal(formula, (weights.T * f)[0], "the formula is not the norm")


def formula_is_the_norm_of(kernel: wb.Kernel | str, cover: str, f: str) -> None:
    equal(
        wb.squared_norm(kernel, f, on=cover),
        wb.squared_norm(kernel, f, on="0:1"),
        "the formula is not the norm",
    )


def completed(K: sympy.Matrix, cliques: Cliques) -> sympy.Matrix:
    return sympy.Matrix(wb.complete_matrix(restricted(K, cliques)))


def with_pseudoinverses(K: sympy.Matrix, cliques: Cliques, f: sympy.Matrix) -> sympy.Expr:
    def term(rows: list[int]) -> sympy.Expr:
        return (f[rows, :].T * K[rows, rows].pinv() * f[rows, :])[0] if rows else sympy.S.Zero

    return sum(term(list(clique)) for clique in cliques) - sum(map(term, overlaps(cliques)))


@claim.check(SYMBOLIC)
def four_points() -> None:
    """Every f, and every partial covariance on four points with two positive definite 3 × 3 squares."""
    K = generic(4)

    def padded_inverse(low: int, high: int) -> sympy.Matrix:
        inverse = K[low:high, low:high].inv(method="ADJ")
        return sympy.diag(sympy.zeros(low), inverse, sympy.zeros(4 - high))

    # The formula is the quadratic form of this matrix, and the norm is that of the inverse of K⋆.
    form = padded_inverse(0, 3) + padded_inverse(1, 4) - padded_inverse(1, 3)
    equal(form * completed(K, FOUR_POINTS), sympy.eye(4), "the formula is not the norm")


@claim.check(EXACT)
def singular() -> None:
    """12 seeded partial covariances on six points, most of them singular: one f inside the space, and each
    vector of a basis of its orthogonal complement, where the norm is +∞."""
    for cliques, K in instances():
        star, weights = completed(K, cliques), sympy.Matrix([1, -2, 3, 5, -1, 2])
        formula_gives_the_norm(star, cliques, weights)
        equal(with_pseudoinverses(K, cliques, star * weights), weights.dot(star * weights), "the sums differ")
        for outside in star.nullspace():
            norm = wb.matrices.squared_norm(restricted(K, cliques), list(outside))
            require(norm == math.inf, f"the norm is {norm} outside the space")


@claim.check(EXACT)
def on_the_continuum() -> None:
    """The triangle 1 − |s−t| on two and on three intervals, for a smooth f, a hinge and t^(3/4): the formula gives
    the norm that the completion has as one kernel on [0, 1]."""
    for cover in ("0:3/5, 2/5:1", "0:1/2, 1/4:3/4, 3/5:1"):
        for f in ("t^2", "max(0, t - 1/2)", "t^(3/4)"):
            formula_is_the_norm_of(wb.complete("triangle", cover), cover, f)


@claim.check(ENCLOSURE)
def without_a_closed_form() -> None:
    """Brownian motion is its own completion, and for sin(t²) the two sides agree to 15 digits."""
    formula, whole = (wb.squared_norm("min(s,t)", "sin(t^2)", on=on) for on in ("0:3/5, 2/5:1", "0:1"))
    require(formula.digits >= 15 and formula.low < whole.high and whole.low < formula.high, "the sums differ")


@claim.control(EXACT, fails_on="the formula is not the norm")
def the_triangle_itself() -> None:
    """The triangle is another completion of its own squares, and the formula is not its norm."""
    formula_is_the_norm_of("triangle", "0:3/5, 2/5:1", "t^2")


@claim.control(EXACT, fails_on="outside the space")
def a_grid() -> None:
    """A grid gives √t a finite norm under min(s,t), where it is proved to have none."""
    require(wb.squared_norm("min(s,t)", "sqrt(t)", on="0:1") is sympy.oo, "the norm is not proved infinite")
    grid = [sympy.Rational(k**2, 16) for k in range(1, 5)]
    norm = wb.squared_norm(wb.kernel("min(s,t)").exact_matrix(grid), [sympy.sqrt(x) for x in grid])
    require(norm == math.inf, f"the norm is {norm} outside the space")


@claim.control(EXACT, fails_on="the formula is not the norm")
def another_completion() -> None:
    """The formula is not the norm of another completion."""
    formula_gives_the_norm(gram(6, 7, seed=0), SERRATED[0], sympy.ones(6, 1))


@claim.control(EXACT, fails_on="outside the space")
def pseudoinverse() -> None:
    """With pseudoinverses the formula is finite for an f outside the space."""
    norm = with_pseudoinverses(sympy.ones(4), FOUR_POINTS, sympy.Matrix([1, 0, 0, 0]))
    require(norm == math.inf, f"the norm is {norm} outside the space")


@claim.caveat(EXACT)
def infinity_less_infinity() -> None:
    """Outside the space the formula can read ∞ − ∞, as for K = 1 and an f that is not constant on the
    overlap. It must be read as +∞ whenever the term of one square is."""
    K, f = sympy.ones(4), sympy.Matrix([0, 0, 1, 1])
    for rows in [*FOUR_POINTS, *overlaps(FOUR_POINTS)]:
        require(wb.matrices.squared_norm(K[rows, rows], list(f[rows, :])) == math.inf, "a term is finite")

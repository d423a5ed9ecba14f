"""For continuous K and an overlap of positive length, let J, S and D be the integral operators of K on
overlap × overlap, left part × overlap and overlap × right part, and (λ_k, e_k) the eigenpairs of J. The new
block of K⋆ is Σ S e_k ⊗ D* e_k / λ_k over λ_k > 0."""

import numpy as np
import sympy

import workbench as wb
from proofs_checks import EXACT, NUMERICAL, SYMBOLIC, Claim, equal, require
from workbench.formulas import s, t

claim = Claim("operator-form", __doc__)


def series_is_completion(formula: str, basis: list[sympy.Expr], half: str, assume: str) -> None:
    """On [−1, 1] with the overlap [−half, half]. `basis` spans K(s, ·), so no eigenpair is left out."""
    star = wb.complete(formula, f"-1:{half}, -{half}:1", assume=assume)
    K = wb.kernel(formula, assume=star.assumptions).expression
    (_, high), (low, _) = star.cover.intervals

    def integral(function: sympy.Expr) -> sympy.Expr:
        return sympy.integrate(sympy.expand(function, trig=True), (t, low, high))

    series = sympy.S.Zero
    for e in basis:
        image, squared_length = integral(K * e), integral(e**2)  # one formula for J e, S e and D* e
        if squared_length != 0:
            eigenvalue = integral(image.subs(s, t) * e) / squared_length
            equal(image, eigenvalue * e.subs(t, s), f"{e} is no eigenfunction")
            series += image * image.subs(s, t) / (eigenvalue * squared_length)
    (block,) = star.regions
    equal(series, block.formula, "the series is not K⋆")


@claim.check(SYMBOLIC)
def rank_two() -> None:
    """p + q·st and cos(s−t), each of rank two, on [−1, 1] with any overlap [−a, a]."""
    series_is_completion("p + q*s*t", [sympy.S.One, t], "a", "p > 0, q > 0, 0 < a < 1")
    series_is_completion("cos(s-t)", [sympy.cos(t), sympy.sin(t)], "a", "0 < a < 1")


@claim.check(NUMERICAL)
def infinite_rank() -> None:
    """1 − |s−t| and min(s,t) + s²t² at (1/5, 9/10): with 5, 20, 80 and 320 terms the series nears the closed
    form, to within 2e-4."""
    nodes, weights = np.polynomial.legendre.leggauss(1000)
    nodes, roots = 0.5 + nodes / 10, np.sqrt(weights / 10)
    for formula in ("1 - abs(s-t)", "min(s,t) + s^2*t^2"):
        K = wb.kernel(formula)
        values, vectors = np.linalg.eigh(roots[:, None] * K.float_matrix(nodes) * roots)
        left, right = K.float_matrix([0.2, 0.9], nodes) * roots @ vectors
        sums = np.cumsum((left * right / values)[::-1])
        errors = abs(sums[[4, 19, 79, 319]] - float(wb.complete(K, "0:3/5, 2/5:1")("1/5", "9/10")))
        require((np.diff(errors) < 0).all() and errors[-1] < 2e-4, f"the errors are {errors}")


@claim.control(EXACT, fails_on="the series is not K⋆")
def one_point() -> None:
    """On a one-point overlap the operators vanish and the series is empty, but K⋆ is not 0."""
    series_is_completion("1 + s*t", [sympy.S.One, t], "0", "")

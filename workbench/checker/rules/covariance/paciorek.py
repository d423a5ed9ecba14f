"""ψ^(-1/2) φ(b + c (f(s) - f(t))²/ψ) is a covariance, if φ is completely monotone, ψ is a positive variogram
and b, c ≥ 0.

For φ(x) = exp(-x) it is a multiple of ∫ cos(ω (f(s) - f(t))) exp(-ω²ψ/4c) dω, and any other φ is a mixture of
those. With ψ = v(s) + v(t) this is the construction of Gibbs (1997) and of Paciorek and Schervish (2006); the
general form is Gneiting's (2002).
"""

from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import HALF, Term
from workbench.checker.rules.covariance.monotone import completely_monotone
from workbench.checker.rules.covariance.square import Square, Step


def paciorek(step: Step, square: Square) -> Term:
    function, scale = (
        completely_monotone(step, square),
        square.restated(step["scale"], square.variogram(step["of"])),
    )
    square.require_diagonal(scale, POSITIVE)
    shift = square.constant(step["shift"], function.domain & NOT_NEGATIVE)
    weight, (x, y) = square.constant(step["weight"], NOT_NEGATIVE), square.function(step["clock"])
    return scale**-HALF * function.spelled(step["argument"], shift + weight * (y - x) ** 2 / scale, square)

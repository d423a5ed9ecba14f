"""φ(f(s) + f(t)) is a covariance if φ(x) = ∫ exp(ux) dμ(u) for a positive measure μ (Bernstein, Widder).

It is a mixture of kernels of rank one. Measures on u ≤ 0 are the subject of `schoenberg`.
"""

from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE
from workbench.checker.algebra.terms import HALF, Term, node
from workbench.checker.rules.covariance.identities import require_sign
from workbench.checker.rules.covariance.square import Square, Step


def gamma(step: Step, square: Square) -> Term:
    """Γ(x) for x > 0, by Euler's integral."""
    x, y = square.function(step["clock"])
    require_sign(x, POSITIVE, square.times())
    return node("gamma", x + y)


def modified_bessel(step: Step, square: Square) -> Term:
    """0F1(; ν + 1; c x²), a multiple of I_ν(r)/r^ν with ν ≥ -1/2: the density (1 - u²)^(ν - 1/2), rescaled."""
    order, (x, y) = square.constant(step["order"]), square.function(step["clock"])
    square.require_constant(order + HALF, NOT_NEGATIVE)
    return node("hyp0f1", order + 1, square.constant(step["weight"], NOT_NEGATIVE) * (x + y) ** 2)

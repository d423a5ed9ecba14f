"""Variograms, and the covariance ψ(s, a) + ψ(a, t) - ψ(s, t) - ψ(a, a) of the increments from a time a.

See Berg, Christensen and Ressel, Harmonic Analysis on Semigroups (1984), sections 3.1 and 3.2.
"""

from workbench.checker.algebra.signs import NOT_NEGATIVE
from workbench.checker.algebra.terms import ONE, Term, add
from workbench.checker.rules.covariance.identities import require_sign
from workbench.checker.rules.covariance.square import Square, Step


def anchored(step: Step, square: Square) -> Term:
    variogram = square.variogram(step["of"])
    at_s, at_t, at_anchor = square.section(step, variogram)
    return at_s + at_t - variogram - at_anchor


def sum_of(step: Step, square: Square) -> Term:
    return add(*map(square.variogram, step["of"]))


def multiple(step: Step, square: Square) -> Term:
    return square.constant(step["weight"], NOT_NEGATIVE) * square.variogram(step["of"])


def additive(step: Step, square: Square) -> Term:
    """f(s) + f(t), which adds nothing to a combination whose weights sum to 0."""
    return add(*square.function(step["function"]))


def negative(step: Step, square: Square) -> Term:
    """Minus a covariance."""
    return -square.covariance(step["of"])


def squared_distance(step: Step, square: Square) -> Term:
    """(f(s) - f(t))², which is f(s)² + f(t)² less a covariance."""
    at_s, at_t = square.function(step["clock"])
    return (at_t - at_s) ** 2


def reflected(step: Step, square: Square) -> Term:
    """|x - y|ᵅ + ρ |x + y|ᵅ at x = f(s), y = f(t), for 0 < α ≤ 2 and |ρ| ≤ 1.

    It belongs to a B(x) + b B(-x), for a fractional Brownian motion B, with a² + b² = 1 and 2ab = ρ.
    """
    power, share = square.exponent(step["power"], 2), square.constant(step["share"])
    for margin in (ONE - share, ONE + share):
        square.require_constant(margin, NOT_NEGATIVE)
    x, y = square.function(step["clock"])
    return abs(y - x) ** power + share * abs(x + y) ** power


def convex_power(step: Step, square: Square) -> Term:
    """-(x + y)ᵅ at x = f(s) ≥ 0, y = f(t), for 1 ≤ α ≤ 2.

    Its mixed derivative is minus the covariance α(α - 1)(x + y)^(α-2).
    """
    power, (x, y) = square.constant(step["power"]), square.function(step["clock"])
    for margin in (power - 1, -power + 2):
        square.require_constant(margin, NOT_NEGATIVE)
    require_sign(x, NOT_NEGATIVE, square.times())
    return -((x + y) ** power)

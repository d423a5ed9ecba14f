"""Schoenberg's theorem (1938): exp(-uψ) is a covariance for all u > 0 exactly if ψ is a variogram.

Mixing over u, f(ψ) is a covariance if f is completely monotone, and g(ψ) is a variogram if g′ is. Only the
diagonal of ψ has to be checked against their domain, since ψ(s, t) ≥ (ψ(s, s) + ψ(t, t))/2.
"""

from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.signs import POSITIVE
from workbench.checker.algebra.terms import Term
from workbench.checker.rules.covariance.monotone import Monotone, bernstein, completely_monotone
from workbench.checker.rules.covariance.square import Square, Step


def mixture(step: Step, square: Square) -> Term:
    return _of_variogram(completely_monotone(step, square), step, square)


def subordinated(step: Step, square: Square) -> Term:
    return _of_variogram(bernstein(step, square), step, square)


def _of_variogram(function: Monotone, step: Step, square: Square) -> Term:
    value = function.spelled(step["argument"], square.variogram(step["of"]), square)
    square.require_diagonal(square.scope.formula(step["argument"], "s", "t"), function.domain)
    return value


def cauchy(step: Step, square: Square) -> Term:
    """(1 + ψ)^-β, where ψ is the variance of the increments of a process with the given covariance."""
    inner = square.covariance(step["of"])
    return (at(inner, S, S) + at(inner, T, T) - inner * 2 + 1) ** -square.constant(step["power"], POSITIVE)

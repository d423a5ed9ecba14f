"""g(ψ) - g(ψ - K) is a covariance, if ψ is a variogram, K is a covariance and g′ is completely monotone.

It is a mixture of exp(-uψ) (exp(uK) - 1) over u > 0. This is how Houdré and Villa (2003) show that bifractional
Brownian motion exists.
"""

from workbench.checker.algebra.terms import Term
from workbench.checker.rules.covariance.monotone import bernstein
from workbench.checker.rules.covariance.square import Square, Step


def difference(step: Step, square: Square) -> Term:
    function, larger = bernstein(step, square), square.variogram(step["variogram"])
    smaller = larger - square.covariance(step["of"])
    value = function.spelled(step["larger"], larger, square) - function.spelled(
        step["smaller"], smaller, square
    )
    square.require_diagonal(square.scope.formula(step["smaller"], "s", "t"), function.domain)
    return value

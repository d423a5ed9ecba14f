"""A part of a kernel is a covariance if it is coercive. The theorem is that of `kinked.coercivity`."""

from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.covariance.square import Square, Step
from workbench.checker.rules.kinked import coercivity


def coercive(step: Step, square: Square) -> Term:
    """The `kernel` is the part's formula on the whole square. It has no parameters."""
    kernel = Scope.read(step["kernel"], []).kernel
    require(
        not any(end.symbols for end in square.interval[:2]), "coercivity needs an interval with fixed ends"
    )
    coercivity.require_covariance(square.interval, step["proof"], Scope(kernel, ()))
    return kernel

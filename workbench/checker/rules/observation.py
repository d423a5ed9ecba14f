"""Conditioning on one linear observation Y = M X, such as a derivative or an integral of the process.

Let c(t) = M_v K(v, t) be the covariance of Y with X_t, and g = M c the variance of Y. If g > 0, what the prediction
from Y leaves has the covariance K(s, t) - c(s) c(t)/g. If g = 0, then Y = 0 and K remains.
"""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, pairs, parts, require_equal, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import NIL, POSITIVE, Region, Segment, point, signs
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.representer import Functional


def observation(described: dict[str, Any], times: list[Segment], scope: Scope, grid: Grid) -> Functional:
    """A functional that exists on the times, and does not depend on s."""
    functional = Functional(described, times, scope, grid, anywhere(times, scope))
    moving = [*functional.places, *(atom.weight for atom in functional.atoms)]
    moving += [density.weight for density in functional.densities]
    require(not any("s" in term.symbols for term in moving), "an observation cannot move with s")
    return functional


def anywhere(times: list[Segment], scope: Scope) -> Region:
    """A region for a formula that does not depend on s."""
    return (*scope.region, (S, point(times[0].low)))


def require_remainder_of_observation(
    kernel: Term, times: list[Segment], proof: dict[str, Any], source: Scope
) -> None:
    """On the times, the kernel is what the proof's observation leaves of the source."""
    grid, region = source.grid(proof, *times), anywhere(times, source)
    functional = observation(proof["observed"], times, source, grid)
    cross, variance = source.formula(proof["cross"], "t"), source.constant(proof["variance"])
    for pair in parts(T, times, grid.cuts, region):
        require_equal(cross, functional.covariance(pair), [pair], "the observation has another covariance")
    require_equal(
        variance, functional.applied_to(cross, region), [region], "the observation has another variance"
    )
    sign = signs(variance, source.region)
    require(sign in (POSITIVE, NIL), "the observation's variance is not proved positive")
    remainder = source.kernel - cross * at(cross, T, S) / variance if sign == POSITIVE else source.kernel
    require_symmetric(kernel, times, grid, source.region)
    require_equal(
        kernel, remainder, pairs(times, grid, source.region), "the kernel is not the conditional covariance"
    )

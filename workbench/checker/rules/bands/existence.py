"""The solution of the delay equation is a covariance: it is that of the process in the theorem of `delay_equation`."""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, compare, pairs, require_symmetric
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Region
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.bands.delay_equation import DelayEquation
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.closed_forms.advice import are_equal

# The pairs of cells to compare grow as the cube of the number of steps.
_STEPS = range(1, 13)


class _NoAdvice:
    """A certificate is checked without the search."""

    def antiderivatives(self, integrand: Term) -> list[Term]:
        return []

    def shorter_constant(self, constant: Term) -> Term:
        return constant

    def shorter_formula(self, formula: Term, region: Region) -> Term:
        return formula


def require_completion(band: Windows, proof: dict[str, Any], scope: Scope) -> None:
    """The scope's kernel is the canonical completion of the band's own."""
    count, (low, high) = whole(proof["steps"], _STEPS), band.times[:2]
    require(
        compare(low + band.width * (count + 1), high, scope.region) >= 0, "the steps do not reach the corner"
    )
    equation = DelayEquation(band, proof["prediction"], _NoAdvice())
    require(not equation.characteristic.names, "the roots of the characteristic polynomial cannot be written")
    formulas = [band.scope.kernel, *equation.steps(count)]
    lags = tuple(band.width * k for k in range(1, count + 1))
    grid = Grid((*(low + lag for lag in lags), *(high - lag for lag in lags)), lags)
    require_symmetric(scope.kernel, [band.times], grid, scope.region)
    for region in pairs([band.times], grid, scope.region):
        step = sum(compare(T - S, lag, region) > 0 for lag in lags)
        own, solved = branch(scope.kernel, region), at(formulas[step], T, S)
        require(are_equal(own, solved, region), "the kernel is not the completion")

"""Single steps of a proof, for a caller that wants to know whether the checker accepts them."""

from collections.abc import Callable
from typing import Any

from workbench.checker.algebra.pieces import S, T, at, pairs, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import is_regular
from workbench.checker.algebra.terms import Rejected, require
from workbench.checker.rules.covariance.constructions import require_covariance
from workbench.checker.rules.prediction import conditional_covariance, require_separated


def objection(header: dict[str, Any], step: Callable[..., object], *details: Any) -> str | None:
    """Why the checker rejects a step about the header's kernel and parameters; None if it accepts it."""
    try:
        step(Scope.read(header["kernel"], header["parameters"]), *details)
    except Rejected as rejection:
        return str(rejection)
    except (ValueError, SyntaxError, RecursionError, MemoryError):
        return "a formula is too large for the checker, or outside its language"
    return None


def separates(scope: Scope, first: list[Any], second: list[Any], proof: dict[str, Any]) -> None:
    sets = ([scope.segment(segment) for segment in segments] for segments in (first, second))
    require_separated(next(sets), next(sets), scope.intervals(proof["given"]), proof, scope)


def evaluates(scope: Scope, first: str, second: str, proof: dict[str, Any]) -> None:
    """The proof's representer of the first point can be applied at the second."""
    conditional_covariance(
        scope.constant(first), scope.constant(second), scope.intervals(proof["given"]), proof, scope
    )


def is_covariance(scope: Scope, proof: dict[str, Any]) -> None:
    require_covariance(proof, scope)


def has_pieces(scope: Scope, interval: list[str], grid: dict[str, Any]) -> None:
    """The kernel is symmetric and has one formula on each product of cells of the interval."""
    regions = pairs([scope.interval(interval)], scope.grid(grid), scope.region)
    require_equal(scope.kernel, at(scope.kernel, T, S), regions, "the kernel is not proved symmetric")


def equals(scope: Scope, formula: str, interval: list[str], grid: dict[str, Any]) -> None:
    regions = pairs([scope.interval(interval)], scope.grid(grid), scope.region)
    require_equal(
        scope.kernel, scope.formula(formula, "s", "t"), regions, "the formulas are not proved equal"
    )


def continues(scope: Scope, formula: str, across: dict[str, Any], along: dict[str, Any]) -> None:
    """For each t across, the formula is continuous in s along the segment and analytic inside it."""
    term, region, path = (
        scope.formula(formula, "s", "t"),
        (*scope.region, (T, scope.segment(across))),
        scope.segment(along),
    )
    smooth = is_regular(term, (*region, (S, path.interior)), S) and is_regular(term, (*region, (S, path)))
    require(smooth, "a formula is not proved analytic")

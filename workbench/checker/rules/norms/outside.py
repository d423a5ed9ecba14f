"""A function outside the space H(K), whose norm is +∞.

Theorem (Aronszajn 1950). The members of H(K) are the functions f(t) = Cov(Y, X_t), for Y in the closed span of X, and
‖f‖² = Var Y. So (L f)² ≤ ‖f‖² Var(L X) for every admissible L. Hence f is no member in each of these cases.

- A relation: L X = 0, and L f is not.
- An increment: as u tends to 0, (f(c ± u) - f(c))² is of larger order than the variance of X(c ± u) - X(c).
- Roughness: beside a point where the kernel's formula is analytic, X has m - 1 derivatives, and the m-th derivative of
  f is not square integrable. For the m-th mixed derivative of K is a bounded multiple of δ(s - t) plus a bounded
  function there, so that ∫ φ f^(m) is at most a constant times the L² norm of φ for every member f.
- Growth: K and f are analytic on the whole line, and f(t)²/K(t, t) is unbounded. For an analytic kernel that is a
  covariance on an interval is one on the line, and f(t) = Cov(Y, X_t) would hold there too, by continuation.
"""

from typing import Any

from gmpy2 import mpq

from workbench.checker.algebra.pieces import S, T, at, branch
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment, is_regular, point, signs
from workbench.checker.algebra.terms import ZERO, Term, derivative, require, substitute
from workbench.checker.rules.norms.expansions import expansion
from workbench.checker.rules.norms.functionals import MAX_SINGULAR_ORDER, Variable
from workbench.checker.rules.representer import require_differentiable


def require_relation(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> None:
    variable = Variable(proof, times, scope)
    variable.require_covariance(ZERO)
    value = variable.applied_to(function)
    require(0 not in signs(value, scope.region), "the function is not proved to break the relation")


def require_increment(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> None:
    cell, place, side = _approach(times, proof, scope)
    near, there = (*scope.region, (T, cell)), (*scope.region, (T, point(place)))
    step = branch(function, near) - substitute(branch(function, there), (T, place))
    (exponent, _), coefficient = expansion(step, T, place, side, scope.region, 1).leading
    kernel, fixed = scope.kernel, (*scope.region, (S, point(place)))
    variance = (
        branch(at(kernel, T, T), near)
        - at(branch(kernel, (*fixed, (T, cell))), place, T) * 2
        + at(branch(kernel, (*fixed, (T, point(place)))), place, place)
    )
    is_smaller = expansion(variance, T, place, side, scope.region, 2 * exponent).least_exponent > 2 * exponent
    require(
        is_smaller and 0 not in signs(coefficient, scope.region), "the increments are not proved too large"
    )


def require_roughness(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> None:
    cell, place, side = _approach(times, proof, scope)
    order, near = whole(proof["order"], range(1, MAX_SINGULAR_ORDER + 2)), (*scope.region, (T, cell))
    formula = branch(function, near)
    require(is_regular(formula, near, T), "the function is not proved analytic beside the point")
    slope = expansion(derivative(formula, T, order), T, place, side, scope.region, 0)
    (exponent, _), coefficient = slope.leading
    is_singular = exponent <= mpq(-1, 2) and 0 not in signs(coefficient, scope.region)
    require(is_singular, "the derivative is not proved to have an infinite square integral")
    require_differentiable(scope.kernel, cell, order - 1, place, scope.region)


def require_growth(function: Term, times: list[Segment], proof: dict[str, Any], scope: Scope) -> None:
    line, region = Segment(None, None), scope.region
    require(not all(part.is_point for part in times), "the set holds no interval")
    is_analytic = is_regular(scope.kernel, (*region, (S, line), (T, line)), S, T)
    require(
        is_analytic and is_regular(function, (*region, (T, line)), T), "a formula is not analytic on the line"
    )
    far_function, far_variance = (substitute(x, (T, T**-1)) for x in (function, at(scope.kernel, T, T)))
    (exponent, _), coefficient = expansion(far_function, T, ZERO, 1, region, 0).leading
    is_smaller = expansion(far_variance, T, ZERO, 1, region, 2 * exponent).least_exponent > 2 * exponent
    require(is_smaller and 0 not in signs(coefficient, region), "the function is not proved to grow too fast")


def _approach(times: list[Segment], proof: dict[str, Any], scope: Scope) -> tuple[Segment, Term, int]:
    """An open interval of the set, the end of it that is approached, and the side from which."""
    interval, side = scope.interval(proof["beside"]), {"left": -1, "right": 1}[proof["side"]]
    require(scope.holds(times, interval) and not interval.is_point, "the set does not hold the interval")
    return interval.interior, interval.low if side > 0 else interval.high, side


RULES = {
    "relation": require_relation,
    "increment": require_increment,
    "roughness": require_roughness,
    "growth": require_growth,
}

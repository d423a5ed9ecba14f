"""A formula is no covariance if Σ vᵢ vⱼ K(xᵢ, xⱼ) < 0 for some times x and weights v. This is the definition."""

import itertools

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, pinned, point, signs
from workbench.checker.algebra.terms import Term, add, require
from workbench.checker.rules.covariance.finite import value_at
from workbench.checker.rules.covariance.square import Step

_PRECISIONS = (128, 512, 2048, 8192)  # bits, tried in turn


def require_negative_variance(proof: Step, times: list[Segment], scope: Scope) -> None:
    """Verify that the `points` lie among the times, and that the `vector` of weights has a negative variance."""
    places = [scope.constant(text) for text in proof["points"]]
    for place in places:
        require(any(contains(x, point(place), scope.region) for x in times), f"{place} lies outside its set")
    weighted = list(zip(places, map(scope.constant, proof["vector"]), strict=True))
    if all(allowed.is_point for _, allowed in scope.region):
        is_negative = _is_negative_by_balls(weighted, scope)
    else:
        terms = (c * d * value_at(x, y, scope) for (x, c), (y, d) in itertools.product(weighted, repeat=2))
        is_negative = signs(add(*terms), scope.region) == {-1}
    require(is_negative, "the quadratic form is not proved negative")


def _is_negative_by_balls(weighted: list[tuple[Term, Term]], scope: Scope) -> bool:
    for bits in _PRECISIONS:
        with working_precision(bits):
            variance = _variance(weighted, scope)
            if variance < 0 or variance >= 0:
                return bool(variance < 0)
    return False


def _variance(weighted: list[tuple[Term, Term]], scope: Scope) -> flint.arb:
    """A ball around the quadratic form, where each parameter has one value."""
    values = {name.value: enclose(pinned(name, scope.region), {}, {}) for name, _ in scope.region}
    balls = {x: enclose(x, values, {}) for pair in weighted for x in pair}
    total = flint.arb(0)
    for (x, c), (y, d) in itertools.product(weighted, repeat=2):
        entry = enclose(scope.kernel, {**values, "s": balls[x], "t": balls[y]}, {})
        if not entry.is_finite() or entry.rel_accuracy_bits() < flint.ctx.prec // 4:
            # The pair may lie on a jump or at the end of a root's domain, which balls cannot tell.
            entry = enclose(value_at(x, y, scope), values, {})
        total += balls[c] * balls[d] * entry
    return total

"""If ψ(t - s) is a covariance on an interval, then so is φ(h) = ∫ u^(k-1) ψ(uh) du over 0 < u < 1, for k > 0.

It is a mixture of the same process slowed down. For h > 0, φ(h) = G(h)/hᵏ, where G(0) = 0 and G′ = h^(k-1) ψ.
So sin(h)/h comes from cos h, and atan(h)/h from 1/(1 + h²).
"""

from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.signs import POSITIVE, Segment, is_regular, point
from workbench.checker.algebra.terms import ZERO, Term, derivative, require, substitute
from workbench.checker.rules.covariance.identities import require_same
from workbench.checker.rules.covariance.square import LAG, Square, Step, unless_zero


def averaged(step: Step, square: Square) -> Term:
    k, primitive = (
        square.constant(step["power"], POSITIVE),
        square.scope.formula(step["primitive"], LAG.value),
    )
    start, length = square.interval.low, square.interval.high - square.interval.low
    inside, closed, origin = (
        (*square.scope.region, (LAG, lags))
        for lags in (Segment(ZERO, length), Segment(ZERO, length, True, True), point(ZERO))
    )
    square.require_constant(length, POSITIVE)
    require(is_regular(primitive, inside, LAG) and is_regular(primitive, closed), "a primitive is not smooth")
    require_same(primitive, ZERO, [origin])
    inner = square.covariance(step["of"])
    variance = at(inner, start, start)
    require_same(inner, _stationary(derivative(primitive, LAG) * LAG ** (-k + 1), variance), square.pairs())
    return _stationary(primitive * LAG**-k, variance / k)


def _stationary(profile: Term, variance: Term) -> Term:
    return unless_zero(T - S, substitute(profile, (LAG, T - S)), variance)

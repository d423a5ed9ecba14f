"""A linear image of a process is a process. So its covariance, worked out from that of X, is a covariance.

The images here are combinations of values, residuals, derivatives and integrals.
"""

from workbench.checker.algebra.pieces import S, T, at
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Segment, is_regular, point
from workbench.checker.algebra.terms import ONE, ZERO, Term, add, derivative, require
from workbench.checker.rules.covariance.identities import require_same, require_sign
from workbench.checker.rules.covariance.square import Square, Step, in_any_order


def combined(step: Step, square: Square) -> Term:
    """Σ cᵢ(t) X(fᵢ(t)), where X lives `on` an interval that holds the values of the clocks fᵢ."""
    domain, terms = square.scope.interval(step["on"]), square.terms(step)
    inner = square.on(domain).covariance(step["of"])
    for _, place, _ in terms:
        square.require_inside(place, domain, square.times())
    return add(*(weight * in_any_order(inner, x, y) for weight, x, y in terms))


def conditioned(step: Step, square: Square) -> Term:
    """K(s, t) - c K(s, a) K(a, t) with c K(a, a) ≤ 1. With equality, it is the covariance given X(a)."""
    inner, weight = square.covariance(step["of"]), square.constant(step["weight"])
    at_s, at_t, variance = square.section(step, inner)
    square.require_constant(ONE - weight * variance, NOT_NEGATIVE)
    return inner - weight * at_s * at_t


def differentiated(step: Step, square: Square) -> Term:
    """-∂ₛ∂ₜψ, the covariance of X′, for a variogram ψ with one formula that is analytic on the whole square."""
    variogram = square.restated(step["variogram"], square.variogram(step["of"]))
    whole_square = (*square.scope.region, (S, square.interval), (T, square.interval))
    square.require_constant(square.interval.high - square.interval.low, POSITIVE)
    require(is_regular(variogram, whole_square, S, T), "a variogram is not proved smooth")
    require_same(variogram, at(variogram, T, S), [whole_square])
    return -derivative(derivative(variogram, S), T)


def integrated(step: Step, square: Square) -> Term:
    """The `formula` F of ∫ X du + ∫ √j dB, both from the interval's start a, where B is independent of X.

    That holds if F(a, t) = 0, if X has the covariance ∂ₛ∂ₜF, and if j(u) = ∂ₛF(u, u) - ∂ₜF(u, u) ≥ 0.
    """
    formula, (start, end) = square.scope.formula(step["formula"], "s", "t"), square.interval[:2]
    square.require_constant(end - start, POSITIVE)
    by_s, by_t = derivative(formula, S), derivative(formula, T)
    mixed = derivative(by_s, T)
    inside = (*square.scope.region, (S, Segment(start, end)), (T, Segment(S, end)))
    closed = (*square.scope.region, (S, square.interval), (T, Segment(S, end, True, True)))
    require(is_regular(formula, inside, S, T), "an integral is not proved smooth")
    require(
        all(is_regular(f, closed) for f in (formula, by_s, by_t, mixed)), "a derivative is not continuous"
    )
    require_same(formula, ZERO, [(*square.scope.region, (S, point(start)), (T, square.interval))])
    require_same(mixed, square.covariance(step["of"]), square.pairs())
    require_sign(at(by_s - by_t, S, S), NOT_NEGATIVE, square.times())
    return formula

"""Guaranteed digits of Cov(X_s, P_1 ... P_k X_t) for a rough kernel: ever finer proposals to the checker."""

from collections.abc import Iterable, Sequence

import sympy
from flint import arb, fmpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Rejected, Term
from workbench.checker.rules.rough import projection as rule
from workbench.checker.rules.rough.discretisation import Sizes
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.fractional.plan import Plan
from workbench.domains.covers import Span

# Enough for the crude bounds that a plan rests on.
_PLANNING_BITS = 256


def enclose_projection(
    problem: Problem, first: sympy.Expr, second: sympy.Expr, chain: Sequence[tuple[Span, ...]], digits: int
) -> Enclosure | Obstacle:
    """Cov(X_first, P_1 ... P_k X_second), where P_i is best linear prediction from `chain[i - 1]`.

    The ball's radius is at most 10^-digits times the two standard deviations, if the limits on size allow it.
    Otherwise it is the narrowest that was found.

    >>> from workbench import kernel
    >>> from workbench.formulas.assumptions import Assumptions
    >>> problem = Problem(kernel("(s^(3/2) + t^(3/2) - abs(s - t)^(3/2))/2").expression, Assumptions())
    >>> s, a, b, t = (sympy.Rational(k, 10) for k in (2, 4, 6, 9))
    >>> enclose_projection(problem, s, t, [(Span(a, b),)], 20).ball.str(18, radius=False)
    '0.179391382008752718'
    """

    def search(scope: Scope) -> Enclosure | Obstacle:
        times = scope.constant(proofs.text(first)), scope.constant(proofs.text(second))
        sets = [scope.intervals(proofs.intervals(given)) for given in chain]
        with working_precision(_PLANNING_BITS):
            return _narrowest(times, sets, _origin(chain, scope), digits, scope)

    return problem.check(search)


def _origin(chain: Sequence[tuple[Span, ...]], scope: Scope) -> str | None:
    """A time without variance in an interval of the only given set: one of its ends, or 0."""
    for span in chain[0] if len(chain) == 1 else ():
        interval = scope.interval(proofs.ends(span))
        for text in () if interval.is_point else (*proofs.ends(span), "0"):
            time = scope.constant(text)
            if contains(interval, point(time), scope.region) and rule.has_no_variance(scope.kernel, time):
                return text
    return None


def _narrowest(
    times: tuple[Term, Term], chain: list[list[Segment]], origin: str | None, digits: int, scope: Scope
) -> Enclosure | Obstacle:
    try:
        question = rule.posed(*times, chain, None if origin is None else scope.constant(origin), scope)
        attempts = _attempts(question, digits)
    except Rejected as rejection:
        return Obstacle(Cause.DOES_NOT_APPLY, f"the method for rough kernels does not apply: {rejection}")
    tolerance = _deviation(times[0], scope) * _deviation(times[1], scope) / 10**digits
    best: Enclosure | Obstacle = Obstacle(Cause.TOO_LARGE, "the given sets have too many pieces")
    for sizes in attempts:
        proof = _proof(sizes, origin)
        try:
            ball = rule.enclose_projection(*times, chain, proof, scope)
        except Rejected as rejection:
            if isinstance(best, Obstacle):
                best = Obstacle(Cause.NOT_CONFIRMED, f"the checker could not confirm it: {rejection}")
            continue
        if isinstance(best, Obstacle) or ball.rad() < best.ball.rad():
            best = Enclosure(ball, proof)
        if ball.rad() <= tolerance:
            break
    return best


def _attempts(question: rule.Question, digits: int) -> Iterable[Sizes]:
    if all(question.chain) and any(not piece.is_point for given in question.chain for piece in given):
        return Plan(question).attempts(digits)
    # Without an interval there is nothing to discretise, and the degree sets only the precision.
    return [Sizes(modes=1, degree=min(digits + 1, rule.MAX_DEGREE), radius=fmpq(rule.MAX_RADIUS), cut=1)]


def _deviation(time: Term, scope: Scope) -> arb:
    """The standard deviation, or 0 if the formula gives none on the diagonal, which asks for all there is."""
    try:
        return abs(enclose(rule.value_at(scope.kernel, time, time), {}, {})).mid().sqrt()
    except Rejected:
        return arb(0)


def _proof(sizes: Sizes, origin: str | None) -> proofs.Json:
    return {"by": "rough", **sizes._asdict(), "radius": str(sizes.radius), "origin": origin}

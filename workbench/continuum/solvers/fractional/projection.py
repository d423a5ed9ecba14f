"""Guaranteed digits of Cov(X_s, P_1 ... P_k X_t) for a rough kernel: ever finer proposals to the checker."""

from collections.abc import Iterable, Iterator, Sequence

import sympy
from flint import arb, fmpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected, Term, require
from workbench.checker.rules.rough import projection as rule
from workbench.checker.rules.rough.discretisation import Sizes
from workbench.checker.rules.rough.interpolation import Interpolation
from workbench.checker.rules.rough.question import Chain, has_no_variance, posed, value_at
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.fractional.plan import Plan
from workbench.domains.covers import Span

# Enough for the crude bounds that a plan rests on.
_PLANNING_BITS = 256
# A ball this many times too wide shows slow convergence, so the search goes straight to its last attempt.
_FAR_FROM_THE_GOAL = 10**6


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
        ends = [end for given in chain for span in given for end in proofs.ends(span)]
        with working_precision(_PLANNING_BITS):
            for origin in (*_origins(["0", *ends], scope), None):
                try:
                    attempts = _attempts(times, sets, origin, digits, scope)
                except Rejected as rejection:
                    reason = f"the method for rough kernels does not apply: {rejection}"
                else:
                    return _narrowest(times, sets, attempts, digits, scope)
        return Obstacle(Cause.DOES_NOT_APPLY, reason)

    return problem.check(search)


def _origins(candidates: list[str], scope: Scope) -> list[str]:
    """The times without variance. With one of them, the kernel's singularity there may drop out."""
    return [x for x in dict.fromkeys(candidates) if has_no_variance(scope.kernel, scope.constant(x))]


def _attempts(
    times: tuple[Term, Term], chain: Chain, origin: str | None, digits: int, scope: Scope
) -> Iterator[proofs.Json]:
    """Proofs to try in turn. Raises Rejected at once if the method does not apply."""
    require(sum(map(len, chain)) <= rule.MAX_PIECES, "the given sets have too many pieces")
    question = posed(*times, chain, None if origin is None else scope.constant(origin), scope)
    # Without an interval there is nothing to discretise, and the degree sets only the precision.
    precision = Interpolation(min(digits + 1, rule.MAX_DEGREE), fmpq(rule.MAX_RADIUS))
    attempts: Iterable[Sizes] = [Sizes(1, precision, precision, 1)]
    if any(not piece.is_point for given in question.chain for piece in given):
        attempts = Plan(question).attempts(digits)
    return (_proof(sizes, origin) for sizes in attempts)


def _proof(sizes: Sizes, origin: str | None) -> proofs.Json:
    square, line = ({"degree": x.degree, "radius": str(x.radius)} for x in (sizes.square, sizes.line))
    return {
        "by": "rough",
        "modes": sizes.modes,
        "square": square,
        "line": line,
        "cut": sizes.cut,
        "origin": origin,
    }


def _narrowest(
    times: tuple[Term, Term], chain: Chain, attempts: Iterator[proofs.Json], digits: int, scope: Scope
) -> Enclosure | Obstacle:
    """The first ball that has the digits, or else the narrowest that the checker gives."""
    tolerance = _deviation(times[0], scope) * _deviation(times[1], scope) / 10**digits
    best: Enclosure | Obstacle = Obstacle(Cause.TOO_LARGE, "the given sets have too many pieces")
    while proof := next(attempts, None):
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
        if ball.rad() > tolerance * _FAR_FROM_THE_GOAL:
            attempts = iter(list(attempts)[-1:])
    return best


def _deviation(time: Term, scope: Scope) -> arb:
    """The standard deviation, or 0 if the formula gives none on the diagonal, which asks for all there is."""
    try:
        return abs(enclose(value_at(scope.kernel, time, time), {}, {})).mid().sqrt()
    except Rejected:
        return arb(0)

"""u(min) v(max) is a covariance if v > 0 and r = u/v is increasing and not negative (Doob, 1949).

It is that of v(t) B(r(t)), for a Brownian motion B. By continuity the conditions are needed only inside the
interval.
"""

from workbench.checker.algebra.pieces import S, T
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, is_regular
from workbench.checker.algebra.terms import Term, derivative, require, substitute
from workbench.checker.rules.covariance.identities import require_sign
from workbench.checker.rules.covariance.square import Square, Step


def markov(step: Step, square: Square) -> Term:
    u, v = (square.scope.formula(step[name], "s") for name in ("rising", "falling"))
    inside, closed = ((*square.scope.region, (S, x)) for x in (square.interval.interior, square.interval))
    require(not square.interval.is_point, "a Markov construction needs an interval")
    require(all(is_regular(f, inside, S) and is_regular(f, closed) for f in (u, v)), "a factor is not smooth")
    require_sign(v, POSITIVE, [inside])
    require_sign(u, NOT_NEGATIVE, [inside])
    wronskian = square.simplified(step, "wronskian", derivative(u, S) * v - u * derivative(v, S), [inside])
    require_sign(wronskian, NOT_NEGATIVE, [inside])
    return u * substitute(v, (S, T))

"""A symmetric kernel on the square of an interval, split as R(s, t) + S(|s - t|) with R symmetric and smooth.

Where s < t the kernel has one formula U. Its summands are sorted into those that are analytic on the whole square
and those that depend on t - s alone. The former add up to a symmetric part, which is R, and an antisymmetric part,
which must also depend on t - s alone. So min(s, t) is (s + t)/2 - |s - t|/2.

The sorting proves nothing about R: the bound on its interpolation does that.
"""

from typing import NamedTuple

from workbench.checker.algebra.pieces import S, T, at, branch
from workbench.checker.algebra.signs import Region, Segment, is_regular
from workbench.checker.algebra.terms import ZERO, Rejected, Term, add, cached, mul, symbol
from workbench.checker.algebra.zeros import is_zero

LAG = symbol("_h")


class Split(NamedTuple):
    """Off the diagonal the kernel is `smooth`, a formula in s and t, plus `rough`, a formula in LAG = |s - t|."""

    smooth: Term
    rough: Term


def above_diagonal(interval: Segment) -> Region:
    """The pairs s < t in a closed interval."""
    return (S, Segment(interval.low, interval.high, has_low=True)), (
        T,
        Segment(S, interval.high, has_high=True),
    )


@cached
def split(kernel: Term, interval: Segment) -> Split:
    analytic, rough = _sorted_summands(branch(kernel, above_diagonal(interval)), interval)
    mirrored = at(analytic, T, S)
    antisymmetric = (analytic - mirrored) / 2
    kink = ZERO if is_zero(antisymmetric) else _in_the_lag(antisymmetric)
    if kink is None:
        raise Rejected("the kernel's kink varies along the diagonal")
    return Split((analytic + mirrored) / 2, rough + kink)


def _sorted_summands(term: Term, interval: Segment) -> tuple[Term, Term]:
    if is_regular(term, ((S, interval), (T, interval)), S, T):
        return term, ZERO
    if term.op != "add" and (stationary := _in_the_lag(term)) is not None:
        return ZERO, stationary
    summands = _summands(term)
    if len(summands) == 1:
        raise Rejected(f"{term!s:.120} is neither analytic on a given interval nor a function of s - t")
    analytic, rough = zip(*(_sorted_summands(summand, interval) for summand in summands), strict=True)
    return add(*analytic), add(*rough)


def _summands(term: Term) -> list[Term]:
    """The parts of a sum, or of a product multiplied out over its first sum that is not a function of s - t."""
    if term.op == "add":
        return list(term.args)
    for place, factor in enumerate(term.args if term.op == "mul" else ()):
        if factor.op == "add" and _in_the_lag(factor) is None:
            return [mul(*term.args[:place], part, *term.args[place + 1 :]) for part in factor.args]
    return [term]


def _in_the_lag(term: Term) -> Term | None:
    """A formula in LAG = t - s that equals the term, if one is found."""
    try:
        candidate = at(term, ZERO, LAG)
        return candidate if is_zero(at(term, S, S + LAG) - candidate) else None
    except Rejected:
        return None

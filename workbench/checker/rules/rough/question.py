"""Exact reductions of Cov(X_s, P_1 ... P_k X_t), made before anything is discretised.

- A variable without variance is 0, so it predicts nothing and has no covariance with anything.
- A set that holds the time beside it predicts that time exactly, and is dropped.
- If K(s, t) = f(s) f(t) K₀(s, t) and f has no zero at the times involved, both kernels have the same spans. So the
  covariance is f(s) f(t) times that for K₀.
- If X vanishes at an origin, that point may be added to every set. Summands of K in one variable alone are then
  set apart as a margin, which `prediction` does not need.
"""

import itertools
from typing import NamedTuple

from workbench.checker.algebra.pieces import S, T, at, branch, compare, contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, pinned, point, signs
from workbench.checker.algebra.terms import ONE, ZERO, Rejected, Term, add, mul, require
from workbench.checker.algebra.zeros import is_zero
from workbench.checker.rules.rough.splitting import above_diagonal

Chain = list[list[Segment]]


class Question(NamedTuple):
    """`factor` times Cov(X_first, P_1 ... P_k X_second) for the covariance `kernel`(s, t) + `margin`(s) + `margin`(t).

    If `vanishes`, X is 0 at a point of every set. Otherwise the margin is 0.
    """

    kernel: Term
    first: Term
    second: Term
    chain: Chain
    factor: Term = ONE
    vanishes: bool = False
    margin: Term = ZERO


def posed(first: Term, second: Term, chain: Chain, origin: Term | None, scope: Scope) -> Question:
    """The question without parameters, and with the reductions made. Its chain is empty if no prediction is left."""
    kernel, first, second = (pinned(term, scope.region) for term in (scope.kernel, first, second))
    chain = [[_pinned_segment(segment, scope) for segment in given] for given in chain]
    times = [first, second, *(end for given in chain for segment in given for end in segment[:2])]
    require(
        kernel.symbols <= {"s", "t"} and not any(time.symbols for time in times),
        "an enclosure needs a value for every parameter",
    )
    for given in chain:
        require(all(compare(x.high, y.low, ()) < 0 for x, y in itertools.pairwise(given)), "pieces overlap")
    chain = [[x for x in given if not (x.is_point and has_no_variance(kernel, x.low))] for given in chain]
    if not all(chain) or has_no_variance(kernel, first) or has_no_variance(kernel, second):
        return Question(ZERO, first, second, [])
    while chain and holds(chain[0], first):
        chain = chain[1:]
    while chain and holds(chain[-1], second):
        chain = chain[:-1]
    question = _without_factor(Question(kernel, first, second, chain))
    return _with_origin(question, origin) if chain and origin is not None else question


def _pinned_segment(segment: Segment, scope: Scope) -> Segment:
    require(segment.has_low and segment.has_high, "a given piece is not closed")
    low, high = (pinned(end, scope.region) for end in segment[:2])
    require(compare(low, high, ()) <= 0, "a given interval is reversed")
    return Segment(low, high, True, True) if compare(low, high, ()) else point(low)


def holds(given: list[Segment], time: Term) -> bool:
    return any(contains(segment, point(time), ()) for segment in given)


def value_at(formula: Term, first: Term, second: Term) -> Term:
    """The formula at two times, where it must be defined."""
    return at(branch(formula, ((S, point(first)), (T, point(second)))), first, second)


def has_no_variance(kernel: Term, time: Term) -> bool:
    """True only if the variance at the time is exactly 0."""
    try:
        return is_zero(value_at(kernel, time, time))
    except Rejected:
        return False


def _segments(question: Question) -> list[Segment]:
    return [point(question.first), point(question.second), *itertools.chain(*question.chain)]


def _without_factor(question: Question) -> Question:
    factors = question.kernel.args if question.kernel.op == "mul" else ()
    in_s, in_t = (mul(*(x for x in factors if x.symbols == {name})) for name in "st")
    if in_s is ONE or at(in_s, T, S) is not in_t:
        return question
    regions = (((S, segment),) for segment in _segments(question))
    if any(0 in signs(branch(in_s, region), region) for region in regions):
        return question
    return question._replace(
        kernel=mul(*(x for x in factors if len(x.symbols) != 1)),
        factor=value_at(in_s * in_t, question.first, question.second),
    )


def _with_origin(question: Question, origin: Term) -> Question:
    kernel = question.kernel
    require(not origin.symbols and has_no_variance(kernel, origin), "the variance at the origin is not 0")
    # Outside a given set the kernel is not known to be a covariance, so the variance alone does not suffice.
    if not all(holds(given, origin) for given in question.chain):
        for other in _segments(question):
            for region in (((S, point(origin)), (T, other)), ((S, other), (T, point(origin)))):
                require(is_zero(pinned(branch(kernel, region), region)), "X is not 0 at the origin")
    chain = [given if holds(given, origin) else [point(origin), *given] for given in question.chain]
    margin = _margin(kernel, chain)
    kernel = add(*_multiplied_out(kernel)) - margin - at(margin, T, S)
    return question._replace(kernel=kernel, chain=chain, vanishes=True, margin=margin)


def _margin(kernel: Term, chain: Chain) -> Term:
    """The summands in s alone: as the kernel is written, or else in its branch on a given interval. Any is sound."""
    margin = _summands_in_s(kernel)
    intervals = [piece for piece in chain[0] if not piece.is_point]
    if margin is ZERO and intervals:
        return _summands_in_s(branch(kernel, above_diagonal(intervals[0])))
    return margin


def _summands_in_s(formula: Term) -> Term:
    return add(*(summand for summand in _multiplied_out(formula) if summand.symbols == {"s"}))


def _multiplied_out(term: Term) -> list[Term]:
    """The summands of a formula, with constant factors multiplied into the sums that they stand before."""
    if term.op == "add":
        return [summand for part in term.args for summand in _multiplied_out(part)]
    varying = [factor for factor in term.args if factor.symbols]
    if term.op == "mul" and len(varying) == 1:
        constants = [factor for factor in term.args if not factor.symbols]
        return [mul(*constants, summand) for summand in _multiplied_out(varying[0])]
    return [term]


def meeting_hull(chain: Chain) -> Segment | None:
    """The least interval that holds every set that `meets` a neighbour, if there is one."""
    met = [given[0] for pair in itertools.pairwise(chain) if meets(*pair) for given in pair]
    if not met:
        return None
    low, high = met[0][:2]
    for segment in met:
        low = segment.low if compare(segment.low, low, ()) < 0 else low
        high = segment.high if compare(segment.high, high, ()) > 0 else high
    return Segment(low, high, True, True)


def meets(first: list[Segment], second: list[Segment]) -> bool:
    """Whether two sets are single intervals that differ and have a point in common."""
    if len(first) != 1 or len(second) != 1 or first == second or first[0].is_point or second[0].is_point:
        return False
    return compare(first[0].high, second[0].low, ()) >= 0 and compare(second[0].high, first[0].low, ()) >= 0

"""Graphs that follow from separation across intervals whose ends move.

Lemma (weak union). If W parts the times into two sets that are independent given W, they stay so given more times.

Theorem. (1) If every interval separates its past from its future, the diagonal is a limiting graph. (2) If every two
intervals separate what lies between them from what lies outside, the diagonal with the corners is one.

Proof. A set that separates u from v in a neighbourhood of the diagonal holds an interval between them. With the
corners it holds a second one, on the other way round. Now apply the lemma. By the lemma again it is enough to try
intervals that lie inside one cell of some partition.
"""

import itertools
from collections.abc import Container
from typing import Any

from workbench.checker.algebra.pieces import cells, compare
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term, require, symbol
from workbench.checker.rules.prediction import require_separated

WEAK_UNION = "weak union: a set that holds a separator separates"


def names_for_ends(taken: Container[str], count: int) -> list[str]:
    """Names for moving ends that are no parameter's: a, b, c, d, a1, b1, and so on."""
    names = (f"{letter}{number or ''}" for number in itertools.count() for letter in "abcd")
    return list(itertools.islice((name for name in names if name not in taken), count))


def with_moving_ends(scope: Scope, count: int, within: Segment) -> tuple[Scope, list[Term]]:
    """The scope with some more parameters, which take all increasing values inside a segment."""
    ends = [symbol(name) for name in names_for_ends(scope.names, count)]
    ranges = (Segment(previous, within.high) for previous in [within.low, *ends])
    return Scope(scope.kernel, (*scope.region, *zip(ends, ranges, strict=False))), ends


def closed(low: Term, high: Term) -> Segment:
    return Segment(low, high, True, True)


def open_cells(times: Segment, cuts: list[Any], scope: Scope) -> list[Segment]:
    """The open intervals into which a proof's cuts divide the times, from left to right."""
    require(compare(times.low, times.high, scope.region) < 0, "the times are one point")
    return [x for x in cells(times, tuple(map(scope.constant, cuts)), scope.region) if not x.is_point]


def require_separated_across(gap: Segment, times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    """The times before the gap are independent of those after it, given the gap."""
    return require_separated(
        [closed(times.low, gap.low)], [closed(gap.high, times.high)], [gap], proof, scope
    )


def require_every_interval_separates(times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    grounds = {WEAK_UNION}
    for cell, separation in zip(open_cells(times, proof["cuts"], scope), proof["separations"], strict=True):
        moving, (a, b) = with_moving_ends(scope, 2, cell)
        grounds |= require_separated_across(closed(a, b), times, separation, moving)
    return grounds


def require_every_two_intervals_separate(times: Segment, proof: dict[str, Any], scope: Scope) -> set[str]:
    moving, (a, b, c, d) = with_moving_ends(scope, 4, times)
    outside = [closed(times.low, a), closed(d, times.high)]
    return {WEAK_UNION} | require_separated(
        [closed(b, c)], outside, [closed(a, b), closed(c, d)], proof, moving
    )

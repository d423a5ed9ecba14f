"""Cutting sets into points and open intervals, on each product of which a kernel has one formula.

The certificate suggests where to cut. Nothing rests on the suggestion: every choice of a branch is proved.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.checker.algebra.signs import (
    NOT_NEGATIVE,
    POSITIVE,
    Region,
    Segment,
    is_regular,
    pinned,
    point,
    signs,
)
from workbench.checker.algebra.terms import (
    ONE,
    Rejected,
    Term,
    add,
    cached,
    mul,
    node,
    rebuild,
    require,
    substitute,
    symbol,
)
from workbench.checker.algebra.zeros import is_zero

S, T = symbol("s"), symbol("t")


class Grid(NamedTuple):
    """A formula may change at the `cuts`, and where its two arguments differ by one of the `lags`."""

    cuts: tuple[Term, ...]
    lags: tuple[Term, ...]

    def around(self, *places: Term) -> tuple[Term, ...]:
        return (
            *self.cuts,
            *places,
            *(place + lag * sense for place in places for lag in self.lags for sense in (1, -1)),
        )


@cached
def compare(first: Term, second: Term, region: Region) -> int:
    possible = signs(first - second, region)
    if len(possible) != 1:
        raise Rejected(f"the order of {first} and {second} is not proved")
    return min(possible)


def contains(outer: Segment, inner: Segment, region: Region) -> bool:
    left, right = signs(inner.low - outer.low, region), signs(outer.high - inner.high, region)
    return left <= (NOT_NEGATIVE if outer.has_low or not inner.has_low else POSITIVE) and right <= (
        NOT_NEGATIVE if outer.has_high or not inner.has_high else POSITIVE
    )


@cached
def cells(segment: Segment, cuts: tuple[Term, ...], region: Region) -> list[Segment]:
    """Points and open intervals whose union is the segment."""
    length = compare(segment.high, segment.low, region)
    require(
        length > 0 or (length == 0 and segment.has_low and segment.has_high),
        "an interval is empty or reversed",
    )
    if length == 0:
        return [point(segment.low)]
    inside = [x for x in cuts if compare(x, segment.low, region) > 0 and compare(x, segment.high, region) < 0]
    inside.sort(key=functools.cmp_to_key(lambda x, y: compare(x, y, region)))
    places = [segment.low, *inside, segment.high]
    places = [segment.low, *(y for x, y in itertools.pairwise(places) if compare(x, y, region) < 0)]
    ends = places[0 if segment.has_low else 1 : None if segment.has_high else -1]
    return [*(Segment(x, y) for x, y in itertools.pairwise(places)), *map(point, ends)]


def parts(
    variable: Term, segments: Iterable[Segment], cuts: tuple[Term, ...], region: Region
) -> Iterator[Region]:
    """The region extended by a variable that ranges over each cell of the segments in turn."""
    for cell in dict.fromkeys(cell for segment in segments for cell in cells(segment, cuts, region)):
        yield (*region, (variable, cell))


def pairs(segments: Iterable[Segment], grid: Grid, region: Region) -> Iterator[Region]:
    """Regions in s and t that together hold every pair s ≤ t of points of the segments."""
    segments = list(segments)
    grid = Grid((*grid.cuts, *(end for segment in segments for end in segment[:2])), grid.lags)
    for outer in parts(S, segments, grid.cuts, region):
        yield from (x for x in parts(T, segments, grid.around(S), outer) if signs(T - S, x) & NOT_NEGATIVE)


def at(kernel: Term, first: Term, second: Term) -> Term:
    return substitute(kernel, (S, first), (T, second))


def branch(term: Term, region: Region) -> Term:
    """A formula without branches that equals the term, and is defined, on the whole region."""
    result = _chosen(term, region)
    if not is_regular(result, region):
        raise Rejected(f"{result!s:.120} is not proved to be defined on {describe(region)}")
    return result


@cached
def _has_choices(term: Term) -> bool:
    root = term.op == "log" or (term.op == "pow" and term.args[1].whole is None)
    return (
        term.op in ("max", "switch")
        or (root and term.args[0].op in ("mul", "pow"))
        or any(map(_has_choices, term.args))
    )


@cached
def _chosen(term: Term, region: Region) -> Term:
    if not _has_choices(term):
        return term
    if term.op in ("max", "switch"):
        first = branch(term.args[0], region)
        if term.op == "max":
            second = branch(term.args[1], region)
            options = {first if sign > 0 else second for sign in signs(first - second, region) if sign} or {
                first
            }
        else:
            options = {term.args[2 + sign] for sign in signs(first, region)}
        if len(options) != 1:
            raise Rejected(f"{term!s:.120} is not proved to have one branch on {describe(region)}")
        return _chosen(options.pop(), region)
    # Each part must be defined on its own, or a factor that comes to 0 would hide a division by 0.
    arguments = [branch(argument, region) for argument in term.args]
    if term.op == "log" or (term.op == "pow" and arguments[1].whole is None):
        return _split_root(term.op, arguments, region)
    return rebuild(term, arguments)


def _split_root(op: str, arguments: list[Term], region: Region) -> Term:
    """A power or logarithm of positive factors, taken one by one so that the zero test can match them."""
    factors = arguments[0].args if arguments[0].op == "mul" else (arguments[0],)
    powers = [x.args if x.op == "pow" and x.args[1].op == "number" else (x, ONE) for x in factors]
    if not all(is_regular(base, region) and signs(base, region) == POSITIVE for base, _ in powers):
        return node(op, *arguments)
    if op == "log":
        return add(*(node("log", base) * exponent for base, exponent in powers))
    return mul(*(base ** (exponent * arguments[1]) for base, exponent in powers))


def vanishes(difference: Term, region: Region) -> bool:
    """Whether a formula without branches, which is defined on the region, is zero on it."""
    fixed = pinned(difference, region)
    return is_zero(difference) or (fixed is not difference and is_zero(fixed))


def require_equal(first: Term, second: Term, regions: Iterable[Region], failure: str) -> None:
    for region in regions:
        if not vanishes(branch(first, region) - branch(second, region), region):
            raise Rejected(f"{failure} on {describe(region)}")


def describe(region: Region) -> str:
    shown = (
        f"{x} = {s.low}" if s.is_point else f"{s.low} < {x} < {s.high}"
        for x, s in region
        if None not in s[:2]
    )
    return ", ".join(shown) or "its domain"

"""Cutting sets into points and open intervals, on each product of which a kernel has one formula.

The certificate suggests where to cut. Nothing rests on the suggestion: every choice of a branch is proved.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.checker.algebra.roots import factors, is_root, split_root
from workbench.checker.algebra.signs import (
    GENERIC,
    NOT_NEGATIVE,
    POSITIVE,
    Region,
    Segment,
    is_regular,
    pinned,
    point,
    signs,
    whole_part,
)
from workbench.checker.algebra.terms import (
    ONE,
    Rejected,
    Term,
    cached,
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
        """Where a formula may change in one argument, while the other is at one of the places."""
        return (
            *self.cuts,
            *places,
            *(place + lag * sense for place in places for lag in self.lags for sense in (1, -1)),
        )


@cached
def compare(first: Term, second: Term, region: Region) -> int:
    """The sign of first - second, which must be the same on the whole region."""
    possible = signs(first - second, region)
    if len(possible) != 1:
        raise Rejected(f"the order of {first} and {second} is not proved")
    return min(possible)


@cached
def contains(outer: Segment, inner: Segment, region: Region) -> bool:
    """Whether one segment is proved to lie inside another on the whole region."""
    room_below = NOT_NEGATIVE if outer.has_low or not inner.has_low else POSITIVE
    room_above = NOT_NEGATIVE if outer.has_high or not inner.has_high else POSITIVE
    return (
        signs(inner.low - outer.low, region) <= room_below
        and signs(outer.high - inner.high, region) <= room_above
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
    """K(first, second)."""
    return substitute(kernel, (S, first), (T, second))


def branch(term: Term, region: Region) -> Term:
    """A formula without branches that equals the term, and is defined, on the whole region."""
    result = _chosen(term, region)
    if not is_regular(result, region):
        raise Rejected(f"{result!s:.120} is not proved to be defined on {describe(region)}")
    return result


@cached
def _has_choices(term: Term) -> bool:
    """Whether the formula has a branch, or a root that may be split, which depends on the region."""
    if term.op == "named":
        return False
    may_split = is_root(term) and factors(term.args[0]) != [(term.args[0], ONE)]
    return term.op in ("max", "switch", "floor") or may_split or any(map(_has_choices, term.args))


@cached
def _chosen(term: Term, region: Region) -> Term:
    """The term with each branch taken that is proved to hold on the whole region."""
    if not _has_choices(term):
        return term
    if term.op == "floor":
        return whole_part(branch(term.args[0], region), region)
    if term.op in ("max", "switch"):
        options = _possible_branches(term, region)
        if len(options) != 1:
            raise Rejected(f"{term!s:.120} is not proved to have one branch on {describe(region)}")
        return _chosen(options.pop(), region)
    # Each part must be defined on its own, or a factor that comes to 0 would hide a division by 0.
    arguments = [branch(argument, region) for argument in term.args]
    if term.op == "log" or (term.op == "pow" and arguments[1].whole is None):
        return split_root(term.op, arguments, region)
    return rebuild(term, arguments)


def _possible_branches(term: Term, region: Region) -> set[Term]:
    first = branch(term.args[0], region)
    if term.op == "switch":
        return {term.args[2 + sign] for sign in signs(first, region)}
    second = branch(term.args[1], region)
    # Where the two sides of a maximum are equal, either will do.
    strict_signs = signs(first - second, region) - {0}
    return {first if sign > 0 else second for sign in strict_signs} or {first}


def vanishes(difference: Term, region: Region) -> bool:
    """Whether a formula without branches, which is defined on the region, is zero on it."""
    fixed = pinned(difference, region)
    return is_zero(difference) or (fixed is not difference and is_zero(fixed))


def require_equal(first: Term, second: Term, regions: Iterable[Region], failure: str) -> None:
    """Two formulas are defined and equal on each of the regions."""
    for region in regions:
        if not vanishes(branch(first, region) - branch(second, region), region):
            raise Rejected(f"{failure} on {describe(region)}")


def require_symmetric(kernel: Term, segments: Iterable[Segment], grid: Grid, region: Region) -> None:
    mirrored = at(kernel, T, S)
    if mirrored is not kernel:
        require_equal(kernel, mirrored, pairs(segments, grid, region), "the kernel is not symmetric")


def describe(region: Region) -> str:
    """The region in words, for a message."""
    shown = (
        f"{x} = {s.low}" if s.is_point else f"{s.low} < {x} < {s.high}"
        for x, s in region
        if None not in s[:2] and (x, s) != GENERIC
    )
    return ", ".join(shown) or "its domain"

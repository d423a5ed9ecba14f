"""Choosing the sizes of a discretisation: the ellipse, the degree of interpolation and the cut of the series.

These are guesses from the checker's own bounds. A poor one costs digits or time, and never gives a false digit.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from flint import arb, fmpq

from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.signs import Segment, point
from workbench.checker.algebra.terms import Rejected, Term
from workbench.checker.rules.rough.discretisation import Sizes, analytic_part
from workbench.checker.rules.rough.interpolation import ellipse_bound
from workbench.checker.rules.rough.powers import PowerSum
from workbench.checker.rules.rough.projection import (
    MAX_DEGREE,
    MAX_MODES,
    MAX_RADIUS,
    MAX_SET_MODES,
    Question,
)
from workbench.checker.rules.rough.splitting import split

# The tuning below was chosen by trial on the kernels of benchmarks/rough.py.
# Each ellipse that fails is followed by one whose radius is this power of its own.
_SHRINKING = (0.97, 0.85, 0.75, 0.7, 0.6, 0.5, 0.5, 0.5)
_CUTS = (6, 9, 12, 16, 21, 28, 36, 48, 64, 88, 120)
_LEAST_DEGREE = 12
# Each further attempt doubles the modes, and asks the other errors to be this much smaller.
_TIGHTENING = 1e-3


class Square(NamedTuple):
    """Two pieces, and the formula that is interpolated on their product."""

    formula: Term
    rows: Segment
    columns: Segment


class Plan:
    """What can be known of a question before its matrices are built. Raises Rejected if it is out of reach."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.intervals = [x for x in dict.fromkeys(itertools.chain(*question.chain)) if not x.is_point]
        self.squares = [Square(analytic_part(question.kernel, *pair), *pair) for pair in self._pairs()]
        self._sums: dict[tuple[Segment, int], PowerSum | Rejected] = {}
        self.leading = {interval: self._first_expansion(interval) for interval in self.intervals}
        self.radius = self._widest_radius()
        self.bounds = [ellipse_bound(*square, self.radius) for square in self.squares]

    def _pairs(self) -> list[tuple[Segment, Segment]]:
        """The pairs of pieces, not both points, whose covariances are needed."""
        chain = self.question.chain
        sets = [[point(self.question.first)], *chain, [point(self.question.second)]]
        within = (itertools.combinations_with_replacement(given, 2) for given in chain)
        across = (itertools.product(*neighbours) for neighbours in itertools.pairwise(sets))
        pairs = dict.fromkeys(itertools.chain(*within, *across))
        return [pair for pair in pairs if not all(piece.is_point for piece in pair)]

    def _expansion(self, interval: Segment, cut: int) -> PowerSum | Rejected:
        if (interval, cut) not in self._sums:
            try:
                self._sums[interval, cut] = PowerSum(
                    split(self.question.kernel, interval).rough, interval, cut
                )
            except Rejected as rejection:
                self._sums[interval, cut] = rejection
        return self._sums[interval, cut]

    def _first_expansion(self, interval: Segment) -> PowerSum:
        for cut in _CUTS[:6]:
            if isinstance(expansion := self._expansion(interval, cut), PowerSum):
                return expansion
        raise self._expansion(interval, _CUTS[0])  # type: ignore[misc]

    def _widest_radius(self) -> fmpq:
        """Start from the ellipse that reaches the nearest other piece, and shrink it until every formula is bounded."""
        radius = min([MAX_RADIUS, *(_reach(x.rows, x.columns) for x in self.squares if x.rows != x.columns)])
        for power in _SHRINKING:
            radius **= power
            rational = fmpq(math.ceil(radius * 1024), 1024)
            try:
                for square in self.squares:
                    ellipse_bound(*square, rational)
            except Rejected:
                continue
            return rational
        raise Rejected("the kernel is not proved analytic around a given interval")

    def attempts(self, digits: int) -> Iterator[Sizes]:
        """Ever finer sizes, the first of which is likely to give the digits, until the limits are reached."""
        crowd = max(sum(not piece.is_point for piece in given) for given in self.question.chain)
        section = (MAX_SET_MODES - max(map(len, self.question.chain))) // crowd
        most_modes, most_degree = min(MAX_MODES, section // 2), min(MAX_DEGREE, section)
        spare = 2 * max(expansion.derivatives for expansion in self.leading.values()) + 1
        tolerance, modes = arb(10) ** -(digits + 1), 0
        while modes < most_modes:
            degree = self._degree(tolerance, most_degree)
            cut = self._cut(tolerance, most_modes - spare)
            highest = max(self._highest_exponent(interval, cut) for interval in self.intervals)
            modes = min(most_modes, max(2 * modes, (degree + 1) // 2, highest + spare))
            yield Sizes(modes, degree, self.radius, cut)
            tolerance *= _TIGHTENING

    def _degree(self, tolerance: arb, most: int) -> int:
        degrees = range(_LEAST_DEGREE, most, 2)
        return next((x for x in degrees if self._interpolation_error(x) < tolerance), most)

    def _interpolation_error(self, degree: int) -> arb:
        """Roughly the bound of the checker, in the units of the modes."""
        total = arb(0)
        for square, bound in zip(self.squares, self.bounds, strict=True):
            sums = [self.leading[piece] for piece in square[1:] if not piece.is_point]
            growth = degree ** (sum(2 * x.derivatives for x in sums) + len(sums) - 1)
            total += 24 * bound * growth / min(x.strength.mid() for x in sums)
        return total / arb(self.radius) ** degree

    def _cut(self, tolerance: arb, most: int) -> int:
        """The first cut that leaves little enough of every series, or else the last that can be used."""
        chosen = _CUTS[0]
        for cut in (x for x in _CUTS if x <= most):
            sums = [self._expansion(interval, cut) for interval in self.intervals]
            usable = [x for x in sums if isinstance(x, PowerSum)]
            if len(usable) == len(sums):
                chosen = cut
                if all(x.rest_bound / x.strength < tolerance for x in usable):
                    break
        return chosen

    def _highest_exponent(self, interval: Segment, cut: int) -> int:
        expansion = self._expansion(interval, cut)
        return math.ceil(float(expansion.highest_exponent)) if isinstance(expansion, PowerSum) else cut


def _reach(first: Segment, second: Segment) -> float:
    """The radius of the Bernstein ellipse around the longer of two disjoint pieces that touches the other."""
    gap = max(_size(first.low - second.high), _size(second.low - first.high))
    distance = 1 + 2 * gap / max(_size(piece.high - piece.low) for piece in (first, second))
    return distance + math.sqrt(distance**2 - 1)


def _size(constant: Term) -> float:
    return float(enclose(constant, {}, {}))

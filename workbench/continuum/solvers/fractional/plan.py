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
from workbench.checker.algebra.terms import Rejected, Term, require
from workbench.checker.rules.rough import projection as rule
from workbench.checker.rules.rough.discretisation import Sizes, analytic_part
from workbench.checker.rules.rough.interpolation import ellipse_bound
from workbench.checker.rules.rough.powers import PowerSum
from workbench.checker.rules.rough.question import Question, meeting_hull, meets
from workbench.checker.rules.rough.series import TooManyTerms
from workbench.checker.rules.rough.splitting import split

# The tuning below was chosen by trial on the kernels of benchmarks/rough.py.
# The first radius is this power of the one that reaches another piece. If it fails, its logarithm is bisected.
_FIRST_SHARE = 0.97
_BISECTIONS = 7
_RADIUS_DENOMINATOR = 4096
_CUTS = (6, 9, 12, 16, 21, 28, 36, 48, 64, 88, 120, 150)
_LEAST_DEGREE = 12
_SPARE_DIGITS = 2
# Each further attempt doubles the modes, and asks the other errors to be this much smaller.
_TIGHTENING = 1e-3
# Coercivity cannot be proved if the higher powers may cancel nearly all of the leading one.
_MOST_CANCELLED = 0.9
# Work is the cube of a set's modes, added over the sets. This much takes a few seconds.
_WORK = 500**3
_WORK_THROUGH_A_HULL = _WORK // 6
# The digits that sets which meet can hope for; finer interpolation would be wasted on them.
_DIGITS_THROUGH_A_HULL = 6


class Square(NamedTuple):
    """Two pieces, and the formula that is interpolated on their product."""

    formula: Term
    rows: Segment
    columns: Segment


class Expansions:
    """The series of the kernel at the diagonal of one interval, for each cut that `modes` modes can bear."""

    def __init__(self, kernel: Term, interval: Segment, modes: int) -> None:
        self._function, self._interval, self._modes = split(kernel, interval).rough, interval, modes
        self._tried: dict[int, PowerSum | None] = {}
        self._objection = "the higher powers at the diagonal outweigh the leading one"
        first = next(filter(None, map(self.at, _CUTS)), None)
        if first is None:
            raise Rejected(self._objection)
        self.strength, self.derivatives = first.strength.mid(), first.derivatives

    def at(self, cut: int) -> PowerSum | None:
        if cut not in self._tried:
            self._tried[cut] = None
            try:
                powers = PowerSum(self._function, self._interval, cut)
            except Rejected as rejection:
                self._objection = str(rejection)
                if isinstance(rejection, TooManyTerms):
                    self._tried |= {later: None for later in _CUTS if later > cut}
                return None
            if (
                _least_modes(powers) <= self._modes
                and powers.high_mode_range(self._modes)[0] < _MOST_CANCELLED
            ):
                self._tried[cut] = powers
        return self._tried[cut]


def _least_modes(powers: PowerSum) -> int:
    return math.ceil(float(powers.highest_exponent)) + 2 * powers.derivatives + 1


class Plan:
    """What can be known of a question before its matrices are built. Raises Rejected if it is out of reach."""

    def __init__(self, question: Question) -> None:
        self.hull = meeting_hull(question.chain)
        sets = [*question.chain, [self.hull]] if self.hull else question.chain
        self.most_degree = _largest_section(sets, through_hull=self.hull is not None)
        self.most_modes = min(rule.MAX_MODES, self.most_degree // 2)
        intervals = [x for x in dict.fromkeys(itertools.chain(*sets)) if not x.is_point]
        self.expansions = {x: Expansions(question.kernel, x, self.most_modes) for x in intervals}
        self.squares = [Square(analytic_part(question.kernel, *x), *x) for x in _pairs(question, sets)]
        self.radius = self._widest_radius()
        self.bounds = [ellipse_bound(*square, self.radius) for square in self.squares]

    def _widest_radius(self) -> fmpq:
        """Nearly the widest ellipse in which every formula is bounded."""
        reaches = (_reach(x.rows, x.columns) for x in self.squares if x.rows != x.columns)
        low, high = 1.0, min([rule.MAX_RADIUS, *reaches]) ** _FIRST_SHARE
        if self._is_bounded(high):
            return _rational(high)
        for _ in range(_BISECTIONS):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self._is_bounded(middle) else (low, middle)
        require(low > 1, "the kernel is not proved analytic around a given interval")
        return _rational(low)

    def _is_bounded(self, radius: float) -> bool:
        try:
            return all(ellipse_bound(*square, _rational(radius)).is_finite() for square in self.squares)
        except Rejected:
            return False

    def attempts(self, digits: int) -> Iterator[Sizes]:
        """Ever finer sizes, the first of which is likely to give the digits, until the limits are reached."""
        digits = min(digits, _DIGITS_THROUGH_A_HULL) if self.hull else digits
        tolerance, modes = arb(10) ** -(digits + _SPARE_DIGITS), 0
        while modes < self.most_modes:
            degrees = range(_LEAST_DEGREE, self.most_degree, 2)
            degree = next((x for x in degrees if self._interpolation_error(x) < tolerance), self.most_degree)
            cut, least_modes = self._cut(tolerance)
            modes = max(2 * modes, (degree + 1) // 2, least_modes)
            # An attempt just short of the last would nearly double the work.
            modes = self.most_modes if 3 * modes > 2 * self.most_modes else modes
            yield Sizes(modes, degree, self.radius, cut)
            tolerance *= _TIGHTENING

    def _interpolation_error(self, degree: int) -> arb:
        """Roughly the bound of the checker, in the units of the modes."""
        total = arb(0)
        for square, bound in zip(self.squares, self.bounds, strict=True):
            if square.formula.symbols:
                sides = [self.expansions[piece] for piece in square[1:] if not piece.is_point]
                growth = degree ** (sum(2 * x.derivatives for x in sides) + len(sides) - 1)
                total += 24 * bound * growth / min(x.strength for x in sides)
        return total / arb(self.radius) ** degree

    def _cut(self, tolerance: arb) -> tuple[int, int]:
        """The first cut that leaves little enough of every series, or else the best; and the modes that it needs."""
        options = []
        for cut in _CUTS:
            sums = [powers for x in self.expansions.values() if (powers := x.at(cut))]
            if len(sums) == len(self.expansions):
                rest = max((x.rest_bound / x.strength).upper() for x in sums)
                options.append((rest, cut, max(map(_least_modes, sums))))
                if rest < tolerance:
                    break
            elif options:
                break
        require(options, "no cut of the series at the diagonal suits every given interval")
        return min(options)[1:]


def _largest_section(sets: list[list[Segment]], through_hull: bool) -> int:
    """The most modes an interval that the checker's limits and the budget of work allow."""
    counts = [sum(not piece.is_point for piece in given) for given in sets]
    work = _WORK_THROUGH_A_HULL if through_hull else _WORK
    return min(
        rule.MAX_DEGREE,
        (rule.MAX_SET_MODES - max(map(len, sets))) // max(counts),
        (rule.MAX_CHAIN_MODES - sum(map(len, sets))) // sum(counts),
        round(math.cbrt(work / sum(count**3 for count in counts))),
    )


def _pairs(question: Question, sets: list[list[Segment]]) -> list[tuple[Segment, Segment]]:
    """The pairs of pieces, not both points, between which the kernel is interpolated."""
    neighbours = itertools.pairwise([[point(question.first)], *question.chain, [point(question.second)]])
    within = (itertools.combinations_with_replacement(given, 2) for given in sets)
    across = (itertools.product(*pair) for pair in neighbours if not meets(*pair))
    pairs = dict.fromkeys(itertools.chain(*within, *across))
    return [pair for pair in pairs if not all(piece.is_point for piece in pair)]


def _reach(first: Segment, second: Segment) -> float:
    """The radius of the Bernstein ellipse around the longer of two disjoint pieces that touches the other."""
    gap = max(_size(first.low - second.high), _size(second.low - first.high), 0)
    distance = 1 + 2 * min(gap / max(_size(x.high - x.low) for x in (first, second)), rule.MAX_RADIUS)
    return distance + math.sqrt(distance**2 - 1)


def _size(constant: Term) -> float:
    return float(enclose(constant, {}, {}))


def _rational(radius: float) -> fmpq:
    return fmpq(math.floor(radius * _RADIUS_DENOMINATOR) + 1, _RADIUS_DENOMINATOR)

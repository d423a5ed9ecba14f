"""Choosing the sizes of a discretisation: the ellipse, the degree of interpolation and the cut of the series.

These are guesses from the checker's own bounds. A poor one costs digits or time, and never gives a false digit.
"""

import bisect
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
from workbench.checker.rules.rough.interpolation import Interpolation, ellipse_bound
from workbench.checker.rules.rough.powers import PowerSum
from workbench.checker.rules.rough.question import Question, meeting_hull, meets
from workbench.checker.rules.rough.series import TooManyTerms
from workbench.checker.rules.rough.splitting import split

# The tuning below was chosen by trial on the kernels of benchmarks/rough.py.
# The first radius is this power of the one that reaches another piece. If it fails, its logarithm is bisected.
_FIRST_SHARE = 0.97
_BISECTIONS = 7
_RADIUS_DENOMINATOR = 2**16
_CUTS = (6, 9, 12, 16, 21, 28, 36, 48, 64, 88, 120, 150)
_LEAST_DEGREE = 12
# The smoother the process, the nearer to dependent are its lowest modes.
_SPARE_DIGITS_A_DERIVATIVE = 2
# A time near an interval needs a high degree, but few modes if the other time is far. So that is tried first.
_MODES_FOR_A_NEAR_TIME = 48
# Each further attempt doubles the modes, and asks the other errors to be smaller by the next power of this.
_TIGHTENING = 1e-3
# Coercivity cannot be proved if the higher powers may cancel nearly all of the leading one.
_MOST_CANCELLED = 0.9
# Work is the cube of a set's modes, added over the sets. This much takes a few seconds.
_WORK = 500**3
_WORK_THROUGH_A_HULL = _WORK // 6
# The digits that sets which meet can hope for; finer interpolation would be wasted on them.
_DIGITS_THROUGH_A_HULL = 6


class Pair(NamedTuple):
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


class Ellipse:
    """Nearly the widest ellipse in which the formulas of some pairs are all bounded, and the degrees that it needs."""

    def __init__(self, pairs: list[Pair], expansions: dict[Segment, Expansions]) -> None:
        self.pairs, self.expansions = [pair for pair in pairs if pair.formula.symbols], expansions
        self.radius = self._widest_radius()

    def _widest_radius(self) -> fmpq:
        reaches = (_reach(pair.rows, pair.columns) for pair in self.pairs if pair.rows != pair.columns)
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
            return all(ellipse_bound(*pair, _rational(radius)).is_finite() for pair in self.pairs)
        except Rejected:
            return False

    def interpolation(self, tolerance: arb, most: int) -> Interpolation:
        """Of the least degree whose error, in the units of the modes, is within the tolerance."""
        degrees = range(_LEAST_DEGREE, most)
        enough = bisect.bisect(degrees, False, key=lambda degree: self._is_within(degree, tolerance))
        return Interpolation(min(_LEAST_DEGREE + enough, most), self.radius)

    def _is_within(self, degree: int, tolerance: arb) -> bool:
        total = arb(0)
        for pair in self.pairs:
            sides = [self.expansions[piece] for piece in pair[1:] if not piece.is_point]
            try:
                error = Interpolation(degree, self.radius).error(*pair, sum(x.derivatives for x in sides))
            except Rejected:
                return False
            total += error / min(x.strength for x in sides)
        return bool(total < tolerance)


class Plan:
    """What can be known of a question before its matrices are built. Raises Rejected if it is out of reach."""

    def __init__(self, question: Question) -> None:
        self.hull = meeting_hull(question.chain)
        sets = [*question.chain, [self.hull]] if self.hull else question.chain
        self.most_degree = _largest_section(sets, through_hull=self.hull is not None)
        self.most_modes = min(rule.MAX_MODES, self.most_degree // 2)
        intervals = [x for x in dict.fromkeys(itertools.chain(*sets)) if not x.is_point]
        self.expansions = {x: Expansions(question.kernel, x, self.most_modes) for x in intervals}
        pairs = [Pair(analytic_part(question.kernel, *x), *x) for x in _pairs(question, sets)]
        self.square = Ellipse([x for x in pairs if not x.columns.is_point], self.expansions)
        self.line = Ellipse([x for x in pairs if x.columns.is_point], self.expansions)

    def attempts(self, digits: int) -> Iterator[Sizes]:
        """Ever finer sizes, the first of which is likely to give the digits, until the limits are reached."""
        digits = min(digits, _DIGITS_THROUGH_A_HULL) if self.hull else digits
        spare = _SPARE_DIGITS_A_DERIVATIVE * max(x.derivatives for x in self.expansions.values())
        tolerance, modes = arb(10) ** -(digits + spare), 0
        for attempt in itertools.count(1):
            square = self.square.interpolation(tolerance, self.most_degree)
            line = self.line.interpolation(tolerance, rule.MAX_LINE_DEGREE)
            cut, least_modes = self._cut(tolerance)
            modes = max(
                2 * modes, square.degree // 2, min(line.degree // 2, _MODES_FOR_A_NEAR_TIME), least_modes
            )
            # An attempt just short of the last would nearly double the work.
            if 3 * modes > 2 * self.most_modes:
                yield Sizes(self.most_modes, square, line, cut)
                return
            yield Sizes(modes, square, line, cut)
            tolerance *= _TIGHTENING**attempt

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
    """The pairs of pieces, not both points, between which the kernel is interpolated. A point comes second."""
    neighbours = itertools.pairwise([[point(question.first)], *question.chain, [point(question.second)]])
    within = (itertools.combinations_with_replacement(given, 2) for given in sets)
    across = (itertools.product(*pair) for pair in neighbours if not meets(*pair))
    pairs = dict.fromkeys(itertools.chain(*within, *across))
    return [(y, x) if x.is_point else (x, y) for x, y in pairs if not (x.is_point and y.is_point)]


def _reach(first: Segment, second: Segment) -> float:
    """The radius of the Bernstein ellipse around the longer of two disjoint pieces that touches the other."""
    gap = max(_size(first.low - second.high), _size(second.low - first.high), 0)
    distance = 1 + 2 * min(gap / max(_size(x.high - x.low) for x in (first, second)), rule.MAX_RADIUS)
    return distance + math.sqrt(distance**2 - 1)


def _size(constant: Term) -> float:
    return float(enclose(constant, {}, {}))


def _rational(radius: float) -> fmpq:
    return fmpq(math.floor(radius * _RADIUS_DENOMINATOR) + 1, _RADIUS_DENOMINATOR)

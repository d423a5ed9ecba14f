"""Cutting time into points and open stretches, on each pair of which the kernel has analytic formulas.

A pair of parts has one formula, analytic up to the ends of its stretches. The exception is a pair of stretches whose
square is halved by the diagonal, or by a line t - s = lag: it has one formula above that line and one below.

Theorem. Let the two formulas on a stretch's own square differ by (-1)^m j(s) (t - s)^(2m-1)/(2m-1)! + O((t - s)^(2m)).
Then ∂_s^i ∂_t^k K is continuous for i + k ≤ 2m - 2, so that X has m - 1 derivatives on the closed stretch, and
∂_s^m ∂_t^m K is j(s) δ(s - t) plus a bounded function. We call m the order of the stretch, and j its jump.

On the diagonal itself K may exceed its limit, by a nugget. That adds to X_t a noise that is uncorrelated with X at all
other times. Averages remove it, so the continuous part is in the span of X, and inside a stretch we keep only that.
"""

import functools
from typing import NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import S, T, at, branch, compare, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import (
    NIL,
    NOT_NEGATIVE,
    Region,
    Segment,
    is_regular,
    pinned,
    point,
    signs,
)
from workbench.checker.algebra.terms import ZERO, Rejected, Term, cached, derivative, require, substitute
from workbench.checker.algebra.zeros import is_zero

MAX_PLACES = 200
MAX_ORDER = 6
_SAMPLE_BITS = 128


class Formulas(NamedTuple):
    """The kernel on a pair of parts. If a line halves the pair, `above` holds where t - s > `lag`."""

    above: Term
    below: Term
    lag: Term | None = None


class Kink(NamedTuple):
    """The order m and the jump j(s) of a stretch."""

    order: int
    jump: Term


class Partition:
    """The `parts` of time between the ends of some sets, and for each set the indices of its parts (`members`).

    The `cuts` and `lags` only suggest where the formula changes: every choice of a branch is proved. The kernel is
    looked at on a pair of parts only when its formulas are asked for.
    """

    def __init__(
        self,
        sets: tuple[tuple[Segment, ...], ...],
        cuts: tuple[Term, ...],
        lags: tuple[Term, ...],
        scope: Scope,
    ) -> None:
        require(
            all(allowed.is_point for _, allowed in scope.region),
            "an enclosure needs a value for each parameter",
        )
        self._scope, self.lags = scope, lags
        ends = [end for segments in sets for segment in segments for end in segment[:2]]
        require(ends and None not in ends, "an enclosure needs bounded sets")
        require(len({*ends, *cuts}) <= MAX_PLACES and len(lags) <= MAX_PLACES, "there are too many cuts")
        self.parts: list[Segment] = []
        index: dict[Term, int] = {}
        for place in sorted(dict.fromkeys([*ends, *cuts]), key=functools.cmp_to_key(self._compare)):
            value = pinned(place, scope.region)
            require(not value.symbols and is_regular(value, ()), "a time is not a number")
            if not self.parts:
                self.parts = [point(value)]
            elif self._compare(self.parts[-1].low, value):
                self.parts += [Segment(self.parts[-1].low, value), point(value)]
            index[place] = len(self.parts) - 1
        self.members = [
            tuple(sorted({part for segment in segments for part in _spanned(segment, index)}))
            for segments in sets
        ]
        first, last = (extreme(index[end] for end in ends) for extreme in (min, max))
        self._everywhere = self._one_formula(
            Segment(self.parts[first].low, self.parts[last].high, True, True)
        )
        self._kinks: dict[int, Kink] = {}
        self._formulas: dict[tuple[int, int], Formulas] = {}

    def _compare(self, first: Term, second: Term) -> int:
        return compare(first, second, self._scope.region)

    def _one_formula(self, hull: Segment) -> Term | None:
        """A formula for all s ≤ t, if one holds. That is usual, and saves a proof for each pair of parts."""
        try:
            return self._analytic_branch(hull, Segment(S, hull.high, True, True))
        except Rejected:
            return None

    def _analytic_branch(self, first: Segment, second: Segment) -> Term:
        """The formula of K(s, t) and of K(t, s) for s and t in these segments, analytic on their closures."""
        region: Region = (*self._scope.region, (S, first), (T, second))
        kernel = self._scope.kernel
        chosen = branch(kernel, region)
        if (mirrored := at(kernel, T, S)) is not kernel:
            require_equal(kernel, mirrored, [region], "the kernel is not symmetric")
        formula = pinned(chosen, self._scope.region)
        moving = [variable for variable, segment in region[-2:] if not segment.is_point]
        closure: Region = ((S, first.closure), (T, second.closure))
        require(
            is_regular(formula, closure, *moving), "the kernel is not analytic on each side of the diagonal"
        )
        return formula

    def formulas(self, first: int, second: int) -> Formulas:
        """The kernel for s in the first of these parts and t in the second."""
        if (first, second) not in self._formulas:
            if first <= second:
                found = self._ordered_formulas(first, second)
            else:
                above, below, lag = self.formulas(second, first)
                found = Formulas(at(below, T, S), at(above, T, S), lag and -lag)
            self._formulas[first, second] = found
        return self._formulas[first, second]

    def _ordered_formulas(self, first: int, second: int) -> Formulas:
        left, right = self.parts[first], self.parts[second]
        lag = ZERO if first == second and not left.is_point else self._halving_lag(left, right)
        if lag is None:
            formula = self._everywhere or self._analytic_branch(left, right)
            return Formulas(formula, formula)
        above = self._everywhere or self._analytic_branch(left, Segment(S + lag, right.high))
        if not self._everywhere:
            on_line = (*self._scope.region, (S, left), (T, point(S + lag)))
            for kernel in (self._scope.kernel, at(self._scope.kernel, T, S)):
                nugget = signs(branch(kernel, on_line) - above, on_line)
                require(nugget <= (NOT_NEGATIVE if first == second else NIL), "the kernel is not continuous")
        below = (
            at(above, T, S) if first == second else self._analytic_branch(left, Segment(right.low, S + lag))
        )
        return Formulas(above, below, lag)

    def _halving_lag(self, left: Segment, right: Segment) -> Term | None:
        """The lag that moves the left stretch onto the right one, if there is one."""
        if self._everywhere or left.is_point or right.is_point:
            return None
        for lag in self.lags:
            if not self._compare(left.low + lag, right.low) and not self._compare(
                left.high + lag, right.high
            ):
                return lag
        return None

    def kink(self, stretch: int) -> Kink:
        """The order and the jump of a stretch."""
        if stretch not in self._kinks:
            self._kinks[stretch] = self._found_kink(stretch)
        return self._kinks[stretch]

    def _found_kink(self, stretch: int) -> Kink:
        formulas = self.formulas(stretch, stretch)
        # The difference changes sign when s and t are exchanged, so its first power of t - s is odd.
        for order in range(1, MAX_ORDER + 1):
            if not vanishes_along(slope := break_across(formulas, 2 * order - 1), self.parts[stretch]):
                return Kink(order, slope * (-1) ** order)
            require(order > 1 or not is_zero(formulas.above - formulas.below), "the kernel has no kink")
        raise Rejected(f"the kernel has no kink of order up to {MAX_ORDER}")


def _spanned(segment: Segment, index: dict[Term, int]) -> range:
    require(index[segment.low] <= index[segment.high], "an interval is reversed")
    return range(index[segment.low] + (not segment.has_low), index[segment.high] + bool(segment.has_high))


def break_across(formulas: Formulas, order: int) -> Term:
    """By how much a derivative of the kernel in t rises across the halving line, as a formula in s."""
    rise = derivative(formulas.above, T, order) - derivative(formulas.below, T, order)
    return substitute(rise, (T, S + (formulas.lag or ZERO)))


def vanishes_along(term: Term, part: Segment) -> bool:
    """True only if a formula in s, which is defined on the part, is zero on it."""
    return term is ZERO or _vanishes_along(term, part)


@cached
def _vanishes_along(term: Term, part: Segment) -> bool:
    if part.is_point:
        term = substitute(term, (S, part.low))
    with working_precision(_SAMPLE_BITS):
        # One value settles most cases, and is far cheaper than multiplying out.
        inside: flint.arb = enclose((part.low * 4 + part.high * 3) / 7, {}, {})
        if abs(enclose(term, {"s": inside}, {})) > 0:
            return False
    return is_zero(term)

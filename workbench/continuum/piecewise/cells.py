"""Segments of the time axis, ordered by their values at one sample of the parameters.

The search reasons at sample points, which is quick and proves nothing. The checker then proves what it found.
"""

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import flint
import sympy

from workbench.continuum.obstacles import Obstructed
from workbench.domains.covers import Span
from workbench.formulas.algebra import cancels
from workbench.formulas.evaluation import enclose
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t

Spans = tuple[Span, ...]


class Segment(NamedTuple):
    """The times between two ends, each of which may be included. A cell is a point or an open interval."""

    low: sympy.Expr
    high: sympy.Expr
    has_low: bool = False
    has_high: bool = False

    @classmethod
    def closed(cls, span: Span) -> "Segment":
        return cls(span.low, span.high, True, True)

    @classmethod
    def point(cls, place: sympy.Expr) -> "Segment":
        return cls(place, place, True, True)

    @property
    def is_point(self) -> bool:
        return bool(self.low == self.high)

    def inequality(self, name: str, typeset: bool = False) -> str:
        """As in 0 ≤ s < 1, for text or for LaTeX."""
        show, weak = (latex, "\\le") if typeset else (readable, "≤")
        if self.is_point:
            return f"{name} = {show(self.low)}"
        below, above = (weak if closed else "<" for closed in (self.has_low, self.has_high))
        return f"{show(self.low)} {below} {name} {above} {show(self.high)}"

    def condition(self, variable: sympy.Symbol) -> list[Any]:
        """The two SymPy inequalities that put the variable in the segment."""
        below = (sympy.Le if self.has_low else sympy.Lt)(self.low, variable, evaluate=False)
        return [below, (sympy.Le if self.has_high else sympy.Lt)(variable, self.high, evaluate=False)]


def sign_of(ball: Any) -> int:
    """The sign of a ball; 0 if it holds 0."""
    return (ball > 0) - (ball < 0)


class Sample:
    """Values of the parameters, and perhaps of s and t, at which formulas are compared."""

    def __init__(self, values: Mapping[sympy.Symbol, flint.arb]) -> None:
        self.values = dict(values)
        self._known: dict[sympy.Expr, flint.arb] = {}

    def __call__(self, expression: sympy.Expr) -> flint.arb:
        if expression not in self._known:
            self._known[expression] = enclose(expression, self.values).real
        return self._known[expression]

    def order(self, first: sympy.Expr, second: sympy.Expr) -> int:
        """The sign of first - second. A tie between fixed times is believed only if they cancel."""
        order = sign_of(self(first) - self(second))
        if not order and first != second and not (gap := first - second).has(s, t) and not cancels(gap):
            raise Obstructed("two times are too close to tell apart")
        return order

    def sign(self, expression: sympy.Expr) -> int:
        return sign_of(self(expression))

    def is_zero(self, expression: sympy.Expr) -> bool:
        """Whether the formula vanishes here, as far as the precision can tell."""
        return bool(self(expression).is_finite() and self(expression).contains(0))

    def inside(self, variable: sympy.Symbol, cell: Segment, share: int = 0) -> "Sample":
        """With the variable at a point of the cell that is unlikely to be special in any way."""
        irrational = flint.arb(share + len(self.values) + 2).sqrt() * flint.arb.const_euler()
        fraction = (irrational - irrational.floor()) * 0.8 + 0.1
        low, high = self(cell.low), self(cell.high)
        return Sample({**self.values, variable: low + fraction * (high - low)})

    def holds(self, segment: Segment, value: flint.arb) -> bool:
        below, above = sign_of(value - self(segment.low)), sign_of(self(segment.high) - value)
        return (below > 0 or (below == 0 and segment.has_low)) and (
            above > 0 or (above == 0 and segment.has_high)
        )

    def sorted(self, places: Iterable[sympy.Expr]) -> list[sympy.Expr]:
        """From left to right, each time once."""
        ordered = sorted(dict.fromkeys(places), key=functools.cmp_to_key(self.order))
        return ordered[:1] + [y for x, y in itertools.pairwise(ordered) if self.order(x, y)]

    def cells(self, segment: Segment, cuts: Iterable[sympy.Expr]) -> Iterator[Segment]:
        """The points and open intervals into which the cuts divide a segment, from left to right."""
        if segment.has_low:
            yield Segment.point(segment.low)
        if self.order(segment.low, segment.high):
            inner = self.sorted(
                x for x in cuts if self.order(segment.low, x) < 0 and self.order(x, segment.high) < 0
            )
            for low, high in itertools.pairwise([segment.low, *inner, segment.high]):
                yield Segment(low, high)
                if high != segment.high or segment.has_high:
                    yield Segment.point(high)

    def without(self, spans: Iterable[Span], removed: Iterable[Span]) -> list[Segment]:
        """The segments that remain of the spans."""
        holes = [Segment.closed(span) for span in removed]
        ends = [end for hole in holes for end in hole[:2]]
        remaining: list[Segment] = []
        for span in spans:
            for cell in self.cells(Segment.closed(span), ends):
                middle = (self(cell.low) + self(cell.high)) / 2
                if not any(self.holds(hole, middle) for hole in holes):
                    remaining[-1:] = adjoin(*remaining[-1:], cell)
        return remaining

    def simple_points(self, cell: Segment) -> list[sympy.Expr]:
        """A few points of a cell with numerical ends, those that read best first."""
        if cell.is_point:
            return [cell.low]
        low, high = (Fraction(*_as_ratio(self(end))) for end in cell[:2])
        # In eighths of the cell: near its middle, then near each end.
        windows = ((3, 5), (1, 2), (6, 7))
        return [_simplest(low + (high - low) * a / 8, low + (high - low) * b / 8) for a, b in windows]


def adjoin(*segments: Segment) -> list[Segment]:
    """Two segments as one if the second starts where the first stops; otherwise as they are."""
    first, last = segments[0], segments[-1]
    if len(segments) == 2 and first.high == last.low and first.has_high != last.has_low:
        return [Segment(first.low, last.high, first.has_low, last.has_high)]
    return list(segments)


def _as_ratio(ball: flint.arb) -> tuple[int, int]:
    mantissa, exponent = map(int, ball.mid().man_exp())
    return mantissa << max(exponent, 0), 1 << max(-exponent, 0)


def _simplest(low: Fraction, high: Fraction) -> sympy.Rational:
    """The fraction with the least denominator between two numbers, from their continued fractions."""
    whole = low.numerator // low.denominator
    if whole + 1 <= high or whole == low:
        return sympy.Integer(whole + (whole != low))
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole))

"""The kinds of symmetric region on which a covariance may be known, decided exactly at points."""

from abc import ABC, abstractmethod
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from workbench.domains.covers import MAX_INTERVALS, Cover, Span, cover_by_intervals, lists_cliques
from workbench.domains.elimination import Mask
from workbench.domains.trees import JunctionTree, read_cliques
from workbench.errors import InputError
from workbench.formulas import exact, parse_condition, s, sign, t
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import choose, substitute
from workbench.formulas.evaluation import FLOATS, RATIONALS, NotDecided, compiled
from workbench.formulas.printing import latex, readable

Points = Sequence[sympy.Expr]
# An inequality is sampled at so many steps along a cell, unless that makes more samples than a mask affords.
_SAMPLES_IN_A_CELL = 8
_MOST_SAMPLES = 4_000


class Domain(ABC):
    """A symmetric region Ω within the square of `interval`.

    >>> isinstance(domain("0:3/5, 2/5:1"), Domain)
    True
    """

    interval: Span

    @abstractmethod
    def mask(self, points: Points) -> Mask:
        """Which pairs of increasing points lie in Ω."""

    def samples(self, edges: Points) -> list[sympy.Expr]:
        """Points, the edges among them, that tell how Ω lies in each product of cells."""
        return list(edges)

    def near(self, points: Points) -> Mask:
        """`mask`, and more wherever a part of Ω with no area passes between the points."""
        return self.mask(points)


@dataclass(frozen=True)
class Band(Domain):
    """The pairs of times in the `interval` that are at most `width` apart."""

    width: sympy.Expr
    interval: Span

    def __str__(self) -> str:
        return f"|s - t| ≤ {readable(self.width)} on {self.interval}"

    def latex(self) -> str:
        """For mathematics mode."""
        return f"|s - t| \\le {latex(self.width)} \\text{{ on }} {self.interval.latex()}"

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"

    def mask(self, points: Points) -> Mask:
        keys = comparable([*points, self.width])
        width = keys.pop()
        ends = np.array([bisect_right(keys, key + width) for key in keys])
        reaches = np.arange(len(points)) < ends[:, None]
        return reaches & reaches.T


@dataclass(frozen=True)
class Rectangles(Domain):
    """The products of each pair of `sides`, and their mirror images. If `from_cover`, its gaps hold no times."""

    sides: tuple[tuple[Span, Span], ...]
    interval: Span
    from_cover: bool = False

    def mask(self, points: Points) -> Mask:
        keys = comparable([*points, *(end for sides in self.sides for side in sides for end in side)])
        count, mask = len(points), np.zeros((len(points), len(points)), dtype=bool)
        lows, highs = keys[count::2], keys[count + 1 :: 2]
        spans = [
            slice(bisect_left(keys, a, hi=count), bisect_right(keys, b, hi=count))
            for a, b in zip(lows, highs, strict=True)
        ]
        for rows, columns in zip(spans[::2], spans[1::2], strict=True):
            mask[rows, columns] = mask[columns, rows] = True
        return mask

    def samples(self, edges: Points) -> list[sympy.Expr]:
        ends = {end for sides in self.sides for side in sides for end in side}
        corners = sorted({*edges, *(end for end in ends if edges[0] < end < edges[-1])})
        return [corners[0], *(point for a, b in pairwise(corners) for point in ((a + b) / 2, b))]


@dataclass(frozen=True)
class Inequality(Domain):
    """The pairs (s, t) at which a SymPy `condition` holds."""

    condition: Any
    interval: Span

    def mask(self, points: Points) -> Mask:
        """In floating point, and again exactly wherever a comparison is close."""
        close = np.zeros((len(points), len(points)), dtype=bool)
        steps = ((step.args[0], sympy.S.Zero) for step in self.condition.atoms(sympy.sign, sympy.Heaviside))
        reach = max(abs(float(points[0])), abs(float(points[-1])))
        for sides in (*(relation.args for relation in self.condition.atoms(sympy.Rel)), *steps):
            left, right = (_on_grid(side, points) for side in sides)
            with np.errstate(all="ignore"):
                close |= ~(np.abs(left - right) > 1e-9 * (reach + np.abs(left) + np.abs(right)))
        mask = _on_grid(self.condition, points).copy()
        for i, j in np.argwhere(close).tolist():
            mask[i, j] = self._holds(points[i], points[j])
        for i, j in np.argwhere(mask & ~mask.T)[:1]:
            raise InputError(
                f"the region is not symmetric: it holds at s = {points[i]}, t = {points[j]} "
                "but not with the two exchanged; write abs(s - t) for a lag"
            )
        return mask

    def samples(self, edges: Points) -> list[sympy.Expr]:
        steps = _SAMPLES_IN_A_CELL if _SAMPLES_IN_A_CELL * len(edges) <= _MOST_SAMPLES else 2
        return [*(a + (b - a) * k / steps for a, b in pairwise(edges) for k in range(steps)), edges[-1]]

    def near(self, points: Points) -> Mask:
        mask = self.mask(points)
        for curve in self.condition.atoms(sympy.Eq):
            side = _on_grid(curve.lhs - curve.rhs, points)
            allowed = _on_grid(self.condition.xreplace({curve: sympy.true}), points) & ~mask
            crossed = (side[:-1] * side[1:] < 0) & allowed[:-1] & allowed[1:]
            # Of the two samples, mark the one that is not an edge of a cell, lest the next cell be touched.
            row, column = np.nonzero(crossed)
            mask[row | 1, column] = True
        return mask | mask.T

    def _holds(self, x: sympy.Expr, y: sympy.Expr) -> bool:
        """The condition at one pair of times, decided exactly."""
        try:
            if x.is_Rational and y.is_Rational:
                return bool(compiled(self.condition, RATIONALS)({s: fmpq(x.p, x.q), t: fmpq(y.p, y.q)}))
        except (NotDecided, ZeroDivisionError):
            pass
        verdict = choose(self.condition, lambda gate: sign(substitute(gate, {s: x, t: y})))
        if verdict not in (sympy.true, sympy.false):
            raise InputError(f"the condition is undefined or cannot be decided at s = {x}, t = {y}")
        return bool(verdict)


def _on_grid(formula: Any, points: Points) -> Any:
    """The formula at all pairs of points, in floating point."""
    places = np.array(points, dtype=float)
    with np.errstate(all="ignore"):
        return np.broadcast_to(compiled(formula, FLOATS)({s: places[:, None], t: places}), (len(places),) * 2)


def comparable(numbers: Points) -> list[Any]:
    """The numbers in a form that compares quickly and exactly."""
    return [fmpq(x.p, x.q) for x in numbers] if all(x.is_Rational for x in numbers) else list(numbers)


def band(width: Any, interval: Any = (0, 1)) -> Band:
    """The band |s - t| ≤ `width`.

    >>> from workbench.domains import pattern
    >>> pattern(band("1/2"), grid=3).astype(int)
    array([[1, 1, 0],
           [1, 1, 1],
           [0, 1, 1]])
    """
    if sign(value := exact(width)) not in (0, 1) or value.free_symbols:
        raise InputError(f"the width of a band must be a number of at least 0, not {width}")
    return Band(value, _span(interval))


def rectangles(sides: Any, interval: Any = None) -> Domain:
    """A union of closed rectangles and their mirror images. Each is a pair of intervals, for s and t.

    >>> print(rectangles([("0:1/2", "0:1/2"), ((0, 0.25), (0.75, 1))]).interval)
    [0, 1]
    """
    pairs = list(sides) if np.iterable(sides) and not isinstance(sides, str) else []
    if not 0 < len(pairs) <= MAX_INTERVALS or any(
        isinstance(x, str) or not hasattr(x, "__len__") or len(x) != 2 for x in pairs
    ):
        raise InputError(
            f"give from 1 to {MAX_INTERVALS} rectangles, each a pair of intervals: ('0:1/4', '3/4:1')"
        )
    spans = tuple((_span(first), _span(second)) for first, second in pairs)
    ends = [end for pair in spans for span in pair for end in span]
    return Rectangles(spans, Span(min(ends), max(ends)) if interval is None else _span(interval))


def region(condition: str, interval: Any = (0, 1)) -> Domain:
    """The pairs (s, t) at which inequalities hold. They may be joined by `and`, `or` and `not`.

    >>> from workbench.domains import pattern
    >>> int(pattern(region("abs(s - t) <= 1/4 or abs(s - t) >= 3/4"), grid=5).sum())
    19
    """
    if not isinstance(condition, str):
        raise InputError("a region is given as text, such as 'abs(s - t) <= 1/4'")
    return Inequality(parse_condition(condition), _span(interval))


def domain(source: Any) -> Domain:
    """A domain from a cover, from the text of a cover or of an inequality on [0, 1], or from itself.

    >>> print(domain("abs(s - t) < 1/2").interval, domain("1:3, 2:5").interval)
    [0, 1] [1, 5]
    """
    if isinstance(source, Domain):
        return source
    if isinstance(source, str) and any(symbol in source for symbol in "<>=≤≥"):
        return region(source)
    if isinstance(source, JunctionTree) or lists_cliques(source):
        # A pattern need not be chordal to be drawn, or to be asked whether it is.
        cliques = (
            source.cliques if isinstance(source, JunctionTree) else read_cliques(source, Assumptions())[0]
        )
        sides = tuple(pair for clique in cliques for pair in product(clique, clique))
        ends = [end for clique in cliques for span in clique for end in _span(span)]
        return Rectangles(sides, Span(min(ends), max(ends)), from_cover=True)
    serrated = numeric_cover(source)
    return Rectangles(tuple((side, side) for side in serrated.intervals), serrated.hull, from_cover=True)


def as_band(source: Any) -> Band | None:
    """The band, if the source is one or is an inequality abs(s - t) <= δ; otherwise None."""
    if isinstance(source, str) and any(symbol in source for symbol in "<>≤≥"):
        source = region(source)
    is_weak = isinstance(source, Inequality) and isinstance(source.condition, sympy.Le | sympy.Ge)
    if is_weak and source.condition.lts in (abs(s - t), abs(t - s)) and source.condition.gts.is_number:
        return band(source.condition.gts, source.interval)
    return source if isinstance(source, Band) else None


def numeric_cover(source: Any) -> Cover:
    """A cover by intervals whose ends are numbers."""
    found = cover_by_intervals(source)
    if any(end.free_symbols for span in found.intervals for end in span):
        raise InputError(f"the ends of {found} must be numbers here, not symbols")
    return found


def _span(interval: Any) -> Span:
    """One interval whose ends are numbers."""
    return numeric_cover([interval]).intervals[0]

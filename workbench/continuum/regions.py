"""Regions of the square with one formula each, found by applying representers cell by cell."""

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import flint
import sympy

from workbench.continuum.functionals import Functional, HasFormulas, Probe
from workbench.continuum.piecewise.branches import Grid, Pieces
from workbench.continuum.piecewise.cells import NoClosedForm, Sample, Segment, adjoin
from workbench.continuum.piecewise.separable import gather, separate, total
from workbench.domains.covers import Span
from workbench.formulas.algebra import cancels, tidy
from workbench.formulas.branches import substitute
from workbench.formulas.constants import HELD_PI, Constant, size, spelled_out
from workbench.formulas.vocabulary import s, t

_LONGEST_NUMBER, _LONGEST_FORMULA, _LONGEST_TO_SIMPLIFY = 24, 120, 3000
_FEW_NUMBERS = 60


class Region(NamedTuple):
    """The pairs s ≤ t with s and t in two segments, and the formula there; None if no closed form was found.

    >>> import workbench as wb
    >>> (region,) = wb.complete("triangle", "0:3/5, 2/5:1").regions
    >>> print(region)
    0 ≤ s < 2/5, 3/5 < t ≤ 1
    """

    s: Segment
    t: Segment
    formula: sympy.Expr | None

    def __str__(self) -> str:
        return f"{self.s.inequality('s')}, {self.t.inequality('t')}"


@functools.lru_cache(maxsize=5000)
def mirrored(formula: sympy.Expr) -> sympy.Expr:
    return substitute(formula, {s: t, t: s})


def as_piecewise(regions: Sequence[Region], elsewhere: sympy.Expr, domain: Sequence[Span]) -> sympy.Expr:
    """One formula, undefined outside the domain unless it is a whole kernel with no region changed."""
    pieces = []
    for region in regions:
        if region.formula != elsewhere:
            formula = sympy.nan if region.formula is None else region.formula
            condition = sympy.And(*region.s.condition(s), *region.t.condition(t))
            pieces += [(formula, condition), (mirrored(formula), mirrored(condition))]
    inside = (sympy.Or(*(sympy.And(*Segment.closed(span).condition(x)) for span in domain)) for x in (s, t))
    return (
        sympy.Piecewise(*pieces, (elsewhere, sympy.And(*inside)), evaluate=False)
        if pieces or elsewhere == 0
        else elsewhere
    )


class Patchwork:
    """A kernel's own formulas, except on some regions."""

    def __init__(self, base: Pieces, regions: Sequence[Region]) -> None:
        self.base = base
        self._rows: dict[Segment, list[Region]] = {}
        for region in regions:
            if region.formula != base.expression:
                self._rows.setdefault(region.t, []).append(region)

    def formula(self, x: flint.arb, y: flint.arb) -> sympy.Expr:
        low, high = (y, x) if x > y else (x, y)
        fixed, moving = self.base.sample, Sample({**self.base.sample.values, t: high})
        for row in (row for segment, row in self._rows.items() if fixed.holds(segment, high)):
            for region in row:
                if (moving if _moves(region.s) else fixed).holds(region.s, low):
                    if region.formula is None:
                        raise NoClosedForm("it depends on a region with no closed form")
                    return mirrored(region.formula) if x > y else region.formula
        return self.base.formula(x, y)


@functools.lru_cache(maxsize=5000)
def _moves(segment: Segment) -> bool:
    return bool(segment.low.has(t) or segment.high.has(t))


class Sweep:
    """Applies representers of a later time s to a kernel at an earlier time t. Long numbers get names."""

    def __init__(self, sample: Sample, continuous: bool) -> None:
        self.sample, self.continuous = sample, continuous
        self.obstacle = ""
        self._shortened: dict[sympy.Expr, sympy.Expr] = {}
        self._indices = itertools.count(1)

    def regions(
        self,
        kernel: HasFormulas,
        grid: Grid,
        later: Segment,
        earlier: Sequence[Segment],
        value: Callable[[Probe], sympy.Expr],
    ) -> Iterator[Region]:
        """`value` gives the formula on a probe's cell. Only cells with t ≤ s are visited."""

        def row(cell: Segment) -> tuple[tuple[Segment, Any], ...]:
            sample = self.sample.inside(s, cell)

            def formula(x: Segment) -> sympy.Expr | None:
                try:
                    result = value(Probe(kernel, grid, x, sample.inside(t, x), self.shorten))
                    return None if result.has(sympy.nan, sympy.zoo, sympy.oo) else mirrored(result)
                except NoClosedForm as obstacle:
                    self.obstacle = self.obstacle or str(obstacle)
                    return None

            cuts = grid.around(s)
            visible = [
                [x for x in sample.cells(part, cuts) if sample.order(x.high, s) <= 0] for part in earlier
            ]
            return tuple(run for part in visible for run in self._runs(part, formula, _continues))

        apart = not grid.lags and all(self.sample.order(part.high, later.low) <= 0 for part in earlier)
        cells = [later] if apart else list(self.sample.cells(later, grid.cuts))
        for segment, found in self._runs(cells, row, lambda *_: False):
            yield from (
                Region(Segment(mirrored(x.low), mirrored(x.high), *x[2:]), segment, f) for x, f in found
            )

    def _runs(
        self, cells: list[Segment], value_of: Callable[..., Any], agree: Callable[..., bool]
    ) -> Iterator[tuple[Segment, Any]]:
        """Neighbouring cells with the same value, joined. A continuous kernel's points need no work of their own."""
        value_of = functools.cache(value_of)

        def settled(index: int, cell: Segment) -> Any:
            beside = [
                value_of(x) for x in cells[max(index - 1, 0) : index + 2] if x != cell and cell.is_point
            ]
            fitting = (
                x for x in beside if x is not None and (self.continuous or agree(x, value_of(cell), cell))
            )
            kept = next(fitting, None)
            return kept if kept is not None or (beside and self.continuous) else value_of(cell)

        values = [(cell, settled(index, cell)) for index, cell in enumerate(cells)]
        for value, run in itertools.groupby(values, key=lambda pair: pair[1]):
            yield functools.reduce(lambda x, y: adjoin(x, y)[0], (cell for cell, _ in run)), value

    def shorten(self, number: sympy.Expr) -> sympy.Expr:
        if number not in self._shortened:
            # While there are few constants, each is defined on its own, which is easier to read.
            result = (
                spelled_out(number).xreplace({sympy.pi: HELD_PI})
                if len(self._shortened) < _FEW_NUMBERS
                else number
            )
            if not result.has(Constant):
                result = tidy(result)
            named = not result.free_symbols and size(result) > (
                3 if result.has(Constant) else _LONGEST_NUMBER
            )
            self._shortened[number] = Constant(result, next(self._indices)) if named else result
        return self._shortened[number]

    def applied(self, functional: Functional, probe: Probe, start: sympy.Expr = sympy.S.Zero) -> sympy.Expr:
        """start + L K(·, t), as briefly as possible."""
        acts = [(weight, part.act(probe)) for part, weight in functional.items()]
        plain = start + sympy.Add(*(weight * total(terms) for weight, terms in acts))
        if not plain.has(Constant) and size(plain) < _LONGEST_TO_SIMPLIFY:
            brief = tidy(plain)
            if size(brief) <= _LONGEST_FORMULA or plain.free_symbols - {s, t}:
                return brief
        products = (
            (key * own * other, self.shorten(c) * self.shorten(d))
            for weight, terms in acts
            for key, coefficient in terms.items()
            for own, c in separate(weight, s).items()
            for other, d in separate(coefficient, s).items()
        )
        return start + total({key: self.shorten(c) for key, c in gather(products).items()})


def _continues(formula: sympy.Expr, at_point: sympy.Expr | None, cell: Segment) -> bool:
    return at_point is not None and cancels((formula - at_point).xreplace({s: mirrored(cell.low)}))

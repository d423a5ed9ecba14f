"""Linear functionals on the given set, and what they make of a kernel's first argument."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import flint
import sympy

from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.branches import BESIDE, Grid, Pieces
from workbench.continuum.piecewise.cells import Sample, Segment
from workbench.continuum.piecewise.separable import Terms, gather, separate, total
from workbench.continuum.solvers.representers.antiderivatives import is_exponential, primitive
from workbench.formulas.vocabulary import s, t


class Probe(NamedTuple):
    """A kernel with its second argument t in one cell, where `sample` holds a value of it (and of s)."""

    kernel: Pieces
    grid: Grid
    cell: Segment
    sample: Sample

    def terms(self, first: flint.arb) -> Terms:
        """K(s, t) for s near `first`, by its keys in t."""
        formula = self.kernel.formula(first, self.sample(t))
        return (
            _at_point(formula, self.cell.low)
            if self.cell.is_point and not self.cell.low.has(s)
            else separate(formula, t)
        )

    def settled(self, terms: Terms) -> Terms:
        """The terms, with t put in if the cell is a point."""
        return {sympy.S.One: total(terms).xreplace({t: self.cell.low})} if self.cell.is_point else terms


class Atom(NamedTuple):
    """The value at a place, or a limit or derivative from the right (side 1) or left (-1). It may move with s."""

    place: sympy.Expr
    order: int = 0
    side: int = 0

    def act(self, probe: Probe) -> Terms:
        """The covariance of this value or derivative with X(t), by its keys in t."""
        beside = probe.sample(self.place) + self.side * BESIDE
        try:
            terms = {key: _derivative(f, self.order, self.place) for key, f in probe.terms(beside).items()}
        except Obstructed:
            # Any kernel separates once one of its arguments is fixed.
            formula = probe.kernel.formula(beside, probe.sample(t))
            terms = separate(_derivative(formula, self.order, self.place), t)
        return probe.settled(terms)


class Density(NamedTuple):
    """The integral over a segment against a function, which is written in s."""

    on: Segment
    function: sympy.Expr

    def stretches(self, probe: Probe) -> Iterator[tuple[Segment, Sample]]:
        """The open cells on which the integrand has one formula, each with a sample inside it."""
        for cell in probe.sample.cells(self.on, probe.grid.around(t)):
            if not cell.is_point:
                yield cell, probe.sample.inside(s, cell)

    def act(self, probe: Probe) -> Terms:
        """The covariance of this integral with X(t), by its keys in t."""
        products: list[tuple[sympy.Expr, sympy.Expr]] = []
        for cell, inside in self.stretches(probe):
            for key, f in separate(probe.kernel.formula(inside(s), inside(t)), t).items():
                if not (cell.low.has(t) or cell.high.has(t)) and all(map(is_exponential, (self.function, f))):
                    integrals = ((c, _integral(self.function * g, cell)) for g, c in separate(f, s).items())
                    products += [(key, c * integral) for c, integral in integrals]
                else:
                    antiderivative = primitive(self.function * f, inside)
                    integral = antiderivative.xreplace({s: cell.high}) - antiderivative.xreplace(
                        {s: cell.low}
                    )
                    products += separate(key * integral, t).items()
        return probe.settled(gather(products))

    def primitives(self, probe: Probe) -> Iterator[sympy.Expr]:
        """Antiderivatives in s of function(s) K(s, t), which spare the checker from integrating."""
        for _, inside in self.stretches(probe):
            terms = separate(probe.kernel.formula(inside(s), inside(t)), t)
            yield total({key: primitive(self.function * f, inside) for key, f in terms.items()})


# The weight of each part is a function of s, the time that is predicted.
Functional = dict[Atom | Density, sympy.Expr]


def probes(pieces: Pieces, grid: Grid, segments: Sequence[Segment], sample: Sample) -> Iterator[Probe]:
    """One for each cell of the segments, given the sample's value of s."""
    for segment in segments:
        for cell in sample.cells(segment, grid.around(s)):
            yield Probe(pieces, grid, cell, sample.inside(t, cell))


def residual(functional: Functional, probe: Probe) -> flint.arb:
    """K(s, t) - L K(·, t) at the probe's sample."""
    sample = probe.sample
    value = sample(probe.kernel.formula(sample(s), sample(t)))
    for part, weight in functional.items():
        value -= sample(weight) * sum(sample(key) * sample(c) for key, c in part.act(probe).items())
    return value


@functools.lru_cache(maxsize=50_000)
def _at_point(formula: sympy.Expr, place: sympy.Expr) -> Terms:
    return {sympy.S.One: formula.xreplace({t: place})}


@functools.lru_cache(maxsize=50_000)
def _derivative(function: sympy.Expr, order: int, place: sympy.Expr) -> sympy.Expr:
    return differentiated(function, s, order).xreplace({s: place})


@functools.lru_cache(maxsize=50_000)
def differentiated(function: sympy.Expr, variable: sympy.Symbol, order: int) -> sympy.Expr:
    return differentiated(function, variable, order - 1).diff(variable) if order else function


@functools.lru_cache(maxsize=50_000)
def _integral(function: sympy.Expr, cell: Segment) -> sympy.Expr:
    antiderivative = primitive(function, Sample({}))
    return antiderivative.xreplace({s: cell.high}) - antiderivative.xreplace({s: cell.low})

"""A kernel and a function on a set, cut into cells on which both have one formula."""

import functools
from collections.abc import Sequence
from typing import Any

import sympy

from workbench.continuum import proofs
from workbench.continuum.norms.integrals import Integral, against
from workbench.continuum.norms.singular import UNDEFINED, at_end
from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.branches import BESIDE, Pieces
from workbench.continuum.piecewise.cells import Sample, Segment, Spans
from workbench.continuum.piecewise.gates import poles
from workbench.continuum.piecewise.separable import Terms
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.representers.density_equation import jump
from workbench.continuum.solvers.representers.equations import HIGHEST_ORDER, equated
from workbench.continuum.solvers.representers.functionals import Atom, Probe, differentiated
from workbench.continuum.solvers.representers.representer import written_parts
from workbench.errors import InputError
from workbench.formulas.branches import substitute
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s, t

_V = sympy.Symbol("_v", real=True)
# Values, derivatives and integrals, each with its weight.
Parts = Sequence[tuple[Any, sympy.Expr]]


class Layout:
    """The `cells` of the `times`, for the problem's kernel and a `function` of t. Further `places` are cuts too."""

    def __init__(
        self, problem: Problem, function: sympy.Expr, times: Spans, places: Sequence[sympy.Expr] = ()
    ) -> None:
        self.problem, self.function, self.times, self.sample = problem, function, times, problem.sample
        self._path = Pieces(substitute(function, {t: s}), self.sample)
        # A density may have a pole where the function has one, or where the variance vanishes.
        special = [*self._path.cuts, *poles(self._path.expression), *_zeros_of_factors(problem.kernel)]
        closed = [Segment.closed(span) for span in times]
        inner = [x for x in (*special, *places) if any(self.sample.holds(y, self.sample(x)) for y in closed)]
        self.grid = problem.pieces.grid([*times, *map(Segment.point, inner)])
        self.cells = [cell for segment in closed for cell in self.sample.cells(segment, self.grid.cuts)]
        self.open_cells = [cell for cell in self.cells if not cell.is_point]
        self.cuts = [cell.low for cell in self.cells if cell.is_point]
        self.anywhere = self.sample.inside(s, Segment.point(times[0].low))
        # Open cells give the shortest equations, so they come first.
        self.probes = [
            Probe(problem.pieces, self.grid, cell, self.anywhere.inside(t, cell))
            for cell in sorted(self.cells, key=lambda cell: cell.is_point)
        ]
        self.column = functools.cache(self._column)
        self.order = functools.cache(self._order)

    def path(self, cell: Segment) -> sympy.Expr:
        """The function's formula on a cell, written in s."""
        inside = self.sample.inside(s, cell)(s)
        return self._path.formula(inside, inside)

    def require_real_values(self) -> None:
        """InputError if the function is undefined at a cut, or at a sample time in a cell."""
        for cell in self.cells:
            for place in [cell.low] if cell.is_point else [(cell.low + cell.high) / 2]:
                value = self.path(cell).xreplace({s: place})
                if value.has(*UNDEFINED, sympy.I) or not self.sample(value).is_finite():
                    raise InputError(
                        f"the function {readable(self.function):.60} has no finite real value at {readable(place)}"
                    )

    def upper(self, cell: Segment) -> sympy.Expr:
        """The kernel's formula for s < t in a cell."""
        inside = self.sample.inside(s, cell)(s)
        return self.problem.pieces.formula(inside, (inside + self.sample(cell.high)) / 2)

    def _order(self, cell: Segment) -> int | None:
        """One more than the derivatives that X has. None if K has no kink, and 0 if it is rough."""
        inside = self.sample.inside(s, cell)
        if Sample({**inside.values, t: inside.inside(t, cell, 1)(t)}).is_zero(gap := jump(self.upper(cell))):
            return None
        diagonal = Sample({**inside.values, t: inside(s)})
        for k in range(2 * HIGHEST_ORDER + 2):
            slope = diagonal(differentiated(gap, t, k))
            if not slope.is_finite() or not slope.contains(0):
                return (k + 1) // 2 if slope.is_finite() else 0
        return 0

    def atoms(self, most_if_analytic: int = 0) -> list[Atom]:
        """The values at the cuts, and then the derivatives that the process has there, the lowest first."""
        atoms = [Atom(place) for place in self.cuts]
        for cell in self.open_cells:
            order = self.order(cell)
            for k in range(1, most_if_analytic + 1 if order is None else order):
                atoms += [Atom(cell.low, k, 1), Atom(cell.high, k, -1)]
        return sorted(atoms, key=lambda atom: atom.order)

    def _column(self, part: Any) -> list[Terms]:
        return [part.act(probe) for probe in self.probes]

    def equations(self, parts: Sequence[Any], sides: list[Terms]) -> list[tuple[sympy.Expr, ...]]:
        """That a combination of the parts has these covariances with X(t), one for each probe."""
        return equated([*map(self.column, parts), sides], Segment(s, t))

    def read(self, part: Any) -> sympy.Expr:
        """What a value, a derivative or an integral makes of the function."""
        if not isinstance(part, Atom):
            antiderivative, remainder = self._integral(part)
            if remainder != 0:
                raise Obstructed("an integral has no elementary closed form")
            return at_end(antiderivative, part.on.high, -1, self.problem) - at_end(
                antiderivative, part.on.low, 1, self.problem
            )
        place = self.sample(part.place) + part.side * BESIDE
        slope = differentiated(self._path.formula(place, place), s, part.order)
        return at_end(slope, part.place, part.side or 1, self.problem)

    def _integral(self, density: Any) -> Integral:
        return against(density, self.path(density.on), self.sample.inside(s, density.on))

    def written(self, parts: Parts) -> Json:
        """A functional as the checker reads it, with the antiderivatives that apply it to K and to the function."""
        densities = []
        for part, weight in parts:
            if not isinstance(part, Atom):
                primitives = [x for probe in self.probes for x in part.primitives(probe)]
                densities.append(_written_density(part, weight, primitives, self._integral(part)))
        atoms = written_parts(tuple(x for x in parts if isinstance(x[0], Atom)), [])["atoms"]
        return {"atoms": atoms, "densities": densities, **proofs.grid(self.grid)}


def _zeros_of_factors(kernel: sympy.Expr) -> list[sympy.Expr]:
    factors = (factor for factor in sympy.Mul.make_args(kernel) if factor.has(s) and not factor.has(t))
    return [zero for factor in factors for zero in poles(1 / factor)]


def _written_density(
    density: Any, weight: sympy.Expr, primitives: list[sympy.Expr], integral: Integral
) -> Json:
    remainder = proofs.text(integral.remainder.xreplace({s: _V}))
    return {
        **({"remainder": remainder} if integral.remainder != 0 else {}),
        "on": proofs.ends(density.on),
        "density": proofs.text(density.function.xreplace({s: _V})),
        "weight": proofs.text(weight),
        "primitives": [
            proofs.text(x.xreplace({s: _V})) for x in dict.fromkeys([*primitives, integral.antiderivative])
        ],
    }

"""The equations of a representer: a functional L on W with L K(·, t) = K(s, t) for every t in W.

Given some candidate parts of L, both sides are expanded in keys of t, which gives linear equations for their weights.
Ball arithmetic picks the fewest parts and equations that are needed, and only those are solved exactly.
"""

import functools
import itertools
from collections.abc import Iterable, Sequence

import sympy

from workbench.continuum.obstacles import Cause, Obstacle, Obstructed
from workbench.continuum.piecewise.cells import Sample, Segment
from workbench.continuum.piecewise.separable import Terms, over_common_denominator, separate
from workbench.continuum.solvers.predictor import Request
from workbench.continuum.solvers.representers.density_equation import functions_of_s, jump
from workbench.continuum.solvers.representers.echelon import Echelon
from workbench.continuum.solvers.representers.elimination import solve_square
from workbench.continuum.solvers.representers.functionals import Atom, Density, differentiated, probes
from workbench.continuum.solvers.representers.representer import Representer
from workbench.formulas.vocabulary import s, t

HIGHEST_ORDER = 8
NONE_FITS = Obstacle(
    Cause.NOT_FOUND, "no functional of values, derivatives and densities reproduces the kernel"
)


class Equations:
    """For one request: what the given set offers to a functional, and the weights that a choice of parts needs."""

    def __init__(self, request: Request) -> None:
        self.request, self.pieces, grid = request, request.problem.pieces, request.grid
        self.sample = sample = self.pieces.sample.inside(s, request.target)
        self.given = [Segment.closed(span) for span in request.given]
        cells = [cell for segment in self.given for cell in sample.cells(segment, grid.cuts)]
        self.open_cells = [cell for cell in cells if not cell.is_point]
        self._cuts = [cell.low for cell in cells if cell.is_point]
        self._moving = [
            s + x for x in grid.shifts if any(sample.holds(part, sample(s + x)) for part in self.given)
        ]
        # Open cells give the shortest equations, so they come first.
        self.probes = sorted(
            probes(self.pieces, grid, self.given, sample), key=lambda probe: probe.cell.is_point
        )
        self._columns: dict[Atom | Density, list[Terms]] = {}
        self.smoothness = {cell: self._smoothness(cell) for cell in self.open_cells}

    def upper(self, cell: Segment) -> sympy.Expr:
        """The kernel's formula for s < t in a cell."""
        inside = self.sample.inside(s, cell)
        return self.pieces.formula(inside(s), (inside(s) + self.sample(cell.high)) / 2)

    def solve_with_atoms(self, most_terms: int) -> Representer | Obstacle:
        """Lags multiply the cuts, so where there are lags the ends are tried alone first."""
        ends = [end for segment in self.given for end in segment[:2]]
        few = self.atoms_at([*ends, *self._moving] if self._moving else self._cuts)
        found = self.solve(few, most_terms)
        return self.solve(self.all_atoms(), most_terms) if isinstance(found, Obstacle) else found

    def all_atoms(self) -> list[Atom]:
        """Values and derivatives at every cut; and where the kernel has finite rank, values at as many points."""
        atoms = self.atoms_at([*self._moving, *self._cuts])
        for cell in (cell for cell, order in self.smoothness.items() if order is None):
            rank = len(separate(self.upper(cell), t))
            side = 1 if self._has_nugget(cell) else 0
            atoms += [
                Atom(cell.low + (cell.high - cell.low) * k / (rank + 1), 0, side) for k in range(1, rank + 1)
            ]
        return atoms

    def solve(self, parts: Sequence[Atom | Density], most_terms: int) -> Representer | Obstacle:
        """A representer made of the earliest of the parts that suffice."""
        parts = list(dict.fromkeys(parts))
        for part in (part for part in parts if part not in self._columns):
            self._columns[part] = [part.act(probe) for probe in self.probes]
        sides = [probe.settled(probe.terms(self.sample(s))) for probe in self.probes]
        rows = equated([*(self._columns[part] for part in parts), sides], self.request.target)
        weights = exact_weights(rows, self.sample, most_terms)
        if weights is None:
            return NONE_FITS
        functional = tuple((parts[index], weight) for index, weight in weights.items())
        return Representer(*self.request.subject, functional)

    def _smoothness(self, cell: Segment) -> int | None:
        """How many derivatives the process has on the cell; None if the kernel has no jump across the diagonal.

        With m derivatives, the jump vanishes on the diagonal to order 2m + 1.
        """
        inside = self.sample.inside(s, cell)
        diagonal, gap = Sample({**inside.values, t: inside(s)}), jump(self.upper(cell))
        if not functions_of_s([gap], cell, self.pieces.sample):
            return None
        orders = range(2 * HIGHEST_ORDER + 2)
        vanishing_order = next((k for k in orders if not diagonal.is_zero(differentiated(gap, t, k))), 0)
        return max(vanishing_order - 1, 0) // 2

    def _has_nugget(self, cell: Segment) -> bool:
        """Then a value differs from the limit of averages beside it."""
        time = self.sample.inside(s, cell)(s)
        on_diagonal = Sample({**self.sample.values, s: time, t: time})
        return not on_diagonal.is_zero(self.pieces.formula(time, time) - self.upper(cell))

    def atoms_at(self, places: Iterable[sympy.Expr]) -> list[Atom]:
        """The value at each place and every derivative that the given set knows there, the nearest place first."""
        sample, atoms = self.sample, []
        for place in sorted(dict.fromkeys(places), key=lambda x: abs(sample(x) - sample(s)).mid()):
            atoms.append(Atom(place))
            for (cell, order), side in itertools.product(self.smoothness.items(), (1, -1)):
                if (order or self._has_nugget(cell)) and sample.holds(
                    cell._replace(has_low=side > 0, has_high=side < 0), sample(place)
                ):
                    orders = range(0 if self._has_nugget(cell) else 1, (order or 0) + 1)
                    atoms += [Atom(place, k, side) for k in orders]
        return atoms


@functools.lru_cache(maxsize=64)
def equations_for(request: Request) -> Equations:
    """Each solver builds on the columns that the one before it worked out."""
    return Equations(request)


def equated(columns: list[list[Terms]], target: Segment) -> list[tuple[sympy.Expr, ...]]:
    """One row for each key in each cell. The last column is the right side."""
    rows = []
    for in_one_cell in zip(*columns, strict=True):
        terms = over_common_denominator(list(in_one_cell), t)
        keys = dict.fromkeys(key for column in terms for key in column)
        rows += [tuple(column.get(key, sympy.S.Zero) for column in terms) for key in keys]
    if target.is_point:
        rows = [tuple(entry.xreplace({s: target.low}) for entry in row) for row in rows]
    return list(dict.fromkeys(rows))


def exact_weights(
    rows: list[tuple[sympy.Expr, ...]], sample: Sample, most_terms: int
) -> dict[int, sympy.Expr] | None:
    """Exact weights by the number of their column; None if the equations have no solution at the sample."""
    if not rows:
        return {}
    *columns, side = ([sample(entry) for entry in column] for column in zip(*rows, strict=True))
    if not all(x.is_finite() for x in side):
        raise Obstructed("the kernel is not defined at a point that is needed")
    span, kept = Echelon(), []
    for index, column in enumerate(columns):
        if span.reduce(side).pivot is None:
            break
        if span.add(column):
            kept.append(index)
    reduction = span.reduce(side)
    if reduction.pivot is not None:
        return None
    needed = [
        index for index, weight in zip(kept, reduction.multiples, strict=True) if not weight.contains(0)
    ]
    span = Echelon()
    for index in needed:
        span.add(columns[index])
    weights = solve_square([[rows[row][index] for index in (*needed, -1)] for row in span.pivots], most_terms)
    return dict(zip(needed, weights, strict=True))

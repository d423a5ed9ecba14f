"""The search for a representer: a functional L on W with L K(·, t) = K(s, t) for every t in W.

Both sides are expanded in keys of t, which gives linear equations for the weights. Ball arithmetic picks the
fewest parts and equations that are needed, and only those are solved exactly.
"""

import itertools
from collections.abc import Iterator, Sequence

import sympy

from workbench.continuum import densities
from workbench.continuum.functionals import Atom, Density, Functional, Probe, differentiated
from workbench.continuum.piecewise.branches import Grid, Pieces
from workbench.continuum.piecewise.cells import NoClosedForm, Sample, Segment
from workbench.continuum.piecewise.separable import Terms, over_common_denominator, separate
from workbench.continuum.spans import Echelon
from workbench.formulas.algebra import solve_square
from workbench.formulas.vocabulary import s, t

HIGHEST_ORDER = 8


def probes(pieces: Pieces, grid: Grid, segments: Sequence[Segment], sample: Sample) -> Iterator[Probe]:
    """One for each cell of the segments, given the sample's value of s."""
    for segment in segments:
        for cell in sample.cells(segment, grid.around(s)):
            yield Probe(pieces, grid, cell, sample.inside(t, cell))


def find_representer(pieces: Pieces, grid: Grid, given: Sequence[Segment], target: Segment) -> Functional:
    """For all s in a cell outside the given set; NoClosedForm if there is none of the forms that are tried."""
    sample = pieces.sample.inside(s, target)
    search = _Candidates(pieces, grid, given, sample)
    sides = [probe.settled(probe.terms(sample(s))) for probe in search.probes]
    columns: dict[Atom | Density, list[Terms]] = {}
    for parts in search.by_effort():
        columns |= {
            part: [part.act(probe) for probe in search.probes] for part in parts if part not in columns
        }
        rows = _equations([*columns.values(), sides], target)
        solution = _solve(rows, sample)
        if solution is not None:
            return {part: solution[index] for index, part in enumerate(columns) if index in solution}
    raise NoClosedForm("no functional of values, derivatives and densities reproduces the kernel")


def _equations(columns: list[list[Terms]], target: Segment) -> list[tuple[sympy.Expr, ...]]:
    rows = []
    for in_one_cell in zip(*columns, strict=True):
        terms = over_common_denominator(list(in_one_cell), t)
        keys = dict.fromkeys(key for column in terms for key in column)
        rows += [tuple(column.get(key, sympy.S.Zero) for column in terms) for key in keys]
    if target.is_point:
        rows = [tuple(entry.xreplace({s: target.low}) for entry in row) for row in rows]
    return list(dict.fromkeys(rows))


def _solve(rows: list[tuple[sympy.Expr, ...]], sample: Sample) -> dict[int, sympy.Expr] | None:
    if not rows:
        return {}
    *columns, side = ([sample(entry) for entry in column] for column in zip(*rows, strict=True))
    if not all(x.is_finite() for x in side):
        raise NoClosedForm("the kernel is not defined at a point that is needed")
    span, kept = Echelon(), []
    for index, column in enumerate(columns):
        if span.reduce(side)[0] is None:
            break
        if span.add(column):
            kept.append(index)
    remaining, _, weights = span.reduce(side)
    if remaining is not None:
        return None
    needed = [index for index, weight in zip(kept, weights, strict=True) if not weight.contains(0)]
    span = Echelon()
    for index in needed:
        span.add(columns[index])
    weights = solve_square([[rows[row][index] for index in (*needed, -1)] for row in span.pivots])
    return dict(zip(needed, weights, strict=True))


class _Candidates:
    def __init__(self, pieces: Pieces, grid: Grid, given: Sequence[Segment], sample: Sample) -> None:
        self.pieces, self.given, self.sample = pieces, given, sample
        self.moving = [
            s + shift for shift in grid.shifts if any(sample.holds(x, sample(s + shift)) for x in given)
        ]
        self.cells = [cell for segment in given for cell in sample.cells(segment, grid.cuts)]
        # Open cells give the shortest equations, so they come first.
        self.probes = sorted(probes(pieces, grid, given, sample), key=lambda probe: probe.cell.is_point)

    def by_effort(self) -> Iterator[Sequence[Atom | Density]]:
        ends = [end for segment in self.given for end in segment[:2]]
        cuts = [cell.low for cell in self.cells if cell.is_point]
        # Lags multiply the cuts, so then the ends are tried alone first.
        yield self._atoms([*ends, *self.moving] if self.moving else cuts)
        yield [*self._atoms(cuts), *self._inner_values()]
        yield list(self._densities())

    def _open_cells(self) -> list[Segment]:
        return [cell for cell in self.cells if not cell.is_point]

    def _upper(self, cell: Segment) -> sympy.Expr:
        inside = self.sample.inside(s, cell)
        return self.pieces.formula(inside(s), (inside(s) + self.sample(cell.high)) / 2)

    def _smoothness(self, cell: Segment) -> int | None:
        """How many derivatives the process has on the cell; None if the kernel has no jump there."""
        inside = self.sample.inside(s, cell)
        diagonal, gap = Sample({**inside.values, t: inside(s)}), densities.jump(self._upper(cell))
        if not densities.functions_of_s([gap], cell, self.pieces.sample):
            return None
        orders = range(2 * HIGHEST_ORDER + 1)
        return (
            max(next((k for k in orders if not diagonal.is_zero(differentiated(gap, t, k))), 0) - 1, 0) // 2
        )

    def _atoms(self, places: list[sympy.Expr]) -> list[Atom]:
        sample, atoms = self.sample, []
        for place in sorted(dict.fromkeys(places), key=lambda x: abs(sample(x) - sample(s)).mid()):
            atoms.append(Atom(place))
            for cell, side in itertools.product(self._open_cells(), (1, -1)):
                if sample.holds(cell._replace(has_low=side > 0, has_high=side < 0), sample(place)):
                    atoms += [Atom(place, order + 1, side) for order in range(self._smoothness(cell) or 0)]
        return atoms

    def _formulas_on(self, cell: Segment) -> list[sympy.Expr]:
        """The kernel's formulas for s in the cell and t at the target or in the given set."""
        x = self.sample.inside(s, cell)(s)
        return [
            self.pieces.formula(x, y) for y in (self.sample(s), *(probe.sample(t) for probe in self.probes))
        ]

    def _inner_values(self) -> Iterator[Atom]:
        """Where the kernel has finite rank, values at as many points say all that the cell knows."""
        for cell in self._open_cells():
            if self._smoothness(cell) is None:
                rank = len(separate(self._upper(cell), t))
                yield from (
                    Atom(cell.low + (cell.high - cell.low) * k / (rank + 1)) for k in range(1, rank + 1)
                )

    def _densities(self) -> Iterator[Density]:
        for cell in self._open_cells():
            functions = densities.candidates(
                self._upper(cell), self._formulas_on(cell), cell, self.pieces.sample
            )
            yield from (Density(cell, function) for function in functions)

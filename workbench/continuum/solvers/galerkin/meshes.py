"""Choosing the cells, the degree and the accuracy with which the checker is asked to work."""

import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction

import flint
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.ellipses import affordable_points, interpolation_plan
from workbench.checker.algebra.pieces import at
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected, Term, require
from workbench.checker.rules.kinked.coercivity import MAX_LOW_COORDINATES
from workbench.checker.rules.kinked.coordinates import Site
from workbench.checker.rules.kinked.mesh import (
    MAX_ACCURACY_BITS,
    MAX_COORDINATES,
    MAX_DEGREE,
    Mesh,
    TooManyCells,
)
from workbench.checker.rules.kinked.norm import formula_on, local_function
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle, Obstructed
from workbench.continuum.piecewise.branches import breaks
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem

# The jump may vary by this factor on a cell, so that its variation does not outweigh its least value.
_JUMP_VARIATION = 3
# A cell is never a smaller share of its stretch than this: a singularity any nearer counts as on it.
_SMALLEST_SHARE = Fraction(1, 2**40)
_LOWEST_DEGREE = 6
# Coercivity is first tried with about this many coordinates, which cost next to nothing.
_FIRST_LOW_COORDINATES = 64
# Past this degree, halving the cells strengthens coercivity more cheaply than raising the degree.
_COMFORTABLE_SPLIT = 32


class Draft:
    """A proof in the making for a list of sets, of which only neighbours are looked at together.

    The cells are made to suit the kernel and, if there is one, the `function` whose norm is sought.
    """

    def __init__(self, method: str, sets: Sequence[Spans], hints: proofs.Json, scope: Scope) -> None:
        self.method, self.hints, self.scope = method, hints, scope
        self.sets = [scope.intervals(proofs.intervals(spans)) for spans in sets]
        self.degree, self.split, self.accuracy = _LOWEST_DEGREE, 1, 1
        self.function: Term | None = None
        self._divisions: dict[int, set[Fraction]] = {}
        self.partition = self.mesh().partition
        self.stretches = sorted(
            {x for members in self.partition.members for x in members if not self.partition.parts[x].is_point}
        )

    @property
    def proof(self) -> proofs.Json:
        """What the checker reads."""
        divisions = [[part, list(map(str, sorted(inner)))] for part, inner in sorted(self._divisions.items())]
        return {
            "by": self.method,
            **self.hints,
            "divisions": divisions,
            "degree": self.degree,
            "split": self.split,
            "accuracy": self.accuracy,
        }

    def mesh(self) -> Mesh:
        """The mesh that the proof now describes."""
        return Mesh.read(self.sets, self.proof, self.scope)

    def require_positive_jumps(self) -> None:
        """Stop at once if the kernel has no kink, or one that vanishes or has the wrong sign at a stretch's end."""
        for stretch in self.stretches:
            jump = self.partition.kink(stretch).jump
            for end in self.partition.parts[stretch][:2]:
                require(_value(at(jump, end, end)) > 0, f"the kernel's kink is not positive at {end}")

    def cells(self, mesh: Mesh) -> list[Site]:
        """The cells of all the sets."""
        return [site for part in self.stretches for site in mesh.sites(part) if site.radius]

    def degree_within(self, coordinates: int) -> int:
        """The highest degree at which no set has more than this many coordinates."""
        degrees = [MAX_DEGREE]
        for members in self.partition.members:
            stretches = [part for part in members if part in self.stretches]
            cells = sum(len(self._divisions.get(part, ())) + 1 for part in stretches)
            end_values = sum(self.partition.kink(part).order if part in stretches else 1 for part in members)
            degrees.append((coordinates - end_values) // cells if cells else MAX_DEGREE)
        return min(degrees)

    @property
    def _least_split(self) -> int:
        """Relations may remove a degree for each derivative, and one for the integral."""
        return 2 + max((self.partition.kink(part).order for part in self.stretches), default=0)

    def set_degree(self, degree: int) -> None:
        """Use this degree, or as near to it as the checker's limits allow, with a split that suits the cells."""
        self.degree = min(max(degree, _LOWEST_DEGREE, self.split), self.degree_within(MAX_COORDINATES))
        split = max(self.split, self._least_split, self.degree_within(_FIRST_LOW_COORDINATES))
        self.split = min(split, self.degree, self.degree_within(MAX_LOW_COORDINATES))

    def strengthen(self) -> bool:
        """After coercivity was not proved, double the coordinates of low degree. False if the limits forbid it."""
        highest = self.degree_within(MAX_LOW_COORDINATES)
        if self.split >= highest and highest < _COMFORTABLE_SPLIT * 2:
            return False
        if self.split < _COMFORTABLE_SPLIT or highest < self.split * 2:
            self.split = min(2 * self.split, highest)
        else:
            self.halve(self.cells(self.mesh()))
        if self.split >= self.degree:
            # The blocks must be made anew, so this is the time to allow for a form that is nearly singular.
            self.accuracy = min(self.accuracy + 32, MAX_ACCURACY_BITS)
            self.fit_cells()
        self.set_degree(self.degree)
        return True

    def forget_cells(self) -> None:
        """Start again from whole stretches."""
        self._divisions.clear()

    def halve(self, cells: Iterable[Site]) -> None:
        """Cut these cells in two. With lags, all stretches are cut alike, so that their cells still match."""
        middles = []
        for cell in cells:
            ends = [Fraction(0), *sorted(self._divisions.get(cell.part, ())), Fraction(1)]
            start, stop = ends[cell.position : cell.position + 2]
            require(stop - start > _SMALLEST_SHARE, "the kernel is singular, or its kink vanishes, in a set")
            middles.append((cell.part, (start + stop) / 2))
        for part, middle in middles:
            for stretch in self.stretches if self.partition.lags else [part]:
                self._divisions.setdefault(stretch, set()).add(middle)

    def fit_cells(self) -> int:
        """Halve cells until the kernel has a small model on each pair. Returns the most points that one needs."""
        while True:
            if self.degree_within(MAX_LOW_COORDINATES) < self._least_split:
                raise TooManyCells("the kernel needs too many cells")
            mesh = self.mesh()
            with working_precision(mesh.resolution.bits):
                # Each cell's own square is tried first, which is quick and settles most of the mesh.
                points = {(cell, cell): self._points(mesh, cell, cell) for cell in self.cells(mesh)}
                coarse = {cell for cell, _ in points if self._jump_varies(cell)} | self._too_coarse(points)
                if not coarse:
                    # All the formulas are listed before any is planned, so that too many are refused quickly.
                    formulas = {pair: mesh.local_formulas(*pair) for pair in self._pairs(mesh)}
                    points = {pair: self._points(mesh, *pair) for pair in formulas}
                    if not (coarse := self._too_coarse(points)):
                        return int(max(points.values(), default=0))
            self.halve(coarse)

    def _pairs(self, mesh: Mesh) -> set[tuple[Site, Site]]:
        """The pairs of cells and points whose covariance is needed."""
        sites = [
            [
                site
                for part in members
                for site in mesh.sites(part)
                if site.radius or self.partition.parts[part].is_point
            ]
            for members in self.partition.members
        ]
        neighbours = [*zip(sites, sites, strict=True), *itertools.pairwise(sites)]
        pairs = (pair for left, right in neighbours for pair in itertools.product(left, right))
        return {(x, y) if x.precedes(y) else (y, x) for x, y in pairs if x.radius or y.radius}

    def _points(self, mesh: Mesh, first: Site, second: Site) -> float:
        """The number of points that the model on a pair of sites needs in each variable."""
        orders = (first.cell_order, second.cell_order)
        formulas = mesh.local_formulas(first, second)[: 1 if first == second else 2]
        plans = [interpolation_plan(formula, orders, self.accuracy) for formula in formulas]
        if self.function and first == second:
            formula = formula_on(self.function, self.partition.parts[first.part], self.scope)
            plans.append(interpolation_plan(local_function(formula, first), (first.order, 0), self.accuracy))
        return max(plan.points if plan else float("inf") for plan in plans)

    def _too_coarse(self, points: dict[tuple[Site, Site], float]) -> set[Site]:
        """The longer cell of each pair whose model is not affordable. Of two equals it is the first."""
        return {
            max(pair, key=lambda site: float(_value(site.radius)) if site.radius else 0.0)
            for pair, count in points.items()
            if count > affordable_points((pair[0].cell_order, pair[1].cell_order), self.accuracy)
        }

    def _jump_varies(self, cell: Site) -> bool:
        jump = self.partition.kink(cell.part).jump
        places = (cell.centre + cell.radius * step / 2 for step in range(-2, 3) if cell.radius)
        values = [_value(at(jump, place, place)) for place in places]
        require(all(value > 0 for value in values), "the kernel's kink is not positive everywhere")
        return bool(max(values) > _JUMP_VARIATION * min(values))


def start(
    problem: Problem, method: str, sets: Sequence[Spans], function: sympy.Expr = sympy.S.Zero
) -> Draft | Obstacle:
    """A first draft, or why the kernel is not of the kind that this solver is for."""
    if problem.header["parameters"]:
        return Obstacle(Cause.DOES_NOT_APPLY, "an enclosure needs a value for each parameter")

    def drafted(scope: Scope) -> Draft | Obstacle:
        try:
            draft = Draft(method, sets, _hints(problem, sets, function), scope)
            draft.require_positive_jumps()
        except Obstructed as obstructed:
            return obstructed.obstacle
        except Rejected as reason:
            return Obstacle(Cause.DOES_NOT_APPLY, str(reason))
        return draft

    return problem.check(drafted)


def _hints(problem: Problem, sets: Sequence[Spans], function: sympy.Expr) -> proofs.Json:
    """The times inside the sets, and the lags, at which the kernel or the function may change its formula."""
    spans, order = [span for spans in sets for span in spans], problem.sample.order
    kinks = [x for x in breaks(function)[0] if any(order(low, x) < 0 < order(high, x) for low, high in spans)]
    grid = problem.pieces.grid([*spans, *((x, x) for x in kinks)])
    ends = {end for span in spans for end in span}
    cuts = [
        x
        for x in grid.cuts
        if x not in ends and any(order(low, x) < 0 < order(high, x) for low, high in spans)
    ]
    return proofs.grid(grid._replace(cuts=tuple(cuts)))


def _value(constant: Term) -> flint.arb:
    return enclose(constant, {}, {})

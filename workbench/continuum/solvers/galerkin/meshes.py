"""Choosing the cells, the degree and the accuracy with which the checker is asked to work."""

import itertools
from collections.abc import Iterable, Sequence
from fractions import Fraction

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.chebyshev import interpolation_plan
from workbench.checker.algebra.pieces import at
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected, Term, require
from workbench.checker.rules.kinked.coordinates import MAX_COORDINATES, MAX_DEGREE, Mesh, Site
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.cells import NoClosedForm
from workbench.continuum.problem import Problem
from workbench.domains.covers import Span

Spans = tuple[Span, ...]
# The jump may vary by this factor on a cell, so that the checker's simple bound on its range is positive.
_JUMP_VARIATION = 4
# A cell is never a smaller share of its stretch than this: a singularity any nearer counts as on it.
_SMALLEST_SHARE = Fraction(1, 2**40)
_LOWEST_DEGREE = 6


class Draft:
    """A proof in the making for a list of sets, of which only neighbours are looked at together."""

    def __init__(self, method: str, sets: Sequence[Spans], hints: proofs.Json, scope: Scope) -> None:
        self.method, self.hints, self.scope = method, hints, scope
        self.sets = [scope.intervals(proofs.intervals(spans)) for spans in sets]
        self.degree, self.accuracy = _LOWEST_DEGREE, 1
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

    def cells(self, mesh: Mesh, members: Iterable[int]) -> list[Site]:
        """The cells of some parts."""
        return [site for part in members for site in mesh.sites(part) if site.radius]

    def highest_degree(self) -> int:
        """The highest degree that the checker's limits allow on the present cells."""
        mesh = self.mesh()
        with working_precision(mesh.resolution.bits):
            sites = [
                [site for part in members for site in mesh.sites(part)] for members in self.partition.members
            ]
        cells = max(sum(site.radius is not None for site in of_set) for of_set in sites)
        end_values = max(sum(site.radius is None for site in of_set) for of_set in sites)
        return min(MAX_DEGREE, (MAX_COORDINATES - end_values) // max(cells, 1))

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
            require(self.highest_degree() >= _LOWEST_DEGREE, "the kernel needs too many cells")
            mesh = self.mesh()
            with working_precision(mesh.resolution.bits):
                cells = self.cells(mesh, self.stretches)
                # Each cell's own square is tried first, which is quick and settles most of the mesh.
                coarse = {cell for cell in cells if self._jump_varies(cell)}
                coarse |= self._too_coarse(
                    mesh, {(cell, cell): self._points(mesh, cell, cell) for cell in cells}
                )
                if not coarse:
                    points = {pair: self._points(mesh, *pair) for pair in self._pairs(mesh)}
                    if not (coarse := self._too_coarse(mesh, points)):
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
        return {(x, y) if x[:2] <= y[:2] else (y, x) for x, y in pairs if x.radius or y.radius}

    def _points(self, mesh: Mesh, first: Site, second: Site) -> float:
        """The number of points that the model on a pair of sites needs in each variable."""
        orders = (first.cell_order, second.cell_order)
        formulas = mesh.local_formulas(first, second)[: 1 if first == second else 2]
        plans = [interpolation_plan(formula, orders, self.accuracy) for formula in formulas]
        return max(plan.points if plan else float("inf") for plan in plans)

    def _too_coarse(self, mesh: Mesh, points: dict[tuple[Site, Site], float]) -> set[Site]:
        """The longer cell of each pair whose model costs more than those of its halves would, as timed."""
        return {
            max(pair, key=lambda site: float(_value(site.radius)) if site.radius else 0.0)
            for pair, count in points.items()
            if count > 20 + self.accuracy // 3 + 4 * (pair[0].cell_order + pair[1].cell_order)
        }

    def _jump_varies(self, cell: Site) -> bool:
        jump = self.partition.kink(cell.part).jump
        places = (cell.centre + cell.radius * step / 2 for step in range(-2, 3) if cell.radius)
        values = [_value(at(jump, place, place)) for place in places]
        require(all(value > 0 for value in values), "the kernel's kink is not positive everywhere")
        return bool(max(values) > _JUMP_VARIATION * min(values))


def start(problem: Problem, method: str, sets: Sequence[Spans]) -> Draft | Obstacle:
    """A first draft, or why the kernel is not of the kind that this solver is for."""
    if problem.header["parameters"]:
        return Obstacle(Cause.DOES_NOT_APPLY, "an enclosure needs a value for each parameter")

    def drafted(scope: Scope) -> Draft | Obstacle:
        try:
            draft = Draft(method, sets, _hints(problem, sets), scope)
            draft.require_positive_jumps()
        except (Rejected, NoClosedForm) as reason:
            return Obstacle(Cause.DOES_NOT_APPLY, str(reason))
        return draft

    return problem.check(drafted)


def _hints(problem: Problem, sets: Sequence[Spans]) -> proofs.Json:
    """The times inside the sets, and the lags, at which the kernel may change its formula."""
    spans = [span for spans in sets for span in spans]
    grid, order = problem.pieces.grid(spans), problem.sample.order
    ends = {end for span in spans for end in span}
    cuts = [
        x
        for x in grid.cuts
        if x not in ends and any(order(low, x) < 0 < order(high, x) for low, high in spans)
    ]
    return proofs.grid(grid._replace(cuts=tuple(cuts)))


def _value(constant: Term) -> flint.arb:
    return enclose(constant, {}, {})

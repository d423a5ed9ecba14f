"""The canonical completion in closed form, one join at a time.

Definition (Waghmare and Panaretos 2022). For t left of an overlap J and s right of it, K⋆(s, t) = <s,t>_J, computed
from what has been filled so far. The joins may be made in any order. In a junction tree, "left" is the side of
the overlap's parent and "right" the other, wherever their times lie.

With a representer L of s, that is L_v K⋆(v, t). If X_s is determined by analyticity, then s ↦ K⋆(s, t) is analytic, so
a formula that holds on the overlap holds beyond it for as long as it stays analytic.
"""

import functools
from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, cells, compare, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, is_regular
from workbench.checker.algebra.terms import UNDEFINED, ZERO, Rejected, Term, node, require, substitute
from workbench.checker.rules.closed_forms.advice import (
    LONGEST_SPELLED_OUT,
    Adviser,
    spelled_out,
    spelled_size,
)
from workbench.checker.rules.closed_forms.forms import as_form, as_term
from workbench.checker.rules.closed_forms.patchwork import Patchwork
from workbench.checker.rules.closed_forms.regions import Patch, Row, RowMaker, outside
from workbench.checker.rules.prediction import RULES, grid_of, require_separated, steps_along
from workbench.checker.rules.representer import Functional, V
from workbench.checker.rules.serrated import read_cover


class CanonicalCompletion:
    """`rows[p]` are the formulas across the overlap numbered p, once it is joined."""

    def __init__(self, listed: list[Any], hints: dict[str, Any], adviser: Adviser, scope: Scope) -> None:
        self.scope, self.cover = scope, read_cover(listed, scope)
        grid = scope.grid(hints, *self.cover.parts)
        for clique in self.cover.cliques:
            require_symmetric(scope.kernel, clique, grid, scope.region)
        self.rows: dict[int, list[Row]] = {}
        self._filled = Patchwork(scope, self.cover, grid, adviser)
        self._maker = RowMaker(scope.kernel, scope.region)
        self._unchanged: set[int] = set()

    @property
    def objections(self) -> list[str]:
        """Why some formulas are missing."""
        return self._maker.objections

    def block(self, clique: int) -> list[int]:
        """The numbers of the cliques that are joined to one so far."""
        return self.cover.block(clique, self.rows)

    def is_kernel_on(self, block: list[int]) -> bool:
        """Whether the completion of a block is the kernel itself."""
        return all(clique - 1 in self._unchanged for clique in block[1:])

    def rows_within(self, block: list[int]) -> list[Row]:
        """The formulas of the joins that have changed the kernel in a block."""
        return [row for q in block[1:] if q - 1 not in self._unchanged for row in self.rows[q - 1]]

    def join_by_separation(self, p: int, proof: dict[str, Any]) -> None:
        """K⋆ = K across the overlap, because that is so on either side and K separates across it."""
        left, right = self.block(self.cover.parents[p]), self.block(p + 1)
        require(
            self.is_kernel_on(left) and self.is_kernel_on(right), "the completion is no longer the kernel"
        )
        require_separated(
            self.cover.times(right), self.cover.times(left), self.cover.overlaps[p], proof, self.scope
        )
        self._record(p, self._uniform(p, self.scope.kernel))
        self._unchanged.add(p)

    def join_by_prediction(self, p: int, proof: dict[str, Any] | None) -> None:
        """Across a gap K⋆ is 0. Otherwise the proof's steps predict the right side; times with none get no formula."""
        if not self.cover.overlaps[p] or proof is None:
            self._record(p, self._uniform(p, None if self.cover.overlaps[p] else ZERO))
            return
        overlap, (earlier, later) = self.cover.overlaps[p], self._beyond_overlap(p)
        right = Scope(self._kernel_on(self.block(p + 1)), self.scope.region)
        grid = grid_of(proof, overlap, right, *later)
        if self._filled.grid.lags:
            grid = Grid((*grid.cuts, *self._filled.grid.cuts), grid.lags)
        steps = dict(steps_along(later, overlap, proof, right, grid))

        @functools.cache
        def predictor(cell: Segment) -> Functional | None:
            step = steps[cell]
            require(step is not None, "no prediction was found for some times")
            is_analytic = step["by"] == "analyticity"
            # Analytic continuation needs X_s itself to be determined, with no nugget.
            RULES[step["by"]].require_step(step, cell, overlap, [cell] if is_analytic else [], right, grid)
            if is_analytic:
                return None
            return Functional(step, overlap, right, grid, (*right.region, (S, cell)))

        def formula_on(region: Region) -> Term:
            cell = region[-2][1]
            if (functional := predictor(cell)) is not None:
                return self._filled.written(self._filled.covariance(functional, region), region)
            return self._continued(overlap, right.interval(steps[cell]["on"]), region)

        def cells_before(region: Region) -> list[list[Segment]]:
            moving = self._filled.grid.lags
            cuts, where = (
                (self._filled.grid.around(S), region) if moving else (self._filled.grid.cuts, region[:-1])
            )
            return [cells(stretch, cuts, where) for stretch in earlier]

        stretches = (cells(stretch, grid.cuts, self.scope.region) for stretch in later)
        self._record(p, [row for x in stretches for row in self._maker.rows(x, cells_before, formula_on)])

    def _continued(self, overlap: list[Segment], analytic_on: Segment, region: Region) -> Term:
        """The formula on the nearest cell of an interval of the overlap, continued to the region's cell of s."""
        (_, later), in_t = region[-2:]
        require("s" not in in_t[1].low.symbols | in_t[1].high.symbols, "an analytic process has no lags")
        across = (*self.scope.region, in_t)
        intervals = [part for part in overlap if not part.is_point and self.scope.holds([analytic_on], part)]
        require(intervals, "the process is not proved analytic on the overlap")
        if before := [part for part in intervals if compare(part.high, later.low, self.scope.region) <= 0]:
            nearest = self._filled.cells_of(before[-1], across)[-1]
            reaching = Segment(nearest.low, later.high, False, later.has_high)
        else:
            nearest = self._filled.cells_of(intervals[0], across)[0]
            reaching = Segment(later.low, nearest.high, later.has_low, False)
        formula = substitute(as_term(self._filled.form_on((*across, (V, nearest)))), (V, S))
        is_analytic = is_regular(formula, (*across, (S, reaching.interior)), S) and is_regular(
            formula, (*across, (S, reaching))
        )
        require(is_analytic, "a formula is not proved analytic")
        return self._filled.written(as_form(formula), region)

    def _record(self, p: int, rows: list[Row]) -> None:
        require(p not in self.rows, "an overlap is joined twice")
        self.rows[p] = rows
        self._filled.rows += rows

    def _beyond_overlap(self, p: int) -> tuple[list[Segment], list[Segment]]:
        """The times of the two blocks that the overlap joins, less the overlap itself."""
        left, right = (
            outside(self.cover.times(self.block(clique)), self.cover.overlaps[p], self.scope)
            for clique in (self.cover.parents[p], p + 1)
        )
        return left, right

    def _uniform(self, p: int, formula: Term | None) -> list[Row]:
        earlier, later = self._beyond_overlap(p)
        return [Row(stretch, tuple(Patch(x, formula) for x in earlier)) for stretch in later]

    def _kernel_on(self, block: list[int]) -> Term:
        """The completion of a block so far, as one formula with branches."""
        kernel = self.scope.kernel
        for later, patches in self.rows_within(block):
            for earlier, formula in patches:
                if formula is not None and spelled_size(formula) > LONGEST_SPELLED_OUT:
                    raise Rejected("a formula is too large for the checker")
                below = UNDEFINED if formula is None else spelled_out(formula)
                kernel = _where(S, later, _where(T, earlier, below, kernel), kernel)
                mirrored = earlier._replace(low=at(earlier.low, T, S), high=at(earlier.high, T, S))
                kernel = _where(T, later, _where(S, mirrored, at(below, T, S), kernel), kernel)
        return kernel


def _where(time: Term, segment: Segment, inside: Term, outside: Term) -> Term:
    """One formula for a time in the segment, and another elsewhere."""
    from_low = node("switch", time - segment.high, inside, inside if segment.has_high else outside, outside)
    return node("switch", time - segment.low, outside, from_low if segment.has_low else outside, from_low)

"""The canonical completion in closed form, one join at a time.

Definition (Waghmare and Panaretos 2022). For t left of an overlap J and s right of it, K⋆(s, t) = <s,t>_J, computed
from what has been filled so far. The joins may be made in any order.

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
from workbench.checker.rules.closed_forms.regions import Patch, Row, RowMaker
from workbench.checker.rules.prediction import RULES, grid_of, require_separated, steps_along
from workbench.checker.rules.representer import Functional, V
from workbench.checker.rules.serrated import Serrated


class CanonicalCompletion:
    """`rows[p]` are the formulas across the overlap numbered p, once it is joined."""

    def __init__(self, intervals: list[Any], hints: dict[str, Any], adviser: Adviser, scope: Scope) -> None:
        self.scope, self.cover = scope, Serrated(intervals, scope)
        grid = scope.grid(hints, *self.cover.intervals)
        for square in self.cover.intervals:
            require_symmetric(scope.kernel, [square], grid, scope.region)
        self.rows: dict[int, list[Row]] = {}
        self._filled = Patchwork(scope, self.cover.intervals, grid, adviser)
        self._maker = RowMaker(scope.kernel, scope.region)
        self._unchanged: set[int] = set()

    @property
    def objections(self) -> list[str]:
        """Why some formulas are missing."""
        return self._maker.objections

    def block(self, interval: int) -> range:
        """The numbers of the intervals that are joined to one so far."""
        first = last = interval
        while first - 1 in self.rows:
            first -= 1
        while last in self.rows:
            last += 1
        return range(first, last + 1)

    def is_kernel_on(self, block: range) -> bool:
        """Whether the completion of a block is the kernel itself."""
        return self._unchanged.issuperset(block[:-1])

    def join_by_separation(self, p: int, proof: dict[str, Any]) -> None:
        """K⋆ = K across the overlap, because that is so on either side and K separates across it."""
        left, right = self.block(p), self.block(p + 1)
        require(
            self.is_kernel_on(left) and self.is_kernel_on(right), "the completion is no longer the kernel"
        )
        require_separated(self._union(right), self._union(left), self.cover.overlaps[p], proof, self.scope)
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
            return self._continued(overlap[0], right.interval(steps[cell]["on"]), region)

        def cells_before(region: Region) -> list[list[Segment]]:
            moving = self._filled.grid.lags
            cuts, where = (
                (self._filled.grid.around(S), region) if moving else (self._filled.grid.cuts, region[:-1])
            )
            return [cells(stretch, cuts, where) for stretch in earlier]

        stretches = (cells(stretch, grid.cuts, self.scope.region) for stretch in later)
        self._record(p, [row for x in stretches for row in self._maker.rows(x, cells_before, formula_on)])

    def _continued(self, overlap: Segment, analytic_on: Segment, region: Region) -> Term:
        """The formula on the overlap's last cell, continued to the region's cell of s."""
        (_, later), in_t = region[-2:]
        require("s" not in in_t[1].low.symbols | in_t[1].high.symbols, "an analytic process has no lags")
        across = (*self.scope.region, in_t)
        last = self._filled.cells_of(overlap, across)[-1]
        require(self.scope.holds([analytic_on], overlap), "the process is not proved analytic on the overlap")
        formula = substitute(as_term(self._filled.form_on((*across, (V, last)))), (V, S))
        inside, reaching = (
            Segment(last.low, later.high, False, has_end) for has_end in (False, later.has_high)
        )
        is_analytic = is_regular(formula, (*across, (S, inside)), S) and is_regular(
            formula, (*across, (S, reaching))
        )
        require(is_analytic, "a formula is not proved analytic")
        return self._filled.written(as_form(formula), region)

    def _record(self, p: int, rows: list[Row]) -> None:
        require(p not in self.rows, "an overlap is joined twice")
        self.rows[p] = rows
        self._filled.rows += rows

    def _union(self, block: range) -> list[Segment]:
        return self.cover.union(block[0], block[-1])

    def _beyond_overlap(self, p: int) -> tuple[list[Segment], list[Segment]]:
        """The times of the two blocks that the overlap joins, less the overlap itself."""
        left, right = self._union(self.block(p)), self._union(self.block(p + 1))
        for shared in self.cover.overlaps[p]:
            before, after = left.pop(), right.pop(0)
            if compare(before.low, shared.low, self.scope.region):
                left.append(Segment(before.low, shared.low, True, False))
            if compare(shared.high, after.high, self.scope.region):
                right.insert(0, Segment(shared.high, after.high, False, True))
        return left, right

    def _uniform(self, p: int, formula: Term | None) -> list[Row]:
        earlier, later = self._beyond_overlap(p)
        return [Row(stretch, tuple(Patch(x, formula) for x in earlier)) for stretch in later]

    def _kernel_on(self, block: range) -> Term:
        """The completion of a block so far, as one formula with branches."""
        kernel = self.scope.kernel
        for later, patches in (row for p in block[:-1] if p not in self._unchanged for row in self.rows[p]):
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

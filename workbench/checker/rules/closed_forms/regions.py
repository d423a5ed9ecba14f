"""From a formula on each pair of cells to a few regions.

Lemma. A kernel with no jump in its formula is continuous, so its process is continuous in mean square, and so are the
process's predictions. A formula that holds on an open cell then holds at each end at which it is continuous itself.
"""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from workbench.checker.algebra.pieces import S, T, cells
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, is_regular
from workbench.checker.algebra.terms import Rejected, Term, cached
from workbench.checker.rules.closed_forms.advice import are_equal


class Patch(NamedTuple):
    """The `formula` for t in `earlier`, whose ends may move with s; None if there is none."""

    earlier: Segment
    formula: Term | None


class Row(NamedTuple):
    """The patches for s in `later`."""

    later: Segment
    patches: tuple[Patch, ...]


@cached
def has_jumps(kernel: Term) -> bool:
    return kernel.op in ("switch", "floor") or (kernel.op != "named" and any(map(has_jumps, kernel.args)))


class RowMaker:
    """Works out formulas cell by cell, and joins neighbours that share one. `objections` say why any is missing."""

    def __init__(self, kernel: Term, parameters: Region) -> None:
        self._is_continuous, self._parameters = not has_jumps(kernel), parameters
        self.objections: list[str] = []

    def rows(
        self,
        later: list[Segment],
        earlier: Callable[[Region], list[list[Segment]]],
        formula_on: Callable[[Region], Term],
    ) -> list[Row]:
        """`later` are the cells of one stretch of s, and `earlier` gives those of each stretch of t, in any order."""

        def patches(cell: Segment) -> tuple[Patch, ...]:
            region = (*self._parameters, (S, cell))
            return tuple(
                patch for cells in earlier(region) for patch in self._patches(cells, region, formula_on)
            )

        return [Row(*run) for run in _runs(later, patches, self._row_extends)]

    def _patches(
        self, cells: list[Segment], region: Region, formula_on: Callable[[Region], Term]
    ) -> Iterator[Patch]:
        @functools.cache
        def formula(cell: Segment) -> Term | None:
            try:
                return formula_on((*region, (T, cell)))
            except Rejected as rejection:
                self.objections.append(str(rejection))
                return None

        def extends(neighbour: Term | None, cell: Segment, end: Segment) -> bool:
            if neighbour is None:
                return self._is_continuous
            if self._is_continuous:
                return is_regular(neighbour, (*region, (T, _with_end(cell, end))))
            own = formula(end)
            return own is not None and are_equal(neighbour, own, (*region, (T, end)))

        return (Patch(*run) for run in _runs(cells, formula, extends))

    def _row_extends(self, patches: tuple[Patch, ...], cell: Segment, end: Segment) -> bool:
        region = (*self._parameters, (S, _with_end(cell, end)))
        return self._is_continuous and all(
            formula is None or is_regular(formula, (*region, (T, earlier))) for earlier, formula in patches
        )


def outside(times: list[Segment], given: list[Segment], scope: Scope) -> list[Segment]:
    """The stretches of the times that are not given."""
    ends = tuple(end for segment in given for end in segment[:2])
    stretches = []
    for interval in times:
        pieces = [cell for cell in cells(interval, ends, scope.region) if not scope.holds(given, cell)]
        free_points = {cell.low for cell in pieces if cell.is_point}
        opens = [cell for cell in pieces if not cell.is_point]
        stretches += [
            x._replace(has_low=x.low in free_points, has_high=x.high in free_points) for x in opens
        ] or pieces
    return stretches


def _with_end(cell: Segment, end: Segment) -> Segment:
    return cell._replace(has_low=end.low is cell.low, has_high=end.low is cell.high)


def _runs(
    cells: list[Segment], value_on: Callable[[Segment], Any], extends: Callable[[Any, Segment, Segment], bool]
) -> Iterator[tuple[Segment, Any]]:
    """Neighbouring cells with the same value, joined. A point takes an open neighbour's value if that extends to it."""
    ordered = _left_to_right(cells)
    values = {cell: value_on(cell) for cell in ordered if not cell.is_point}
    for index, end in enumerate(ordered):
        if end.is_point:
            neighbours = (cell for cell in ordered[max(index - 1, 0) : index + 2] if not cell.is_point)
            fitting = [values[cell] for cell in neighbours if extends(values[cell], cell, end)]
            values[end] = next((x for x in fitting if x is not None), None) if fitting else value_on(end)
    for value, group in itertools.groupby(ordered, key=values.__getitem__):
        run = list(group)
        yield Segment(run[0].low, run[-1].high, run[0].has_low, run[-1].has_high), value


def _left_to_right(cells: list[Segment]) -> list[Segment]:
    """The cells of one stretch, whose open intervals are in order already, with the points between them."""
    points = {cell.low: cell for cell in cells if cell.is_point}
    ordered: list[Segment] = []
    for cell in (cell for cell in cells if not cell.is_point):
        ordered += [points.pop(cell.low), cell] if cell.low in points else [cell]
    return ordered + list(points.values())

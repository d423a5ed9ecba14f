"""The conditional covariance K(s, t) - <s,t>_W in closed form.

With a representer L of s it is K(s, t) - L_v K(v, t). It is 0 where s or t is in W, and where analyticity
determines X_s, but for any nugget.
"""

import functools
from typing import Any

from workbench.checker.algebra.pieces import Grid, S, branch, cells, compare, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment
from workbench.checker.algebra.terms import ONE, Term, require
from workbench.checker.rules import analyticity
from workbench.checker.rules.closed_forms.advice import Adviser
from workbench.checker.rules.closed_forms.forms import as_form, gathered, scaled
from workbench.checker.rules.closed_forms.patchwork import Patchwork
from workbench.checker.rules.closed_forms.regions import Row, RowMaker, outside
from workbench.checker.rules.prediction import RULES, grid_of, steps_along
from workbench.checker.rules.representer import Functional


def conditional_covariance(
    on: list[Any], proof: dict[str, Any], hints: dict[str, Any], adviser: Adviser, scope: Scope
) -> tuple[list[Row], list[str]]:
    """Formulas for t ≤ s on a set, outside the proof's given set; and the reasons why any is missing."""
    times, given = scope.intervals(on), scope.intervals(proof["given"])
    grid = grid_of(proof, given, scope, *times)
    require_symmetric(scope.kernel, [*times, *given], grid, scope.region)
    steps = dict(steps_along(times, given, proof, scope, grid))
    kernel = Patchwork(scope, None, Grid(grid.cuts, scope.grid(hints).lags), adviser)
    stretches = outside(times, given, scope)

    @functools.cache
    def predictor(cell: Segment) -> Functional | None:
        step = steps[cell]
        require(step is not None, "no prediction was found for some times")
        RULES[step["by"]].require_step(step, cell, given, [], scope, grid)
        return (
            None
            if step["by"] == "analyticity"
            else Functional(step, given, scope, grid, (*scope.region, (S, cell)))
        )

    def formula_on(region: Region) -> Term:
        if (functional := predictor(region[-2][1])) is None:
            return analyticity.remainder(steps[region[-2][1]], given, region, scope, grid)
        own, predicted = as_form(branch(scope.kernel, region)), kernel.covariance(functional, region)
        return kernel.written(gathered([*scaled(own), *scaled(predicted, -ONE)]), region)

    def cells_up_to_s(region: Region) -> list[list[Segment]]:
        each = (cells(stretch, kernel.grid.around(S), region) for stretch in stretches)
        return [[cell for cell in found if compare(cell.high, S, region) <= 0] for found in each]

    maker = RowMaker(scope.kernel, scope.region)
    later = (cells(stretch, grid.cuts, scope.region) for stretch in stretches)
    return [row for found in later for row in maker.rows(found, cells_up_to_s, formula_on)], maker.objections

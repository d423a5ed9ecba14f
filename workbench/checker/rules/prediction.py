"""The separation equation K(s, t) = <s,t>_W on two sets, put together from steps.

It holds trivially for s in W. Every other s must lie in the segment of a step, and the step's rule proves it there.
"""

from collections.abc import Iterator
from typing import Any

from workbench.checker.algebra.pieces import Grid, S, parts, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import require
from workbench.checker.rules import analyticity, representer

# The rule of each exact solver: a module with `require_step` and `remainder`, and with the `GROUND` that it rests on.
RULES: dict[str, Any] = {"representer": representer, "analyticity": analyticity}


def require_separated(
    first: list[Segment], second: list[Segment], given: list[Segment], proof: dict[str, Any], scope: Scope
) -> set[str]:
    """K(s, t) = <s,t>_W for s in the first set and t in the second. Returns what the proof rests on.

    With the same set twice, this says that W determines the process on it.
    """
    if {"first": False, "second": True}[proof["predicted"]]:
        first, second = second, first
    grid = grid_of(proof, given, scope, *first, *second)
    require_symmetric(scope.kernel, [*first, *second, *given], grid, scope.region)
    grounds, used = set(), []
    for cell, step in steps_along(first, given, proof, scope, grid):
        require(step is not None, f"no step covers the points from {cell.low} to {cell.high}")
        rule = RULES[step["by"]]
        rule.require_step(step, cell, given, second, scope, grid)
        grounds.add(rule.GROUND)
        used.append(step)
    require(all(step in used for step in proof["steps"]), "a step is about points outside the claim")
    return grounds


def grid_of(proof: dict[str, Any], given: list[Segment], scope: Scope, *sets: Segment) -> Grid:
    """The proof's grid, cut also at the ends of the sets, of the given set and of the steps."""
    require(scope.intervals(proof["given"]) == given, "a proof is about another given set")
    return scope.grid(proof, *sets, *given, *(scope.segment(step["for"]) for step in proof["steps"]))


def steps_along(
    times: list[Segment], given: list[Segment], proof: dict[str, Any], scope: Scope, grid: Grid
) -> Iterator[tuple[Segment, Any]]:
    """Each cell of the times that lies outside the given set, with the first step that is for it, or None."""
    for region in parts(S, times, grid.cuts, scope.region):
        cell = region[-1][1]
        if not scope.holds(given, cell):
            covering = (step for step in proof["steps"] if scope.holds([scope.segment(step["for"])], cell))
            yield cell, next(covering, None)

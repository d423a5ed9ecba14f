"""What a set W predicts: the three statements from which every claim is made."""

from typing import Any

from workbench.checker.algebra.pieces import (
    Grid,
    S,
    T,
    at,
    branch,
    compare,
    contains,
    pairs,
    parts,
    require_equal,
)
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, Signs, is_regular, point, signs
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.representer import Functional, require_reproduces

IDENTITY = "an identity: an admissible functional on the given set reproduces the kernel"
ANALYTICITY = (
    "the analyticity theorem, whose hypothesis was checked: an interval determines an analytic process"
)


def require_separated(
    first: list[Segment], second: list[Segment], given: list[Segment], proof: dict[str, Any], scope: Scope
) -> set[str]:
    """K(s, t) = <s,t>_W for s in the first set and t in the second. Returns what the proof rests on.

    With the same set twice, this says that W determines the process on it.
    """
    if {"first": False, "second": True}[proof["predicted"]]:
        first, second = second, first
    require(scope.intervals(proof["given"]) == given, "a proof is about another given set")
    steps = [(scope.segment(step["for"]), step) for step in proof["steps"]]
    grid = scope.grid(proof, *first, *second, *given, *(segment for segment, _ in steps))
    _require_symmetric([*first, *second, *given], grid, scope)
    grounds, unused = set(), dict(enumerate(steps))
    for region in parts(S, first, grid.cuts, scope.region):
        cell = region[-1][1]
        if any(contains(segment, cell, scope.region) for segment in given):
            continue
        covering = [
            index for index, (segment, _) in enumerate(steps) if contains(segment, cell, scope.region)
        ]
        require(covering, f"no step covers the points from {cell.low} to {cell.high}")
        step = steps[covering[0]][1]
        if {"representer": True, "analyticity": False}[step["by"]]:
            require_reproduces(Functional(step, given, scope, grid, region), [*given, *second], region)
        elif covering[0] in unused:
            _require_analytic(step, [steps[covering[0]][0], *second], given, grid, scope)
        grounds.add(IDENTITY if step["by"] == "representer" else ANALYTICITY)
        unused.pop(covering[0], None)
    require(not unused, "a step is about points outside the claim")
    return grounds


def conditional_covariance(
    first: Term, second: Term, given: list[Segment], proof: dict[str, Any], scope: Scope
) -> Signs:
    """The possible signs of K(s, t) - <s,t>_W at two points, from a representer of the first."""
    (step,) = proof["steps"]
    require(step["by"] == "representer" and proof["predicted"] == "first", "a witness needs a representer")
    require_separated([point(first)], [], given, proof, scope)
    grid = scope.grid(proof, point(first), point(second), *given)
    _require_symmetric([point(first), point(second), *given], grid, scope)
    region = (*scope.region, (S, point(first)))
    pair = (*region, (T, point(second)))
    return signs(
        branch(scope.kernel, pair) - Functional(step, given, scope, grid, region).covariance(pair), pair
    )


def _require_symmetric(segments: list[Segment], grid: Grid, scope: Scope) -> None:
    mirrored = at(scope.kernel, T, S)
    if mirrored is not scope.kernel:
        require_equal(
            scope.kernel, mirrored, pairs(segments, grid, scope.region), "the kernel is not symmetric"
        )


def _require_analytic(
    step: dict[str, Any], held: list[Segment], given: list[Segment], grid: Grid, scope: Scope
) -> None:
    """K is continuous on a closed square and analytic inside it, and W holds an interval of its side."""
    side, formula, region = scope.interval(step["on"]), scope.formula(step["formula"], "s", "t"), scope.region
    require(
        all(contains(side, segment, region) for segment in held),
        "the analytic square misses a point of the claim",
    )
    require(
        any(all(compare(x.low, y.high, region) < 0 for x in (side, w) for y in (side, w)) for w in given),
        "the given set holds no interval of the analytic square",
    )
    require(
        is_regular(formula, (*region, (S, side), (T, side))),
        "the kernel is not proved continuous on the square",
    )
    inside = (*region, (S, side.interior), (T, side.interior))
    require(is_regular(formula, inside, S, T), "the kernel is not proved analytic inside the square")
    for sides in {(scope.kernel, formula), (at(scope.kernel, T, S), at(formula, T, S))}:
        if sides[0] is not sides[1]:
            require_equal(*sides, pairs([side], grid, region), "the kernel is not the analytic formula")

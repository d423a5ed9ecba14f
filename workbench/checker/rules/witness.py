"""A witness against the separation equation: two times at which K(s, t) - <s,t>_W has a rigorous sign.

The second term comes from an exact representer of one of the times, or from an enclosure. An enclosure can show that
two numbers differ, and never that they are equal.
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import S, T, branch, require_symmetric
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import ANY, Segment, Signs, pinned, point, signs
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.kinked import projection as kinked
from workbench.checker.rules.prediction import RULES, grid_of, require_separated
from workbench.checker.rules.rough import projection as rough

EXACT = "a witness: an exact prediction of one point, and a rigorous sign"
ENCLOSED = "a witness: an approximate representer with a rigorous bound on its error"
# The rule of each method of enclosure, by the name that its proofs give.
_ENCLOSURES = {"galerkin": kinked.enclose_projection, "rough": rough.enclose_projection}
_BITS = 2048


def require_dependent(
    first: list[Segment], second: list[Segment], given: list[Segment], proof: dict[str, Any], scope: Scope
) -> set[str]:
    """The separation equation fails at a time of the first set and a time of the second."""
    if {"first": False, "second": True}[proof["taken_from"]]:
        first, second = second, first
    x, y = scope.member(proof["point"], first), scope.member(proof["other"], second)
    require(0 not in signs_of_remainder(x, y, given, proof, scope), "the two sides are not proved to differ")
    return {ground_of(proof)}


def ground_of(proof: dict[str, Any]) -> str:
    return ENCLOSED if "enclosure" in proof else EXACT


def signs_of_remainder(
    first: Term, second: Term, given: list[Segment], proof: dict[str, Any], scope: Scope
) -> Signs:
    """The possible signs of the conditional covariance K(s, t) - <s,t>_W at two times."""
    at_both = (*scope.region, (S, point(first)), (T, point(second)))
    if "enclosure" in proof:
        projection = enclose_projection(first, second, [given], proof["enclosure"], scope)
        return _signs_of_difference(pinned(branch(scope.kernel, at_both), at_both), projection)
    (step,) = proof["steps"]
    require(proof["predicted"] == "first", "a witness predicts its first point")
    require_separated([point(first)], [], given, proof, scope)
    grid = grid_of(proof, given, scope, point(first), point(second))
    RULES[step["by"]].require_step(step, point(first), given, [], scope, grid)
    require_symmetric(scope.kernel, [point(first), point(second), *given], grid, scope.region)
    return signs(RULES[step["by"]].remainder(step, given, at_both, scope, grid), at_both)


def enclose_projection(
    first: Term, second: Term, chain: list[list[Segment]], proof: dict[str, Any], scope: Scope
) -> flint.arb:
    """The covariance of X at `first` with the prediction of X at `second` that is passed along a chain of sets."""
    return _ENCLOSURES[proof["by"]](first, second, chain, proof, scope)


def _signs_of_difference(value: Term, ball: flint.arb) -> Signs:
    require(not value.symbols, "an enclosure needs a value for every parameter")
    with working_precision(_BITS):
        difference = enclose(value, {}, {}) - ball
    return frozenset([1]) if difference > 0 else frozenset([-1]) if difference < 0 else ANY

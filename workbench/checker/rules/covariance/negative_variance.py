"""A formula is no covariance if Σ vᵢ vⱼ K(xᵢ, xⱼ) < 0 for some times x and weights v. This is the definition."""

import itertools
from typing import Any

from workbench.checker.algebra.pieces import S, T, branch, contains
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, point, signs
from workbench.checker.algebra.terms import add, require, substitute


def require_negative_variance(proof: dict[str, Any], times: list[Segment], scope: Scope) -> None:
    """Verify that the `points` lie among the times, and that the `vector` of weights has a negative variance."""
    places = [scope.constant(text) for text in proof["points"]]
    for place in places:
        require(any(contains(x, point(place), scope.region) for x in times), f"{place} lies outside its set")
    weighted = list(zip(places, map(scope.constant, proof["vector"]), strict=True))
    terms = []
    for (x, c), (y, d) in itertools.product(weighted, repeat=2):
        value = branch(scope.kernel, (*scope.region, (S, point(x)), (T, point(y))))
        terms.append(c * d * substitute(value, (S, x), (T, y)))
    require(signs(add(*terms), scope.region) == {-1}, "the quadratic form is not proved negative")

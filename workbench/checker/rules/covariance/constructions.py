"""Rules that build covariances. A kernel equal to something built by them is a covariance."""

import math
from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, pairs, parts, require_equal
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Region, Segment, Signs, is_regular, signs
from workbench.checker.algebra.terms import (
    ONE,
    ZERO,
    Term,
    add,
    derivative,
    maximum,
    mul,
    node,
    require,
    substitute,
)


def require_covariance(proof: dict[str, Any], scope: Scope) -> Segment:
    """Verify that the kernel is a covariance on the proof's interval, and return the interval."""
    interval = scope.interval(proof["on"])
    grid = scope.grid(proof)
    built = _Builder(scope, interval, grid).build(proof["construction"])
    for kernel in dict.fromkeys([scope.kernel, at(scope.kernel, T, S)]):
        require_equal(
            kernel, built, pairs([interval], grid, scope.region), "the kernel differs from its construction"
        )
    return interval


def _minimum(x: Term, y: Term) -> Term:
    return -maximum(-x, -y)


def _integrated_brownian(x: Term, y: Term, order: int) -> Term:
    """The integral over r > 0 of (x - r)₊^n (y - r)₊^n."""
    x, y = maximum(x, ZERO), maximum(y, ZERO)
    low, gap = _minimum(x, y), abs(x - y)
    return add(
        *(
            gap ** (order - k) * low ** (order + k + 1) * math.comb(order, k) / (order + k + 1)
            for k in range(order + 1)
        )
    )


def _matern(distance: Term, order: int) -> Term:
    """Smoothness order + 1/2, up to a positive factor."""
    weights = (math.factorial(2 * order - k) // math.factorial(order - k) * 2**k for k in range(order + 1))
    return node("exp", -distance) * add(*(distance**k * w / math.factorial(k) for k, w in enumerate(weights)))


class _Builder:
    def __init__(self, scope: Scope, interval: Segment, grid: Grid) -> None:
        self.scope, self.interval, self.grid = scope, interval, grid

    def build(self, step: dict[str, Any]) -> Term:
        """A formula that is a covariance wherever it is defined, once the rule's conditions are verified."""
        match step["rule"]:
            case "sum":
                return add(*map(self.build, step["of"]))
            case "product":
                return mul(*map(self.build, step["of"]))
            case "square":
                return mul(self._constant(step["weight"], NOT_NEGATIVE), *self._function(step["feature"]))
            case "exponential":
                return node("exp", self.build(step["of"]))
            case "binomial":
                # A power series with positive coefficients, convergent as K(s,t)² ≤ K(s,s) K(t,t) < 1.
                inner = self.build(step["of"])
                self._require(
                    ONE - at(inner, S, S),
                    POSITIVE,
                    parts(S, [self.interval], self.grid.cuts, self.scope.region),
                )
                return (ONE - inner) ** -self._constant(step["power"], POSITIVE)
            case "cauchy":
                # A mixture of exponentials of minus the variogram (Schoenberg).
                inner = self.build(step["of"])
                return (at(inner, S, S) + at(inner, T, T) - inner * 2 + 1) ** -self._constant(
                    step["power"], POSITIVE
                )
            case "markov":
                return self._markov(self._function(step["rising"])[0], self._function(step["falling"])[0])
            case "brownian":
                order = whole(step["integrals"], range(7))
                terms = [
                    (self.scope.constant(term["weight"]), self._function(term["clock"]))
                    for term in step["terms"]
                ]
                return add(
                    *(c * d * _integrated_brownian(f[0], g[1], order) for c, f in terms for d, g in terms)
                )
        return self._with_clock(step, *self._function(step["clock"]))

    def _with_clock(self, step: dict[str, Any], x: Term, y: Term) -> Term:
        match step["rule"]:
            case "fractional":
                power = self._constant(step["power"], POSITIVE)
                self._require(-power + 2, NOT_NEGATIVE, [self.scope.region])
                return abs(x) ** power + abs(y) ** power - abs(x - y) ** power
            case "matern":
                return _matern(abs(x - y), whole(step["order"], range(13)))
            case "cosine":
                return node("cos", x - y)
            case "sinc":
                return node("sinc", x - y)
            case "tent":
                return maximum(ZERO, ONE - abs(x - y))
            case "triangle":
                # One period of the triangle wave, whose Fourier coefficients are positive.
                self._require(
                    -abs(x - y) + 2, NOT_NEGATIVE, pairs([self.interval], self.grid, self.scope.region)
                )
                return ONE - abs(x - y)
        raise ValueError(f"there is no rule {step['rule']!r:.30}")

    def _markov(self, rising: Term, falling: Term) -> Term:
        """u(min) v(max) is v(s) v(t) min(r(s), r(t)) if r = u/v is increasing and not negative."""
        inside, closed = ((*self.scope.region, (S, x)) for x in (self.interval.interior, self.interval))
        require(not self.interval.is_point, "a Markov construction needs an interval")
        require(
            all(is_regular(f, inside, S) and is_regular(f, closed) for f in (rising, falling)),
            "a factor is not smooth",
        )
        self._require(falling, POSITIVE, [inside])
        self._require(rising, NOT_NEGATIVE, [inside])
        self._require(
            derivative(rising, S) * falling - rising * derivative(falling, S), NOT_NEGATIVE, [inside]
        )
        return substitute(rising, (S, _minimum(S, T))) * substitute(falling, (S, maximum(S, T)))

    def _function(self, text: str) -> tuple[Term, Term]:
        function = self.scope.formula(text, "s")
        return function, substitute(function, (S, T))

    def _constant(self, text: str, allowed: Signs) -> Term:
        constant = self.scope.constant(text)
        self._require(constant, allowed, [self.scope.region])
        return constant

    def _require(self, term: Term, allowed: Signs, regions: Any) -> None:
        region: Region
        for region in regions:
            require(
                signs(branch(term, region), region) <= allowed,
                "a construction's condition on a sign is not proved",
            )

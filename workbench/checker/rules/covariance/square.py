"""The square I × I on which a construction is verified, and the checks that its rules share.

A symmetric kernel is written as its formula for s ≤ t. A *variogram* is a symmetric ψ with
Σ vᵢ vⱼ ψ(xᵢ, xⱼ) ≤ 0 whenever Σ vᵢ = 0 (a conditionally negative definite kernel). It need not vanish on the
diagonal.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, cells, pairs, parts
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import NIL, NOT_NEGATIVE, POSITIVE, Region, Segment, Signs, point, signs
from workbench.checker.algebra.terms import (
    UNDEFINED,
    Term,
    add,
    maximum,
    node,
    substitute,
    symbol,
)
from workbench.checker.rules.covariance.identities import branch_free, require_same, require_sign

Step = dict[str, Any]
Rule = Callable[[Step, "Square"], Term]
LAG = symbol("_h")


@dataclass(frozen=True)
class Square:
    """An interval, the parameters in `scope`, hints on where formulas change, and the rules that may be used.

    If `by_lag`, identities are proved for every t ≥ s, past the interval's end too. That is more than is needed,
    but a lag at which the formula changes then never has to be compared with the interval's length.
    """

    scope: Scope
    interval: Segment
    grid: Grid
    by_lag: bool
    covariance_rules: Mapping[str, Rule]
    variogram_rules: Mapping[str, Rule]
    # Covariances that the steps so far have shown to lie between -1 and 1.
    correlations: list[Term] = field(default_factory=list, init=False)
    _built: dict[tuple[Rule, str], Term] = field(default_factory=dict, init=False)

    def covariance(self, step: Step) -> Term:
        """Verify the step. The formula that is returned is a covariance on the interval."""
        return self._build(step, self.covariance_rules)

    def variogram(self, step: Step) -> Term:
        """Verify the step. The formula that is returned is a variogram on the interval."""
        return self._build(step, self.variogram_rules)

    def _build(self, step: Step, rules: Mapping[str, Rule]) -> Term:
        if step["rule"] not in rules:
            raise ValueError(f"there is no rule {step['rule']!r:.30}")
        key = (rules[step["rule"]], repr(step))
        if key not in self._built:
            self._built[key] = rules[step["rule"]](step, self)
        return self._built[key]

    def on(self, interval: Segment) -> "Square":
        return replace(self, interval=interval)

    def times(self, *cuts: Term) -> Iterator[Region]:
        """Regions in s that together make up the interval."""
        return parts(S, [self.interval], (*self.grid.cuts, *cuts), self.scope.region)

    def pairs(self) -> Iterator[Region]:
        """Regions that together hold all pairs s ≤ t. Each lies on the diagonal or misses it."""
        return self._pairs_by_lag() if self.by_lag else pairs([self.interval], self.grid, self.scope.region)

    def _pairs_by_lag(self) -> Iterator[Region]:
        """t runs from s to s + the sum of the lags, which is cut at each of them, and then on for ever."""
        changes, last = tuple(S + lag for lag in self.grid.lags), add(S, *self.grid.lags)
        for outer in self.times():
            near = cells(Segment(S, last, True, True), changes, outer)
            yield from ((*outer, (T, cell)) for cell in (*near, Segment(last, None)))

    def constant(self, text: str, allowed: Signs | None = None) -> Term:
        constant = self.scope.constant(text)
        if allowed is not None:
            self.require_constant(constant, allowed)
        return constant

    def exponent(self, text: str, bound: int) -> Term:
        """A constant that is verified to lie in (0, bound]."""
        exponent = self.constant(text, POSITIVE)
        self.require_constant(bound - exponent, NOT_NEGATIVE)
        return exponent

    def function(self, text: str) -> tuple[Term, Term]:
        """f(s) and f(t), for a formula f in s that is verified to be defined on the interval."""
        function = self.scope.formula(text, "s")
        for region in self.times():
            branch_free(function, region)
        return function, substitute(function, (S, T))

    def terms(self, step: Step) -> list[tuple[Term, Term, Term]]:
        """For a process Σ cᵢ(t) X(fᵢ(t)), the triples cᵢ(s) cⱼ(t), fᵢ(s), fⱼ(t) of its covariance."""
        listed = [(self.function(term["weight"]), self.function(term["clock"])) for term in step["terms"]]
        return [(c[0] * d[1], f[0], g[1]) for c, f in listed for d, g in listed]

    def restated(self, text: str, built: Term) -> Term:
        """A formula in the certificate's own spelling, verified to equal the one that was built."""
        formula = self.scope.formula(text, "s", "t")
        require_same(formula, built, self.pairs(), self.correlations)
        return formula

    def section(self, step: Step, kernel: Term) -> tuple[Term, Term, Term]:
        """K(s, a), K(t, a) and K(a, a), in the spelling of the step's `section`. The time a is its `at`."""
        place, (at_s, at_t) = self.constant(step["at"]), self.function(step["section"])
        self.require_inside(place, self.interval, [self.scope.region])
        require_same(at_s, in_any_order(kernel, S, place), self.times(place))
        return at_s, at_t, substitute(branch_free(at_s, (*self.scope.region, (S, point(place)))), (S, place))

    def simplified(self, step: Step, name: str, function: Term, regions: Iterable[Region]) -> Term:
        """A function of s, in the spelling of the step's field of that name if it has one, which is verified."""
        if name not in step:
            return function
        spelled = self.scope.formula(step[name], "s")
        require_same(spelled, function, regions)
        return spelled

    def require_constant(self, constant: Term, allowed: Signs) -> None:
        require_sign(constant, allowed, [self.scope.region])

    def require_diagonal(self, kernel: Term, allowed: Signs) -> None:
        require_sign(at(kernel, S, S), allowed, self.times())

    def require_inside(self, place: Term, interval: Segment, regions: Iterable[Region]) -> None:
        regions = list(regions)
        require_sign(place - interval.low, NOT_NEGATIVE, regions)
        require_sign(interval.high - place, NOT_NEGATIVE, regions)


def minimum(x: Term, y: Term) -> Term:
    return -maximum(-x, -y)


def in_any_order(kernel: Term, x: Term, y: Term) -> Term:
    """K(x, y), from the formula for s ≤ t."""
    return at(kernel, minimum(x, y), maximum(x, y))


def unless_zero(distance: Term, formula: Term, at_zero: Term) -> Term:
    """The formula where the distance is positive, and `at_zero` where it vanishes."""
    return node("switch", distance, UNDEFINED, at_zero, formula)


def is_diagonal(region: Region) -> bool:
    return signs(T - S, region) == NIL

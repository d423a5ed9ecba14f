"""Prediction from a half-line, such as the whole past.

The representer rule holds there too. Its identity is proved on the stretch of length r next to the half-line's end, for
every r > 0 at once and with one functional. An integral over the rest exists in mean square if its density decays
exponentially and the variance is constant there; it is given by an antiderivative that decays too.
"""

from typing import Any

from workbench.checker.algebra.pieces import Grid, S, T, at, branch, compare, parts, require_equal, vanishes
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Region, Segment, is_regular, point, signs
from workbench.checker.algebra.terms import ZERO, Rejected, Term, add, derivative, require, substitute, symbol
from workbench.checker.rules.closed_forms.forms import as_form, factors_of
from workbench.checker.rules.representer import Density, Functional, V

GROUND = "an identity on every stretch of the half-line, with densities that decay exponentially"


class HalfLine:
    """The proof's half-line starts at its `end` and runs in its `direction`, 1 or -1. The times from the end `to`
    another, on the other side, are `ahead`. Making one proves that the proof's step predicts all of those."""

    def __init__(self, proof: dict[str, Any], source: Scope) -> None:
        self._direction = whole(proof["direction"], range(-1, 2, 2))
        end, to = source.constant(proof["end"]), source.constant(proof["to"])
        require(
            compare(end, to, source.region) == self._direction, "the predicted times lie in the half-line"
        )
        reach, step = proof["reach"], proof["step"]
        require(
            reach not in {"s", "t", *source.names} and reach.isidentifier() and reach[0] != "_",
            "r needs a new name",
        )
        self.scope = Scope(source.kernel, (*source.region, (symbol(reach), Segment(ZERO, None))))
        self._far = end + symbol(reach) * self._direction
        near, self.all_times = self._between(end, self._far), self._between(to, self._far)
        self.ahead = self._between(to, end)._replace(
            **{"has_high" if self._direction > 0 else "has_low": False}
        )
        self._grid = Grid((self._far, end, to), ())
        self._functionals = {}
        for region in parts(S, [self.ahead], (), self.scope.region):
            functional = self._functionals[region] = Functional(step, [near], self.scope, self._grid, region)
            self._require_one_functional_for_all(functional, reach, near)
            for pair in parts(T, [near], (), region):
                require_equal(self._remainder(pair), ZERO, [pair], "L K(·, t) = K(s, t) is not proved")

    def require_remainder(self, kernel: Term) -> None:
        """Ahead of the half-line and at its end, the kernel is the conditional covariance."""
        closed = self.ahead.closure
        for region in parts(S, [closed], (), self.scope.region):
            for pair in parts(T, [closed], (S,), region):
                remainder = self._remainder(pair) if region in self._functionals else ZERO
                require_equal(kernel, remainder, [pair], "the kernel is not the conditional covariance")

    def require_variance(self, time: Term, variance: Term) -> None:
        """At the far end of the times ahead."""
        pair = (*self.scope.region, (S, point(time)), (T, point(time)))
        require(pair[:-1] in self._functionals, "the time is not the one that is predicted")
        require_equal(variance, self._remainder(pair), [pair], "the prediction leaves another variance")

    def _between(self, inner: Term, outer: Term) -> Segment:
        return Segment(*((inner, outer) if self._direction > 0 else (outer, inner)), True, True)

    def _require_one_functional_for_all(self, functional: Functional, reach: str, near: Segment) -> None:
        formulas = [x for atom in functional.atoms for x in (atom.place, atom.weight)]
        formulas += [x for density in functional.densities for x in (density.function, density.weight)]
        require(not any(reach in x.symbols for x in formulas), "the functional depends on the stretch")
        for density in functional.densities:
            require(density.support == near and self._decays(density.function), "a density does not decay")
            diagonal = (*self.scope.region, (V, self._beyond()), (T, point(V)))
            variance = substitute(branch(at(self.scope.kernel, V, T), diagonal), (T, V))
            require(
                vanishes(derivative(variance, V), diagonal[:-1]),
                "the variance is not constant on the half-line",
            )

    def _beyond(self) -> Segment:
        return Segment(self._far, None) if self._direction > 0 else Segment(None, self._far)

    def _remainder(self, pair: Region) -> Term:
        functional = self._functionals[pair[:-1]]
        tails = (density.weight * self._tail(density, pair) for density in functional.densities)
        return branch(self.scope.kernel, pair) - add(functional.covariance(pair), *tails)

    def _tail(self, density: Density, pair: Region) -> Term:
        """The integral of density(v) K(v, t) beyond the stretch."""
        piece = (*pair, (V, self._beyond()))
        integrand = density.function * branch(at(self.scope.kernel, V, T), piece)
        for primitive in density.primitives:
            is_smooth = is_regular(primitive, (*pair, (V, self._beyond().closure)), V)
            if (
                is_smooth
                and vanishes(derivative(primitive, V) - integrand, piece)
                and self._decays(primitive)
            ):
                return substitute(primitive, (V, self._far)) * -self._direction
        raise Rejected("no antiderivative in the certificate decays")

    def _decays(self, term: Term) -> bool:
        """Whether it is a sum of terms, each a falling exponential in v times powers of v, sines and cosines."""
        for function in as_form(term):
            in_v = [factor for factor in factors_of(function) if "_v" in factor.symbols]
            rate = add(*(derivative(factor.args[0], V) for factor in in_v if factor.op == "exp"))
            if rate.symbols - self.scope.names or signs(rate * self._direction, self.scope.region) != {-1}:
                return False
            if not all(factor.op == "exp" or _grows_slowly(factor) for factor in in_v):
                return False
        return True


def _grows_slowly(factor: Term) -> bool:
    base = factor.args[0] if factor.op == "pow" and (factor.args[1].whole or 0) > 0 else factor
    return base is V or base.op in ("sin", "cos")

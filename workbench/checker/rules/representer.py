"""Linear functionals L of the process on a set W, and the covariance L_v K(v, t) of L X with X_t.

If that covariance is K(s, t) for every t in W, then L X is the best linear prediction of X_s from W.
"""

import functools
from typing import Any

from workbench.checker.algebra.pieces import (
    Grid,
    S,
    T,
    at,
    branch,
    cells,
    compare,
    contains,
    parts,
    require_equal,
    vanishes,
)
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Region, Segment, is_regular, point
from workbench.checker.algebra.terms import (
    Rejected,
    Term,
    add,
    cached,
    derivative,
    require,
    substitute,
    symbol,
)

V, X, Y = symbol("_v"), symbol("_x"), symbol("_y")


class Functional:
    """Values and one-sided derivatives at points of W, and integrals over it, with weights that depend on s.

    Making one proves that it is admissible: that L X exists and lies in the closed span of X on W.
    """

    def __init__(
        self, step: dict[str, Any], given: list[Segment], scope: Scope, grid: Grid, region: Region
    ) -> None:
        self.kernel, self.grid = scope.kernel, grid
        self.atoms, self.densities = [], []
        for atom in step["atoms"]:
            place, weight = (branch(scope.formula(atom[key], "s"), region) for key in ("at", "weight"))
            order, side = whole(atom["order"], range(13)), {"left": -1, "right": 1, None: 0}[atom["side"]]
            require(bool(order) == bool(side), "a derivative needs a side, and a value has none")
            own = region if "s" in place.symbols else scope.region
            reach = _beside(place, side, grid.cuts, own) if order else point(place)
            inside = any(contains(segment, reach.closure, own) for segment in given)
            require(inside, f"the given set does not hold {'an interval beside ' if order else ''}{place}")
            if order:
                _require_smooth(self.kernel, reach, order, place, own)
            self.atoms.append((place, order, side, weight))
        for density in step["densities"]:
            support = scope.interval(density["on"])
            require(
                any(contains(x, support, scope.region) for x in given), "a density lies outside the given set"
            )
            function = scope.formula(density["density"], "_v")
            require(is_regular(function, (*scope.region, (V, support))), "a density is not continuous")
            for cell in cells(support.interior, grid.cuts, scope.region):
                if not cell.is_point:
                    _require_smooth(self.kernel, cell, 0, None, scope.region)
            primitives = [scope.formula(text, "_v", "t") for text in density["primitives"]]
            self.densities.append(
                (support, function, primitives, branch(scope.formula(density["weight"], "s"), region))
            )

    @property
    def places(self) -> list[Term]:
        return [place for place, *_ in self.atoms]

    def covariance(self, region: Region) -> Term:
        """L_v K(v, t), on a region in s and t."""
        kernel, cuts, terms = at(self.kernel, V, T), self.grid.around(T), []
        for place, order, side, weight in self.atoms:
            # What does not move with s is worked out once for all s.
            own = (
                region
                if "s" in place.symbols or "s" in _end_symbols(region[-1][1])
                else (*region[:-2], region[-1])
            )
            terms.append(weight * _derivative_at(kernel, place, order, side, cuts, own))
        for support, function, primitives, weight in self.densities:
            for piece in parts(V, [support.interior], cuts, region):
                if not piece[-1][1].is_point:
                    terms.append(weight * _integral(function * branch(kernel, piece), primitives, piece))
        return add(*terms)


def _end_symbols(segment: Segment) -> frozenset[str]:
    return frozenset(segment.low.symbols | segment.high.symbols)


@cached
def _beside(place: Term, side: int, cuts: tuple[Term, ...], region: Region) -> Segment:
    """The open interval from a place to the nearest cut on one side."""
    beyond = [cut for cut in cuts if compare(cut, place, region) == side]
    require(beyond, f"the given set does not hold an interval beside {place}")
    nearest = min(beyond, key=functools.cmp_to_key(lambda x, y: side * compare(x, y, region)))
    return Segment(place, nearest) if side > 0 else Segment(nearest, place)


@cached
def _derivative_at(
    kernel: Term, place: Term, order: int, side: int, cuts: tuple[Term, ...], region: Region
) -> Term:
    there = (*region, (V, point(place)))
    formula = branch(kernel, (*region, (V, _beside(place, side, cuts, region))) if order else there)
    if order:
        require(is_regular(formula, there, V), f"the kernel is not smooth beside {place}")
        require_equal(kernel, formula, [there], "the kernel jumps")
    return substitute(derivative(formula, V, order), (V, place))


def _integral(integrand: Term, primitives: list[Term], piece: Region) -> Term:
    cell = piece[-1][1]
    for primitive in primitives:
        regular = is_regular(primitive, piece, V) and is_regular(primitive, (*piece[:-1], (V, cell.closure)))
        if regular and vanishes(derivative(primitive, V) - integrand, piece):
            return substitute(primitive, (V, cell.high)) - substitute(primitive, (V, cell.low))
    raise Rejected("no antiderivative in the certificate fits a density")


@cached
def _require_smooth(kernel: Term, cell: Segment, order: int, end: Term | None, region: Region) -> None:
    """The process has `order` mean-square derivatives on the open cell, up to its `end` if one is named.

    With no end, the process is mean-square continuous and bounded on the cell, so that it can be integrated.
    """
    along = (*region, (X, cell))
    upper = branch(at(kernel, X, Y), (*along, (Y, Segment(X, cell.high))))
    failure = f"the process has no derivative of order {order}" if order else "the process is not continuous"
    checked = [(*along, (Y, point(X)))]
    if end is None:
        require(
            is_regular(upper, (*region, (X, cell.closure), (Y, Segment(X, cell.high, True, True)))), failure
        )
    else:
        corner = (*region, (X, point(end)), (Y, point(end)))
        edge = (*region, (X, point(end)), (Y, cell)) if end is cell.low else (*along, (Y, point(end)))
        require(is_regular(upper, corner, X, Y), f"the kernel is not smooth at {end}")
        checked += [corner, edge]
    require_equal(at(kernel, X, Y), upper, checked, failure)
    # The kernel is symmetric, so its two branches have the same derivatives on the diagonal exactly if:
    for i in range(order + 1):
        for j in range(i):
            jump = derivative(derivative(upper, X, i), Y, j) - derivative(derivative(upper, X, j), Y, i)
            require(is_regular(upper, checked[0], X, Y) and vanishes(jump, checked[0]), f"{failure} at {end}")


def require_reproduces(functional: Functional, on: list[Segment], region: Region) -> None:
    """L_v K(v, t) = K(s, t) for the s of the region and every t in the segments."""
    for pair in parts(T, on, functional.grid.around(S, *functional.places), region):
        require_equal(
            functional.covariance(pair), functional.kernel, [pair], "L K(·, t) = K(s, t) is not proved"
        )

"""The representer rule.

Theorem (the projection theorem). Let L be a linear functional such that L X lies in the closed span of X on W. If
L_v K(v, t) = K(s, t) for every t in W, then L X is the best linear prediction of X_s from W, and
<s,t>_W = L_v K(v, t) for every t.

L is made of values, one-sided limits and derivatives, and integrals. A value is admissible at any point of W. A limit
or a derivative is admissible where W holds an interval on that side and the process has it in mean square. An integral
is admissible where its density is continuous, and the process is so in mean square but for finitely many points.

All but values may be taken of local averages of the process. So a nugget, a bounded excess of K on the diagonal, which
averages out, does no harm: they are then functionals of the process without its nugget.
"""

import functools
from typing import Any, NamedTuple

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

GROUND = "an identity: an admissible functional on the given set reproduces the kernel"
V = symbol("_v")  # The time at which the functional reads the process.
_X, _Y = symbol("_x"), symbol("_y")
_ORDERS = range(13)
_SIDES = {"left": -1, "right": 1, None: 0}


class Atom(NamedTuple):
    """weight · X^(order)(place), as a limit from the left (side -1) or the right (1), or a plain value (0)."""

    place: Term
    order: int
    side: int
    weight: Term


class Density(NamedTuple):
    """weight · ∫ function(v) X(v) dv over the support. The `primitives` are suggested antiderivatives."""

    support: Segment
    function: Term
    primitives: list[Term]
    weight: Term


class Functional:
    """A functional whose weights, and perhaps places, depend on the predicted time s, which the region confines.

    Making one proves that it is admissible.
    """

    def __init__(
        self, step: dict[str, Any], given: list[Segment], scope: Scope, grid: Grid, region: Region
    ) -> None:
        self.kernel, self.grid = scope.kernel, grid
        self.atoms = [_admissible_atom(atom, given, scope, grid, region) for atom in step["atoms"]]
        self.densities = [
            _admissible_density(density, given, scope, grid, region) for density in step["densities"]
        ]

    @property
    def places(self) -> list[Term]:
        return [atom.place for atom in self.atoms]

    def covariance(self, region: Region) -> Term:
        """L_v K(v, t), on a region whose last two variables are s and t."""
        return self._applied(at(self.kernel, V, T), region)

    def applied_to(self, path: Term, region: Region) -> Term:
        """L f, for a formula f in t, on a region whose last variable is s."""
        # The time t may stand anywhere. It is not in the integrand, but may be in an antiderivative that fits there.
        anywhere = self.grid.cuts[0]
        value = self._applied(substitute(path, (T, V)), (*region, (T, point(anywhere))))
        return substitute(value, (T, anywhere))

    def _applied(self, kernel: Term, region: Region) -> Term:
        cuts, terms = self.grid.around(T), []
        for place, order, side, weight in self.atoms:
            there = region if "s" in place.symbols else without_s(region)
            terms.append(weight * _derivative_at(kernel, place, order, side, cuts, there))
        for support, function, primitives, weight in self.densities:
            for piece in parts(V, [support.interior], cuts, region):
                if not piece[-1][1].is_point:
                    terms.append(weight * integral(function * branch(kernel, piece), primitives, piece))
        return add(*terms)


def require_step(
    step: dict[str, Any], cell: Segment, given: list[Segment], others: list[Segment], scope: Scope, grid: Grid
) -> None:
    """L_v K(v, t) = K(s, t) for s in the cell, and t in the given set or among the others."""
    region = (*scope.region, (S, cell))
    functional = Functional(step, given, scope, grid, region)
    for pair in parts(T, [*given, *others], grid.around(S, *functional.places), region):
        require_equal(functional.covariance(pair), scope.kernel, [pair], "L K(·, t) = K(s, t) is not proved")


def remainder(step: dict[str, Any], given: list[Segment], pair: Region, scope: Scope, grid: Grid) -> Term:
    """K(s, t) - <s,t>_W on a region in s and t, for a step that has been verified."""
    return branch(scope.kernel, pair) - Functional(step, given, scope, grid, pair[:-1]).covariance(pair)


def without_s(region: Region) -> Region:
    """A region in s and t with s left out, unless t's range moves with s. Work on it then serves every s."""
    cell = region[-1][1]
    return region if "s" in cell.low.symbols | cell.high.symbols else (*region[:-2], region[-1])


@cached
def beside(place: Term, side: int, cuts: tuple[Term, ...], region: Region) -> Segment:
    """The open interval from a place to the nearest cut on one side."""
    beyond = [cut for cut in cuts if compare(cut, place, region) == side]
    require(beyond, f"the given set does not hold an interval beside {place}")
    nearest = min(beyond, key=functools.cmp_to_key(lambda x, y: side * compare(x, y, region)))
    return Segment(place, nearest) if side > 0 else Segment(nearest, place)


def integral(integrand: Term, primitives: list[Term], piece: Region) -> Term:
    """The integral over the piece's last variable, v, by the first suggestion that is an antiderivative."""
    cell = piece[-1][1]
    closed = (*piece[:-1], (V, cell.closure))
    for primitive in primitives:
        is_smooth = is_regular(primitive, piece, V) and is_regular(primitive, closed)
        if is_smooth and _is_derivative(integrand, primitive, piece):
            return substitute(primitive, (V, cell.high)) - substitute(primitive, (V, cell.low))
    raise Rejected("no antiderivative in the certificate fits a density")


def _is_derivative(integrand: Term, primitive: Term, piece: Region) -> bool:
    """As the two are written, or else once `branch` has split the roots of products in both."""
    return vanishes(derivative(primitive, V) - integrand, piece) or vanishes(
        derivative(branch(primitive, piece), V) - branch(integrand, piece), piece
    )


def _admissible_atom(
    atom: dict[str, Any], given: list[Segment], scope: Scope, grid: Grid, region: Region
) -> Atom:
    place, weight = (branch(scope.formula(atom[key], "s"), region) for key in ("at", "weight"))
    order, side = whole(atom["order"], _ORDERS), _SIDES[atom["side"]]
    require(side or not order, "a derivative needs a side")
    there = region if "s" in place.symbols else scope.region
    reach = beside(place, side, grid.cuts, there) if side else point(place)
    is_known = any(contains(segment, reach.closure, there) for segment in given)
    require(is_known, f"the given set does not hold {'an interval beside ' if side else ''}{place}")
    if side:
        require_differentiable(scope.kernel, reach, order, place, there)
    return Atom(place, order, side, weight)


def _admissible_density(
    density: dict[str, Any], given: list[Segment], scope: Scope, grid: Grid, region: Region
) -> Density:
    support = scope.interval(density["on"])
    require(scope.holds(given, support), "a density lies outside the given set")
    on_support = (*scope.region, (V, support))
    function = scope.formula(density["density"], "_v")
    require(is_regular(function, on_support), "a density is not continuous")
    for cell in cells(support.interior, grid.cuts, scope.region):
        if not cell.is_point:
            require_integrable(scope.kernel, cell, scope.region)
    primitives = [scope.formula(text, "_v", "t") for text in density["primitives"]]
    return Density(support, function, primitives, branch(scope.formula(density["weight"], "s"), region))


@cached
def _derivative_at(
    kernel: Term, place: Term, order: int, side: int, cuts: tuple[Term, ...], region: Region
) -> Term:
    """The one-sided derivative in v of K(v, t) at the place; with no side, its value."""
    there = (*region, (V, point(place)))
    formula = branch(kernel, (*region, (V, beside(place, side, cuts, region))) if side else there)
    if side:
        require(is_regular(formula, there, V), f"the kernel is not smooth beside {place}")
    return substitute(derivative(formula, V, order), (V, place))


def _above_diagonal(kernel: Term, cell: Segment, region: Region) -> tuple[Term, Region]:
    """The kernel's formula for x < y in the cell, and the diagonal x = y as a region."""
    along = (*region, (_X, cell))
    return branch(at(kernel, _X, _Y), (*along, (_Y, Segment(_X, cell.high)))), (*along, (_Y, point(_X)))


def _require_bounded_variance(kernel: Term, cell: Segment, diagonal: Region, failure: str) -> None:
    variance = substitute(branch(at(kernel, _X, _Y), diagonal), (_Y, _X))
    require(is_regular(variance, (*diagonal[:-2], (_X, cell.closure))), failure)


@cached
def require_integrable(kernel: Term, cell: Segment, region: Region) -> None:
    """On the open cell the process is bounded and, but for a nugget, continuous in mean square."""
    failure = "the process is not continuous"
    upper, diagonal = _above_diagonal(kernel, cell, region)
    closed_triangle = (*region, (_X, cell.closure), (_Y, Segment(_X, cell.high, True, True)))
    require(is_regular(upper, closed_triangle), failure)
    _require_bounded_variance(kernel, cell, diagonal, failure)


@cached
def require_differentiable(kernel: Term, cell: Segment, order: int, end: Term, region: Region) -> None:
    """The process has `order` mean-square derivatives on the open cell and, from that side, at its `end`."""
    failure = f"the process has no derivative of order {order}"
    upper, diagonal = _above_diagonal(kernel, cell, region)
    corner = (*region, (_X, point(end)), (_Y, point(end)))
    require(is_regular(upper, corner, _X, _Y), f"the kernel is not smooth at {end}")
    _require_bounded_variance(kernel, cell, diagonal, failure)
    # The kernel is symmetric, so its two branches have the same derivatives on the diagonal exactly if
    # exchanging the orders of differentiation in x and in y changes nothing there.
    for i in range(order + 1):
        for j in range(i):
            jump = derivative(derivative(upper, _X, i), _Y, j) - derivative(derivative(upper, _X, j), _Y, i)
            require(is_regular(upper, diagonal, _X, _Y) and vanishes(jump, diagonal), f"{failure} at {end}")

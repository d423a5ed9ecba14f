"""Random variables L X in the closed span of a process on a set, with densities that may be singular at their ends.

Values, limits and derivatives are admissible as in the representer rule.

Lemma. Let X have n derivatives in mean square beside a point, where the kernel's formula is analytic. At a distance
u, X then differs from its Taylor polynomial by O(u^(n + 1/2)) in mean square. So if ρ = O(u^β) with β > -n - 3/2,
Hadamard's finite part of ∫ ρ X is admissible: it is the integral of ρ against that difference, which converges
absolutely, plus a combination of the derivatives. Its covariance with any Y is the finite part of ∫ ρ Cov(X, Y).
"""

from typing import Any

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.pieces import Grid, S, T, at, branch, cells, parts, require_equal, vanishes
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Region, Segment, is_regular, pinned, point
from workbench.checker.algebra.terms import ZERO, Rejected, Term, add, derivative, require, substitute
from workbench.checker.rules.norms.expansions import expansion, finite_part, one_sided_derivative
from workbench.checker.rules.norms.quadrature import enclose_integral
from workbench.checker.rules.representer import (
    Atom,
    Density,
    Functional,
    V,
    beside,
    require_differentiable,
    require_integrable,
)

MAX_SINGULAR_ORDER = 12


class Variable:
    """L X, for the `atoms` and `densities` of a proof. Making one proves that it is admissible on the set."""

    def __init__(self, proof: dict[str, Any], times: list[Segment], scope: Scope) -> None:
        self.times, self.scope, self.grid = times, scope, scope.grid(proof, *times)
        # The representer rule allows weights that depend on a predicted time s. Here none may.
        anywhere = (*scope.region, (S, point(times[0].low)))
        self.atoms = Functional({**proof, "densities": []}, times, scope, self.grid, anywhere).atoms
        require(not any("s" in (x.place.symbols | x.weight.symbols) for x in self.atoms), "a weight holds s")
        self.densities = [_admissible(density, times, scope, self.grid) for density in proof["densities"]]

    def require_covariance(self, function: Term) -> None:
        """Cov(L X, X_t) = f(t) for every t in the set."""
        kernel = at(self.scope.kernel, V, T)
        for region in parts(T, self.times, self.grid.cuts, self.scope.region):
            covariance = self._applied(kernel, self.grid.around(T), region)
            require_equal(covariance, function, [region], "L K(·, t) = f(t) is not proved")

    def applied_to(self, function: Term) -> Term:
        """L f, for a formula f in t."""
        region = self.scope.region
        return branch(self._applied(substitute(function, (T, V)), self.grid.cuts, region), region)

    def enclosed_on(self, function: Term, remainders: list[Term], bits: int) -> flint.arb:
        """A ball around L f. Each integrand is the derivative of an antiderivative, plus a remainder for quadrature."""
        region, path, cuts = self.scope.region, substitute(function, (T, V)), self.grid.cuts
        require(not region, "an enclosure needs a value for every parameter")
        exact, balls = [atom.weight * _read(atom, path, cuts, region) for atom in self.atoms], []
        for (support, density, primitives, weight), remainder in zip(self.densities, remainders, strict=True):
            piece = ((V, support.interior),)
            exact.append(weight * _integral(branch(density * path - remainder, piece), primitives, piece))
            if remainder is not ZERO:
                balls.append(enclose_integral(branch(weight * remainder, piece), V, support, bits))
        with working_precision(4 * bits):
            return sum(balls, enclose(branch(add(*exact), region), {}, {}))

    def _applied(self, path: Term, cuts: tuple[Term, ...], region: Region) -> Term:
        terms = [atom.weight * _read(atom, path, cuts, region) for atom in self.atoms]
        for support, function, primitives, weight in self.densities:
            for piece in parts(V, [support.interior], cuts, region):
                if not piece[-1][1].is_point:
                    terms.append(weight * _integral(branch(function * path, piece), primitives, piece))
        return add(*terms)


def _read(atom: Atom, path: Term, cuts: tuple[Term, ...], region: Region) -> Term:
    """The value, limit or derivative of a formula in v."""
    if not atom.side:
        there = (*region, (V, point(atom.place)))
        return substitute(branch(path, there), (V, atom.place))
    formula = branch(path, (*region, (V, beside(atom.place, atom.side, cuts, region))))
    return one_sided_derivative(pinned(formula, region), V, atom.place, atom.side, atom.order, region)


def _integral(integrand: Term, primitives: list[Term], piece: Region) -> Term:
    """The finite part of the integral over the piece's last variable, by a suggested antiderivative."""
    region, (_, cell) = piece[:-1], piece[-1]
    for suggested in (x for x in primitives if x.symbols <= {variable.value for variable, _ in piece}):
        try:
            primitive = branch(suggested, piece)
        except Rejected:
            continue
        if is_regular(primitive, piece, V) and vanishes(derivative(primitive, V) - integrand, piece):
            fixed = pinned(primitive, region)
            return finite_part(fixed, V, cell.high, -1, region) - finite_part(fixed, V, cell.low, 1, region)
    raise Rejected("no antiderivative in the certificate fits a density")


def _admissible(density: dict[str, Any], times: list[Segment], scope: Scope, grid: Grid) -> Density:
    support, region = scope.interval(density["on"]), scope.region
    require(scope.holds(times, support), "a density lies outside the set")
    require(len(cells(support.interior, grid.cuts, region)) == 1, "a density must lie between two cuts")
    function = branch(scope.formula(density["density"], "_v"), (*region, (V, support.interior)))
    require_integrable(scope.kernel, support.interior, region)
    for end, side in ((support.low, 1), (support.high, -1)):
        if not is_regular(function, (*region, (V, point(end)))):
            growth = expansion(function, V, end, side, region, -1).least_exponent
            if growth <= -1:
                order = int((-2 * growth - 1) // 2)
                require(order <= MAX_SINGULAR_ORDER, "a density is too singular")
                require_differentiable(scope.kernel, support.interior, order, end, region)
    primitives = [scope.formula(text, "_v", "t") for text in density["primitives"]]
    return Density(support, function, primitives, scope.constant(density["weight"]))

"""Proving that a kernel with a kink is a covariance, and by what margin.

In the coordinates of a set, the variance is a form ⟨A u, u⟩. Write u = v + w, with v of low degree and w in the tails.

Theorem. Suppose that, for the polynomial models of the kernel, ⟨A w, w⟩ ≥ τ ‖w‖² with τ > 0, and that B is the part
of A that takes v to the tails. Let the models err by ε in norm. As 2 |⟨B v, w⟩| ≤ 4 ‖B v‖²/(3τ) + 3τ ‖w‖²/4, and the
errors add up to at most ε (‖v‖ + ‖w‖)² ≤ 2ε (‖v‖² + ‖w‖²), the true form satisfies

    ⟨A u, u⟩ ≥ ⟨(A - 4 BᵀB/(3τ) - 2ε) v, v⟩ + (τ/4 - 2ε) ‖w‖².

So if that finite matrix and that number are positive, K is a covariance on the set, and is coercive: the variance is
at least c ‖v‖² + c' ‖w‖². This is the Schur complement bound of Lehmann and Goerisch for eigenvalues.
"""

from typing import Any, NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite, least_eigenvalue_bound, norm_bound
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import require
from workbench.checker.rules.kinked.coordinates import Image, Mesh, Space, Variable


class Coercive:
    """A space on which the variance is proved to be at least `low_margin` ‖v‖² + `tail_margin` ‖w‖²."""

    def __init__(self, mesh: Mesh, space: Space) -> None:
        self.mesh, self.space = mesh, space
        self.low_margin = self.tail_margin = flint.arb(1)
        if not space.sites:
            return
        self._matrix = mesh.low_matrix(space)
        twice_error = 2 * norm_bound(mesh.block(x, y).error for x in space.sites for y in space.sites)
        reduced = flint.arb_mat(self._matrix)
        if any(site.radius for site in space.sites):
            floor = _tail_floor(mesh, space)
            self.tail_margin = (floor / 4 - twice_error).lower()
            if not self.tail_margin > 0:
                raise NotDefinite("the models of the kernel are too coarse")
            reduced -= _overflow_bound(mesh, space) * (4 / (3 * floor))
        for k in range(len(space.coordinates)):
            reduced[k, k] -= twice_error
        self.low_margin = least_eigenvalue_bound(reduced)

    def represent(self, image: Image) -> "Approximation":
        """Galerkin's approximation of the variable in the space that has these covariances with it."""
        mesh, space = self.mesh, self.space
        weights = []
        if space.sites:
            wanted = flint.arb_mat([[image.covariances[site][k]] for site, k in space.coordinates])
            weights = self._matrix.mid().solve(wanted.mid(), algorithm="approx").mid().entries()
        variable = mesh.variable(space, weights)
        residual = image - mesh.image(variable, space.sites)
        return Approximation(variable, residual, self._distance(residual))

    def _distance(self, residual: Image) -> flint.arb:
        """A bound on the standard deviation of a variable in the space that has the covariances r with it.

        Its variance is the supremum of 2 ⟨r, u⟩ - ⟨A u, u⟩, which coercivity bounds by ‖r_v‖²/c + ‖r_w‖²/c'.
        """
        low = norm_bound(residual.covariances[site][k] for site, k in self.space.coordinates)
        tail = norm_bound(
            x
            for site, all_of in residual.covariances.items()
            for x in all_of.coeffs()[self.mesh.width(site) :]
        )
        margins = ((low, self.low_margin), (tail, self.tail_margin))
        return norm_bound((size + residual.error) / margin.sqrt() for size, margin in margins)


class Approximation(NamedTuple):
    """A `variable` within `distance` of the one sought, and the covariances of their difference with the space."""

    variable: Variable
    residual: Image
    distance: flint.arb


def _tail_floor(mesh: Mesh, space: Space) -> flint.arb:
    """A number τ > 0 with ⟨A w, w⟩ ≥ τ ‖w‖² on the tails.

    The form is at least xᵀ G x, where x lists the norms of w on the cells, and G has each cell's own lower bound on its
    diagonal and minus the other norms off it. For any positive y, G ≥ min (G y)_i / y_i, by Collatz's inequality.
    """
    cells = [site for site in space.sites if site.radius]
    bounds = flint.arb_mat([[mesh.block(x, y).tail * (1 if x == y else -1) for y in cells] for x in cells])
    comparison = (bounds + bounds.transpose()) / 2
    ones = flint.arb_mat([[1]] * len(cells))
    guess = comparison.mid().solve(ones, nonstop=True, algorithm="approx").mid()
    ratios = [x / y for x, y in zip((comparison * guess).entries(), guess.entries(), strict=True)]
    if not all(x > 0 for x in [*guess.entries(), *ratios]):
        raise NotDefinite("the jump is not proved to outweigh the rest of the kernel at high degrees")
    return min(ratio.lower() for ratio in ratios)


def _overflow_bound(mesh: Mesh, space: Space) -> flint.arb_mat:
    """A matrix that is at least BᵀB.

    The image in a cell's tail has one term from each halved pair and one from all the plain pairs together. The
    square of a sum of n terms is at most n times the sum of their squares.
    """
    blocks = {(x, y): mesh.block(x, y) for x in space.sites if x.radius for y in space.sites}
    halved = [(pair, block.overflow) for pair, block in blocks.items() if block.overflow is not None]
    terms = 1 + max(sum(target == site for (target, _), _ in halved) for site in space.sites)
    plain = norm_bound(block.tail for block in blocks.values() if block.overflow is None) ** 2
    index = {coordinate: position for position, coordinate in enumerate(space.coordinates)}
    bound = flint.arb_mat(len(index), len(index))
    for position in index.values():
        bound[position, position] = plain
    for (_, source), overflow in halved:
        kept = [(k, index[source, k]) for k in range(mesh.width(source)) if (source, k) in index]
        for i, row in kept:
            for k, column in kept:
                bound[row, column] += overflow[i, k]
    return bound * terms


def require_covariance(interval: Segment, proof: dict[str, Any], scope: Scope) -> None:
    """Verify that the kernel is a covariance on the interval."""
    require(proof["by"] == "coercivity", "the proof is not by coercivity")
    mesh = Mesh.read([[interval]], proof, scope)
    with working_precision(mesh.resolution.bits):
        Coercive(mesh, mesh.space(mesh.partition.members[0]))

"""Proving that a kernel with a kink is a covariance, and by what margin.

In the coordinates of a set, the variance is a form ⟨A u, u⟩. Write u = v + w, with v of low degree and w in the tails.

Theorem. Suppose that, for the polynomial models of the kernel, ⟨A w, w⟩ ≥ Σ τ_i ‖w_i‖² over the cells, with each τ_i
positive. Let B_i be the part of A that takes v to the tail of cell i, and let the models err by ε in norm. Then
2 |⟨B_i v, w_i⟩| ≤ 4 ‖B_i v‖²/(3 τ_i) + 3 τ_i ‖w_i‖²/4, and the errors add up to ε (‖v‖ + ‖w‖)² ≤ 2ε (‖v‖² + ‖w‖²). So

    ⟨A u, u⟩ ≥ ⟨(A - Σ 4 B_iᵀB_i/(3 τ_i) - 2ε) v, v⟩ + (min τ_i/4 - 2ε) ‖w‖²

for the true form. If that finite matrix and that number are positive, K is a covariance on the set, and is coercive:
the variance is at least c ‖v‖² + c' ‖w‖². The relations, which were left out, only add null directions.
"""

import collections
import itertools
from typing import Any, NamedTuple

import flint

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite, inverse_factor, least_eigenvalue_bound, norm_bound
from workbench.checker.algebra.scope import Scope, whole
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import require
from workbench.checker.rules.kinked.coordinates import Site, Space
from workbench.checker.rules.kinked.mesh import Mesh

MAX_LOW_COORDINATES = 512
TailNorms = dict[tuple[Site, Site], flint.arb]


class Coercive(NamedTuple):
    """On a `space`, with the tails starting at degree `split`, ⟨A u, u⟩ ≥ `low_margin` ‖v‖² + `tail_margin` ‖w‖².

    For the `factor` Z, the matrix Z Zᵀ is roughly the inverse of A on the coordinates of low degree.
    """

    space: Space
    split: int
    low_margin: flint.arb
    tail_margin: flint.arb
    factor: flint.arb_mat


def require_covariance(interval: Segment, proof: dict[str, Any], scope: Scope) -> None:
    """Verify that the kernel is a covariance on the interval."""
    require(proof["by"] == "coercivity", "the proof is not by coercivity")
    mesh = Mesh.read([[interval]], proof, scope)
    with working_precision(mesh.resolution.bits):
        prove_coercive(mesh, mesh.partition.members[0], proof)


def prove_coercive(mesh: Mesh, members: tuple[int, ...], proof: dict[str, Any]) -> Coercive:
    """The margins of the theorem on a set. NotDefinite is raised if a finer mesh might yet prove them."""
    space, split = mesh.space(members), whole(proof["split"], range(1, mesh.resolution.degree + 1))
    size, tail_margin = len(space.coordinates(split)), flint.arb(1)
    require(size <= MAX_LOW_COORDINATES, "there are too many coordinates of low degree")
    if max(space.removed.values(), default=0) >= split:
        raise NotDefinite("the degree is too low for the relations")
    if not size:
        return Coercive(space, split, flint.arb(1), tail_margin, flint.arb_mat(0, 0))
    twice_error = 2 * norm_bound(mesh.block(x, y).error for x in space.sites for y in space.sites)
    reduced = mesh.matrix(space, split)
    if cells := [site for site in space.sites if site.radius]:
        tail_norms = {(x, y): mesh.block(x, y).tail_norm(split) for x in cells for y in space.sites if x != y}
        floors = _tail_floors(mesh, cells, split, tail_norms)
        tail_margin = (min(floors.values()) / 4 - twice_error).lower()
        if not tail_margin > 0:
            raise NotDefinite("the models of the kernel are too coarse")
        reduced -= _overflow_bound(mesh, space, split, tail_norms, floors) * 4 / 3
    for k in range(size):
        reduced[k, k] -= twice_error
    factor = inverse_factor(reduced)
    return Coercive(space, split, least_eigenvalue_bound(reduced, factor), tail_margin, factor)


def _tail_floors(mesh: Mesh, cells: list[Site], split: int, tail_norms: TailNorms) -> dict[Site, flint.arb]:
    """The numbers τ_i.

    The form is at least xᵀ G x, where x lists the norms ‖w_i‖, and G has each cell's own lower bound on its diagonal
    and minus the other norms off it. For any positive y, 2 x_i x_k ≤ x_i² y_k/y_i + x_k² y_i/y_k, so τ_i = (G y)_i/y_i
    will do.
    """
    own = {x: kinked.tail_floor(split) for x in cells if (kinked := mesh.block(x, x).kinked)}
    bounds = flint.arb_mat([[own[x] if x == y else -tail_norms[x, y] for y in cells] for x in cells])
    comparison = (bounds + bounds.transpose()) / 2
    ones = flint.arb_mat([[1]] * len(cells))
    guess = comparison.mid().solve(ones, nonstop=True, algorithm="approx").mid()
    ratios = [x / y for x, y in zip((comparison * guess).entries(), guess.entries(), strict=True)]
    if not all(x > 0 for x in [*guess.entries(), *ratios]):
        raise NotDefinite("the jump is not proved to outweigh the rest of the kernel at high degrees")
    return {cell: ratio.lower() for cell, ratio in zip(cells, ratios, strict=True)}


def _overflow_bound(
    mesh: Mesh, space: Space, split: int, tail_norms: TailNorms, floors: dict[Site, flint.arb]
) -> flint.arb_mat:
    """A matrix that is at least Σ B_iᵀB_i/τ_i.

    B_i v has a term h from each of at most n halved pairs, and a term p, usually tiny, from all the others together.
    By Cauchy's inequality, ‖Σ h + p‖² ≤ (n + 1/8) (Σ ‖h‖² + 8 ‖p‖²); and ‖p‖² ≤ (Σ b_k) Σ b_k ‖v_k‖², if b_k bounds the
    norm of the block from site k.
    """
    halved = [(x, y) for x in floors for y in floors if mesh.block(x, y).kinked]
    most_halved = max(collections.Counter(target for target, _ in halved).values())
    plain = dict.fromkeys(space.sites, flint.arb(0))
    for x, floor in floors.items():
        norms = {y: tail_norms[x, y] for y in space.sites if not mesh.block(x, y).kinked}
        weight = 8 * sum(norms.values()) / floor
        for y, norm in norms.items():
            plain[y] += weight * norm
    index = {coordinate: position for position, coordinate in enumerate(space.coordinates(split))}
    bound = flint.arb_mat(len(index), len(index))
    for (site, _), position in index.items():
        bound[position, position] = plain[site]
    for target, source in halved:
        overflow = mesh.block(target, source).overflow(split) / floors[target]
        for i, k in itertools.product(space.degrees(source, split), repeat=2):
            bound[index[source, i], index[source, k]] += overflow[i, k]
    return bound * (8 * most_halved + 1) / 8

"""Refining a draft until the checker's ball is narrow enough, within a fixed budget of work."""

import math
from collections.abc import Callable

from workbench.checker.algebra.chebyshev import binary_size
from workbench.checker.algebra.definite import NotDefinite, norm_bound
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.kinked.coordinates import MAX_ACCURACY_BITS, Site
from workbench.checker.rules.kinked.projection import Estimate
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.galerkin.meshes import Draft

MAX_ATTEMPTS = 12
# The models are this many bits better than the result, as their errors are summed over the cells and magnified.
_SPARE_BITS = 20
# Past this degree, plus one for each 4 bits asked for, halving cells is cheaper than raising the degree.
_COMFORTABLE_DEGREE = 32


def refine(
    draft: Draft, estimate: Callable[[Json], Estimate], bits: int, unit: int | None
) -> Enclosure | Obstacle:
    """The narrowest enclosure found on the way to a radius of 2^(unit - bits). With no `unit`, the value sets it."""
    draft.accuracy = min(bits + _SPARE_BITS, MAX_ACCURACY_BITS)
    best: Enclosure | None = None
    failure, comfortable = "the budget of work was spent", _COMFORTABLE_DEGREE + bits // 4
    try:
        # The error is the square of a residual, so half the points that the kernel needs would be enough.
        draft.degree = max(draft.degree, min(draft.fit_cells() * 2 // 5, draft.highest_degree()))
        for _ in range(MAX_ATTEMPTS):
            before = draft.proof
            try:
                found = estimate(before)
            except NotDefinite as objection:
                failure = str(objection)
                strengthen(draft, comfortable)
            else:
                if best is None or found.ball.rad() < best.ball.rad():
                    best = Enclosure(found.ball, before)
                size = binary_size(found.main.mid()) - 1 if unit is None else unit
                if found.ball.rad() == 0 or binary_size(found.ball.rad()) <= size - bits:
                    break
                _sharpen(draft, found, size, bits, comfortable)
            if draft.proof == before:
                break
    except Rejected as objection:
        failure = str(objection)
    return best or Obstacle(Cause.NOT_CONFIRMED, f"no enclosure was proved: {failure}")


def strengthen(draft: Draft, comfortable: int) -> None:
    """After coercivity was not proved: finer models, and twice the coordinates."""
    if draft.degree >= draft.highest_degree() and draft.degree < comfortable:
        return
    draft.accuracy = min(draft.accuracy + 32, MAX_ACCURACY_BITS)
    if draft.degree < comfortable:
        draft.degree *= 2
    else:
        draft.halve(draft.cells(draft.mesh(), draft.stretches))
    draft.fit_cells()
    draft.degree = min(draft.degree, draft.highest_degree())


def _sharpen(draft: Draft, found: Estimate, size: int, bits: int, comfortable: int) -> None:
    """After a ball that was too wide: finer models if their errors are to blame, and otherwise more coordinates."""
    target = size - bits - 2
    if found.main.rad() > 0 and (lacking := binary_size(found.main.rad()) - target) > 0:
        draft.accuracy = min(draft.accuracy + lacking + 8, MAX_ACCURACY_BITS)
    if found.remainder > 0 and binary_size(found.remainder) > target:
        # The bits gained are about proportional to the degree.
        gained = max(size - binary_size(found.remainder), bits // 2)
        wanted = math.ceil(draft.degree * (bits + 2) / gained) + 2
        if wanted > comfortable and draft.degree >= comfortable // 2:
            draft.halve(_worst_cells(found, draft.degree))
        draft.degree = max(draft.degree, min(wanted, comfortable))
        draft.accuracy = min(draft.accuracy + 8 * (draft.degree == comfortable), MAX_ACCURACY_BITS)
    draft.fit_cells()
    draft.degree = min(draft.degree, draft.highest_degree())


def _worst_cells(found: Estimate, degree: int) -> set[Site]:
    """The cells on which some residual is within a factor of 100 of its largest."""
    worst = set()
    for approximation in found.approximations:
        covariances = approximation.residual.covariances
        sizes = {
            site: norm_bound(all_of.coeffs()[degree:]) for site, all_of in covariances.items() if site.radius
        }
        worst |= {site for site, size in sizes.items() if 100 * size > max(sizes.values())}
    return worst

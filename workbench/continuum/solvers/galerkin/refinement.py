"""Refining a draft until the checker's ball is narrow enough, within a fixed budget of work."""

import math
from collections.abc import Callable

from workbench.checker.algebra.definite import NotDefinite, norm_bound
from workbench.checker.algebra.ellipses import binary_size
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.kinked.coordinates import Site
from workbench.checker.rules.kinked.mesh import MAX_ACCURACY_BITS, TooManyCells
from workbench.checker.rules.kinked.residuals import Estimate
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.galerkin.meshes import Draft

MAX_ATTEMPTS = 12
MAX_DIGITS = 150
_FEWEST_BITS = 20
# The models are this many bits better than the result, as their errors are summed over the cells and magnified.
_SPARE_BITS = 20
# Past this degree, plus one for each 4 bits asked for, halving cells is cheaper than raising the degree.
_COMFORTABLE_DEGREE = 32


def refine(
    draft: Draft, estimate: Callable[[Json], Estimate], digits: int, unit: int | None
) -> Enclosure | Obstacle:
    """The narrowest enclosure found on the way to a radius of 2^unit/10^digits. With no `unit`, the value sets it."""
    bits = math.ceil(min(digits, MAX_DIGITS) * math.log2(10))
    while True:
        found = _refine_towards(draft, estimate, bits, unit)
        if isinstance(found, Enclosure) or found.cause is not Cause.TOO_LARGE or bits < _FEWEST_BITS:
            return found
        # Fewer digits need fewer cells.
        draft.forget_cells()
        bits //= 2


def _refine_towards(
    draft: Draft, estimate: Callable[[Json], Estimate], bits: int, unit: int | None
) -> Enclosure | Obstacle:
    draft.accuracy = min(bits + _SPARE_BITS, MAX_ACCURACY_BITS)
    best: Enclosure | None = None
    failure, comfortable = "the budget of work was spent", _COMFORTABLE_DEGREE + bits // 4
    try:
        # The error is the square of a residual, so a degree of under half the points is usually enough.
        draft.set_degree(draft.fit_cells() * 2 // 5)
        for _ in range(MAX_ATTEMPTS):
            before = draft.proof
            try:
                found = estimate(before)
            except NotDefinite as objection:
                failure = str(objection)
                draft.strengthen()
            else:
                if best is None or found.ball.rad() < best.ball.rad():
                    best = Enclosure(found.ball, before)
                size = binary_size(found.main.mid()) - 1 if unit is None else unit
                if found.ball.rad() == 0 or binary_size(found.ball.rad()) <= size - bits:
                    break
                _sharpen(draft, found, size, bits, comfortable)
            if draft.proof == before:
                break
    except TooManyCells as objection:
        return best or Obstacle(Cause.TOO_LARGE, f"no enclosure was proved: {objection}")
    except Rejected as objection:
        failure = str(objection)
    return best or Obstacle(Cause.NOT_CONFIRMED, f"no enclosure was proved: {failure}")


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
    draft.fit_cells()
    draft.set_degree(draft.degree)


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

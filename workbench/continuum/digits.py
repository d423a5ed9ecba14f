"""Guaranteed digits of a completion or a conditional covariance, where there is no closed form."""

from collections.abc import Callable

import sympy

from workbench.checker.rules.serrated import read_cover
from workbench.continuum import proofs
from workbench.continuum.bounds import Bounds
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.reading import listed_cliques
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.enclosure import enclose_along
from workbench.domains.covers import CliqueTree
from workbench.kernels.core import Kernel

_SPARE_DIGITS = 1
_ROUNDS = 4


def of_completion(
    setting: Setting, cover: CliqueTree, x: sympy.Expr, y: sympy.Expr, digits: int
) -> Bounds | Obstacle:
    """K⋆(x, y) is the covariance of X(x) with the prediction of X(y) that is passed from one overlap to the next."""
    problem = setting.problem
    earlier, later = (x, y) if problem.sample.order(x, y) <= 0 else (y, x)
    crossed = problem.check(
        lambda scope: read_cover(listed_cliques(cover), scope).overlaps_between(
            scope.constant(proofs.text(earlier)), scope.constant(proofs.text(later))
        )
    )
    if isinstance(crossed, Obstacle):
        return crossed
    chain = tuple(cover.shared(p) for p in crossed)
    if not chain:
        return Bounds.around(Kernel(setting.kernel)(x, y), digits)
    if not all(chain):
        return Bounds.around(sympy.S.Zero, digits)
    return _refined(lambda asked: _projection(setting, earlier, later, chain, asked), digits)


def of_conditioning(
    setting: Setting, given: Spans, x: sympy.Expr, y: sympy.Expr, digits: int
) -> Bounds | Obstacle:
    def remainder(asked: int) -> Bounds | Obstacle:
        found = _projection(setting, x, y, (given,), asked)
        return found if isinstance(found, Obstacle) else found.subtracted_from(Kernel(setting.kernel)(x, y))

    return _refined(remainder, digits)


def _projection(
    setting: Setting, x: sympy.Expr, y: sympy.Expr, chain: tuple[Spans, ...], digits: int
) -> Bounds | Obstacle:
    found = enclose_along(setting.problem, x, y, chain, digits)
    return found if isinstance(found, Obstacle) else Bounds.of(found.ball)


def _refined(enclose: Callable[[int], Bounds | Obstacle], digits: int) -> Bounds | Obstacle:
    """Solvers count digits against the standard deviations, so a small value takes more of them than were asked for."""
    asked = digits + _SPARE_DIGITS
    best = enclose(asked)
    for _ in range(_ROUNDS):
        if isinstance(best, Obstacle) or best.digits >= digits:
            break
        asked += digits + _SPARE_DIGITS - best.digits if best.digits else asked
        narrower = enclose(asked)
        if isinstance(narrower, Obstacle) or 2 * (narrower.high - narrower.low) > best.high - best.low:
            break
        best = narrower
    return best

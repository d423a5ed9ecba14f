"""Prediction with no closed form: an approximate representer, and a rigorous bound on what it misses.

That gives guaranteed digits of <s,t>_W, and so can refute an equation but never prove one. Each method has a package
here, and one of rules in the checker.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy

from workbench.continuum.bounds import Bounds
from workbench.continuum.obstacles import Cause, Obstacle, most_informative, or_obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.problem import Problem
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.fractional import projection as fractional
from workbench.continuum.solvers.galerkin import projection as galerkin
from workbench.continuum.solvers.predictor import Discrepancy, Predictor, Request
from workbench.continuum.wording.predictions import heading
from workbench.continuum.wording.sentences import Sentence, say
from workbench.formulas.evaluation import enclose
from workbench.kernels.core import Kernel

_PAIRS_TRIED = 3


class Method(NamedTuple):
    """`enclose(problem, first, second, chain, digits)`, and the digits asked of it in turn to tell numbers apart."""

    enclose: Callable[[Problem, sympy.Expr, sympy.Expr, Sequence[Spans], int], Enclosure | Obstacle]
    ladder: tuple[int, ...]


METHODS = (
    Method(galerkin.enclose_projection, ladder=(13, 40, 80)),
    Method(fractional.enclose_projection, ladder=(5, 12, 40)),
)


@dataclass(frozen=True, repr=False)
class Approximated(Predictor):
    """Its digits are worked out for each pair of times, when they are asked for."""

    def discrepancies(self, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]]) -> Iterator[Discrepancy]:
        """Ask for more and more digits, until the enclosure leaves out K(s, t)."""
        for method in METHODS:
            for rung, digits in enumerate(method.ladder):
                # Digits are dear, so only the first pair gets many.
                for point, other in pairs[: _PAIRS_TRIED if rung == 0 else 1]:
                    found = _enclosed(method, self.problem, point, other, (self.given,), digits)
                    if isinstance(found, Obstacle):
                        continue
                    gap = enclose(Kernel(self.kernel)(point, other)) - found.ball
                    if gap > 0 or gap < 0:
                        at_point = replace(self, target=Segment.point(point))
                        yield Discrepancy(
                            point, other, Bounds.of(found.ball), at_point, {"enclosure": found.proof}
                        )
                        return

    def describe(self) -> Sentence:
        return say("{} is enclosed by an approximate representer.", heading(self.target, self.given))

    def justify(self) -> Sentence:
        return say(
            "The certificate fixes a finite-dimensional space of functionals, in which the checker finds the best. "
            "Its mean-square distance from the best linear prediction is bounded in ball arithmetic, and the "
            "Cauchy-Schwarz inequality turns that into a bound on covariances."
        )


def solve(request: Request) -> Predictor | Obstacle:
    if request.problem.known.symbols:
        return Obstacle(Cause.DOES_NOT_APPLY, "an enclosure needs a value for every parameter")
    return Approximated(*request.subject)


def enclose_along(
    problem: Problem, first: sympy.Expr, second: sympy.Expr, chain: tuple[Spans, ...], digits: int
) -> Enclosure | Obstacle:
    """The covariance of X at `first` with the prediction of X at `second` that is passed back along a chain of sets.

    `digits` are counted against the two standard deviations. The ball is wider if no more can be proved.
    """
    obstacles = [Obstacle(Cause.DOES_NOT_APPLY, "no method of enclosure applies to this kernel")]
    for method in METHODS:
        found = _enclosed(method, problem, first, second, chain, digits)
        if not isinstance(found, Obstacle):
            return found
        obstacles.append(found)
    return most_informative(obstacles)


@functools.lru_cache(maxsize=256)
def _enclosed(
    method: Method,
    problem: Problem,
    first: sympy.Expr,
    second: sympy.Expr,
    chain: tuple[Spans, ...],
    digits: int,
) -> Enclosure | Obstacle:
    return or_obstacle(method.enclose, problem, first, second, chain, digits)

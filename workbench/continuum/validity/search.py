"""The two searches: for a proof that a formula is a covariance, and for a negative variance."""

from workbench.checker.rules.covariance.proofs import proved_on
from workbench.continuum import proofs
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.validity.constructions import construction
from workbench.continuum.validity.indefinite import NegativeVariance, negative_variance
from workbench.domains.covers import Span
from workbench.kernels.core import Kernel

Spans = tuple[Span, ...]


def covariance_proof(problem: Problem, times: Spans) -> Json | None:
    """A proof, accepted by the checker, that the kernel is a covariance on the times for all allowed parameters."""
    low, high = times[0].low, times[-1].high
    hull = Span(low, high if low != high else low + 1)
    try:
        built = construction(problem.pieces, hull)
        if built is None:
            return None
        proof = {"on": proofs.ends(hull), **proofs.grid(problem.pieces.grid([hull])), "construction": built}
    except (ArithmeticError, RecursionError):
        return None
    return None if isinstance(problem.check(lambda scope: proved_on(proof, scope)), Obstacle) else proof


def find_negative_variance(problem: Problem, times: Spans, thorough: bool) -> NegativeVariance | None:
    """For a kernel without parameters. InputError if it is undefined or asymmetric at one of the points tried."""
    return negative_variance(Kernel(problem.kernel), problem.pieces, times)

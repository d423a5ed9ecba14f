"""The two searches: for a proof that a formula is a covariance, and for a negative variance."""

import contextlib
import functools
from collections.abc import Iterator

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.covariance.proofs import proved_on
from workbench.continuum import proofs
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json, text
from workbench.continuum.solvers.galerkin import coercivity
from workbench.continuum.validity.negative_variance import NegativeVariance, negative_variance
from workbench.continuum.validity.prover import GIVING_UP, Prover, Repertoire, Strategies
from workbench.continuum.validity.strategies import (
    arithmetic,
    classical,
    coercive,
    images,
    separable,
    shapes,
    stationary,
    variograms,
)
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.kernels.core import Kernel

# In the order in which they are tried: the quick and the general come first.
_REPERTOIRE = Repertoire(
    covariance=Strategies(
        direct=(
            arithmetic.constant,
            separable.one_product,
            classical.brownian,
            arithmetic.term_by_term,
            arithmetic.whole_power,
            arithmetic.groups_of_factors,
            shapes.around_a_node,
            separable.finite_rank,
            stationary.stationary,
            images.conditioned,
            images.differentiated,
            images.reflected,
        ),
        detours=(
            images.anchored,
            arithmetic.groups_of_terms,
            stationary.in_the_lag,
            images.integrated,
            arithmetic.respelled,
            coercive.coercive_part,
        ),
    ),
    variogram=Strategies(
        direct=(variograms.term_by_term, variograms.reflected),
        detours=(variograms.respelled, variograms.by_increments),
    ),
)
_DETOURS = (1, 2, 3, 5)  # a polynomial Markov kernel takes two for each order, and one to finish


def covariance_proof(problem: Problem, times: Spans) -> Json | None:
    """A proof, accepted by the checker, that the kernel is a covariance on the times for all allowed parameters."""
    hull = Span(times[0].low, times[-1].high)
    provers = _provers(problem, hull) if hull.low != hull.high else []
    if proof := _construction(problem, provers, detours=0):
        return proof
    is_finite = all(span.low == span.high for span in times)
    if is_finite and (proof := _if_accepted(problem, {"points": [text(span.low) for span in times]})):
        return proof
    if not problem.known.symbols and _is_plainly_invalid(problem, times):
        return None
    if not is_finite and (proof := coercivity.covariance_proof(problem, hull)):
        return {"on": proofs.ends(hull), **proof}
    if problem.sample(hull.low) > 0:
        # A process that starts at time 0 shows its structure there.
        provers += _provers(problem, Span(sympy.S.Zero, hull.high))
    return next(filter(None, (_construction(problem, provers, detours) for detours in _DETOURS)), None)


def _is_plainly_invalid(problem: Problem, times: Spans) -> bool:
    try:
        return find_negative_variance(problem, times, thorough=False) is not None
    except InputError:
        return True


def _if_accepted(problem: Problem, proof: Json) -> Json | None:
    return None if isinstance(problem.check(lambda scope: proved_on(proof, scope)), Obstacle) else proof


def _construction(problem: Problem, provers: list[Prover], detours: int) -> Json | None:
    """A prover whose construction fails on the diagonal, or below it, is dropped: it would find the same again."""
    for prover in list(provers):
        prover.detours = detours
        with contextlib.suppress(*GIVING_UP):
            if construction := prover.covariance(prover.above_diagonal(problem.kernel)):
                proof = {"on": proofs.ends(prover.span), **prover.hints, "construction": construction}
                if _if_accepted(problem, proof):
                    return proof
                provers.remove(prover)
    return None


def _provers(problem: Problem, span: Span) -> list[Prover]:
    provers = []
    with contextlib.suppress(*GIVING_UP):
        scope = Scope.read(problem.header["kernel"], problem.header["parameters"])
        for hints in _hints(problem, span):
            provers.append(Prover(problem, scope, span, hints, _REPERTOIRE))
    return provers


def _hints(problem: Problem, span: Span) -> Iterator[Json]:
    """Where the formula may change. Lags alone need not be compared with the interval's length."""
    sample, pieces = problem.sample, problem.pieces
    cuts = [cut for cut in pieces.cuts if sample(span.low) < sample(cut) < sample(span.high)]
    lags = sample.sorted(lag * sample.sign(lag) for lag in pieces.lags if sample.sign(lag))
    if lags and not cuts:
        yield {"cuts": [], "lags": [*map(text, lags)], "by_lag": True}
    yield proofs.grid(pieces.grid([span]))


@functools.lru_cache(maxsize=64)
def find_negative_variance(problem: Problem, times: Spans, thorough: bool) -> NegativeVariance | None:
    """For a kernel without parameters. InputError if it is undefined or asymmetric at one of the points tried."""
    return negative_variance(Kernel(problem.kernel), problem.pieces, times, thorough)

"""Searching for a proof that a kernel with a kink is a covariance on an interval, or that it is none."""

import contextlib
import functools

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.terms import Rejected
from workbench.checker.rules.kinked.coercivity import require_covariance
from workbench.checker.rules.kinked.negative import require_negative_variance
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.galerkin.meshes import Draft, start
from workbench.continuum.solvers.galerkin.refinement import MAX_ATTEMPTS
from workbench.domains.covers import Span

# Enough for most of the test kernels at the first attempt.
_FIRST_ACCURACY = 32
_FIRST_DEGREE = 10


def covariance_proof(problem: Problem, span: Span) -> Json | None:
    """A proof, which the checker has accepted, that the kernel is a covariance on the span; None if none was found.

    >>> from sympy import Abs, S
    >>> from workbench.formulas import Assumptions, s, t
    >>> covariance_proof(Problem(1 / (1 + Abs(s - t)), Assumptions()), Span(S(0), S(1)))["by"]
    'coercivity'
    """
    proof = _decided(problem, span)
    return proof if proof and proof["by"] == "coercivity" else None


def negative_variance_proof(problem: Problem, span: Span) -> Json | None:
    """An accepted proof that a kernel with a positive kink is no covariance on the span; None if none was found.

    >>> from sympy import Abs, S
    >>> from workbench.formulas import Assumptions, s, t
    >>> negative_variance_proof(Problem(1 - Abs(s - t), Assumptions()), Span(S(0), 2 + S(10) ** -20))["by"]
    'negative variance'
    """
    proof = _decided(problem, span)
    return proof if proof and proof["by"] == "negative variance" else None


@functools.lru_cache(maxsize=64)
def _decided(problem: Problem, span: Span) -> Json | None:
    """One search serves both questions, as each mesh that fails to prove one may prove the other."""
    with working_precision(SEARCH_BITS):
        draft = start(problem, "coercivity", [(span,)])
        if isinstance(draft, Obstacle):
            return None
        found = problem.check(functools.partial(_search, draft))
        return None if isinstance(found, Obstacle) else found


def _search(draft: Draft, scope: Scope) -> Json | None:
    """Refine the mesh until it proves the kernel coercive, or shows a negative variance."""
    ((interval,),) = draft.sets
    draft.accuracy = _FIRST_ACCURACY
    draft.fit_cells()
    draft.set_degree(_FIRST_DEGREE)
    for _ in range(MAX_ATTEMPTS):
        proof = draft.proof
        with contextlib.suppress(NotDefinite):
            require_covariance(interval, proof, scope)
            return proof
        refutation = {**proof, "by": "negative variance", "degree": proof["split"]}
        del refutation["split"]
        with contextlib.suppress(Rejected):
            require_negative_variance(interval, refutation, scope)
            return refutation
        if not draft.strengthen():
            break
    return None

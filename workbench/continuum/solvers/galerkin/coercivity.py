"""Searching for a proof that a kernel with a kink is a covariance on an interval."""

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.definite import NotDefinite
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.kinked.coercivity import require_covariance
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import SEARCH_BITS
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.galerkin.meshes import start
from workbench.continuum.solvers.galerkin.refinement import MAX_ATTEMPTS, strengthen
from workbench.domains.covers import Span

# Enough for most of the test kernels at the first attempt.
_FIRST_ACCURACY = 32
_FIRST_DEGREE = 10
_COMFORTABLE_DEGREE = 40


def covariance_proof(problem: Problem, span: Span) -> Json | None:
    """A proof, which the checker has accepted, that the kernel is a covariance on the span; None if none was found."""
    with working_precision(SEARCH_BITS):
        draft = start(problem, "coercivity", [(span,)])
        if isinstance(draft, Obstacle):
            return None

        def search(scope: Scope) -> Json | None:
            draft.accuracy = _FIRST_ACCURACY
            draft.fit_cells()
            draft.degree = min(_FIRST_DEGREE, draft.highest_degree())
            for _ in range(MAX_ATTEMPTS):
                proof = draft.proof
                try:
                    require_covariance(draft.sets[0][0], proof, scope)
                except NotDefinite:
                    strengthen(draft, _COMFORTABLE_DEGREE)
                    if draft.proof == proof:
                        break
                else:
                    return proof
            return None

        found = problem.check(search)
        return None if isinstance(found, Obstacle) else found

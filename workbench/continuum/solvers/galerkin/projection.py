"""Enclosing the covariance of predictions from one set after another."""

from collections.abc import Sequence

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.scope import Scope
from workbench.checker.rules.kinked.projection import Estimate, estimate_projection
from workbench.continuum.limits import SEARCH_BITS
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.enclosed import Enclosure
from workbench.continuum.solvers.galerkin.meshes import start
from workbench.continuum.solvers.galerkin.refinement import refine
from workbench.domains.covers import Span


def enclose_projection(
    problem: Problem, first: sympy.Expr, second: sympy.Expr, chain: Sequence[Spans], digits: int
) -> Enclosure | Obstacle:
    """Cov(X_first, P_1 ... P_k X_second), where P_i is best linear prediction from X on `chain[i - 1]`.

    The radius aimed at is 10^-digits times the two standard deviations. If the budget of work does not reach it,
    the narrowest ball found is returned. That K is a covariance on each neighbouring pair of sets is assumed.

    >>> from sympy import Abs, Rational, exp
    >>> from workbench.formulas.assumptions import Assumptions
    >>> from workbench.formulas.vocabulary import s, t
    >>> problem = Problem(exp(-Abs(s - t) - (s - t) ** 2), Assumptions())
    >>> overlap = (Span(Rational(2, 5), Rational(3, 5)),)
    >>> found = enclose_projection(problem, Rational(1, 5), Rational(9, 10), [overlap], digits=20)
    >>> found.ball.str(15, radius=False)
    '0.333705922900744'
    """
    with working_precision(SEARCH_BITS):
        draft = start(problem, "galerkin", [(Span(first, first),), *chain, (Span(second, second),)])
        if isinstance(draft, Obstacle):
            return draft
        (left,), *sets, (right,) = draft.sets

        def search(scope: Scope) -> Enclosure | Obstacle:
            def estimate(proof: Json) -> Estimate:
                return estimate_projection(left.low, right.low, sets, proof, scope)

            # A site's scale is about minus the binary size of its standard deviation.
            mesh, members = draft.mesh(), draft.partition.members
            unit = -sum(mesh.sites(part)[0].scale for part in (*members[0], *members[-1])) - 1
            return refine(draft, estimate, digits, unit)

        return problem.check(search)

"""Prediction from values at points, for a process that has no derivative on the given set.

The ends of W suffice for a Markov kernel and for the triangle. A kernel of rank r needs r points. One that changes
its formula at a fixed lag needs points that move with s. The checker's rule is `representer`.
"""

from workbench.continuum.limits import USUAL
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.solvers.predictor import Predictor, Request
from workbench.continuum.solvers.representers.equations import equations_for


def solve(request: Request) -> Predictor | Obstacle:
    equations = equations_for(request)
    if any(equations.smoothness.values()):
        return Obstacle(Cause.DOES_NOT_APPLY, "the process has derivatives, which values alone do not give")
    return equations.solve_with_atoms(max(request.budget.terms, USUAL.terms))

"""Prediction from values and one-sided derivatives at the ends of the given set, and where the kernel changes formula.

That suffices for a Markov process of any order, such as integrated Brownian motion or Matérn 5/2. Only derivatives
that the process has, and that the given set knows, are offered. The checker's rule is `representer`.
"""

from workbench.continuum.limits import USUAL
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.solvers.predictor import Predictor, Request
from workbench.continuum.solvers.representers.equations import equations_for


def solve(request: Request) -> Predictor | Obstacle:
    equations = equations_for(request)
    if not any(equations.smoothness.values()):
        return Obstacle(Cause.DOES_NOT_APPLY, "the process has no derivative on the given set")
    return equations.solve_with_atoms(max(request.budget.terms, USUAL.terms))

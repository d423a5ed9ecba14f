"""What remains of a kernel once a derivative or an integral of its process is known.

With c(t) the covariance of the observation with X(t), and g its variance, that is K(s, t) - c(s) c(t)/g. Several
observations are taken one after another, and the result is a kernel like any other.
"""

from dataclasses import dataclass

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules import observation as rule
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.obstacles import Obstacle, Obstructed
from workbench.continuum.piecewise.cells import Spans
from workbench.continuum.predictors.applying import covariance_with, on_path
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.representers.functionals import Atom, Density
from workbench.continuum.solvers.representers.representer import written_parts
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.branches import substitute
from workbench.formulas.vocabulary import s, t


@dataclass(frozen=True, eq=False)
class Observed:
    """The `observation` of the process of a `source`, with its covariance `cross` with X(t) and its `variance`."""

    source: Setting
    observation: Atom | Density
    cross: sympy.Expr
    variance: sympy.Expr
    proof: Json

    @property
    def remainder(self) -> Setting:
        """The source itself if the observation is known to be 0."""
        if self.variance == 0:
            return self.source
        kernel = self.source.kernel - self.cross * substitute(self.cross, {t: s}) / self.variance
        return Setting(kernel, self.source.known, self.source.squares, self)

    def covariance_proof(self, problem: Problem, times: Spans) -> Json:
        source = {"source": proofs.text(self.source.kernel), "covariance": admit(self.source).proofs}
        return {"by": "observation", **source, **self.proof}


def observe_all(setting: Setting, observations: tuple[Atom | Density, ...]) -> list[Observed]:
    """In a setting whose one square is an interval. Each step has been verified by the checker."""
    ((hull,),) = setting.squares
    steps, original = [], setting.problem
    for observation in observations:
        steps.append(_observe(setting, _with_a_side(observation, hull, original), hull))
        setting = steps[-1].remainder
    return steps


def _with_a_side(observation: Atom | Density, hull: Span, problem: Problem) -> Atom | Density:
    """A derivative is taken from the right, or at the last time from the left."""
    if isinstance(observation, Density):
        return observation
    order, place = problem.sample.order, observation.place
    is_inside = order(hull.low, place) and order(place, hull.high)
    if is_inside and any(not order(place, cut) for cut in problem.pieces.cuts):
        raise InputError(
            f"the kernel changes its formula at {place}, so a derivative there may depend on its side"
        )
    atom = observation._replace(side=1 if order(place, hull.high) else -1)
    written = written_parts(((atom, sympy.S.One),), [])
    hints, ends = proofs.grid(problem.pieces.grid([hull, Span(place, place)])), proofs.ends(hull)
    found = problem.check(
        lambda scope: rule.observation(written, [scope.interval(ends)], scope, scope.grid(hints))
    )
    if isinstance(found, Obstacle):
        raise InputError(
            f"the derivative of order {atom.order} at {place} is not shown to exist in mean square"
        )
    return atom


def _observe(setting: Setting, observation: Atom | Density, hull: Span) -> Observed:
    """Work out the observation's covariance with X(t) and its variance, and have the checker verify both."""
    problem, parts = setting.problem, ((observation, sympy.S.One),)
    cross = covariance_with(parts, problem, (hull,))
    variance = on_path(parts, cross.formula, setting.known, (hull,))
    proof = {
        "on": [proofs.ends(hull)],
        **proofs.grid(problem.pieces.grid([hull])._replace(cuts=cross.cuts)),
        "observed": written_parts(parts, [*cross.seen, *variance.seen]),
        "cross": proofs.text(cross.formula),
        "variance": proofs.text(variance.formula),
    }
    observed = Observed(setting, observation, cross.formula, variance.formula, proof)

    def verify(scope: Scope) -> None:
        remainder = scope.about(proofs.text(observed.remainder.kernel)).kernel
        rule.require_remainder_of_observation(remainder, scope.intervals(proof["on"]), proof, scope)

    if isinstance(objection := problem.check(verify), Obstacle):
        raise Obstructed(objection.reason, objection.cause)
    return observed

"""Prediction from a half-line, for a Markov process or one with a rational spectrum.

The representer is sought on a stretch of symbolic length, among the values and derivatives at the half-line's end and
those solutions of the density's equation that decay. Their integrals are continued to infinity.
"""

from dataclasses import dataclass

import sympy

from workbench.checker.algebra.scope import Scope
from workbench.checker.rules import half_line as rule
from workbench.continuum import proofs
from workbench.continuum.admission import admit
from workbench.continuum.limits import USUAL
from workbench.continuum.obstacles import Obstacle, Obstructed
from workbench.continuum.piecewise.cells import Sample, Segment, Spans
from workbench.continuum.piecewise.separable import (
    Terms,
    complex_terms,
    exponential_form,
    gather,
    separate,
    total,
)
from workbench.continuum.predictors.given import HalfLine
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.setting import Setting
from workbench.continuum.solvers.predictor import Request
from workbench.continuum.solvers.representers.antiderivatives import primitive
from workbench.continuum.solvers.representers.density_equation import candidates
from workbench.continuum.solvers.representers.equations import Equations
from workbench.continuum.solvers.representers.functionals import Density, Probe
from workbench.continuum.solvers.representers.representer import Parts, Representer
from workbench.domains.covers import Span
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t

REACH = sympy.Symbol("reach_of_the_half_line", real=True)
_NOT_RATIONAL = "from a half-line, only a Markov process or one with a rational spectrum is predicted"


class _Ray(Density):
    """An integral over the stretch and on to infinity, where its antiderivative vanishes."""

    def act(self, probe: Probe) -> Terms:
        far, direction = (self.on.low, -1) if self.on.low.has(REACH) else (self.on.high, 1)
        beyond = separate(probe.kernel.formula(probe.sample(far) + direction, probe.sample(t)), t)
        tail = {
            key: -direction * primitive(self.function * f, probe.sample).xreplace({s: far})
            for key, f in beyond.items()
        }
        return gather([*super().act(probe).items(), *probe.settled(tail).items()])


@dataclass(frozen=True, eq=False)
class FromHalfLine:
    """The prediction's `parts`, with weights in s, and the `remainder` that it leaves on the times ahead."""

    parts: Parts
    remainder: sympy.Expr
    proof: Json

    def covariance_proof(self, problem: Problem, times: Spans) -> Json:
        return self.proof


def predict_from(line: HalfLine, to: sympy.Expr, kernel: sympy.Expr, known: Assumptions) -> FromHalfLine:
    """For the times from the half-line's end `to` another. The checker has verified the result."""
    end, direction = line
    near, ahead, all_times = (
        Span(*ends[::direction])
        for ends in ((end, end + direction * REACH), (to, end), (to, end + direction * REACH))
    )
    wide = Setting(kernel, known & Assumptions.read(REACH > 0), ((all_times,),))
    try:
        admission = admit(wide)
    except InputError as refusal:
        raise InputError("the formula is not a covariance on the whole half-line", refusal.witness) from None
    if not admission.is_proved:
        raise Obstructed("K is not proved to be a covariance on the whole half-line")
    found = _representer(wide.problem, line, near, ahead)
    proof = {
        "by": "half-line",
        "source": proofs.text(kernel),
        "covariance": admission.proofs,
        **{"end": proofs.text(end), "direction": direction, "to": proofs.text(to), "reach": REACH.name},
        "step": found.step(wide.problem.pieces.grid([all_times, near]), (ahead,)),
    }
    remainder = _remainder(found, ahead)

    def verify(scope: Scope) -> None:
        rule.HalfLine(proof, scope).require_remainder(scope.about(proofs.text(remainder)).kernel)

    if isinstance(objection := Setting(kernel, known, ()).problem.check(verify), Obstacle):
        raise Obstructed(objection.reason, objection.cause)
    whole = Segment.closed(Span(*(end, direction * sympy.oo)[::direction]))
    parts = tuple(
        (Density(whole, x.function) if isinstance(x, _Ray) else x, weight) for x, weight in found.parts
    )
    return FromHalfLine(parts, remainder, proof)


def _representer(problem: Problem, line: HalfLine, near: Span, ahead: Span) -> Representer:
    """From the end alone if the process is Markov, and otherwise with the densities that decay."""
    grid = problem.pieces.grid([near, ahead])
    equations = Equations(Request(problem, (near,), Segment(*ahead), grid, (), USUAL))
    if problem.pieces.lags not in ([], [0]) or len(equations.open_cells) > 1:
        raise Obstructed(_NOT_RATIONAL)
    (cell,) = equations.open_cells
    at_the_end = equations.atoms_at([line.end])
    found = equations.solve(at_the_end, USUAL.terms)
    if isinstance(found, Obstacle):
        functions = candidates(equations.upper(cell), [], cell, problem.sample, USUAL.terms)
        rays = [_Ray(cell, f) for f in functions if _decays(f, line.direction, problem.sample)]
        found = equations.solve([*at_the_end, *rays], USUAL.terms)
    if isinstance(found, Obstacle):
        raise Obstructed(_NOT_RATIONAL)
    return found


def _decays(function: sympy.Expr, direction: int, sample: Sample) -> bool:
    forms = (exponential_form(key, s) for key in complex_terms(function, s))
    return all(form and sample(form[1].xreplace({sympy.I: 0})) * direction < 0 for form in forms)


def _remainder(found: Representer, ahead: Span) -> sympy.Expr:
    """K(s, t) - L K(·, t), in min(s,t) and max(s,t), on the times ahead; at the half-line's end it is 0."""
    problem, cell = found.problem, Segment(s, ahead.high)
    sample = problem.sample.inside(s, Segment(*ahead)).inside(t, cell)
    probe = Probe(problem.pieces, problem.pieces.grid([*found.given, ahead]), cell, sample)
    predicted = sympy.Add(*(weight * total(part.act(probe)) for part, weight in found.parts))
    upper = released(tidy(problem.pieces.formula(sample(s), sample(t)) - predicted))
    return substitute(upper, {s: sympy.Min(s, t, evaluate=False), t: sympy.Max(s, t, evaluate=False)})

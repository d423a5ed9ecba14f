"""An interval determines a process whose kernel is real-analytic, so the prediction is the process itself.

What has to be found is a square on which the kernel is one analytic formula. The checker's rule is `analyticity`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import sympy

from workbench.checker.rules.analyticity import require_step
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.predictor import Predictor, Request
from workbench.continuum.wording.predictions import heading
from workbench.continuum.wording.sentences import Sentence, listed, say
from workbench.domains.covers import Span
from workbench.formulas.vocabulary import s, t


@dataclass(frozen=True, repr=False)
class Determined(Predictor):
    """The kernel is the analytic `formula` on the square over `side`, which holds the target and a given interval."""

    side: Span
    formula: sympy.Expr

    def step(self, grid: Grid, compared: Spans) -> Json:
        where = {"for": proofs.segment(self.target), "on": proofs.ends(self.side)}
        return {**where, "by": "analyticity", "formula": proofs.text(self.formula)}

    def seems_to_reproduce(self, cell: Segment, times: Sequence[Segment], grid: Grid) -> bool:
        sample = self.problem.sample
        return all(sample.holds(Segment.closed(self.side), sample(end)) for end in cell[:2])

    def describe(self) -> Sentence:
        return say("{} is the process itself, by the analyticity theorem.", heading(self.target, self.given))

    def justify(self) -> Sentence:
        return say(
            "Indeed $K$ is real-analytic inside the square over ${}$ and continuous up to its edge. A variable that is "
            "uncorrelated with $X$ on {} therefore has an analytic covariance with $X(s)$ that vanishes on an "
            "interval, and so everywhere.",
            self.side,
            listed(self.given),
        )


def solve(request: Request) -> Predictor | Obstacle:
    sample = request.problem.sample
    for interval in (span for span in request.given if span.low != span.high):
        ends = sample.sorted(
            end for span in (request.target, interval, *request.compared) for end in span[:2]
        )
        side = Span(ends[0], ends[-1])
        inside = sample.inside(s, Segment(*side)).inside(t, Segment(s, side.high))
        formula = request.problem.pieces.formula(inside(s), inside(t))
        if inside.is_zero(formula - formula.xreplace({s: t, t: s})):
            predictor = Determined(*request.subject, side, formula)
            if _meets_the_hypothesis(predictor, request):
                return predictor
    return Obstacle(Cause.DOES_NOT_APPLY, "the kernel is not analytic, or the given set holds no interval")


def _meets_the_hypothesis(predictor: Determined, request: Request) -> bool:
    """No sample can tell that, so the checker is asked at once."""
    step, hints = predictor.step(request.grid, ()), proofs.grid(request.grid)
    outcome = request.problem.check(
        lambda scope: require_step(
            step,
            scope.segment(step["for"]),
            scope.intervals(proofs.intervals(request.given)),
            [],
            scope,
            scope.grid(hints),
        )
    )
    return not isinstance(outcome, Obstacle)

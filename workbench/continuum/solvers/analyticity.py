"""An interval determines a process whose kernel is real-analytic, so the prediction is the process itself.

What has to be found is a square on which the kernel is one analytic formula. The checker's rule is `analyticity`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import sympy

from workbench.checker.rules.analyticity import require_step
from workbench.continuum import proofs
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Sample, Segment, Spans
from workbench.continuum.proofs import Json
from workbench.continuum.solvers.predictor import Discrepancy, Predictor, Request
from workbench.continuum.wording.predictions import heading
from workbench.continuum.wording.sentences import Sentence, listed, say
from workbench.domains.covers import Span
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t


@dataclass(frozen=True, repr=False)
class Determined(Predictor):
    """The kernel is the analytic `formula` on the square over `side`, which holds the target and a given interval."""

    side: Span
    formula: sympy.Expr
    has_nugget: bool

    def step(self, grid: Grid, compared: Spans) -> Json:
        where = {"for": proofs.segment(self.target), "on": proofs.ends(self.side)}
        return {**where, "by": "analyticity", "formula": proofs.text(self.formula)}

    def seems_to_reproduce(self, cell: Segment, times: Sequence[Segment], grid: Grid) -> bool:
        sample = self.problem.sample
        is_inside = all(sample.holds(Segment.closed(self.side), sample(end)) for end in cell[:2])
        time = sample.inside(s, cell)(s)
        return is_inside and not (self.has_nugget and any(sample.holds(part, time) for part in times))

    def discrepancies(self, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]]) -> Iterator[Discrepancy]:
        """Only a nugget is not predicted."""
        for point, other in pairs:
            if point == other and self.has_nugget:
                at_point, grid = (
                    replace(self, target=Segment.point(point)),
                    self.problem.pieces.grid([self.side]),
                )
                proof = proofs.prediction([at_point.step(grid, ())], self.given, grid)
                yield Discrepancy(
                    point, point, released(self.formula.xreplace({s: point, t: point})), at_point, proof
                )

    def describe(self) -> Sentence:
        what = "the process without its nugget" if self.has_nugget else "the process itself"
        return say("{} is {}, by the analyticity theorem.", heading(self.target, self.given), what)

    def justify(self) -> Sentence:
        return say(
            "Indeed $K$ is{} real-analytic inside the square over ${}$ and continuous up to its edge. A variable "
            "that is uncorrelated with $X$ on {} therefore has an analytic covariance with $X(s)$ that "
            "vanishes on an interval, and so everywhere.",
            ", but for its nugget," if self.has_nugget else "",
            self.side,
            listed(self.given),
        )


def solve(request: Request) -> Predictor | Obstacle:
    sample = request.problem.sample
    for side in _sides(request):
        inside = sample.inside(s, Segment(*side)).inside(t, Segment(s, side.high))
        formula = request.problem.pieces.formula(inside(s), inside(t))
        if inside.is_zero(formula - formula.xreplace({s: t, t: s})):
            time = sample.inside(s, request.target)(s)
            nugget = request.problem.pieces.formula(time, time) - formula
            has_nugget = not Sample({**sample.values, s: time, t: time}).is_zero(nugget)
            predictor = Determined(*request.subject, side, formula, has_nugget)
            if _meets_the_hypothesis(predictor, request):
                return predictor
    return Obstacle(Cause.DOES_NOT_APPLY, "the kernel is not analytic, or the given set holds no interval")


def _sides(request: Request) -> list[Span]:
    """All the times in question, and then the least interval that holds the target and one given interval."""
    intervals = [span for span in request.given if span.low != span.high]
    if not intervals:
        return []
    choices = [request.grid.cuts, *((*request.target[:2], *interval) for interval in intervals)]
    compared = [end for span in request.compared for end in span]
    in_order = (request.problem.sample.sorted([*ends, *compared]) for ends in choices)
    return list(dict.fromkeys(Span(ends[0], ends[-1]) for ends in in_order))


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

"""Are two kernels the same function? Neither needs to be a covariance."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import sympy

from workbench.continuum import proofs
from workbench.continuum.limits import TIME_LIMIT, Budget
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.questions.question import Outcome, Question, decide
from workbench.continuum.questions.verdicts import Verdict
from workbench.continuum.reading import on_sets, setting_of, times_of
from workbench.continuum.setting import Setting
from workbench.continuum.wording.sentences import Sentence, listed, number, say
from workbench.deadline import Deadline
from workbench.formulas.assumptions import Assume
from workbench.formulas.branches import substitute, value_at
from workbench.formulas.decisions import sign
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels import NumericalKernel
from workbench.kernels.sources import kernel as read_kernel

_MOST_PAIRS = 2000


class Difference(NamedTuple):
    """Two times, and the first kernel less the second there."""

    s: sympy.Expr
    t: sympy.Expr
    difference: sympy.Expr

    def to_json(self) -> dict[str, str]:
        return {name: readable(value) for name, value in self._asdict().items()}


def is_equal(
    kernel: Any, other: Any, on: Any = None, assume: Assume = None, time_limit: float | Deadline = TIME_LIMIT
) -> Verdict:
    """Whether two kernels agree at all pairs of some times: by default those of a result's domain, or from 0 to 1.

    >>> import workbench as wb
    >>> is_equal(wb.condition("brownian", given="1"), "brownian_bridge").status
    'proved'
    >>> is_equal("tent(w=1)", "triangle", on="0:2").status
    'refuted'
    """
    first, known, (times,) = on_sets(kernel, (on,), assume)
    second = other if hasattr(other, "domain") else read_kernel(other, known)
    known &= second.assumptions
    times = times or times_of(first if hasattr(first, "domain") else second)
    if isinstance(first, NumericalKernel) or isinstance(second, NumericalKernel):
        return Verdict(
            _claim(times, True), "undecided", "A kernel known only in floating point is proved equal to none."
        )
    return decide(
        Equal(setting_of(first, known, ()), known.adopt(second.expression), times), Deadline.of(time_limit)
    )


def _claim(times: Spans, is_true: bool) -> Sentence:
    return say("The two kernels are {}equal on {}", "" if is_true else "not ", listed(times))


@dataclass(frozen=True)
class Equal(Question):
    other: sympy.Expr
    times: Spans
    name = "equal"
    theorem = say("The square is cut into cells, on each of which both kernels have one formula.")

    def claim(self, is_true: bool = True) -> Sentence:
        return _claim(self.times, is_true)

    def domain(self) -> Sentence:
        return say("Let the second kernel be ${}$.", self.other)

    def fields(self) -> proofs.Json:
        return {"on": proofs.intervals(self.times), "other": proofs.text(self.other)}

    def prove(self, budget: Budget) -> Outcome | Obstacle:
        """The checker finds the identities itself."""
        hints = proofs.grid(self._difference(self.setting).pieces.grid(self.times))
        return Outcome(hints, say("On each cell, their difference multiplies out to 0."))

    def refutations(self, instance: Setting, budget: Budget) -> Iterator[Outcome]:
        problem, times = self._difference(instance), instance.spans(self.times)
        for x, y in itertools.islice(_pairs(problem, times), _MOST_PAIRS):
            difference = value_at(problem.kernel, {s: x, t: y}, sign)
            if difference.is_number and difference.is_finite and sign(difference):
                reason = say("At $({}, {})$ the first less the second is ${}$.", x, y, number(difference))
                yield Outcome(
                    {"at": [proofs.text(x), proofs.text(y)]}, reason, witness=Difference(x, y, difference)
                )

    def _difference(self, instance: Setting) -> Problem:
        other = substitute(self.other, dict(instance.values))
        return problem_for(sympy.Add(instance.kernel, -other, evaluate=False), instance.known)


def _pairs(problem: Problem, times: Spans) -> Iterator[tuple[sympy.Expr, sympy.Expr]]:
    """Simple times from every pair of cells."""
    sample, grid = problem.sample, problem.pieces.grid(times)
    segments = [Segment.closed(span) for span in times]

    def points(cuts: Any) -> list[sympy.Expr]:
        cells = sorted(
            (cell for x in segments for cell in sample.cells(x, cuts)), key=lambda cell: cell.is_point
        )
        return [point for cell in cells for point in sample.simple_points(cell)]

    return (
        (x, y) for x in points(grid.cuts) for y in points([*grid.cuts, *(x + shift for shift in grid.shifts)])
    )

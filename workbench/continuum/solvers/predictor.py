"""What every solver is asked, and what it answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import sympy

from workbench.continuum.bounds import Bounds
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Cause, Obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.proofs import Json
from workbench.continuum.wording.sentences import Sentence
from workbench.formulas.assumptions import Assumptions


class Request(NamedTuple):
    """Predict X(s), for every s in the cell `target`, from X on the set `given`.

    The `grid` holds every cut that matters. The prediction is to be compared with the kernel on the set `compared`.
    """

    problem: Problem
    given: Spans
    target: Segment
    grid: Grid
    compared: Spans
    budget: Budget

    @property
    def subject(self) -> tuple[sympy.Expr, Assumptions, Spans, Segment]:
        """The fields that every predictor begins with."""
        return self.problem.kernel, self.problem.known, self.given, self.target


class Discrepancy(NamedTuple):
    """Two times at which K differs from its `projection` <·,·>_W, with the `predictor` of `point` and the `proof`."""

    point: sympy.Expr
    other: sympy.Expr
    projection: sympy.Expr | Bounds
    predictor: "Predictor"
    proof: Json


@dataclass(frozen=True, repr=False)
class Predictor:
    """The best linear prediction of X(s), for s in `target`, from X on `given`, where X has the covariance `kernel`.

    Each solver has a subclass. The questions use only the methods here, and so do not know which solver answered.

    >>> import workbench as wb
    >>> wb.is_canonical("integrated_brownian", "0:3/5, 2/5:1").predictors[0]
    For 3/5 < s ≤ 1, the best linear prediction of X(s) from [2/5, 3/5] is X(3/5) + (s - 3/5) X′(3/5).
    """

    kernel: sympy.Expr
    known: Assumptions
    given: Spans
    target: Segment

    @property
    def problem(self) -> Problem:
        return problem_for(self.kernel, self.known)

    def step(self, grid: Grid, compared: Spans) -> Json | Obstacle:
        """The step of a certificate that proves K(s, t) = <s,t>_W for t on the set `compared`, if that is so."""
        return Obstacle(Cause.DOES_NOT_APPLY, "the prediction has no closed form")

    def seems_to_reproduce(self, cell: Segment, times: Sequence[Segment], grid: Grid) -> bool:
        """Whether, at sample points, this prediction of an s in the cell has the covariance K(s, t) with X(t)."""
        return False

    def discrepancies(self, pairs: Sequence[tuple[sympy.Expr, sympy.Expr]]) -> Iterator[Discrepancy]:
        """Those pairs (s, t), with s in the target, at which K(s, t) differs from <s,t>_W."""
        return iter(())

    def describe(self) -> Sentence:
        """What the prediction is, in one sentence."""
        raise NotImplementedError

    def justify(self) -> Sentence:
        """Why it is the best one, in words for a proof."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self.describe())

    def _repr_markdown_(self) -> str:
        return self.describe().latex

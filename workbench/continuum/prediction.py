"""Prediction, the one primitive: the best linear prediction of some times from a set, by the first solver that applies.

What is returned is a proposal. Nothing is called exact until the checker has verified the predictor's step.
"""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from workbench.continuum import proofs
from workbench.continuum.limits import Budget
from workbench.continuum.obstacles import Obstacle, most_informative, or_obstacle
from workbench.continuum.piecewise.branches import Grid
from workbench.continuum.piecewise.cells import Segment, Spans, adjoin
from workbench.continuum.problem import Problem
from workbench.continuum.proofs import Json
from workbench.continuum.solvers import analyticity, densities, enclosure, end_derivatives, point_values
from workbench.continuum.solvers.predictor import Predictor, Request

Solver = Callable[[Request], Predictor | Obstacle]
# Those that give the prediction as a formula; those that can prove an equation; and all.
EXPLICIT: tuple[Solver, ...] = (point_values.solve, end_derivatives.solve, densities.solve)
EXACT: tuple[Solver, ...] = (analyticity.solve, *EXPLICIT)
SOLVERS: tuple[Solver, ...] = (*EXACT, enclosure.solve)


class Stretch(NamedTuple):
    """Neighbouring `times` that have one predictor, or one obstacle."""

    times: Segment
    answer: Predictor | Obstacle


def predict(
    problem: Problem,
    given: Spans,
    targets: Spans,
    budget: Budget,
    solvers: tuple[Solver, ...] = SOLVERS,
    compared: Spans = (),
) -> list[Stretch]:
    """Predictions of all the targets outside the given set, to be compared with the kernel on the set `compared`."""
    grid = problem.pieces.grid([*targets, *given])
    stretches = []
    for segment in problem.sample.without(targets, given):
        cells = list(problem.sample.cells(segment, grid.cuts))
        stretches += _along(cells, Request(problem, given, segment, grid, compared, budget), solvers)
    return stretches


def written(stretches: list[Stretch], given: Spans, grid: Grid, compared: Spans = ()) -> Json:
    """The predictions as a proof for the checker. Times with no exact predictor are left out of it."""
    predictors = (stretch.answer for stretch in stretches if isinstance(stretch.answer, Predictor))
    steps = (predictor.step(grid, compared) for predictor in predictors)
    return proofs.prediction([step for step in steps if not isinstance(step, Obstacle)], given, grid)


def obstacles_in(stretches: list[Stretch]) -> list[Obstacle]:
    return [stretch.answer for stretch in stretches if isinstance(stretch.answer, Obstacle)]


def _first_answer(request: Request, solvers: tuple[Solver, ...]) -> Predictor | Obstacle:
    obstacles = []
    for solver in solvers:
        # A formula for the prediction does not depend on what it is compared with, and so is remembered without it.
        answer = _answer(solver, request._replace(compared=()) if solver in EXPLICIT else request)
        if isinstance(answer, Predictor):
            return answer
        obstacles.append(answer)
    return most_informative(reversed(obstacles))


@functools.lru_cache(maxsize=4096)
def _answer(solver: Solver, request: Request) -> Predictor | Obstacle:
    return or_obstacle(solver, request)


def _along(cells: list[Segment], request: Request, solvers: tuple[Solver, ...]) -> list[Stretch]:
    """Open cells are solved for. A point keeps its neighbour's predictor if that fits it."""
    answers = {
        cell: _first_answer(request._replace(target=cell), solvers) for cell in cells if not cell.is_point
    }
    given = [Segment.closed(span) for span in request.given]
    for index, cell in enumerate(cells):
        if cell.is_point:
            beside = (answers[x] for x in cells[max(index - 1, 0) : index + 2] if x != cell)
            fitting = (
                x
                for x in beside
                if isinstance(x, Predictor) and x.seems_to_reproduce(cell, given, request.grid)
            )
            answers[cell] = next(fitting, None) or _first_answer(request._replace(target=cell), solvers)

    def wherever(cell: Segment) -> Predictor | Obstacle:
        """The cell's answer without its target, so that neighbours can be compared."""
        answer = answers[cell]
        return replace(answer, target=request.target) if isinstance(answer, Predictor) else answer

    stretches = []
    for answer, run in itertools.groupby(cells, key=wherever):
        times = functools.reduce(lambda x, y: adjoin(x, y)[0], run)
        stretches.append(
            Stretch(times, replace(answer, target=times) if isinstance(answer, Predictor) else answer)
        )
    return stretches

"""The chain of regressions in floating point, and how far it can be trusted."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from workbench.arithmetic.floating import Floating, deviations
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.matrices.chordal.float_steps import definite_steps, runs
from workbench.matrices.chordal.small_cliques import stacked_steps
from workbench.matrices.chordal.steps import Step, clique_steps, times
from workbench.matrices.evaluation import NO_CORRECT_DIGIT, accuracy_notes, estimated_error
from workbench.matrices.input.partial import Chordal

_CLEARLY_DEFINITE = 16  # times the rank tolerance; closer calls are left to the pivoted factorisation
_RIDGE_GROWTH = 8
_PROBES = 4  # random vectors, which single out the rows in which two completions differ most


class Chain(NamedTuple):
    """The `steps` of `partial`, their estimated `error`, and the `rank` of the completion.

    `truncated` says that directions of negligible variance were dropped, and `ridge` by what share the
    variances were raised instead.
    """

    partial: Chordal
    steps: list[Step]
    error: float
    rank: int
    truncated: bool
    ridge: float = 0.0

    @property
    def notes(self) -> list[str]:
        notes = accuracy_notes(self.error)
        if self.ridge:
            notes.append(
                "to keep the result a covariance, it was computed with variances larger by "
                f"{self.ridge:.0e} of themselves"
            )
        return notes


def float_chain(partial: Chordal, tolerance: float | None) -> Chain:
    floating = Floating(tolerance)
    with np.errstate(all="ignore"):
        steps = _steps(floating, partial)
        error = estimated_error(
            floating, lambda second: _largest_difference(steps, _steps(second, partial), partial.variances)
        )
    return Chain(partial, steps, error, sum(step.rank for step in steps), floating.truncated)


def with_ridge(original: Chain) -> Chain:
    """The chain with the least ridge that makes every block definite.

    Dropping small directions, clique after clique, can feed errors back without bound. The completion of
    definite blocks is always a covariance, so with a ridge no eigenvalue falls below minus that ridge. Steps
    are not merged, because each clique then corrects the rounding of those before it.
    """
    partial, scale = original.partial, deviations(original.partial.variances)

    def correlations(rows: Indices, columns: Indices) -> Matrix:
        return partial.entries(rows, columns) / scale[rows, None] / scale[columns]

    unit = Chordal(partial.cliques, correlations, np.sign(partial.variances))
    ridge = Floating().cut(max(len(step.given) + len(step.residual) for step in original.steps))
    while (unit_steps := _unmerged_steps(_raised(unit, ridge))) is None:
        ridge *= _RIDGE_GROWTH
    steps = [_rescaled(step, scale) for step in unit_steps]
    with np.errstate(all="ignore"):
        error = original.error + _largest_difference(original.steps, steps, partial.variances)
    error = error if error < NO_CORRECT_DIGIT else NO_CORRECT_DIGIT  # NaN too
    return original._replace(partial=_raised(partial, ridge), steps=steps, error=error, ridge=ridge)


def _raised(partial: Chordal, ridge: float) -> Chordal:
    """The matrix with its variances larger by the share `ridge`."""

    def entries(rows: Indices, columns: Indices) -> Matrix:
        return partial.entries(rows, columns) * (1 + ridge * (rows[:, None] == columns))

    return replace(partial, entries=entries)


def _unmerged_steps(partial: Chordal) -> list[Step] | None:
    """One step for each clique, or None unless all are definite."""
    steps = []
    for run in runs(partial.cliques):
        if (found := definite_steps(Floating(), partial, run, margin=0, merge=False)) is None:
            return None
        steps += found
    return steps


def _rescaled(step: Step, scale: Matrix) -> Step:
    """A step for the correlations, as one for variables with these deviations."""
    weights = step.weights / scale[step.basis, None] * scale[step.new]
    return step._replace(weights=weights, residual=step.residual * scale[step.new, None] * scale[step.new])


def _steps(floating: Floating, partial: Chordal) -> list[Step]:
    """The fast steps wherever the blocks are clearly definite, and the general ones elsewhere."""
    every_run = list(runs(partial.cliques))
    alone = [run.start for run in every_run if len(run) == 1]
    stacked = stacked_steps(floating, partial, alone, _CLEARLY_DEFINITE)
    steps: list[Step] = []
    for run in every_run:
        if run.start in stacked:
            steps.append(stacked[run.start])
        else:
            definite = definite_steps(floating, partial, run, _CLEARLY_DEFINITE)
            steps += definite or clique_steps(floating, partial, run)
    return steps


def _largest_difference(one: list[Step], other: list[Step], variances: Matrix) -> float:
    """The largest difference between two completions' correlations, in the rows that probes single out."""
    scale = deviations(variances)[:, None]

    def difference_times(vectors: Matrix) -> Matrix:
        return np.abs(times(one, vectors / scale) - times(other, vectors / scale)) / scale

    probes = np.random.default_rng(0).standard_normal((len(scale), _PROBES))
    worst_rows = difference_times(probes).argmax(axis=0)
    return float(difference_times(np.arange(len(scale))[:, None] == worst_rows).max())

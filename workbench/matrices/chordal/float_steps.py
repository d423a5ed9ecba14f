"""Floating-point steps for definite blocks, with the work shared between neighbouring cliques."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Indices
from workbench.domains.elimination import CliqueSequence
from workbench.matrices.chordal.divide_and_conquer import GROUP, Fit, regressions
from workbench.matrices.chordal.steps import Step
from workbench.matrices.input.partial import Chordal

_LARGE_START = 256
_VARIANCE_RANGE = 1e100  # within this factor of 1, nothing overflows and no scaling is needed


def runs(cliques: CliqueSequence) -> Iterator[range]:
    """Consecutive cliques that together cover not many more rows than the first of them."""
    start = 0
    while start < len(cliques):
        first = start + _lends_its_rows(cliques, start)
        width = len(cliques.separators[first])
        reach = cliques.bounds[first] + GROUP * max(1, round(min(width / 2, width / 3 + 66) / GROUP))
        count = max(int(cliques.bounds.searchsorted(reach, side="right")) - 1 - first, 1)
        while count > 1 and len(_given(cliques, range(first, first + count))) > 1.5 * width + 2 * GROUP:
            count //= 2
        yield range(start, first + count)
        start = first + count


def _lends_its_rows(cliques: CliqueSequence, k: int) -> bool:
    """Whether a component starts with a large clique that is mostly the next one's separator."""
    if cliques.parents[k] >= 0 or k + 1 == len(cliques):
        return False
    return len(cliques.separators[k + 1]) > max(
        _LARGE_START, 0.75 * (cliques.bounds[k + 1] - cliques.bounds[k])
    )


def _given(cliques: CliqueSequence, run: range) -> Indices:
    """The earlier rows on which a run depends."""
    if len(run) == 1 or cliques.parents[run.start + 1 : run.stop].min() >= run.start:
        return cliques.separators[run.start]
    rows = np.unique(np.concatenate(cliques.separators[run.start : run.stop]))
    return rows[rows < cliques.bounds[run.start]]


def definite_steps(
    arithmetic: Floating, partial: Chordal, run: range, margin: float, merge: bool = True
) -> list[Step] | None:
    """The steps of a run, or None unless all its blocks are definite by `margin` times the rank tolerance."""
    bounds = partial.cliques.bounds[run.start : run.stop + 1]
    rows = np.concatenate([_given(partial.cliques, run), np.arange(bounds[0], bounds[-1])])
    window = arithmetic.numbers(partial.block(rows))
    variances, constant = window.diagonal().copy(), None
    if not variances.all():  # a constant behaves as an independent variable, whose variance is removed below
        constant = variances == 0
        if np.nan_to_num(window[constant]).any():
            return None
        window, variances = window + np.diag(constant), variances + constant
    if not 1 / _VARIANCE_RANGE < variances.min() <= variances.max() < _VARIANCE_RANGE:
        return None
    member = np.zeros((len(run), len(rows)), dtype=bool)
    separators = partial.cliques.separators[run.start : run.stop]
    places = np.concatenate(separators)
    places = places - rows[0] if rows[-1] - rows[0] < len(rows) else rows.searchsorted(places)
    member.ravel()[np.repeat(np.arange(0, member.size, len(rows)), list(map(len, separators))) + places] = (
        True
    )
    owner = bounds.searchsorted(rows, side="right") - 1
    if lends := _lends_its_rows(partial.cliques, run.start):
        # The first clique is only to be checked, so it can share the others' work by hanging from the second.
        member[0], owner[member[1]] = member[1], -1
    floor = margin * arithmetic.cut(len(rows))
    groups = _groups(bounds.tolist()) if merge else list(range(len(bounds)))
    try:
        fits = regressions(window, member, owner, floor * variances, groups)
    except np.linalg.LinAlgError:
        return None
    amplifications = [fit.amplification(variances) for fit in fits]
    if not all(amplification.max() * floor < 1 for amplification in amplifications):
        return None
    steps = []
    for (low, high), fit, amplification in zip(pairwise(groups), fits, amplifications, strict=True):
        arithmetic.note_amplification(float(amplification.sum()))
        if lends and not low:
            own = np.arange(bounds[1] - bounds[0])
            fit = Fit(own[:0], own, np.empty((0, len(own))), window[: len(own), : len(own)], fit.whitener)
        new, given = slice(int(bounds[low]), int(bounds[high])), rows[fit.given]
        residual, rank = fit.residual, len(fit.new)
        if constant is not None:
            residual, rank = residual - np.diag(constant[fit.new]), rank - int(constant[fit.new].sum())
        steps.append(Step(new, given, given, fit.weights, residual, rank, merges=high > low + 1))
    return steps


def _groups(bounds: list[int]) -> list[int]:
    """Boundaries between groups of cliques that bring at most GROUP new variables, or are single."""
    groups = [0]
    for clique in range(1, len(bounds) - 1):
        if bounds[clique + 1] - bounds[groups[-1]] > GROUP:
            groups.append(clique)
    return [*groups, len(bounds) - 1]

"""The steps of the canonical completion in floating point, for blocks that are clearly definite.

These give what `steps.clique_steps` gives, by plain Cholesky factorisations. A clique that brings many rows is
factored by itself. Cliques that bring few overlap almost wholly, so a *run* of them is cut out as one window, and
`divide_and_conquer` factors what they have in common only once.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.arithmetic.protocol import Indices, Matrix
from workbench.domains.elimination import CliqueSequence
from workbench.matrices.chordal.divide_and_conquer import GROUP_ROWS, Fit, Window, clique_fit, group_fits
from workbench.matrices.chordal.steps import Step
from workbench.matrices.input.partial import Chordal

# From timings of bands and serrated patterns of 500 to 4,000 rows, with cliques of 6 to 1,200.
_FEWEST_ROWS_ALONE = 10  # new rows with which a clique is factored by itself,
_LEAST_SHARE_ALONE = 0.3  # if they are also this share of its separator
_FEWEST_ROWS_STACKED = 3  # the same for a clique of `small_cliques`, if the average one brings as many
_MOST_THIN_STEPS = 500  # and there are at most so many cliques, since each product visits every step
_LARGE_SEPARATOR = 256
_MOSTLY = 0.75
_VARIANCE_RANGE = 1e100


def runs(cliques: CliqueSequence) -> Iterator[range]:
    """Consecutive cliques that together cover not many more rows than the first of them."""
    start = 0
    while start < len(cliques):
        first = start + _hangs_from_next(cliques, start)
        count = 1 if _stands_alone(cliques, first) else _run_length(cliques, first)
        yield range(start, first + count)
        start = first + count


def definite_steps(
    floating: Floating, partial: Chordal, run: range, margin: float, merge: bool = True
) -> list[Step] | None:
    """The steps of a run, or None unless all its blocks are definite by `margin` times the rank tolerance.

    With `merge`, small cliques are joined into one step for each group.
    """
    cliques = partial.cliques
    bounds = cliques.bounds[run.start : run.stop + 1].tolist()
    rows = np.concatenate([_earlier_rows(cliques, run), np.arange(bounds[0], bounds[-1])])
    block = floating.numbers(partial.block(rows))
    variances, constant = block.diagonal().copy(), None
    if not variances.all():  # a constant behaves as an independent variable, whose variance is removed below
        constant = variances == 0
        if np.nan_to_num(block[constant]).any():
            return None
        block, variances = block + np.diag(constant), variances + constant
    if not are_moderate(variances):
        return None
    least_pivot = margin * floating.cut(len(rows))
    groups = _groups(bounds) if merge else list(range(len(bounds)))
    try:
        if len(run) == 1:
            fits = [clique_fit(block, len(cliques.separators[run.start]), least_pivot * variances)]
        else:
            fits = group_fits(_window(cliques, run, rows, block, least_pivot * variances), groups)
    except np.linalg.LinAlgError:
        return None
    amplifications = [fit.amplification(variances) for fit in fits]
    if not all(is_clearly_definite(amplification, least_pivot) for amplification in amplifications):
        return None
    for amplification in amplifications:
        floating.note_amplification(float(amplification.sum()))
    if len(run) > 1 and _hangs_from_next(cliques, run.start):
        fits[0] = _unconditioned(block, bounds[1] - bounds[0])
    steps = []
    for (low, high), fit in zip(pairwise(groups), fits, strict=True):
        given, residual, rank = rows[fit.given], fit.residual, len(fit.new)
        if constant is not None:
            residual, rank = residual - np.diag(constant[fit.new]), rank - int(constant[fit.new].sum())
        new = slice(bounds[low], bounds[high])
        steps.append(Step(new, given, given, fit.weights, residual, rank, merges=high > low + 1))
    return steps


def are_moderate(variances: Matrix) -> bool:
    """Whether the variances are positive, and so near 1 that nothing overflows without scaling."""
    return bool(1 / _VARIANCE_RANGE < variances.min() <= variances.max() < _VARIANCE_RANGE)


def is_clearly_definite(amplification: Matrix, least_pivot: float | Matrix) -> bool:
    """Whether the inverse correlation matrix is too small to hide a conditional variance below `least_pivot`."""
    return bool((amplification * least_pivot).max() < 1)


def _stands_alone(cliques: CliqueSequence, k: int) -> bool:
    """Whether a clique is a step by itself, and is not merged with its neighbours."""
    new_rows, given = cliques.bounds.item(k + 1) - cliques.bounds.item(k), len(cliques.separators[k])
    pattern_suits = len(cliques) <= min(_MOST_THIN_STEPS, len(cliques.order) / _FEWEST_ROWS_STACKED)
    is_stacked = pattern_suits and given + new_rows <= GROUP_ROWS
    fewest = _FEWEST_ROWS_STACKED if is_stacked else _FEWEST_ROWS_ALONE
    return new_rows >= max(fewest, _LEAST_SHARE_ALONE * given)


def _run_length(cliques: CliqueSequence, first: int) -> int:
    """Enough cliques to bring about half as many rows as the first separator has, or a third for a large one."""
    width = len(cliques.separators[first])
    groups = max(1, round(min(width / 2, width / 3 + 66) / GROUP_ROWS))
    last_bound = (
        int(cliques.bounds.searchsorted(cliques.bounds[first] + groups * GROUP_ROWS, side="right")) - 1
    )
    count = max(last_bound - first, 1)
    # In a branching tree the cliques may hang from many places, and then the window would grow.
    while (
        count > 1 and len(_earlier_rows(cliques, range(first, first + count))) > 1.5 * width + 2 * GROUP_ROWS
    ):
        count //= 2
    return count


def _hangs_from_next(cliques: CliqueSequence, k: int) -> bool:
    """Whether a component starts with a large clique that is mostly the next one's separator.

    Such a clique is only to be checked. It shares the next ones' work if it is conditioned on that separator.
    """
    if cliques.parents[k] >= 0 or k + 1 == len(cliques):
        return False
    size = cliques.bounds[k + 1] - cliques.bounds[k]
    return bool(len(cliques.separators[k + 1]) > max(_LARGE_SEPARATOR, _MOSTLY * size))


def _earlier_rows(cliques: CliqueSequence, run: range) -> Indices:
    """The rows before a run on which it depends."""
    if len(run) == 1 or cliques.parents[run.start + 1 : run.stop].min() >= run.start:
        return cliques.separators[run.start]
    rows = np.unique(np.concatenate(cliques.separators[run.start : run.stop]))
    return rows[rows < cliques.bounds[run.start]]


def _window(cliques: CliqueSequence, run: range, rows: Indices, block: Matrix, floors: Matrix) -> Window:
    separators = cliques.separators[run.start : run.stop]
    members = np.concatenate(separators)
    consecutive = rows[-1] - rows[0] < len(rows)
    places = members - rows[0] if consecutive else rows.searchsorted(members)
    in_separator = np.zeros((len(run), len(rows)), dtype=bool)
    row_starts = np.repeat(np.arange(0, in_separator.size, len(rows)), list(map(len, separators)))
    in_separator.ravel()[row_starts + places] = True
    brought_by = cliques.bounds[run.start : run.stop + 1].searchsorted(rows, side="right") - 1
    if _hangs_from_next(cliques, run.start):
        in_separator[0], brought_by[in_separator[1]] = in_separator[1], -1
    return Window(block, in_separator, brought_by, floors)


def _unconditioned(block: Matrix, size: int) -> Fit:
    """The fit of the first rows on nothing."""
    rows = np.arange(size)
    return Fit(rows[:0], rows, np.empty((0, size)), block[:size, :size], np.empty(0))


def _groups(bounds: list[int]) -> list[int]:
    """Boundaries between groups of cliques that bring at most `GROUP_ROWS` rows, or are single."""
    groups = [0]
    for clique in range(1, len(bounds) - 1):
        if bounds[clique + 1] - bounds[groups[-1]] > GROUP_ROWS:
            groups.append(clique)
    return [*groups, len(bounds) - 1]

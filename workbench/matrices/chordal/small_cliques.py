"""The regressions of many small cliques in floating point, from one stack of Cholesky factorisations.

By itself a small clique costs more in calls than in arithmetic. Independent variables are added before its
separator and after its new rows, which changes no regression and gives all the blocks one shape.
"""

import numpy as np

from workbench.arithmetic.floating import Floating
from workbench.matrices.chordal.divide_and_conquer import GROUP_ROWS, small_fit
from workbench.matrices.chordal.float_steps import are_moderate, is_clearly_definite
from workbench.matrices.chordal.steps import Step
from workbench.matrices.input.partial import Chordal

_STACKED_AT_ONCE = 128  # cliques, whose blocks and factors then stay in the cache


def stacked_steps(floating: Floating, partial: Chordal, alone: list[int], margin: float) -> dict[int, Step]:
    """The steps of the small cliques among those that stand `alone`. Any that are left out need a closer look."""
    cliques, steps = partial.cliques, {}
    new_rows = np.diff(cliques.bounds).tolist()
    small = [k for k in alone if len(cliques.separators[k]) + new_rows[k] <= GROUP_ROWS]
    for first in range(0, len(small), _STACKED_AT_ONCE):
        steps.update(_one_stack(floating, partial, small[first : first + _STACKED_AT_ONCE], margin))
    return steps


def _one_stack(floating: Floating, partial: Chordal, small: list[int], margin: float) -> dict[int, Step]:
    """The step of each of the `small` cliques; none unless all are definite by `margin` times the rank tolerance."""
    cliques = partial.cliques
    separators, brought = [cliques.separators[k] for k in small], [cliques.new(k) for k in small]
    given = max(map(len, separators))
    size = given + max(new.stop - new.start for new in brought)
    blocks, least_pivots = np.empty((len(small), size, size)), np.empty((len(small), 1))
    blocks[:], is_added = np.eye(size), np.ones((len(small), size), dtype=bool)
    for place, (k, separator) in enumerate(zip(small, separators, strict=True)):
        block, first = floating.numbers(partial.block(cliques.clique(k))), given - len(separator)
        own = slice(first, first + len(block))
        blocks[place, own, own], is_added[place, own] = block, False
        least_pivots[place] = margin * floating.cut(len(block))
    variances = blocks.diagonal(axis1=1, axis2=2)
    if not are_moderate(variances):
        return {}
    try:
        fit = small_fit(blocks, given, least_pivots * variances)
    except np.linalg.LinAlgError:
        return {}
    amplifications = np.where(is_added[:, given:], 0, fit.amplification(variances))
    if not is_clearly_definite(amplifications, least_pivots):
        return {}
    floating.note_amplification(float(np.linalg.norm(amplifications.sum(axis=1))))
    steps = {}
    for place, (k, separator, new) in enumerate(zip(small, separators, brought, strict=True)):
        count = new.stop - new.start
        weights = fit.weights[place, given - len(separator) :, :count]
        steps[k] = Step(new, separator, separator, weights, fit.residual[place, :count, :count], count)
    return steps

"""Completions other than the canonical one (Waghmare and Panaretos 2022).

Given an overlap J, the canonical completion leaves two uncorrelated processes, one on each side of it. Adding the block
Σ Ψ_ij a_i(s) c_j(t) correlates them, where the a_i and the c_j are their covariances with orthonormal variables. The
result is a covariance exactly if Ψ is a contraction. The checker's rule is `norms/contraction`.
"""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, cast

import numpy as np
import sympy

from workbench.arguments import whole_number
from workbench.checker.rules.norms.contraction import MAX_RANK
from workbench.continuum.closed_forms.completion import Completion, complete
from workbench.continuum.contractions.blocks import Matrix, OtherCompletion
from workbench.continuum.contractions.innovations import contraction_blocks
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.norms.times import overlaps_between, time_in
from workbench.continuum.obstacles import NoClosedForm, Obstacle
from workbench.continuum.reading import on_cover, setting_of
from workbench.deadline import Deadline
from workbench.domains.covers import Cover, compare
from workbench.errors import InputError
from workbench.formulas.algebra import tidy
from workbench.formulas.assumptions import Assume
from workbench.formulas.parsing import exact
from workbench.kernels.core import Kernel

BOTH_SIGNS: list[Matrix] = [[[-sympy.S.One]], [[sympy.S.One]]]


def from_contraction(
    kernel: Any,
    cover: Any,
    left: Sequence[Any],
    right: Sequence[Any],
    contraction: Any,
    overlap: int | None = None,
    assume: Assume = None,
    time_limit: float | Deadline = TIME_LIMIT,
) -> OtherCompletion:
    """The completion with a contraction of finite rank at one overlap, and canonical at the others.

    What the overlap leaves of X at the times `left` is made orthonormal in the order given, and likewise at the times
    `right`. The matrix `contraction` gives the correlations between the two lists. `overlap` counts from 0, and may be
    left out if only one parts the times.

    >>> from_contraction("min(s,t)", "0:1/2, 1/2:1", ["1/4"], ["3/4", "1"], [["3/5", "4/5"]])("1/4", "3/4")
    3*sqrt(2)/40 + 1/4
    """
    deadline = Deadline.of(time_limit)
    source, omega = on_cover(kernel, cover, assume, deadline)
    earlier, later = (_times(omega, side) for side in (left, right))
    matrix = _read_contraction(contraction, len(earlier), len(later))
    canonical = complete(source, omega, time_limit=deadline)
    (completion,) = with_contractions(
        canonical, _overlap(omega, earlier, later, overlap), earlier, later, [matrix], deadline
    )
    return completion


def extreme_completions(
    kernel: Kernel, cover: Cover, earlier: sympy.Expr, later: sympy.Expr, deadline: Deadline
) -> tuple[OtherCompletion, OtherCompletion]:
    """The completions with the least and the greatest value at two times that one overlap parts."""
    crossed = overlaps_between(cover, earlier, later)
    if len(crossed) > 1:
        raise NoClosedForm(
            "across several overlaps, the completions that attain the ends have no formula here"
        )
    canonical = complete(kernel, cover, time_limit=deadline)
    least, greatest = with_contractions(canonical, crossed.start, [earlier], [later], BOTH_SIGNS, deadline)
    return least, greatest


def with_contractions(
    canonical: Completion,
    overlap: int,
    left: list[sympy.Expr],
    right: list[sympy.Expr],
    contractions: list[Matrix],
    deadline: Deadline,
) -> list[OtherCompletion]:
    """One completion for each contraction."""
    cover = cast(Cover, canonical.cover)
    setting = setting_of(canonical, cover.assumptions, (canonical.domain,))
    blocks = attempt(deadline, contraction_blocks, setting, cover, overlap, left, right, contractions)
    if isinstance(blocks, Obstacle):
        raise NoClosedForm(f"no formula was found for the completion: {blocks}")
    return [OtherCompletion(canonical, cover, block) for block in blocks]


def _times(cover: Cover, listed: Any) -> list[sympy.Expr]:
    items = (
        listed.split(",")
        if isinstance(listed, str)
        else list(listed)
        if isinstance(listed, Iterable)
        else [listed]
    )
    if not 1 <= len(items) <= MAX_RANK:
        raise InputError(f"each side needs from 1 to {MAX_RANK} times")
    return [time_in(cover, item) for item in items]


def _read_contraction(contraction: Any, rows: int, columns: int) -> Matrix:
    entries = np.array(contraction, dtype=object, ndmin=2)
    if entries.shape != (rows, columns):
        raise InputError(
            f"the contraction needs a row for each of {rows} left times, and a column for each of {columns} right ones"
        )
    matrix = sympy.Matrix(rows, columns, [exact(entry) for entry in entries.flat])
    if (sympy.eye(rows) - matrix * matrix.T).applyfunc(tidy).is_positive_semidefinite is False:
        raise InputError("the matrix is not a contraction: its largest singular value is above 1")
    return matrix.tolist()


def _overlap(cover: Cover, left: list[sympy.Expr], right: list[sympy.Expr], chosen: int | None) -> int:
    """The number of the overlap that has all the left times before it, and all the right ones after it."""
    known = cover.assumptions
    parting = [
        p
        for p, (before, after) in enumerate(itertools.pairwise(cover.intervals))
        if all(compare(x, after.low, known) < 0 for x in left)
        and all(compare(y, before.high, known) > 0 for y in right)
    ]
    if chosen is not None:
        parting = [p for p in parting if p == whole_number(chosen, "the overlap", 0)]
    if not parting:
        raise InputError("the left times must lie before the overlap, and the right times after it")
    if len(parting) > 1:
        raise InputError(
            f"say at which overlap the contraction acts, from overlap={parting[0]} to {parting[-1]}"
        )
    return parting[0]

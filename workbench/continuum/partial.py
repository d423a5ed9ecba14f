"""Partial covariances with one formula for each square, and the reading of a kernel with its cover."""

from collections.abc import Sequence
from typing import Any

import sympy

from workbench.checker import queries
from workbench.continuum import proofs
from workbench.continuum.budget import TIME_LIMIT, searching
from workbench.continuum.piecewise.branches import breaks
from workbench.continuum.piecewise.cells import NoClosedForm, Segment
from workbench.continuum.search import search_for
from workbench.continuum.setting import Setting
from workbench.domains.covers import Cover, Span
from workbench.domains.covers import cover as read_cover
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.decisions import sign
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel
from workbench.kernels.sources import kernel as read_kernel

MAX_SEARCHED_INTERVALS = 200


class PartialCovariance(Kernel):
    """A covariance known only on the squares of its `cover`; `unproved` lists agreements taken on trust.

    >>> partial_covariance(["min(s,t)", "2*min(s,t) - 1"], "0:1, 1:2").cover
    cover('0:1, 1:2')
    """

    def __init__(self, formulas: Sequence[sympy.Expr], cover: Cover, unproved: tuple[str, ...]) -> None:
        squares = [Segment.closed(interval) for interval in cover.intervals]
        conditions = [sympy.And(*square.condition(s), *square.condition(t)) for square in squares]
        super().__init__(
            sympy.Piecewise(*zip(formulas, conditions, strict=True), evaluate=False), cover.assumptions
        )
        self.cover, self.unproved, self.formulas = cover, unproved, formulas

    def __repr__(self) -> str:
        return f"partial_covariance({[*map(readable, self.formulas)]}, {self.cover!r})"

    def __str__(self) -> str:
        return "; ".join(
            f"{readable(f)} on {x}²" for f, x in zip(self.formulas, self.cover.intervals, strict=True)
        )

    def latex(self) -> str:
        rows = (
            f"{latex(f)} & s, t \\in {x.latex()}"
            for f, x in zip(self.formulas, self.cover.intervals, strict=True)
        )
        return "\\begin{cases}" + " \\\\ ".join(rows) + "\\end{cases}"


def partial_covariance(kernels: Sequence[Any], cover: Any, assume: Assume = None) -> PartialCovariance:
    """One kernel for each interval of the cover, from left to right. They must agree on the overlaps.

    >>> import workbench as wb
    >>> wb.complete(partial_covariance(["min(s,t)", "2*min(s,t) - 1"], "0:1, 1:2"))("1/2", 2)
    1/2
    """
    omega = read_cover(cover, assume)
    parts = [read_kernel(source, omega.assumptions) for source in kernels]
    for part in parts:
        omega = read_cover(omega, part.assumptions)
    if len(parts) != len(omega):
        raise InputError(f"there are {len(parts)} formulas for the {len(omega)} intervals {omega}")
    formulas = [omega.assumptions.adopt(part.expression) for part in parts]
    unproved = [
        f"the two formulas agree on the overlap {overlap}"
        for left, right, overlap in zip(formulas, formulas[1:], omega.overlaps, strict=False)
        if overlap is not None and not _agree(left, right, overlap, omega.assumptions)
    ]
    return PartialCovariance(formulas, omega, tuple(unproved))


def _agree(left: sympy.Expr, right: sympy.Expr, overlap: Span, known: Assumptions) -> bool:
    def prove() -> None:
        both = search_for(sympy.Add(left, right, evaluate=False), known).pieces.grid([overlap])
        search_for(left, known).require(
            queries.equals, proofs.text(right), proofs.ends(overlap), proofs.grid(both)
        )

    try:
        searching(TIME_LIMIT, prove)
        return True
    except NoClosedForm:
        values = known.sample()
        gap, (low, high) = Kernel(substitute(left - right, values)), overlap.subs(values)
        cuts = [cut for cut in breaks(gap.expression)[0] if sign(cut - low) == sign(high - cut) == 1]
        points = [*(low + (high - low) * k / 12 for k in range(13)), *cuts[:20]]
        for x, y in ((x, y) for x in points for y in points):
            if sign(gap(x, y)):
                message = f"the formulas disagree on the overlap {overlap}, for example at ({x}, {y})"
                raise InputError(message, {"point": (x, y)}) from None
        return False


def on_cover(source: Any, cover: Any, assume: Assume) -> tuple[Kernel, Cover, Setting]:
    """A kernel (or a list with one for each square) and a cover, in the same symbols."""
    if isinstance(source, list | tuple):
        source = partial_covariance(source, cover, assume)
    if cover is None and not isinstance(source, PartialCovariance):
        raise InputError("a cover is needed, as in 0:3/5,2/5:1")
    given = source.assumptions & Assumptions.read(assume) if isinstance(source, Kernel) else assume
    omega = read_cover(source.cover if cover is None else cover, given)
    kernel = source if isinstance(source, Kernel) else read_kernel(source, omega.assumptions)
    omega = read_cover(omega, kernel.assumptions)
    if len(omega) > MAX_SEARCHED_INTERVALS:
        raise InputError(
            f"the cover has {len(omega)} intervals; the limit for exact work is {MAX_SEARCHED_INTERVALS}"
        )
    squares = tuple((interval,) for interval in omega.intervals)
    return kernel, omega, Setting(omega.assumptions.adopt(kernel.expression), omega.assumptions, squares)

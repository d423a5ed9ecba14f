"""Two times of a cover, and the overlaps between them."""

from typing import Any

import sympy

from workbench.domains.covers import Cover, compare
from workbench.errors import InputError
from workbench.formulas.parsing import exact
from workbench.formulas.printing import readable
from workbench.formulas.vocabulary import check_vocabulary


def time_in(cover: Cover, written: Any) -> sympy.Expr:
    """The time, exactly. InputError unless the cover holds it."""
    time = cover.assumptions.adopt(exact(written, cover.assumptions.symbols))
    check_vocabulary(time)
    if not _holding(cover, time):
        raise InputError(f"the time {readable(time):.40} lies outside the cover {cover}")
    return time


def times_in(cover: Cover, first: Any, second: Any) -> tuple[sympy.Expr, sympy.Expr]:
    """Two times of the cover, the earlier first."""
    x, y = time_in(cover, first), time_in(cover, second)
    return (x, y) if compare(x, y, cover.assumptions) <= 0 else (y, x)


def overlaps_between(cover: Cover, earlier: sympy.Expr, later: sympy.Expr) -> range:
    """The numbers of the overlaps that part two times; none if one interval holds both."""
    start = max(_holding(cover, earlier))
    return range(start, max(start, min(_holding(cover, later))))


def _holding(cover: Cover, time: sympy.Expr) -> list[int]:
    known = cover.assumptions
    return [
        p
        for p, (low, high) in enumerate(cover.intervals)
        if compare(low, time, known) <= 0 <= compare(high, time, known)
    ]

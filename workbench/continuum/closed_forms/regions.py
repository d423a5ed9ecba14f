"""Regions of the square with one formula each."""

import functools
from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Segment
from workbench.domains.covers import Span
from workbench.formulas.branches import substitute
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t


class Region(NamedTuple):
    """The pairs s ≤ t with s and t in two segments, and the formula there; None if no closed form was found.

    Where the regions depend on the parameters, `when` is the condition on them under which this one applies.

    >>> import workbench as wb
    >>> (region,) = wb.complete("triangle", "0:3/5, 2/5:1").regions
    >>> print(region)
    0 ≤ s < 2/5, 3/5 < t ≤ 1
    """

    s: Segment
    t: Segment
    formula: sympy.Expr | None
    when: Any = sympy.true

    def __str__(self) -> str:
        return self.description()

    def description(self, typeset: bool = False) -> str:
        comma, words, show = (",\\ ", "\\text{ if }", latex) if typeset else (", ", ", if ", readable)
        times = self.s.inequality("s", typeset) + comma + self.t.inequality("t", typeset)
        return times if self.when is sympy.true else times + words + show(self.when)


class Derived(NamedTuple):
    """Regions, and the `obstacle` that left some without a formula. `is_generic` excepts special parameters."""

    regions: Sequence[Region]
    obstacle: Obstacle | None = None
    is_generic: bool = False


@functools.lru_cache(maxsize=5000)
def mirrored(formula: sympy.Expr) -> sympy.Expr:
    """With s and t exchanged."""
    return substitute(formula, {s: t, t: s})


def as_piecewise(regions: Sequence[Region], elsewhere: sympy.Expr, domain: Sequence[Span]) -> sympy.Expr:
    """One formula, undefined outside the domain unless it is a whole kernel with no region changed."""
    pieces = []
    for region in regions:
        if region.formula != elsewhere:
            formula = sympy.nan if region.formula is None else region.formula
            condition = sympy.And(region.when, *region.s.condition(s), *region.t.condition(t))
            pieces += [(formula, condition), (mirrored(formula), mirrored(condition))]
    if not pieces and elsewhere != 0:
        return elsewhere
    inside = (sympy.Or(*(sympy.And(*Segment.closed(span).condition(x)) for span in domain)) for x in (s, t))
    return sympy.Piecewise(*pieces, (elsewhere, sympy.And(*inside)), evaluate=False)

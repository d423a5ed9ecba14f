"""A function of t that was worked out cell by cell, as one formula."""

import sympy

from workbench.continuum.piecewise.cells import Segment, adjoin
from workbench.formulas.algebra import cancels, tidy
from workbench.formulas.constants import released, spelled_out
from workbench.formulas.vocabulary import t


def function_from(pieces: list[tuple[Segment, sympy.Expr]]) -> sympy.Expr:
    """One formula in t from those on consecutive cells. A point goes with a neighbour whose formula fits it."""
    merged: list[tuple[Segment, sympy.Expr]] = []
    for cell, formula in pieces:
        formula = spelled_out(released(tidy(formula)))
        if merged and len(joined := adjoin(merged[-1][0], cell)) == 1:
            before, earlier_formula = merged[-1]
            at = {t: cell.low} if cell.is_point or before.is_point else {}
            if cancels((formula - earlier_formula).xreplace(at)):
                merged[-1] = joined[0], formula if before.is_point else earlier_formula
                continue
        merged.append((cell, formula))
    return sympy.Piecewise(
        *((formula, sympy.And(*cell.condition(t))) for cell, formula in merged), evaluate=False
    )


def pieces_of(function: sympy.Expr) -> list[tuple[Segment, sympy.Expr]]:
    """The cells and formulas of a function that `function_from` made."""
    pieces = []
    for formula, condition in function.args:
        below, above = sorted(condition.args, key=lambda inequality: inequality.lts == t)
        has_low, has_high = ("=" in inequality.rel_op for inequality in (below, above))
        pieces.append((Segment(below.lts, above.gts, has_low, has_high), formula))
    return pieces

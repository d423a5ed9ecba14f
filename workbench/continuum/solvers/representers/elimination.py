"""Gauss and Jordan's elimination on exact formulas, within a budget."""

from collections.abc import Sequence

import sympy

from workbench.continuum.obstacles import Cause, Obstructed
from workbench.formulas.field import Field
from workbench.formulas.quotients import Quotient


def solve_square(rows: Sequence[Sequence[sympy.Expr]], most_terms: int) -> list[sympy.Expr]:
    """The real solution of equations [coefficients..., right side] whose leading minors are all non-zero."""

    def reduced(entry: Quotient) -> Quotient:
        entry = entry.cancelled()
        if len(entry.top) + len(entry.bottom) > most_terms:
            raise Obstructed("the exact weights of the prediction are too long to be of use", Cause.TOO_LARGE)
        return entry

    try:
        field = Field(entry for row in rows for entry in row)
        table = [[reduced(field.convert(entry)) for entry in row] for row in rows]
        for step in range(len(table)):
            inverse = table[step][step] ** -1
            table[step] = pivot_row = [reduced(entry * inverse) for entry in table[step]]
            for index, row in enumerate(table):
                if index != step and not row[step].top.is_zero():
                    table[index] = [
                        reduced(x - row[step] * above) for x, above in zip(row, pivot_row, strict=True)
                    ]
        return [field.formula(row[-1]) for row in table]
    except ZeroDivisionError:
        raise Obstructed("a pivot that seemed to be non-zero cancels exactly") from None

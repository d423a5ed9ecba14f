"""Which columns of numbers are independent, judged by ball arithmetic: a ball that holds 0 counts as 0."""

from collections.abc import Sequence
from typing import NamedTuple

import flint


class Reduction(NamedTuple):
    """A column less some `multiples` of the kept columns is `rest`. That is not 0 in the row `pivot`, if any."""

    pivot: int | None
    rest: list[flint.arb]
    multiples: list[flint.arb]


class Echelon:
    """A growing set of independent columns. In the order kept, their pivot rows give non-zero leading minors."""

    def __init__(self) -> None:
        self.pivots: list[int] = []
        # The reduced columns, and how each is made of the columns as they were given.
        self._columns: list[list[flint.arb]] = []
        self._recipes: list[list[flint.arb]] = []

    def reduce(self, column: Sequence[flint.arb]) -> Reduction:
        rest, multiples = list(column), [flint.arb(0)] * len(self.pivots)
        for pivot, kept, recipe in zip(self.pivots, self._columns, self._recipes, strict=True):
            if not rest[pivot].contains(0):
                scale = rest[pivot] / kept[pivot]
                rest = [x - scale * y for x, y in zip(rest, kept, strict=True)]
                multiples[: len(recipe)] = [x + scale * y for x, y in zip(multiples, recipe, strict=False)]
        return Reduction(
            next((row for row, x in enumerate(rest) if not x.contains(0)), None), rest, multiples
        )

    def add(self, column: Sequence[flint.arb]) -> bool:
        """Keep the column if it is finite and independent of those kept."""
        if not all(x.is_finite() for x in column):
            return False
        pivot, rest, multiples = self.reduce(column)
        if pivot is not None:
            self.pivots.append(pivot)
            self._columns.append(rest)
            self._recipes.append([*(-x for x in multiples), flint.arb(1)])
        return pivot is not None

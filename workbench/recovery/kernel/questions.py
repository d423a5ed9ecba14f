"""Ask the continuum about cells. An answer is True if proved, False if refuted, and None if undecided."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

import numpy as np
import sympy

from workbench.continuum import LimitingGraph, is_independent, limiting_graph
from workbench.errors import InputError
from workbench.formulas import Assumptions
from workbench.formulas.printing import readable
from workbench.kernels import Kernel

# The seconds allowed to one question by default, and when every proof was asked for.
_TIME_LIMIT, _PATIENT_TIME_LIMIT = 5.0, 20.0
# Cells that only touch the limiting graph are dependent once they are widened by this share of a cell.
_WIDENING = sympy.Rational(1, 100)

Span = tuple[sympy.Expr, sympy.Expr]


@dataclass
class Questions:
    """Questions about a kernel on `low`:`high`.

    `obstacle` says why one went undecided. The next would most likely do so too, and is then not asked unless
    the caller `is_patient` or clears the obstacle.
    """

    kernel: Kernel
    low: sympy.Expr
    high: sympy.Expr
    is_patient: bool
    obstacle: str = field(default="", init=False)

    @cached_property
    def limiting_graph(self) -> LimitingGraph | None:
        """The limiting graph, if it is proved."""
        try:
            found = limiting_graph(self.kernel, on=[(self.low, self.high)], time_limit=_PATIENT_TIME_LIMIT)
        except InputError:  # The kernel may have no value at an end. Any other fault is raised again later.
            return None
        return found if found.verdict.status == "proved" else None

    @cached_property
    def every_interval_separates(self) -> bool | None:
        """Whether the past and the future are independent given a:b, for all a < b."""
        taken = {symbol.name for symbol in self.kernel.parameters}
        names = (name for number in count() if (name := f"end{number}") not in taken)
        a, b = (sympy.Symbol(next(names), real=True) for _ in range(2))
        try:
            order = Assumptions.read([self.low < a, a < b, b < self.high])
            return self._ask([(self.low, a)], [(b, self.high)], [(a, b)], order)
        except InputError:  # A fault in the kernel itself is raised again by the questions without symbols.
            return None
        finally:
            self.obstacle = ""  # Numbers in place of a and b may well be decided.

    def separates(self, start: sympy.Expr, stop: sympy.Expr) -> bool | None:
        """Whether the past and the future are independent given `start`:`stop`."""
        return self._ask([(self.low, start)], [(stop, self.high)], [(start, stop)])

    def falls_apart_at(self, time: sympy.Expr) -> bool | None:
        """Whether the past and the future of a time are independent outright."""
        return self._ask([(self.low, time)], [(time, self.high)], [])

    def are_independent(
        self, first: list[int], second: list[int], boundaries: list[sympy.Expr], widened: bool = False
    ) -> bool | None:
        """Whether two sets of cells, slightly `widened` or not, are independent given all the other times."""
        margin = _WIDENING * min(np.diff(boundaries)) if widened else 0

        def span(cell: int) -> Span:
            return max(boundaries[cell] - margin, self.low), min(boundaries[cell + 1] + margin, self.high)

        one, other = _merged(map(span, first)), _merged(map(span, second))
        ends = [self.low, *(end for both in sorted(one + other) for end in both), self.high]
        rest = [(a, b) for a, b in zip(ends[::2], ends[1::2], strict=True) if a < b]
        return self._ask(one, other, rest)

    def _ask(
        self, first: list[Span], second: list[Span], given: list[Span], assume: Assumptions | None = None
    ) -> bool | None:
        if self.obstacle and not self.is_patient:
            return None
        one, other, held = map(_as_text, (first, second, given))
        time_limit = _PATIENT_TIME_LIMIT if self.is_patient else _TIME_LIMIT
        try:
            verdict = is_independent(
                self.kernel, one, other, given=held, assume=assume, time_limit=time_limit
            )
        except InputError as error:
            # A kernel with no value at an end of the interval still has a graph inside it.
            point = error.witness.get("point", ()) if isinstance(error.witness, dict) else ()
            if self.low not in point and self.high not in point:
                raise
            self.obstacle = str(error)
            return None
        if verdict.status == "undecided":
            self.obstacle = verdict.reason
        return {"proved": True, "refuted": False}.get(verdict.status)


def _as_text(spans: list[Span]) -> str:
    return ", ".join(f"{readable(low)}:{readable(high)}" for low, high in spans)


def _merged(spans: Iterable[Span]) -> list[Span]:
    """Increasing spans, with those that meet made into one."""
    merged: list[Span] = []
    for low, high in spans:
        if merged and low <= merged[-1][1]:
            low = merged.pop()[0]
        merged.append((low, high))
    return merged

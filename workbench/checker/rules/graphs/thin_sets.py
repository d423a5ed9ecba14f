"""The sets that a certificate can name as a limiting graph."""

from typing import NamedTuple

from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term


class Line(NamedTuple):
    """The pairs (s, s + lag) for s from `low` to `high`."""

    low: Term
    high: Term
    lag: Term


class ThinSet(NamedTuple):
    """The diagonal, with `lines` and `points` above it and their mirror images; or else the whole square."""

    lines: tuple[Line, ...] = ()
    points: tuple[tuple[Term, Term], ...] = ()
    is_whole: bool = False

    def lags(self, times: Segment) -> list[Term]:
        """Values of t - s off the diagonal, the largest among them."""
        if self.is_whole:
            return [times.high - times.low]
        return [*(line.lag for line in self.lines), *(t - s for s, t in self.points)]

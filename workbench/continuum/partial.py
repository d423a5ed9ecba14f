"""Partial covariances with one formula for each square of a cover."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import sympy

from workbench.checker.algebra.pieces import pairs, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.continuum import proofs
from workbench.continuum.limits import TIME_LIMIT, attempt
from workbench.continuum.obstacles import Obstacle
from workbench.continuum.piecewise.cells import Segment, Spans
from workbench.continuum.piecewise.gates import breaks
from workbench.continuum.problem import Problem, problem_for
from workbench.continuum.validity.search import covariance_proof
from workbench.deadline import Deadline
from workbench.domains.covers import Cover, Span, cover_by_intervals
from workbench.errors import InputError
from workbench.formulas.assumptions import Assume, Assumptions
from workbench.formulas.branches import substitute
from workbench.formulas.decisions import sign
from workbench.formulas.printing import latex, readable
from workbench.formulas.vocabulary import s, t
from workbench.kernels.core import Kernel
from workbench.kernels.sources import kernel as read_kernel

# Two formulas are compared on this many even steps of their overlap, and on at most this many of their cuts.
_STEPS_COMPARED, _CUTS_COMPARED = 12, 20


class _Squares(NamedTuple):
    """The formula of each interval of a cover."""

    formulas: tuple[sympy.Expr, ...]
    cover: Cover

    def covariance_proof(self, problem: Problem, times: Spans) -> proofs.Json | None:
        """On one square, the kernel is a covariance if that square's formula is."""
        for formula, interval in zip(self.formulas, self.cover.intervals, strict=True):
            if times == (interval,) and (
                proof := covariance_proof(problem_for(formula, problem.known), times)
            ):
                where = {"on": proofs.intervals(times), **proofs.grid(problem.pieces.grid(times))}
                return {"by": "restriction", "source": proofs.text(formula), "covariance": [proof], **where}
        return None


class PartialCovariance(Kernel):
    """A covariance known only on the squares of its `cover`; `unproved` lists agreements that are not proved.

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
        self.derivation = _Squares(tuple(formulas), cover)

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


def partial_covariance(
    kernels: Sequence[Any], cover: Any, assume: Assume = None, time_limit: float | Deadline = TIME_LIMIT
) -> PartialCovariance:
    """One kernel for each interval of the cover, from left to right. They must agree on the overlaps.

    >>> import workbench as wb
    >>> wb.complete(partial_covariance(["min(s,t)", "2*min(s,t) - 1"], "0:1, 1:2"))("1/2", 2)
    1/2
    """
    deadline, omega = Deadline.of(time_limit), cover_by_intervals(cover, assume)
    parts = [read_kernel(source, omega.assumptions) for source in kernels]
    for part in parts:
        omega = cover_by_intervals(omega, part.assumptions)
    if len(parts) != len(omega):
        raise InputError(f"there are {len(parts)} formulas for the {len(omega)} intervals {omega}")
    formulas = [omega.assumptions.adopt(part.expression) for part in parts]
    unproved = [
        f"the two formulas agree on the overlap {overlap}"
        for left, right, overlap in zip(formulas, formulas[1:], omega.overlaps, strict=False)
        if overlap is not None and not _agree(left, right, overlap, omega.assumptions, deadline)
    ]
    return PartialCovariance(formulas, omega, tuple(unproved))


def _agree(
    left: sympy.Expr, right: sympy.Expr, overlap: Span, known: Assumptions, deadline: Deadline
) -> bool:
    """Whether two formulas are proved equal on the overlap's square. InputError if they are found to differ."""
    if left == right or not isinstance(
        attempt(deadline, _prove_equal, left, right, overlap, known), Obstacle
    ):
        return True
    values = known.sample()
    gap, (low, high) = Kernel(substitute(left - right, values)), overlap.subs(values)
    cuts = [cut for cut in breaks(gap.expression).cuts if sign(cut - low) == sign(high - cut) == 1]
    steps = (low + (high - low) * k / _STEPS_COMPARED for k in range(_STEPS_COMPARED + 1))
    points = [*steps, *cuts[:_CUTS_COMPARED]]
    for x, y in ((x, y) for x in points for y in points):
        if sign(gap(x, y)):
            message = f"the formulas disagree on the overlap {overlap}, for example at ({x}, {y})"
            raise InputError(message, {"point": (x, y)})
    return False


def _prove_equal(left: sympy.Expr, right: sympy.Expr, overlap: Span, known: Assumptions) -> Obstacle | None:
    hints = proofs.grid(problem_for(sympy.Add(left, right, evaluate=False), known).pieces.grid([overlap]))

    def rule(scope: Scope) -> None:
        square = pairs([scope.interval(proofs.ends(overlap))], scope.grid(hints), scope.region)
        require_equal(scope.kernel, scope.about(proofs.text(right)).kernel, square, "the formulas differ")

    return problem_for(left, known).check(rule)

"""The form of a kernel beside the diagonal, as the checker's theorems about kinks want it written."""

import contextlib
import functools
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from workbench.checker.rules.graphs.kinks import HIGHEST_ORDER
from workbench.continuum import proofs
from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.cells import Segment
from workbench.continuum.problem import Problem
from workbench.domains.covers import Span
from workbench.formulas.algebra import factored
from workbench.formulas.constants import released
from workbench.formulas.vocabulary import s, t

_ROUGH = sympy.Symbol("_z", real=True)  # Stands for (t - s)^p.


class Kink(NamedTuple):
    """The `order` m, and the `jump` (-1)^m ∂_t^(2m-1) (U(s, t) - U(t, s)) at t = s, factored."""

    order: int
    jump: sympy.Expr


class FractionalKink(NamedTuple):
    """U = F(s, t, (t - s)^p) + f(s) + f(t), where p is the `power`, F the `joint` part and f the `single` part."""

    power: sympy.Expr
    joint: sympy.Expr
    single: sympy.Expr

    @property
    def leading(self) -> sympy.Expr:
        """The coefficient of (t - s)^p on the diagonal."""
        return in_factors(self.joint.diff(_ROUGH).xreplace({t: s, _ROUGH: 0}))

    def written(self) -> proofs.Json:
        return {"by": "antilocality", **{name: proofs.text(part) for name, part in self._asdict().items()}}


def in_factors(expression: sympy.Expr) -> sympy.Expr:
    """With the constants written out, so that the signs of the factors can be told."""
    if not expression.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        with contextlib.suppress(ZeroDivisionError):
            return released(factored(expression))
    raise Obstructed("the kernel is not defined at a time that is needed")


def upper_branch(problem: Problem, side: Span) -> sympy.Expr:
    """The formula U that holds for s < t, close together, at a typical place of the side."""
    inside = problem.sample.inside(s, Segment(*side))
    return released(
        problem.pieces.formula(inside(s), inside(s) + problem.sample(side.high - side.low) / 2**20)
    )


def fractional_kink(upper: sympy.Expr) -> FractionalKink | None:
    powers = [x for x in upper.atoms(sympy.Pow) if x.base == t - s and not x.exp.is_Integer]
    if len(powers) != 1:
        return None
    form = sympy.expand_mul(upper.xreplace({powers[0]: _ROUGH}), deep=False)
    single = terms_in_s_alone(form)
    return FractionalKink(powers[0].exp, form - single - single.xreplace({s: t}), single)


def terms_in_s_alone(form: sympy.Expr) -> sympy.Expr:
    terms = sympy.Add.make_args(sympy.expand_mul(form, deep=False))
    return sympy.Add(*(term for term in terms if term.has(s) and not term.has(t, _ROUGH)))


@functools.lru_cache(maxsize=256)
def whole_kink(upper: sympy.Expr) -> Kink | None:
    """None if the kernel is smooth across the diagonal, or is not smooth up to it."""
    difference = upper - upper.xreplace({s: t, t: s})
    if difference == 0 or any(x.base == t - s and not x.exp.is_Integer for x in upper.atoms(sympy.Pow)):
        return None
    slope = difference.diff(t)
    for order in range(1, HIGHEST_ORDER + 1):
        jump = (-1) ** order * slope.xreplace({t: s})
        if jump.has(sympy.nan, sympy.zoo):
            return None
        if (jump := in_factors(jump)) != 0:
            return Kink(order, jump)
        slope = slope.diff(t, 2)
    return None


def minors(upper: sympy.Expr, order: int, gap: Span) -> Iterator[tuple[Span, sympy.Expr]]:
    """Pairs of times, each with the determinant there of the ∂_s^i ∂_t^j U for i, j ≤ m, where that is not 0.

    Pairs on the diagonal come first: there a stationary kernel gives a polynomial in its parameters.
    """
    derivatives = sympy.Matrix(order + 1, order + 1, lambda i, j: upper.diff(s, i).diff(t, j))
    for x, y in ((gap.low, gap.low), (gap.high, gap.high), gap):
        if (minor := in_factors(derivatives.xreplace({s: x, t: y}).det(method="berkowitz"))) != 0:
            yield Span(x, y), minor

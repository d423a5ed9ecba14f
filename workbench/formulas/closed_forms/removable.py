"""Removable singularities: a formula such as sin(s - t)/(s - t) is read as its continuous extension.

A part that is undefined on a line, such as the diagonal or s = 0, is written in the distance x from that line.
If it is x^m A(x) with m ≥ 0 and A analytic, that form replaces it. Otherwise, if it has a limit on the line, it
is given that value there. Off the line the value is never changed.
"""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import sympy

from workbench.errors import InputError
from workbench.formulas.algebra import cancels, tidy
from workbench.formulas.assumptions import Assumptions
from workbench.formulas.branches import choose, has_branches, substitute, value_at
from workbench.formulas.closed_forms.orders import NoExpansion, factored_at_zero, leading_term, singular_part
from workbench.formulas.vocabulary import s, t

_SIGNED, _DISTANCE = sympy.Dummy("x", real=True), sympy.Dummy("x", positive=True)
_EARLIER = sympy.Dummy("m", real=True)


class _Line(NamedTuple):
    """The points where `form` is 0. It is `time` plus terms without it."""

    form: sympy.Expr
    time: sympy.Symbol

    def at_distance(self, x: sympy.Expr) -> dict[sympy.Symbol, sympy.Expr]:
        return {self.time: self.time - self.form + x}


_DIAGONAL = _Line(s - t, s)


def continuous_extension(formula: sympy.Expr, known: Assumptions) -> sympy.Expr:
    """The formula with its removable singularities filled in, for all allowed values of the parameters.

    >>> continuous_extension((1 - sympy.cos(s - t)) / (s - t) ** 2, Assumptions())
    sinc(s/2 - t/2)**2/2
    """
    lines = list(dict.fromkeys(_singular_lines(formula, known)))
    for line in lines:
        formula = _extended(formula, line, known)
    return _without_needless_values(formula, known)


def _singular_lines(formula: sympy.Expr, known: Assumptions) -> Iterator[_Line]:
    for part in sympy.postorder_traversal(formula):
        singular = _undefined_at_zeros_of(part, known)
        if singular is None or not singular.has(s, t):
            continue
        linear = (x.base if x.is_Pow else x for x in sympy.Mul.make_args(singular))
        candidates = [
            _DIAGONAL,
            _Line(s, s),
            _Line(t, t),
            _Line(s + t, s),
            *filter(None, map(_as_line, linear)),
        ]
        yield from (line for line in candidates if _vanishes_on(singular, line, known))


def _undefined_at_zeros_of(part: sympy.Basic, known: Assumptions) -> sympy.Expr | None:
    """The argument of a denominator, a logarithm or the like."""
    singular = singular_part(part)
    if singular is None or not singular.has(s, t) or (part.is_Pow and known.sign(part.exp) == 1):
        return None
    return singular


def _as_line(factor: sympy.Expr) -> _Line | None:
    """The line on which a factor vanishes, if it is a linear function of one time or of s - t or s + t."""
    if has_branches(factor) or not all(factor.diff(time).is_Rational for time in (s, t)):
        return None
    time = s if factor.has(s) else t
    return _Line(sympy.expand(factor / factor.diff(time)), time) if factor.has(time) else None


def _vanishes_on(formula: sympy.Expr, line: _Line, known: Assumptions) -> bool:
    value = choose(substitute(formula, line.at_distance(sympy.S.Zero)), known.sign)
    return not value.has(sympy.nan, sympy.zoo) and cancels(value)


def _is_undefined_on(formula: sympy.Basic, line: _Line, known: Assumptions) -> bool:
    if _gives_own_values(formula):
        return False
    singular = _undefined_at_zeros_of(formula, known)
    return (singular is not None and _vanishes_on(singular, line, known)) or any(
        _is_undefined_on(part, line, known) for part in formula.args
    )


def _gives_own_values(formula: sympy.Basic) -> bool:
    return isinstance(formula, sympy.Piecewise) and any(
        condition.has(sympy.Eq, sympy.Ne) for _, condition in formula.args
    )


def _extended(formula: sympy.Expr, line: _Line, known: Assumptions) -> sympy.Expr:
    """The formula with each smallest part extended that is undefined on the line and can be extended."""
    if not _is_undefined_on(formula, line, known):
        return formula
    parts = [piece.expr for piece in formula.args] if isinstance(formula, sympy.Piecewise) else formula.args
    by_parts = substitute(formula, {part: _extended(part, line, known) for part in parts})
    if isinstance(formula, sympy.Expr) and _is_undefined_on(by_parts, line, known):
        # A part that was given its limit has branches, which may hide how the whole behaves.
        for whole in dict.fromkeys([by_parts, formula]):
            for extend in (_analytic_across, _analytic_on_each_side, _with_its_limit):
                with contextlib.suppress(NoExpansion, InputError):
                    return extend(whole, line, known)
    return by_parts


def _power_times_analytic(formula: sympy.Expr, x: sympy.Symbol, known: Assumptions) -> sympy.Expr:
    order, rest = factored_at_zero(formula, x)
    if known.sign(order) not in (0, 1):
        raise NoExpansion
    return x**order * rest


def _analytic_across(formula: sympy.Expr, line: _Line, known: Assumptions) -> sympy.Expr:
    local = substitute(formula, line.at_distance(_SIGNED))
    result = substitute(_power_times_analytic(local, _SIGNED, known), {_SIGNED: line.form})
    if (
        line == _DIAGONAL
        and (result.has(s) or result.has(t))
        and not _is_symmetric(result)
        and _is_symmetric(formula)
    ):
        # As in (f(s) - f(t))/(s - t), whose symmetry the new form would hide.
        return (result + _mirrored(result)) / 2
    return result


def _mirrored(formula: sympy.Expr) -> sympy.Expr:
    return substitute(formula, {s: t, t: s})


def _is_symmetric(formula: sympy.Expr) -> bool:
    lag_only = substitute(formula, {s: t + _SIGNED})
    is_even = not lag_only.has(t) and lag_only == substitute(lag_only, {_SIGNED: -_SIGNED})
    return is_even or cancels(formula - _mirrored(formula))


def _beside(formula: sympy.Expr, places: dict[sympy.Symbol, sympy.Expr], known: Assumptions) -> sympy.Expr:
    """The formula at a positive distance from a line, with the branches taken that this decides."""
    return choose(substitute(formula, places), known.sign)


def _analytic_on_each_side(formula: sympy.Expr, line: _Line, known: Assumptions) -> sympy.Expr:
    """For a part that is the same function of min(s, t) and |s - t| on both sides of the diagonal."""
    if line != _DIAGONAL:
        raise NoExpansion
    below = _beside(formula, {s: _EARLIER + _DISTANCE, t: _EARLIER}, known)
    above = _beside(formula, {s: _EARLIER, t: _EARLIER + _DISTANCE}, known)
    if below != above and not cancels(below - above):
        raise NoExpansion
    back = {_DISTANCE: sympy.Abs(s - t), _EARLIER: sympy.Min(s, t, evaluate=False)}
    return substitute(_power_times_analytic(below, _DISTANCE, known), back)


def _with_its_limit(formula: sympy.Expr, line: _Line, known: Assumptions) -> sympy.Expr:
    """The part with its limit as its value on the line, from each side on which it is real."""
    limits = []
    for side in (1, -1):
        local = _beside(formula, line.at_distance(side * _DISTANCE), known)
        if not _is_unreal(local, known):
            _require_one_order_in_denominators(local, known)
            order, coefficient = leading_term(local, _DISTANCE, known)
            if known.sign(order) != 1 and (known.sign(order) != 0 or coefficient is None):
                raise NoExpansion
            limits.append(sympy.S.Zero if known.sign(order) else _simplified(coefficient, known))
    if not limits or not cancels(limits[0] - limits[-1]) or limits[0].has(sympy.I):
        raise NoExpansion
    on_line = sympy.Eq(line.form, 0, evaluate=False)
    return sympy.Piecewise((limits[0], on_line), (formula, True), evaluate=False)


def _require_one_order_in_denominators(local: sympy.Expr, known: Assumptions) -> None:
    """Where the leading coefficient of a denominator vanishes, as in a x + x² at a = 0, the limit may be another."""
    for power in local.atoms(sympy.Pow):
        if power.base.has(_DISTANCE) and known.sign(power.exp) != 1:
            coefficient = leading_term(power.base, _DISTANCE, known).coefficient
            if coefficient is not None and not coefficient.has(s, t) and 0 in known.signs(coefficient):
                raise NoExpansion


def _is_unreal(formula: sympy.Expr, known: Assumptions) -> bool:
    """Whether the formula is seen to take a root or a logarithm of a negative number."""
    parts = (x for x in sympy.preorder_traversal(formula) if not (x.is_Pow and x.exp.is_Integer))
    arguments = (singular_part(part) for part in parts)
    return formula.has(sympy.I) or any(x is not None and known.sign(x) == -1 for x in arguments)


def _simplified(value: sympy.Expr, known: Assumptions) -> sympy.Expr:
    """The value with powers of positive parameters combined."""
    positive = {x: sympy.Dummy(positive=True) for x in known.symbols if known.sign(x) == 1}
    combined = sympy.powsimp(sympy.expand_power_base(value.xreplace(positive)))
    return tidy(combined.xreplace({dummy: x for x, dummy in positive.items()}))


def _without_needless_values(formula: sympy.Expr, known: Assumptions) -> sympy.Expr:
    """Without the values on the diagonal that the formula off it gives too, as a Matérn's does at ν = 3/2."""
    needless = {}
    for part in formula.atoms(sympy.Piecewise):
        (value, condition), *others = part.args
        if (
            condition == sympy.Eq(s - t, 0, evaluate=False)
            and len(others) == 1
            and others[0].cond is sympy.true
        ):
            elsewhere = others[0].expr
            if not elsewhere.has(sympy.Piecewise) and cancels(
                value_at(elsewhere - value, {s: t}, known.sign)
            ):
                needless[part] = elsewhere
    return substitute(formula, needless) if needless else formula

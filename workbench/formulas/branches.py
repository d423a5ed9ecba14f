"""Choosing between the branches of min, max, abs, sign, floor and Piecewise."""

import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import sympy

from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.evaluation import as_piecewise, enclose, holds_for_sign
from workbench.formulas.vocabulary import BRANCHING

MAX_EXACT_EXPONENT = 10_000
_PARTIAL_SPECIAL = (sympy.besselk, sympy.bessely, sympy.expint, sympy.hyper)
_LARGEST_WHOLE_PART = 2**64  # ends the search when a formula has no bound
SignOf = Callable[[sympy.Expr], int | None]


@functools.lru_cache(maxsize=50_000)
def has_branches(node: sympy.Basic) -> bool:
    return isinstance(node, BRANCHING) or any(has_branches(argument) for argument in node.args)


def choose(node: Any, sign_of: SignOf) -> Any:
    """The formula with every branch taken that `sign_of` decides; NaN where no piece applies."""
    if node.is_Relational:
        left, right = choose(node.lhs, sign_of), choose(node.rhs, sign_of)
        sign = sign_of(left - right)
        if sign is None:
            return node.func(left, right, evaluate=False)
        return sympy.true if holds_for_sign(node, sign) else sympy.false
    if isinstance(node, sympy.And | sympy.Or | sympy.Not):
        return node.func(*(choose(part, sign_of) for part in node.args))
    if not has_branches(node):
        return node
    if isinstance(node, sympy.sign | sympy.Heaviside):
        return choose(as_piecewise(node), sign_of)
    if isinstance(node, sympy.Piecewise):
        return _first_piece(node, sign_of)
    parts = [choose(part, sign_of) for part in node.args]
    if isinstance(node, sympy.floor):
        return _whole_part(parts[0], sign_of)
    if isinstance(node, sympy.Abs):
        sign = sign_of(parts[0])
        return sympy.Abs(parts[0], evaluate=False) if sign is None else -parts[0] if sign < 0 else parts[0]
    if isinstance(node, sympy.Min | sympy.Max):
        return functools.reduce(lambda best, part: _extreme(node.func, best, part, sign_of), parts)
    return node.func(*parts)


def _whole_part(x: sympy.Expr, sign_of: SignOf) -> sympy.Expr:
    """The n with n ≤ x < n + 1, by bisection, or floor(x) if `sign_of` does not decide it."""
    if x.is_Rational:
        return sympy.floor(x)
    low, high = -1, 1
    while high < _LARGEST_WHOLE_PART and (sign_of(x - high) in (0, 1) or sign_of(x - low) == -1):
        low, high = 4 * low, 4 * high
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if sign_of(x - middle) == -1 else (middle, high)
    decided = sign_of(x - low) in (0, 1) and sign_of(x - high) == -1
    return sympy.Integer(low) if decided else sympy.floor(x, evaluate=False)


def _extreme(kind: Any, first: sympy.Expr, second: sympy.Expr, sign_of: SignOf) -> sympy.Expr:
    sign = sign_of(first - second)
    if sign is None:
        return kind(first, second, evaluate=False)
    return first if (sign < 0) == (kind is sympy.Min) else second


def _first_piece(node: sympy.Piecewise, sign_of: SignOf) -> sympy.Expr:
    """The piece that applies, or a Piecewise of those that still may."""
    open_pieces: list[tuple[sympy.Expr, Any]] = []
    for formula, condition in node.args:
        condition = choose(condition, sign_of)
        if condition is not sympy.false:
            open_pieces.append((choose(formula, sign_of), condition))
        if condition is sympy.true:
            break
    if not open_pieces:
        return sympy.nan
    return (
        open_pieces[0][0]
        if open_pieces[0][1] is sympy.true
        else sympy.Piecewise(*open_pieces, evaluate=False)
    )


def substitute(node: Any, values: Mapping[Any, Any]) -> Any:
    """Replace symbols all at once, without SymPy's slow attempts to decide branches."""
    if node in values:
        return values[node]
    if node.is_Relational or isinstance(node, sympy.Min | sympy.Max | sympy.Abs):
        parts = [substitute(part, values) for part in node.args]
        if any(part.has(sympy.nan, sympy.zoo) for part in parts):
            return sympy.false if node.is_Relational else sympy.nan
        return node.func(*parts, evaluate=False)
    if isinstance(node, sympy.Piecewise):
        return sympy.Piecewise(
            *(tuple(substitute(x, values) for x in pair) for pair in node.args), evaluate=False
        )
    if has_branches(node) or isinstance(node, sympy.And | sympy.Or | sympy.Not):
        return node.func(*(substitute(part, values) for part in node.args))
    return node.xreplace(values)


def value_at(formula: sympy.Expr, values: Mapping[Any, Any], sign_of: SignOf) -> sympy.Expr:
    """The exact value at a point. Branches are chosen first, so one that does not apply may be undefined."""

    def checked(node: sympy.Expr) -> sympy.Expr:
        # Parts are looked at one by one, because two imaginary factors would pass for a real product.
        for part in [] if has_branches(node) else _partial_functions(node):
            _check_growth(part, values)
            if _is_unreal(part.xreplace(values)):
                raise _Undefined
        return substitute(node, values)

    @functools.cache
    def sign_here(gate: sympy.Expr) -> int | None:
        return sign_of(checked(gate))

    try:
        for part in _parts_in_force(formula, sign_here):
            checked(part)
        return checked(choose(formula, sign_here))
    except _Undefined:
        return sympy.nan


def _parts_in_force(node: Any, sign_of: SignOf) -> Iterator[sympy.Expr]:
    """The factors beside a branch that is 0 at the point, which would otherwise vanish unexamined.

    A branch that is 0 on both sides of the point too does switch them off, as in sqrt(1 - x) Heaviside(1 - x).
    """
    if not has_branches(node):
        return
    parts = node.args
    if isinstance(node, sympy.Piecewise):
        undismissed = (piece for piece in parts if choose(piece.cond, sign_of) is not sympy.false)
        parts = [
            piece.expr
            for piece in itertools.islice(undismissed, 1)
            if choose(piece.cond, sign_of) is sympy.true
        ]
    elif node.is_Mul and (zeros := [x for x in parts if has_branches(x) and choose(x, sign_of) == 0]):
        if any(_vanishes_nearby(zero, sign_of) for zero in zeros):
            return
        yield from (choose(part, sign_of) for part in parts)
    for part in parts:
        yield from _parts_in_force(part, sign_of)


def _vanishes_nearby(node: sympy.Expr, sign_of: SignOf) -> bool:
    def nudged(side: int) -> SignOf:
        return lambda gate: side if sign_of(gate) == 0 else sign_of(gate)

    return all(choose(node, nudged(side)) == 0 for side in (-1, 1))


class _Undefined(ArithmeticError):
    """A part of a formula has no real value at the point."""


def _check_growth(part: sympy.Expr, values: Mapping[Any, Any]) -> None:
    """Refuse a power or a factorial that SymPy would spend very long multiplying out."""
    if isinstance(part, sympy.gamma) or part.is_Pow:
        exponent = part.args[-1].xreplace(values)
        if exponent.is_Rational and abs(exponent) > MAX_EXACT_EXPONENT:
            raise InputError(
                f"an exact value with an exponent past {MAX_EXACT_EXPONENT:,} is too large to write down"
            )


@functools.lru_cache(maxsize=5000)
def _partial_functions(formula: sympy.Basic) -> list[sympy.Expr]:
    """The parts that are undefined at some real arguments, the innermost first."""
    kinds = (sympy.Pow, sympy.log, sympy.asin, sympy.acos, sympy.tan, sympy.gamma, *_PARTIAL_SPECIAL)
    parts = dict.fromkeys(
        x for x in sympy.postorder_traversal(formula) if isinstance(x, kinds) and x.free_symbols
    )
    return [x for x in parts if not (x.is_Pow and x.exp.is_Integer and x.exp > 0)]


def _is_unreal(value: sympy.Expr) -> bool:
    if isinstance(value, _PARTIAL_SPECIAL) and value.is_number:
        # SymPy does not know where these are real.
        with working_precision(1024):
            return not enclose(value).is_finite()
    return bool(value.has(sympy.nan, sympy.zoo, sympy.I) or (value.is_number and value.is_real is False))

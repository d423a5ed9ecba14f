"""A formula as a function of NumPy arrays, of rationals or of rigorous balls, with no generated code."""

import functools
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any

import flint
import mpmath
import numpy as np
import sympy

from workbench.arithmetic.ball import to_mpmath
from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.algebra import cancels
from workbench.formulas.vocabulary import SMOOTH

Values = Mapping[sympy.Symbol, Any]
Function = Callable[[Values], Any]

_MOST_BITS = 2**17
_SCIPY_NAMES = {
    **{name: name for name in ("erf", "erfi", "erfc", "gamma", "hyp0f1", "hyp1f1", "hyp2f1")},
    **{f"bessel{kind}": f"{kind}v" for kind in "jiky"},
}
_ARB_NAMES = {
    "Si": "si",
    **{f"hyp{shape}": f"hypgeom_{shape}" for shape in ("0f1", "1f1", "2f1")},
    **{f"bessel{kind}": f"bessel_{kind}" for kind in "jiky"},
}
_HOLDS_FOR_SIGNS = {"<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1), "==": (0,), "!=": (-1, 1)}


class KnownNumber(sympy.AtomicExpr):
    """A real number that SymPy treats as an atom, and that can enclose itself."""

    def ball(self) -> flint.arb:
        """An enclosure at Arb's current precision."""
        raise NotImplementedError

    def _eval_evalf(self, prec: int) -> sympy.Float:
        digits = prec * 3 // 10 + 3
        return sympy.Float(to_digits(self, digits), digits)


class Floats:
    """How the operations of a formula act on NumPy arrays. `Rationals` and `Balls` have the same methods."""

    minimum, maximum = np.minimum, np.maximum

    def constant(self, number: sympy.Expr) -> Function:
        value = float(number if number.is_Rational or number is sympy.nan else to_digits(number, 17))
        return lambda _: np.float64(value)

    def power(self, base: Any, exponent: Any) -> Any:
        return base**exponent

    def apply(self, name: str, *arguments: Any) -> Any:
        if name == "sinc":
            return np.sinc(arguments[0] / np.pi)
        if hasattr(np, name):
            return getattr(np, name)(*arguments)
        arrays = [np.asarray(argument, dtype=float) for argument in arguments]
        if name not in _SCIPY_NAMES:
            return np.vectorize(functools.partial(_rounded_ball, name), otypes=[float])(*arrays)
        import scipy.special

        return getattr(scipy.special, _SCIPY_NAMES[name])(*arrays)

    def has_sign(self, value: Any, signs: tuple[int, ...]) -> Any:
        return functools.reduce(operator.or_, (np.sign(value) == sign for sign in signs))

    def first(self, pieces: list[tuple[Function, Function]], values: Values) -> Any:
        """The value of the first piece whose condition holds."""
        result: Any = np.nan
        for formula, condition in reversed(pieces):
            result = np.where(condition(values), formula(values), result)
        return result


def _rounded_ball(name: str, *arguments: float) -> float:
    """A function that SciPy lacks, by Arb; NaN if the ball is too wide, so that the exact route takes over."""
    with working_precision(128):
        ball = BALLS.apply(name, *map(flint.arb, arguments))
    return float(ball) if ball.rel_accuracy_bits() >= 53 else math.nan


class NotDecided(ArithmeticError):
    """The value is not rational, or a ball is too wide to tell on which side of a jump it lies."""


class Rationals:
    """Exact arithmetic, which raises NotDecided as soon as a value may be irrational."""

    minimum: Any = staticmethod(min)
    maximum: Any = staticmethod(max)

    def constant(self, number: sympy.Expr) -> Function:
        if not number.is_Rational:
            raise NotDecided
        value = flint.fmpq(number.p, number.q)
        return lambda _: value

    def power(self, base: Any, exponent: Any) -> Any:
        if not isinstance(exponent, int):
            raise NotDecided
        return base**exponent

    def apply(self, name: str, *arguments: Any) -> Any:
        if name != "floor":
            raise NotDecided
        return flint.fmpq(arguments[0].floor())

    def has_sign(self, value: Any, signs: tuple[int, ...]) -> bool:
        if not (value > 0 or value < 0 or value == 0):
            raise NotDecided
        return (value > 0) - (value < 0) in signs

    def first(self, pieces: list[tuple[Function, Function]], values: Values) -> Any:
        for formula, condition in pieces:
            if condition(values):
                return formula(values)
        raise NotDecided


class Balls(Rationals):
    """Arb's rigorous arithmetic, at its current precision."""

    minimum, maximum = staticmethod(flint.arb.min), staticmethod(flint.arb.max)

    def constant(self, number: sympy.Expr) -> Function:
        if number.is_Rational:
            rational = flint.fmpq(number.p, number.q)
            return lambda _: flint.arb(rational)
        return lambda _: _constant_ball(number, flint.ctx.prec)

    def power(self, base: Any, exponent: Any) -> Any:
        if isinstance(exponent, int) and exponent > 0 and base.contains(0):
            # Arb's own power gives up on a ball around zero.
            return math.prod([base] * exponent)
        return base**exponent

    def apply(self, name: str, *arguments: Any) -> Any:
        *parameters, x = arguments
        if name == "floor" and not x.floor().is_exact():
            raise NotDecided
        if name.startswith("hyp") and name not in _ARB_NAMES:
            upper = int(name[len("hyp")])
            return x.hypgeom(parameters[:upper], parameters[upper:])
        return getattr(x, _ARB_NAMES.get(name, name))(*parameters)


FLOATS, RATIONALS, BALLS = Floats(), Rationals(), Balls()


@functools.lru_cache(maxsize=20_000)
def compiled(node: sympy.Basic, numbers: Floats | Rationals) -> Function:
    """The function that takes the symbols' values, as `numbers` represents them, to the formula's value."""
    if node.is_Symbol:
        return operator.itemgetter(node)
    if isinstance(node, sympy.logic.boolalg.BooleanAtom):
        return lambda _: bool(node)
    if not node.args or isinstance(node, sympy.CRootOf) or (numbers is FLOATS and node.is_number):
        return numbers.constant(node)
    if isinstance(node, sympy.sign | sympy.Heaviside):
        return compiled(as_piecewise(node), numbers)
    if isinstance(node, sympy.Piecewise):
        pieces = [
            (compiled(formula, numbers), compiled(condition, numbers)) for formula, condition in node.args
        ]
        return lambda values: numbers.first(pieces, values)
    if node.is_Relational:
        difference, signs = compiled(node.lhs - node.rhs, numbers), _HOLDS_FOR_SIGNS[node.rel_op]
        return lambda values: numbers.has_sign(difference(values), signs)
    if isinstance(node, (*SMOOTH, sympy.floor)):
        name, arguments = type(node).__name__, node.args
        if isinstance(node, sympy.hyper):
            name, arguments = f"hyp{len(node.ap)}f{len(node.bq)}", (*node.ap, *node.bq, node.argument)
        parts = [compiled(argument, numbers) for argument in arguments]
        return lambda values: numbers.apply(name, *(part(values) for part in parts))
    first, *rest = (compiled(argument, numbers) for argument in node.args)
    if node.is_Pow:
        whole = int(node.exp) if node.exp.is_Integer else None
        return lambda values: numbers.power(first(values), whole or rest[0](values))
    if isinstance(node, sympy.Abs):
        return lambda values: abs(first(values))
    if isinstance(node, sympy.Not):
        return lambda values: first(values) ^ True
    folds = {
        sympy.Add: operator.add,
        sympy.Mul: operator.mul,
        sympy.And: operator.and_,
        sympy.Or: operator.or_,
    }
    combine = {**folds, sympy.Min: numbers.minimum, sympy.Max: numbers.maximum}.get(type(node))
    if combine is None:
        raise InputError(f"{type(node).__name__} is not supported in a formula")

    def folded(values: Values) -> Any:
        result = first(values)
        for part in rest:
            result = combine(result, part(values))
        return result

    return folded


def holds_for_sign(relation: sympy.core.relational.Relational, sign: int) -> bool:
    """Whether the relation holds when its left side less its right side has this sign."""
    return sign in _HOLDS_FOR_SIGNS[relation.rel_op]


def as_piecewise(step: sympy.Expr) -> sympy.Piecewise:
    """sign(x) or Heaviside(x), by cases."""
    below, at = (-1, 0) if isinstance(step, sympy.sign) else (0, step.args[1])
    argument = step.args[0]
    positive, negative = sympy.Gt(argument, 0, evaluate=False), sympy.Lt(argument, 0, evaluate=False)
    return sympy.Piecewise((1, positive), (below, negative), (at, True), evaluate=False)


@functools.lru_cache(maxsize=20_000)
def _constant_ball(number: sympy.Expr, bits: int) -> Any:
    if isinstance(number, KnownNumber):
        return number.ball()
    if isinstance(number, sympy.CRootOf):
        roots: Any = flint.fmpz_poly([int(c) for c in reversed(number.poly.all_coeffs())]).complex_roots()
        return sorted(root.real for root, _ in roots if root.imag.is_zero())[number.index]
    named = {
        sympy.pi: flint.arb.pi(),
        sympy.E: flint.arb.const_e(),
        sympy.I: flint.acb(0, 1),
    }
    return named.get(number, flint.arb.nan())


def enclose(expression: sympy.Expr, values: Values | None = None) -> flint.arb:
    """A ball that is certain to hold the value, at Arb's current precision; not finite if none is found.

    >>> bool(enclose(sympy.exp(1) - sympy.Rational(27, 10)) > 0)
    True
    """
    try:
        return compiled(expression, BALLS)(values or {})
    except NotDecided:
        return flint.arb.nan()


def to_digits(number: sympy.Expr, digits: int) -> mpmath.mpf:
    """An exact number as an mpmath number, raising the working precision until `digits` digits are certain."""
    wanted = math.ceil(digits * math.log2(10)) + 8
    bits = wanted + 32
    while bits < _MOST_BITS + 4 * wanted:
        with working_precision(bits):
            ball = enclose(number)
        if ball.is_zero() or (bits == 2 * (wanted + 32) and ball.contains(0) and cancels(number)):
            return mpmath.mpf(0)
        if ball.is_finite() and ball.rel_accuracy_bits() >= wanted:
            with working_precision(wanted):
                return to_mpmath(ball)
        bits *= 2
    raise InputError(f"a value is undefined, or too close to zero to give {digits} certain digits")

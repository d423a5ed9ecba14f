"""Text to SymPy by an allow-listed walk of its syntax tree. Nothing is ever executed."""

import ast
import difflib
import math
import numbers
import re
import warnings
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import mpmath
import sympy

from workbench.arithmetic.precision import working_precision
from workbench.errors import InputError
from workbench.formulas.evaluation import enclose
from workbench.formulas.vocabulary import CONSTANTS, ONE_ARGUMENT, check_vocabulary, s, t

MAX_LENGTH = 10_000
MAX_DEPTH = 50
MAX_EXPONENT = 200
MAX_NUMBER_DIGITS = 1000

_TYPOGRAPHY = str.maketrans(
    {
        "^": "**",
        "−": "-",
        "–": "-",
        "·": "*",
        "⋅": "*",
        "×": "*",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
        "√": "sqrt",
    }
)
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_RELATIONS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_NAMED_RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def parse(text: str, symbols: Iterable[sympy.Symbol] = (s, t), *, free: bool = False) -> sympy.Expr:
    """Read a formula in `symbols`. With `free`, any other name is a real symbol instead of an error.

    >>> parse("exp(-|s - t|) + 0.5*s^2*t²")
    s**2*t**2/2 + exp(-Abs(s - t))
    """
    reader = Reader(text, symbols, free)
    expression = reader.value(reader.tree)
    check_vocabulary(expression)
    return expression


def parse_condition(text: str, symbols: Iterable[sympy.Symbol] = (s, t)) -> sympy.logic.boolalg.Boolean:
    """Read inequalities joined by `and`, `or` and `not`.

    >>> parse_condition("abs(s - t) <= 0.25")
    Abs(s - t) <= 1/4
    """
    reader = Reader(text, symbols, free=False)
    condition = reader.condition(reader.tree)
    check_vocabulary(condition)
    return condition


def exact(value: object, symbols: Iterable[sympy.Symbol] = (), *, free: bool = False) -> sympy.Expr:
    """A number, text or SymPy expression as an exact value. A float means its shortest decimal.

    >>> exact(0.6), exact("1/3"), exact(sympy.Float(0.25))
    (3/5, 1/3, 1/4)
    """
    if isinstance(value, str):
        return parse(value, symbols, free=free)
    if isinstance(value, sympy.Rational):
        return value
    if isinstance(value, sympy.Expr):
        floats = {number: _decimal(_shortest(number)) for number in value.atoms(sympy.Float)}
        return value.xreplace(floats)
    if isinstance(value, numbers.Rational):
        return sympy.Rational(int(value.numerator), int(value.denominator))
    if isinstance(value, mpmath.mpf) and mpmath.isfinite(value):
        return sympy.Rational(*map(int, mpmath.libmp.to_rational(value._mpf_)))
    if isinstance(value, numbers.Real | Decimal):
        return _decimal(str(value))
    raise InputError(f"{value!r:.60} is not a number")


def _shortest(number: sympy.Float) -> str:
    return str(float(number)) if number._prec <= 53 else str(number)


def _decimal(literal: str) -> sympy.Rational:
    number = Decimal(literal) if len(literal.lower().partition("e")[2]) < 9 else None
    if number is not None and not number.is_finite():
        raise InputError(f"{literal} is not a finite number")
    if number is None or max(abs(number.adjusted()), len(literal)) > MAX_NUMBER_DIGITS:
        raise InputError(f"the number {literal:.30} is past the limit of {MAX_NUMBER_DIGITS} digits")
    return sympy.Rational(*number.as_integer_ratio())


def _with_bars_as_abs(text: str) -> str:
    """A bar where a value should start opens an absolute value; with none open, a bar means `or`."""
    pieces, previous, open_bars = [], "(", 0
    for character in text:
        piece = character
        if character == "|" and previous in "(+-*/,<>=&|":
            piece, open_bars = "abs(", open_bars + 1
        elif character == "|" and open_bars:
            piece, open_bars = ")", open_bars - 1
        pieces.append(piece)
        previous = previous if piece == " " else piece[-1]
    return "".join(pieces)


class Reader:
    """The syntax tree of one text, and the meaning of its nodes."""

    def __init__(self, text: str, symbols: Iterable[sympy.Symbol], free: bool) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"the formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}")
        self.symbols = {symbol.name: symbol for symbol in symbols}
        self.free = free
        typed = " ".join(text.split())
        if not typed:
            raise InputError("the formula is empty")
        source = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda raised: "**" + raised[0].translate(_SUPERSCRIPTS), typed)
        self.source = _with_bars_as_abs(re.sub(r"\blambda\b", "λ", source).translate(_TYPOGRAPHY))
        if stray := re.search(r"""[#'"\\;$@`{}]|__""", self.source):
            raise InputError(f"{stray[0]!r} has no meaning in a formula, which is mathematics and never code")
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                self.tree = ast.parse(self.source, mode="eval").body
        except (SyntaxError, ValueError) as error:
            cause = getattr(error, "msg", str(error)).split(";")[0].split(". ")[0]
            hint = "; write products with *" if re.search(r"[\d)] ?[^\W\d]|[\d)] ?\(|\w \w", typed) else ""
            raise InputError(f"syntax error in {typed!r:.80}: {cause}{hint}") from None
        except (RecursionError, MemoryError):
            raise InputError(f"the formula is nested deeper than the limit of {MAX_DEPTH}") from None

    def value(self, node: ast.expr, depth: int = 0) -> sympy.Expr:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        result = self._value(node, depth + 1)
        if result.is_number and not isinstance(node, ast.Constant):
            _check_number(result, self._text(node))
        return result

    def _value(self, node: ast.expr, depth: int) -> sympy.Expr:
        match node:
            case ast.Constant(value=int() as whole) if not isinstance(whole, bool):
                return _decimal(str(Decimal(whole)))
            case ast.Constant(value=float()):
                return _decimal(self._text(node).replace("_", ""))
            case ast.Name(id=name):
                return self._symbol(name)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as operator, operand=operand):
                return self.value(operand, depth) * (-1 if isinstance(operator, ast.USub) else 1)
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                terms = _chain(node, ast.Add, ast.Sub)
                return sympy.Add(*(self.value(term, depth) * sense for term, sense in terms))
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                factors = [
                    (self.value(factor, depth), sense) for factor, sense in _chain(node, ast.Mult, ast.Div)
                ]
                if any(factor == 0 and sense < 0 for factor, sense in factors):
                    raise InputError(f"{self._text(node):.60} divides by zero")
                return sympy.Mul(*(factor**sense for factor, sense in factors))
            case ast.BinOp(op=ast.Pow(), left=base, right=exponent):
                return checked_power(self.value(base, depth), self.value(exponent, depth))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments, depth)
        raise InputError(f"{self._text(node)!r:.60} is not allowed in a formula")

    def condition(self, node: ast.expr, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise InputError(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        depth += 1
        match node:
            case ast.Constant(value=bool() as truth):
                return sympy.true if truth else sympy.false
            case ast.Compare(left=first, ops=operators, comparators=rest) if all(
                type(operator) in _RELATIONS for operator in operators
            ):
                sides = [self.value(side, depth) for side in (first, *rest)]
                links = zip(sides, operators, sides[1:], strict=False)
                return sympy.And(*(_relation(a, b, _RELATIONS[type(operator)]) for a, operator, b in links))
            case ast.BoolOp(op=operator, values=parts):
                connective = sympy.And if isinstance(operator, ast.And) else sympy.Or
                return connective(*(self.condition(part, depth) for part in parts))
            case ast.BinOp(op=ast.BitAnd() | ast.BitOr() as operator, left=left, right=right):
                connective = sympy.And if isinstance(operator, ast.BitAnd) else sympy.Or
                return connective(self.condition(left, depth), self.condition(right, depth))
            case ast.UnaryOp(op=ast.Not() | ast.Invert(), operand=operand):
                return sympy.Not(self.condition(operand, depth))
            case ast.Call(func=ast.Name(id="And" | "Or" as name), args=parts, keywords=[]):
                return getattr(sympy, name)(*(self.condition(part, depth) for part in parts))
            case ast.Call(func=ast.Name(id=name), args=[a, b], keywords=[]) if (
                name.lower() in _NAMED_RELATIONS
            ):
                return _relation(self.value(a, depth), self.value(b, depth), _NAMED_RELATIONS[name.lower()])
        raise InputError(f"{self._text(node)!r:.60} is not a condition such as s < t")

    def _call(self, name: str, arguments: list[ast.expr], depth: int) -> sympy.Expr:
        key = name.lower()
        if key == "piecewise":
            return self._piecewise(arguments, depth)
        if key not in {*ONE_ARGUMENT, "min", "max", "pow", "rational"}:
            close = difflib.get_close_matches(
                key, [*ONE_ARGUMENT, "min", "max", "Piecewise"], n=1, cutoff=0.7
            )
            hint = (
                "; write products with *"
                if name in self.symbols
                else f"; did you mean {close[0]}?"
                if close
                else ""
            )
            raise InputError(f"unknown function {name!r:.40}{hint}")
        values = [self.value(argument, depth) for argument in arguments]
        if key in ("min", "max") and len(values) >= 2:
            extreme = sympy.Min if key == "min" else sympy.Max
            # SymPy would spend long on comparing formulas with each other, to no use.
            return extreme(*values, evaluate=all(value.is_Rational for value in values))
        if key in ("pow", "rational") and len(values) == 2:
            return checked_power(*values) if key == "pow" else values[0] / values[1]
        if key == "heaviside" and len(values) == 2:
            return sympy.Heaviside(*values)
        if key not in ONE_ARGUMENT or len(values) != 1:
            raise InputError(f"{name} takes {'one argument' if key in ONE_ARGUMENT else 'two arguments'}")
        if key in ("exp", "gamma") and any(
            abs(term.as_coeff_Mul()[0]) > MAX_EXPONENT for term in _powers(key, values[0])
        ):
            raise InputError(f"the argument of {name} acts as an exponent past the limit of {MAX_EXPONENT}")
        return checked_power(values[0], sympy.S.Half) if key == "sqrt" else ONE_ARGUMENT[key](values[0])

    def _piecewise(self, arguments: list[ast.expr], depth: int) -> sympy.Expr:
        pairs = [pair.elts for pair in arguments if isinstance(pair, ast.Tuple) and len(pair.elts) == 2]
        if not pairs or len(pairs) != len(arguments):
            raise InputError("Piecewise takes pairs, as in Piecewise((s, s < t), (t, True))")
        pieces = [
            (self.value(formula, depth), self.condition(condition, depth)) for formula, condition in pairs
        ]
        return sympy.Piecewise(*pieces, evaluate=False)

    def _symbol(self, name: str) -> sympy.Expr:
        if name in self.symbols:
            return self.symbols[name]
        if name in CONSTANTS:
            return CONSTANTS[name]
        if self.free and not name.startswith("_") and name.lower() not in ("inf", "oo", "nan", "infinity"):
            return self.symbols.setdefault(name, sympy.Symbol(name, real=True))
        if not self.symbols or self.free:
            raise InputError(f"{name!r:.40} is not a finite number")
        if set(name) <= set(self.symbols):
            raise InputError(f"unknown name {name!r:.40}; write products with *, as in {'*'.join(name):.40}")
        raise InputError(
            f"unknown name {name!r:.40}; declare a parameter by an assumption, such as {name:.40} > 0"
        )

    def _text(self, node: ast.expr) -> str:
        return self.source.encode()[node.col_offset : node.end_col_offset].decode()


def _powers(function: str, argument: sympy.Expr) -> list[sympy.Expr]:
    """The parts of an argument that SymPy would multiply out: exp(n log x) is x**n, and gamma(n) a factorial."""
    if function == "gamma":
        return [argument] if argument.is_Rational else []
    return [term for term in sympy.Add.make_args(argument) if term.has(sympy.log)]


def _chain(node: ast.expr, forward: type, backward: type) -> list[tuple[ast.expr, int]]:
    """The operands of a - b + c (or a / b * c) with their senses, so that a long sum is not a deep one."""
    operands = []
    while isinstance(node, ast.BinOp) and isinstance(node.op, forward | backward):
        operands.append((node.right, 1 if isinstance(node.op, forward) else -1))
        node = node.left
    return [(node, 1), *reversed(operands)]


def _relation(left: sympy.Expr, right: sympy.Expr, operator: str) -> Any:
    check_vocabulary(left - right)
    return sympy.Rel(left, right, operator)


def checked_power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base is sympy.E and not exponent.has(sympy.log):
        return sympy.exp(exponent)
    if exponent.is_Rational or not base.is_number:
        constant = abs(exponent.as_coeff_Add()[0])
        if constant * max(_degree(base), 1) > MAX_EXPONENT:
            raise InputError(
                f"the exponent {str(exponent):.30} is too large: powers are limited to {MAX_EXPONENT}"
            )
    if (
        exponent.is_Rational
        and exponent.q == 2
        and base.is_Add
        and base.is_polynomial()
        and _degree(base) <= 8
    ):
        # The root of a square that was multiplied out is an absolute value.
        factored = sympy.factor(base)
        base = (
            factored
            if any(factor.as_base_exp()[1] != 1 for factor in sympy.Mul.make_args(factored))
            else base
        )
    if (
        exponent.is_Rational
        and base.is_Rational
        and not exponent.is_Integer
        and max(abs(base.p), base.q) > 10**60
    ):
        raise InputError("a root of a number with more than 60 digits is not supported")
    return base**exponent


def _degree(expression: sympy.Basic) -> Any:
    if expression.is_Pow and expression.exp.is_Rational:
        return _degree(expression.base) * abs(expression.exp)
    if not expression.args:
        return int(expression.is_Symbol)
    return max(_degree(argument) for argument in expression.args)


def check_powers(expression: sympy.Expr) -> None:
    if _degree(expression) > MAX_EXPONENT:
        raise InputError(f"an exponent is too large: powers are limited to {MAX_EXPONENT}")


def _check_number(number: sympy.Expr, text: str) -> None:
    if number.is_Rational:
        fits = max(abs(number.p), number.q).bit_length() < MAX_NUMBER_DIGITS * math.log2(10) + 1
    else:
        check_vocabulary(number)
        with working_precision(128):
            ball = enclose(number)
        if ball.is_nan() and number.is_real is False:
            raise InputError(f"{text:.60} is not a real number")
        fits = bool(abs(ball) < 10**MAX_NUMBER_DIGITS)
    if not fits:
        raise InputError(f"{text:.60} is not a finite number within the limit of {MAX_NUMBER_DIGITS} digits")

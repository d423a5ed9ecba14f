"""Text to SymPy by an allow-listed walk of its syntax tree. Nothing is ever executed."""

import ast
import difflib
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import sympy

from workbench.errors import InputError
from workbench.formulas.magnitudes import MAX_EXPONENT, check_number, checked_power, decimal_value
from workbench.formulas.vocabulary import CONSTANTS, FUNCTIONS, check_vocabulary, takes

MAX_LENGTH = 10_000
MAX_DEPTH = 50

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
            check_number(result, self._text(node))
        return result

    def _value(self, node: ast.expr, depth: int) -> sympy.Expr:
        match node:
            case ast.Constant(value=int() as whole) if not isinstance(whole, bool):
                return decimal_value(str(Decimal(whole)))
            case ast.Constant(value=float()):
                return decimal_value(self._text(node).replace("_", ""))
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
        if key not in {*FUNCTIONS, "sqrt", "min", "max", "pow", "rational"}:
            close = difflib.get_close_matches(
                key, [*FUNCTIONS, "sqrt", "min", "max", "Piecewise"], n=1, cutoff=0.7
            )
            hint = (
                "; write products with *"
                if name in self.symbols
                else f"; did you mean {close[0]}?"
                if close
                else ""
            )
            raise InputError(f"unknown function {name!r:.40}{hint}")
        if key == "hyper":
            match arguments:
                case [ast.Tuple() | ast.List() as upper, ast.Tuple() | ast.List() as lower, z]:
                    lists = ([self.value(x, depth) for x in listed.elts] for listed in (upper, lower))
                    return FUNCTIONS[key](*lists, self.value(z, depth))
            raise InputError("hyper takes two lists and a value, as in hyper([1, 1], [2], z)")
        values = [self.value(argument, depth) for argument in arguments]
        if key in ("min", "max") and len(values) >= 2:
            extreme = sympy.Min if key == "min" else sympy.Max
            # SymPy would spend long on comparing formulas with each other, to no use.
            return extreme(*values, evaluate=all(value.is_Rational for value in values))
        if key in ("pow", "rational") and len(values) == 2:
            return checked_power(*values) if key == "pow" else values[0] / values[1]
        if key == "sqrt" and len(values) == 1:
            return checked_power(values[0], sympy.S.Half)
        if key not in FUNCTIONS or len(values) not in takes(FUNCTIONS[key]):
            raise InputError(f"{name} cannot take {len(values)} arguments")
        if key in ("exp", "gamma") and any(
            abs(term.as_coeff_Mul()[0]) > MAX_EXPONENT for term in _powers(key, values[0])
        ):
            raise InputError(f"the argument of {name} acts as an exponent past the limit of {MAX_EXPONENT}")
        return FUNCTIONS[key](*values)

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

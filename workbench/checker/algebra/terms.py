"""Formulas as trees in which equal subtrees are one object, with substitution and differentiation."""

import functools
import itertools
import weakref
from collections.abc import Container
from typing import Any

from gmpy2 import mpq

from workbench.checker.algebra.functions import FUNCTIONS

MAX_NUMBER_BITS = 200_000
MAX_EXPONENT = 1000
cached = functools.lru_cache(maxsize=100_000)
_serials = itertools.count()
_existing: "weakref.WeakValueDictionary[tuple[Any, ...], Term]" = weakref.WeakValueDictionary()


class Rejected(Exception):
    """A step of a certificate is false, or could not be verified."""


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Rejected(failure)


class Term:
    """A formula. Two terms that are written alike are the same object, so `is` compares them.

    `op` is one of
    - number, symbol, pi, root (of a polynomial), undefined: these have no `args`;
    - add, mul, pow, or a name in `FUNCTIONS`;
    - max, floor, and switch(g, a, b, c), which is a where g < 0, b where g = 0 and c where g > 0: the branches;
    - named: a constant that equals its one argument, which has no symbols and is never multiplied out.

    `serial` counts terms as they are made, so it is larger than that of any part.
    """

    __slots__ = ("__weakref__", "args", "op", "serial", "symbols", "value")

    def __init__(self, op: str, args: tuple["Term", ...], value: Any) -> None:
        self.op, self.args, self.value, self.serial = op, args, value, next(_serials)
        self.symbols: frozenset[str] = frozenset([value] if op == "symbol" else []).union(
            *(a.symbols for a in args)
        )

    def __add__(self, other: "Term | int") -> "Term":
        return add(self, _term(other))

    def __sub__(self, other: "Term | int") -> "Term":
        return add(self, -_term(other))

    __radd__ = __add__

    def __rsub__(self, other: int) -> "Term":
        return add(_term(other), -self)

    def __neg__(self) -> "Term":
        return mul(number(-1), self)

    def __mul__(self, other: "Term | int") -> "Term":
        return mul(self, _term(other))

    def __truediv__(self, other: "Term | int") -> "Term":
        return mul(self, _term(other) ** -1)

    def __pow__(self, other: "Term | int") -> "Term":
        return power(self, _term(other))

    def __abs__(self) -> "Term":
        return maximum(self, -self)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(node, value=self.value), (self.op, *self.args)

    def __repr__(self) -> str:
        if self.op == "named":
            return "a named constant"
        if not self.args:
            return str(self.op if self.value is None else self.value)
        joint = {"add": " + ", "mul": "*", "pow": "^"}.get(self.op)
        parts = [repr(argument)[:200] for argument in self.args]
        return f"({joint.join(parts)})" if joint else f"{self.op}({', '.join(parts)})"

    @property
    def whole(self) -> int | None:
        """The value, if the term is a whole number."""
        return int(self.value) if self.op == "number" and self.value.denominator == 1 else None


def node(op: str, *args: Term, value: Any = None) -> Term:
    """The one term with this operation, arguments and value; nothing is simplified."""
    return _existing.get((op, args, value)) or _existing.setdefault((op, args, value), Term(op, args, value))


def number(value: Any) -> Term:
    value = mpq(value)
    require(_bits(value) < MAX_NUMBER_BITS, "a number is too large")
    return node("number", value=value)


def _bits(value: Any) -> int:
    return int(value.numerator.bit_length() + value.denominator.bit_length())


def symbol(name: str) -> Term:
    return node("symbol", value=name)


def _term(value: Any) -> Term:
    return value if isinstance(value, Term) else number(value)


def call(name: str, *arguments: Any) -> Term:
    """A function of terms or rational numbers."""
    return node(name, *map(_term, arguments))


def named_within(term: Term, done: Container[Term] = ()) -> list[Term]:
    """The named constants in the term and in their definitions, each after those that it uses.

    Those that are `done` are not entered. There is no recursion, as definitions may nest hundreds deep.
    """
    seen, waiting = set(), [term]
    while waiting:
        part = waiting.pop()
        if part not in seen and part not in done:
            seen.add(part)
            waiting += part.args
    return sorted((part for part in seen if part.op == "named"), key=lambda part: part.serial)


ZERO, ONE, HALF, PI, UNDEFINED = number(0), number(1), number(mpq(1, 2)), node("pi"), node("undefined")


def _in_order(terms: Any) -> list[Term]:
    return sorted(terms, key=lambda term: (term.op != "number", term.serial))


def _flattened(op: str, terms: tuple[Term, ...]) -> list[Term]:
    return [part for term in terms for part in (term.args if term.op == op else (term,))]


def add(*terms: Term) -> Term:
    """The sum, with rational multiples of the same term collected."""
    multiples: dict[Term, Any] = {}
    for term in _flattened("add", terms):
        multiple, rest = split_multiple(term)
        multiples[rest] = multiples.get(rest, 0) + multiple
    parts = [mul(number(multiple), rest) for rest, multiple in multiples.items() if multiple]
    return node("add", *_in_order(parts)) if len(parts) > 1 else parts[0] if parts else ZERO


@cached
def split_multiple(term: Term) -> tuple[Any, Term]:
    """The term as a rational number times the rest."""
    if term.op == "number":
        return term.value, ONE
    if term.op == "mul" and term.args[0].op == "number":
        return term.args[0].value, mul(*term.args[1:])
    return 1, term


@cached
def mul(*terms: Term) -> Term:
    """The product, with its rational factors multiplied together and into a lone sum."""
    multiple, parts = mpq(1), []
    for term in _flattened("mul", terms):
        if term.op == "number":
            multiple *= term.value
        else:
            parts.append(term)
    if not multiple or not parts:
        return number(multiple)
    if multiple != 1 and len(parts) == 1 and parts[0].op == "add":
        return add(*(mul(number(multiple), part) for part in parts[0].args))
    parts += [] if multiple == 1 else [number(multiple)]
    return node("mul", *_in_order(parts)) if len(parts) > 1 else parts[0]


def power(base: Term, exponent: Term) -> Term:
    require(exponent.op != "number" or abs(exponent.value) <= MAX_EXPONENT, "an exponent is too large")
    if base.op == "number" and exponent.whole is not None and (base is not ZERO or exponent.whole > 0):
        require(_bits(base.value) * abs(exponent.whole) < MAX_NUMBER_BITS, "a number is too large")
        return number(base.value**exponent.whole)
    return ONE if exponent is ZERO else base if exponent is ONE else node("pow", base, exponent)


def maximum(first: Term, second: Term) -> Term:
    return node("max", *_in_order([first, second]))


def rebuild(term: Term, args: list[Term]) -> Term:
    """The term's outermost operation on other arguments."""
    builders: dict[str, Any] = {"add": add, "mul": mul, "pow": power, "max": maximum}
    return builders[term.op](*args) if term.op in builders else node(term.op, *args)


@cached
def substitute(term: Term, *pairs: tuple[Term, Term]) -> Term:
    """Replace symbols, all at once."""
    if not any(old.value in term.symbols for old, _ in pairs):
        return term
    return (
        dict(pairs)[term]
        if term.op == "symbol"
        else rebuild(term, [substitute(a, *pairs) for a in term.args])
    )


@cached
def derivative(term: Term, variable: Term, order: int = 1) -> Term:
    """Of a formula without branches; right wherever the formula is smooth."""
    if order != 1:
        return term if order == 0 else derivative(derivative(term, variable, order - 1), variable)
    if variable.value not in term.symbols or term is variable:
        return ONE if term is variable else ZERO
    x, slopes = term.args[0], [derivative(argument, variable) for argument in term.args]
    match term.op:
        case "add":
            return add(*slopes)
        case "mul":
            return add(*(mul(slope, *term.args[:k], *term.args[k + 1 :]) for k, slope in enumerate(slopes)))
        case "pow" if term.args[1].op == "number":
            return term.args[1] * x ** (term.args[1] - 1) * slopes[0]
        case "pow":
            return term * term.args[1] * slopes[0] / x + term * node("log", x) * slopes[1]
    slope = FUNCTIONS[term.op].slope if term.op in FUNCTIONS else None
    if slope is not None and not any(variable.value in parameter.symbols for parameter in term.args[:-1]):
        return mul(slope(call, *term.args), slopes[-1])
    raise Rejected(f"cannot differentiate {term.op}")

"""Short names for long exact numbers, which keep a many-step completion from growing exponentially."""

import hashlib
from collections.abc import Callable
from typing import Any

import flint
import sympy

from workbench.formulas.algebra import size as size
from workbench.formulas.evaluation import KnownNumber, enclose

_LONGEST_SPELLED_OUT = 3000


class Constant(KnownNumber):
    """An exact real number that stands for its `definition`, which may hold earlier constants.

    Constants nest hundreds deep, so nothing recurses through them: they are compared by a `fingerprint` of the
    definition, and are enclosed and pickled in the order of their `depth`.
    """

    is_number = is_real = is_finite = is_commutative = True
    definition: sympy.Expr
    index: int
    uses: set["Constant"]
    depth: int
    fingerprint: bytes
    balls: dict[int, flint.arb]  # by precision

    def __new__(cls, definition: sympy.Expr, index: int) -> "Constant":
        constant = super().__new__(cls)
        constant.definition, constant.index, constant.balls = definition, index, {}
        constant.uses = definition.atoms(Constant)
        constant.depth = 1 + max((inner.depth for inner in constant.uses), default=0)
        constant.fingerprint = _fingerprint(definition)
        return constant

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return _after, (self.innermost_first()[:-1], self.definition, self.index)

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.index, self.fingerprint

    def innermost_first(self, is_done: Callable[["Constant"], bool] = lambda _: False) -> list["Constant"]:
        """This constant and those within it, each after those it uses, but none that is done or within one."""
        found: dict[int, Constant] = {}
        waiting = [self]
        while waiting:
            constant = waiting.pop()
            if id(constant) not in found and not is_done(constant):
                found[id(constant)] = constant
                waiting += constant.uses
        return sorted(found.values(), key=lambda constant: constant.depth)

    def ball(self) -> flint.arb:
        bits = flint.ctx.prec
        for constant in self.innermost_first(lambda inner: bits in inner.balls):
            constant.balls[bits] = enclose(constant.definition)
        return self.balls[bits]

    def sort_key(self, order: object = None) -> Any:
        return sympy.Symbol(f"c{self.index:06}").sort_key()

    def _sympystr(self, printer: object) -> str:
        return f"c{self.index}"

    def _latex(self, printer: object) -> str:
        return f"c_{{{self.index}}}"


def _after(earlier: list[Constant], definition: sympy.Expr, index: int) -> Constant:
    """A constant read from a pickle, in which the `earlier` ones came first so that it is never deep."""
    return Constant(definition, index)


def _fingerprint(expression: sympy.Basic) -> bytes:
    if isinstance(expression, Constant):
        content = b"%d" % expression.index + expression.fingerprint
    elif expression.is_Rational:
        content = b"%x/%x" % (expression.p, expression.q)
    elif expression.args:
        content = b"".join(map(_fingerprint, expression.args))
    else:
        content = sympy.srepr(expression).encode()
    return hashlib.sha256(type(expression).__name__.encode() + b":" + content).digest()


class _HeldPi(KnownNumber):
    """π under another name, so that SymPy does not turn cos(2π/5) into radicals that no longer cancel."""

    is_number = is_positive = is_finite = is_commutative = True

    def ball(self) -> flint.arb:
        return flint.arb.pi()

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return sympy.pi._eval_evalf(prec)

    def _sympystr(self, printer: object) -> str:
        return "pi"

    def _latex(self, printer: object) -> str:
        return "\\pi"


HELD_PI = _HeldPi()


def released(expression: sympy.Expr) -> sympy.Expr:
    """The expression with SymPy's own π again."""
    return expression.xreplace({HELD_PI: sympy.pi})


def constants_in(*expressions: sympy.Basic) -> list[Constant]:
    """Every constant that the expressions use, directly or not, in the order of definition."""
    found: set[Constant] = set()
    for constant in set().union(*(expression.atoms(Constant) for expression in expressions)):
        found.update(constant.innermost_first(found.__contains__))
    return sorted(found, key=lambda constant: constant.index)


def spelled_out(expression: sympy.Expr) -> sympy.Expr:
    """The same value with each constant replaced by its definition, unless that would be too long to use."""
    result = expression
    while constants := result.atoms(Constant):
        result = result.xreplace({constant: constant.definition for constant in constants})
        if size(result) > _LONGEST_SPELLED_OUT:
            return expression
    return released(result)

"""Short names for long exact numbers, which keep a many-step completion from growing exponentially."""

from typing import Any

import sympy
from sympy.core.expr import AtomicExpr

_LONGEST_SPELLED_OUT = 3000


class Constant(AtomicExpr):
    """An exact real number that stands for its `definition`, which may hold earlier constants."""

    is_number = is_real = is_finite = is_commutative = True
    definition: sympy.Expr
    index: int

    def __new__(cls, definition: sympy.Expr, index: int) -> "Constant":
        constant = super().__new__(cls)
        constant.definition, constant.index = definition, index
        return constant

    def __getnewargs__(self) -> tuple[sympy.Expr, int]:
        return self.definition, self.index

    def _hashable_content(self) -> tuple[Any, ...]:
        return self.index, self.definition

    def sort_key(self, order: object = None) -> Any:
        return sympy.Symbol(f"c{self.index:06}").sort_key()

    def _eval_evalf(self, prec: int) -> sympy.Float:
        from workbench.formulas.evaluation import to_digits

        digits = prec * 3 // 10 + 3
        return sympy.Float(to_digits(self, digits), digits)

    def _sympystr(self, printer: object) -> str:
        return f"c{self.index}"

    def _latex(self, printer: object) -> str:
        return f"c_{{{self.index}}}"


class _HeldPi(AtomicExpr):
    """π under another name, so that SymPy does not turn cos(2π/5) into radicals that no longer cancel."""

    is_number = is_positive = is_finite = is_commutative = True

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return sympy.pi._eval_evalf(prec)

    def _sympystr(self, printer: object) -> str:
        return "pi"

    def _latex(self, printer: object) -> str:
        return "\\pi"


HELD_PI = _HeldPi()


def released(expression: sympy.Expr) -> sympy.Expr:
    return expression.xreplace({HELD_PI: sympy.pi})


def constants_in(*expressions: sympy.Basic) -> list[Constant]:
    """Every constant that the expressions use, directly or not, in the order of definition."""
    found: set[Constant] = set()
    waiting = list(expressions)
    while waiting:
        new = waiting.pop().atoms(Constant) - found
        found |= new
        waiting += [constant.definition for constant in new]
    return sorted(found, key=lambda constant: constant.index)


def renumbering(*expressions: sympy.Basic) -> dict[Constant, Constant]:
    """Replacements that number the constants in use from 1."""
    renamed: dict[Constant, Constant] = {}
    for index, constant in enumerate(constants_in(*expressions), start=1):
        renamed[constant] = Constant(constant.definition.xreplace(renamed), index)
    return renamed


def size(expression: sympy.Basic) -> int:
    return 1 + sum(size(argument) for argument in expression.args)


def spelled_out(expression: sympy.Expr) -> sympy.Expr:
    """The same value with each constant replaced by its definition, unless that would be too long to use."""
    result = expression
    while constants := result.atoms(Constant):
        result = result.xreplace({constant: constant.definition for constant in constants})
        if size(result) > _LONGEST_SPELLED_OUT:
            return expression
    return released(result)

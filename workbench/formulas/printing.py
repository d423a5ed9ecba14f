"""Formulas as text that reads well and can be typed back in."""

from typing import Any

import sympy
from sympy.printing.str import StrPrinter


class _Printer(StrPrinter):
    def _print_Abs(self, node: Any) -> str:
        return f"abs({self._print(node.args[0])})"

    def _print_LatticeOp(self, node: Any) -> str:
        return f"{type(node).__name__.lower()}({', '.join(sorted(map(self._print, node.args)))})"

    _print_Min = _print_Max = _print_LatticeOp

    def _print_Exp1(self, node: Any) -> str:
        return "exp(1)"

    def _print_Dummy(self, node: Any) -> str:
        return str(node.name)

    def _print_Heaviside(self, node: Any) -> str:
        return f"Heaviside({self.stringify(node.args, ', ')})"

    def _print_ComplexRootOf(self, node: Any) -> str:
        return f"root({node.index}, {', '.join(map(str, node.poly.all_coeffs()))})"


def readable(expression: sympy.Basic) -> str:
    """One line in the syntax that formulas are typed in.

    >>> x = sympy.Symbol("x")
    >>> readable(sympy.Max(x, 1) ** 2)
    'max(1, x)^2'
    """
    return str(_Printer().doprint(expression)).replace("**", "^")


def unordered(expression: sympy.Basic) -> str:
    """The same, sooner: the terms are left in SymPy's own order."""
    return str(_Printer({"order": "none"}).doprint(expression))

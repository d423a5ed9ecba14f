"""Formulas as text that reads well and can be typed back in."""

import re
import unicodedata
from typing import Any

import flint
import sympy
from sympy.printing.str import StrPrinter

from workbench.formulas.branches import substitute

# Python may refuse to print a whole number of more than 640 digits.
_PRINTABLE_BITS = 2000
_GREEK = re.compile("[Α-ΡΣ-Ωα-ω]")
_PROSE = str.maketrans(
    {
        **{special: "\\" + special for special in "&%$#_{}"},
        **{sign: f"${sign}$" for sign in "<>|"},
        **{"≤": "$\\le$", "≥": "$\\ge$", "≠": "$\\ne$", "⋆": "$^\\star$", "·": "$\\cdot$", "*": "$\\cdot$"},
        **{"…": "\\ldots{}", "^": "\\^{}", "~": "\\~{}", "\\": "\\textbackslash{}", "∞": "$\\infty$"},
    }
)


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
        return f"root({node.index}, {', '.join(_digits(int(c)) for c in node.poly.all_coeffs())})"


def _digits(whole: int) -> str:
    return str(flint.fmpz(whole))


def _printable(expression: sympy.Basic) -> sympy.Basic:
    """The expression with each very long whole number as a symbol whose name is its digits."""

    def shown(whole: int) -> sympy.Expr:
        if whole.bit_length() <= _PRINTABLE_BITS:
            return sympy.Integer(whole)
        return sympy.Symbol(_digits(abs(whole)), real=True) * (1 if whole > 0 else -1)

    numbers = expression.atoms(sympy.Rational) if isinstance(expression, sympy.Basic) else ()
    long = {x: shown(x.p) / shown(x.q) for x in numbers if max(abs(x.p), x.q).bit_length() > _PRINTABLE_BITS}
    return substitute(expression, long) if long else expression


def readable(expression: sympy.Basic) -> str:
    """One line in the syntax that formulas are typed in.

    >>> x = sympy.Symbol("x")
    >>> readable(sympy.Max(x, 1) ** 2)
    'max(1, x)^2'
    """
    return str(_Printer().doprint(_printable(expression))).replace("**", "^")


def latex(expression: sympy.Basic) -> str:
    """LaTeX in plain ASCII, so that any engine takes it."""
    return _GREEK.sub(lambda letter: _command(letter[0]) + " ", sympy.latex(_printable(expression)))


def prose_to_latex(sentence: str) -> str:
    """One of our own sentences for a LaTeX document: its special characters escaped, its symbols spelled."""
    return _GREEK.sub(lambda letter: f"${_command(letter[0])}$", sentence.translate(_PROSE)).replace("$$", "")


def _command(letter: str) -> str:
    *_, case, _, name = (
        unicodedata.name(letter).lower().replace("lamda", "lambda").replace("final ", "").split()
    )
    return str(sympy.latex(sympy.Symbol(name if case == "small" else name.capitalize())))

"""Formulas as quotients of polynomials in a few generators, which FLINT keeps in lowest terms."""

from collections.abc import Iterable
from functools import reduce
from math import prod
from typing import Any

import sympy
from flint import fmpq, fmpq_mpoly_ctx

from workbench.errors import InputError

MAX_TERMS = 20_000
MAX_DEGREE = 5_000
MAX_MULTIPLE_ANGLE = 400


class Quotient:
    """A polynomial over a polynomial, in lowest terms."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Any, bottom: Any) -> None:
        if max(len(top), len(bottom)) > 10 * MAX_TERMS:
            raise _too_large()
        common = top.gcd(bottom) * bottom.leading_coefficient()
        self.top, self.bottom = top / common, bottom / common
        if max(len(self.top), len(self.bottom)) > MAX_TERMS:
            raise _too_large()

    def __add__(self, other: "Quotient") -> "Quotient":
        common = self.bottom.gcd(other.bottom)
        mine, theirs = self.bottom / common, other.bottom / common
        return Quotient(_times(self.top, theirs) + _times(other.top, mine), _times(mine, other.bottom))

    def __neg__(self) -> "Quotient":
        return Quotient(-self.top, self.bottom)

    def __sub__(self, other: "Quotient") -> "Quotient":
        return self + -other

    def __mul__(self, other: "Quotient") -> "Quotient":
        return Quotient(_times(self.top, other.top), _times(self.bottom, other.bottom))

    def __truediv__(self, other: "Quotient") -> "Quotient":
        return Quotient(_times(self.top, other.bottom), _times(self.bottom, other.top))

    def __pow__(self, power: int) -> "Quotient":
        if abs(power) > MAX_DEGREE:
            raise _too_large()
        if power < 0:
            return Quotient(self.bottom, self.top) ** -power
        if power <= 1:
            return self if power else Quotient(self.bottom, self.bottom)
        half = self ** (power // 2)
        return half * half * self if power % 2 else half * half


def _times(left: Any, right: Any) -> Any:
    if len(left) * len(right) > 1000 * MAX_TERMS:
        raise _too_large()
    return left * right


def _too_large() -> InputError:
    return InputError(
        f"the exact result needs formulas of more than {MAX_TERMS} terms; use numbers or digits"
    )


class Field:
    """The quotients that some formulas generate.

    exp(1/2) and exp(1/3) become powers of exp(1/6), and likewise for roots, sines and cosines; whatever else
    is not a sum, product or whole power is a generator by itself. Equal quotients are equal formulas. The
    converse holds if the generators are `independent`.
    """

    def __init__(self, formulas: Iterable[sympy.Expr]) -> None:
        multiples: dict[tuple[str, sympy.Expr], set[sympy.Rational]] = {}
        for formula in set(formulas):
            for kind, argument, multiple in _atoms(formula):
                multiples.setdefault((kind, argument), set()).add(multiple)
        self._units: dict[tuple[str, sympy.Expr, sympy.Rational], sympy.Rational] = {}
        for (kind, argument), found in multiples.items():
            unit = reduce(sympy.gcd, map(abs, found))
            shared = max(map(abs, found)) / unit <= (MAX_MULTIPLE_ANGLE if kind == "angle" else MAX_DEGREE)
            self._units.update({(kind, argument, each): unit if shared else abs(each) for each in found})
        families = sorted({(kind, x, unit) for (kind, x, _), unit in self._units.items()}, key=str)
        self._values = [value for family in families for value in _generators(*family)]
        self._ring = fmpq_mpoly_ctx.get(("x", max(len(self._values), 1)), "lex")
        variables = iter(self._ring.gens())
        self._variables = {family: [next(variables) for _ in _generators(*family)] for family in families}
        self._relations = [v[0] ** 2 + v[1] ** 2 - 1 for v in self._variables.values() if len(v) == 2]
        others = [(kind, x) for kind, x, _ in families if not (kind == "itself" and x.is_Symbol)]
        self.independent = len(others) <= 1 and all(
            kind in ("exp", "angle") and (x == 1 or x.is_Symbol) for kind, x in others
        )
        self._known: dict[Any, Quotient] = {}

    def quotient(self, formula: Any) -> Quotient:
        """The quotient of a rational number, or of a formula made of those that the field was given."""
        if formula not in self._known:
            self._known[formula] = self._convert(sympy.Integer(formula) if type(formula) is int else formula)
        return self._known[formula]

    def reduced(self, quotient: Quotient) -> Quotient:
        """The same value, with each sin² replaced by 1 - cos²."""
        top, bottom = quotient.top, quotient.bottom
        for relation in self._relations:
            top, bottom = top % relation, bottom % relation
        return Quotient(top, bottom) if self._relations else quotient

    def formula(self, quotient: Quotient) -> sympy.Expr:
        quotient = self.reduced(quotient)
        return self._factored(quotient.top) / self._factored(quotient.bottom)

    def _factored(self, polynomial: Any) -> sympy.Expr:
        # Factors are shorter for symbols, but longer for numbers such as 1 - exp(6/5).
        symbols = all(value.is_Symbol for value in self._values)
        content, factors = polynomial.factor() if symbols else (fmpq(1), [(polynomial, 1)])
        return sympy.Mul(_rational(content), *(self._sum(factor) ** int(power) for factor, power in factors))

    def _sum(self, polynomial: Any) -> sympy.Expr:
        return sympy.Add(
            *(
                sympy.Mul(
                    _rational(c), *(x ** int(k) for x, k in zip(self._values, powers, strict=False) if k)
                )
                for powers, c in polynomial.terms()
            )
        )

    def _convert(self, formula: sympy.Expr) -> Quotient:
        one = self._ring.constant(1)
        if formula.is_Rational:
            return Quotient(one * fmpq(formula.p, formula.q), one)
        formula = _split(formula)
        if formula.is_Add:
            return reduce(Quotient.__add__, map(self.quotient, formula.args))
        if formula.is_Mul:
            return reduce(Quotient.__mul__, map(self.quotient, formula.args))
        if formula.is_Pow and formula.exp.is_Integer:
            return self.quotient(formula.base) ** int(formula.exp)
        return prod((self._atom(formula, *atom) for atom in _atoms(formula)), start=Quotient(one, one))

    def _atom(
        self, formula: sympy.Expr, kind: str, argument: sympy.Expr, multiple: sympy.Rational
    ) -> Quotient:
        unit, one = self._units[kind, argument, multiple], self._ring.constant(1)
        variables, times = self._variables[kind, argument, unit], int(multiple / unit)
        if kind != "angle":
            return Quotient(variables[0], one) ** times
        sine, cosine = variables
        before, now = (0 * one, sine) if isinstance(formula, sympy.sin) else (one, cosine)
        for _ in range(abs(times) - 1):
            before, now = now, 2 * cosine * now - before
        return Quotient(-now if times < 0 and isinstance(formula, sympy.sin) else now, one)


def _rational(number: fmpq) -> sympy.Rational:
    return sympy.Rational(int(number.p), int(number.q))


def _split(formula: sympy.Expr) -> sympy.Expr:
    if isinstance(formula, sympy.sinh | sympy.cosh):
        return formula.rewrite(sympy.exp, deep=False)
    if isinstance(formula, sympy.sin | sympy.cos) and formula.args[0].is_Add:
        a, b = formula.args[0].as_two_terms()
        if isinstance(formula, sympy.sin):
            return sympy.sin(a) * sympy.cos(b) + sympy.cos(a) * sympy.sin(b)
        return sympy.cos(a) * sympy.cos(b) - sympy.sin(a) * sympy.sin(b)
    return formula


def _atoms(formula: sympy.Expr) -> list[tuple[str, sympy.Expr, sympy.Rational]]:
    """The indivisible parts of a formula, each as its kind, its argument and a rational multiple."""
    formula = _split(formula)
    if formula.is_Rational:
        return []
    if formula.is_Add or formula.is_Mul or (formula.is_Pow and formula.exp.is_Integer):
        return [atom for part in formula.args for atom in _atoms(part)]
    if isinstance(formula, sympy.exp) or formula is sympy.E:
        terms = sympy.Add.make_args(formula.as_base_exp()[1])
        return [("exp", *term.as_coeff_Mul(rational=True)[::-1]) for term in terms]
    if isinstance(formula, sympy.sin | sympy.cos):
        return [("angle", *formula.args[0].as_coeff_Mul(rational=True)[::-1])]
    if formula.is_Pow and formula.exp.is_Rational:
        return [("root", formula.base, formula.exp)]
    return [("itself", formula, sympy.S.One)]


def _generators(kind: str, argument: sympy.Expr, unit: sympy.Rational) -> list[sympy.Expr]:
    if kind == "angle":
        return [sympy.sin(unit * argument), sympy.cos(unit * argument)]
    return [sympy.exp(unit * argument) if kind == "exp" else argument**unit]

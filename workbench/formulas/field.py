"""Formulas as quotients of polynomials, on which FLINT cancels, factors and solves quickly.

The variables of the polynomials are symbols, exponentials, radicals and opaque function calls. Sines and
cosines become complex exponentials. Only true relations are used, so every step preserves the value.
"""

import functools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import flint
import sympy

from workbench.formulas.quotients import Quotient

_WAVES = (sympy.sin, sympy.cos, sympy.tan, sympy.sinh, sympy.cosh, sympy.tanh)


@dataclass(frozen=True)
class _Power:
    """A power of one variable of the polynomials.

    It is base ** exponent if `kind` is root or opaque, and exp(base * exponent) if it is exp or turn (base iπ).
    """

    kind: str
    base: sympy.Expr
    exponent: sympy.Rational = sympy.S.One


@functools.lru_cache(maxsize=50_000)
def _parts(node: sympy.Expr) -> Any:
    """What a node that is no sum, product or whole power is made of: an expression, or a list of factors."""
    if isinstance(node, _WAVES):
        return as_exponentials(node)
    if node is sympy.I:
        return [_Power("root", sympy.S.NegativeOne, sympy.S.Half)]
    if node is sympy.E or isinstance(node, sympy.exp):
        terms = sympy.Add.make_args(sympy.expand(node.as_base_exp()[1], power_exp=False))
        return [_exponential(*term.as_coeff_Mul(rational=True)) for term in terms if term != 0]
    if node.is_Pow and node.exp.is_Rational and node.base.is_Rational and node.base > 0:
        primes = sympy.factorrat(node.base, limit=1000)
        return [_Power("root", sympy.Integer(prime), count * node.exp) for prime, count in primes.items()]
    if node.is_Pow and node.exp.is_Rational:
        return [_Power("root", node.base, node.exp)]
    if node.is_Pow and node.base.is_Rational and node.base > 0:
        return sympy.exp(node.exp * sympy.log(node.base), evaluate=False)
    return [_Power("opaque", node)]


def _exponential(multiple: sympy.Rational, base: sympy.Expr) -> _Power:
    return _Power("turn" if base == sympy.I * sympy.pi else "exp", base, multiple)


def as_exponentials(wave: sympy.Expr) -> sympy.Expr:
    """A circular or hyperbolic function by Euler's formulas."""
    circular = isinstance(wave, _WAVES[:3])
    unit = sympy.I if circular else sympy.S.One
    up, down = (sympy.exp(sense * unit * wave.args[0], evaluate=False) for sense in (1, -1))
    odd, even = (up - down) / (2 * unit), (up + down) / 2
    return (odd, even, odd / even)[_WAVES.index(type(wave)) % 3]


def _is_arithmetic(node: sympy.Expr) -> bool:
    return bool(node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer))


class Field:
    """The quotients of polynomials in all that the given formulas contain."""

    def __init__(self, formulas: Iterable[sympy.Expr]) -> None:
        self._steps: dict[tuple[str, sympy.Expr], int] = {}
        self._seen: set[sympy.Expr] = set()
        for formula in formulas:
            self._collect(formula)
        # Outer radicals come first, so that division by each relation lowers the power of its own variable.
        self._keys = sorted(self._steps, key=lambda key: key[0] in ("root", "turn"))[::-1]
        self._ring = flint.fmpq_mpoly_ctx.get(("x", max(len(self._keys), 1)), "lex")
        self._variables = dict(zip(self._keys, self._ring.gens(), strict=False))
        self._one = self._ring.constant(1)
        self._converted: dict[sympy.Expr, Quotient] = {}
        self._relations = [relation for key in self._keys if (relation := self._relation(key)) is not None]

    def _collect(self, node: sympy.Expr) -> None:
        """Note each base in the node, and into how many steps its exponents divide 1: its variable is one step."""
        if node.is_Rational or node in self._seen:
            return
        self._seen.add(node)
        parts = None if _is_arithmetic(node) else _parts(node)
        if isinstance(parts, list):
            for part in parts:
                if part.kind == "root":
                    self._collect(part.base)
                key = (part.kind, part.base)
                self._steps[key] = math.lcm(self._steps.get(key, 1), part.exponent.q)
        else:
            for argument in node.args if parts is None else [parts]:
                self._collect(argument)

    def _relation(self, key: tuple[str, sympy.Expr]) -> Any:
        """A polynomial that vanishes at the variable, if it is a radical, a root of unity or a polynomial's root."""
        (kind, base), variable, steps = key, self._variables[key], self._steps[key]
        if kind == "root" and (radicand := self.convert(base)).bottom.is_constant():
            return variable**steps - radicand.top / radicand.bottom
        if kind == "turn" and steps < 1000:
            return sum(c * variable**n for n, c in enumerate(flint.fmpz_poly.cyclotomic(2 * steps).coeffs()))
        if isinstance(base, sympy.CRootOf):
            return sum(int(c) * variable**n for n, c in enumerate(reversed(base.poly.all_coeffs())))
        return None

    def convert(self, node: sympy.Expr) -> Quotient:
        """The quotient for a formula that is made of parts of those the field was built from."""
        if node not in self._converted:
            self._converted[node] = self._convert(node)
        return self._converted[node]

    def _convert(self, node: sympy.Expr) -> Quotient:
        if node.is_Rational:
            return Quotient(self._ring.constant(flint.fmpq(node.p, node.q)), self._one)
        if node.is_Add or node.is_Mul:
            return functools.reduce(
                Quotient.__add__ if node.is_Add else Quotient.__mul__, map(self.convert, node.args)
            )
        if _is_arithmetic(node):
            return self.convert(node.base) ** int(node.exp)
        parts = _parts(node)
        if not isinstance(parts, list):
            return self.convert(parts)
        result = Quotient(self._one, self._one)
        for part in parts:
            key = (part.kind, part.base)
            result *= Quotient(self._variables[key], self._one) ** int(part.exponent * self._steps[key])
        return result

    def _reduced(self, polynomial: Any) -> Any:
        for relation in self._relations:
            polynomial %= relation
        return polynomial

    def is_zero(self, value: Quotient) -> bool:
        """Whether the numerator vanishes by the known relations."""
        return bool(self._reduced(value.top).is_zero())

    def formula(self, value: Quotient) -> sympy.Expr:
        """A short real formula for a quotient whose value is real."""
        value = value.cancelled()
        reduced = Quotient(self._reduced(value.top), self._reduced(value.bottom))
        if reduced.bottom.is_zero():
            raise ZeroDivisionError
        if reduced.top.is_zero():
            return sympy.S.Zero
        # Reducing by a cyclotomic polynomial of high degree can turn a few terms into hundreds.
        if len(reduced.top) + len(reduced.bottom) <= 2 * (len(value.top) + len(value.bottom)):
            value = reduced
        value = self._without_surds_below(value.cancelled())
        if any(base.has(sympy.I) or base == -1 for _, base in self._keys):
            return self._real_quotient(value)
        return _undistributed(
            [*self._factors(value.top), *(1 / factor for factor in self._factors(value.bottom))]
        )

    def _without_surds_below(self, value: Quotient) -> Quotient:
        """Multiply through by conjugates wherever that makes the quotient shorter."""
        for (kind, base), variable in self._variables.items():
            if (
                kind == "root"
                and base.is_Rational
                and self._steps[kind, base] == 2
                and len(value.bottom) < 40
            ):
                conjugate = value.bottom.compose(*(-x if x == variable else x for x in self._ring.gens()))
                if conjugate != value.bottom and len(value.top) < 400:
                    top, bottom = (
                        self._reduced(value.top * conjugate),
                        self._reduced(value.bottom * conjugate),
                    )
                    other = Quotient(top, bottom).cancelled()
                    shorter = len(other.top) + len(other.bottom) <= len(value.top) + len(value.bottom)
                    surd_is_conjugable = all(
                        k == "root" and b.is_Rational for k, b in self._keys if k in ("root", "turn")
                    )
                    value = other if shorter and surd_is_conjugable and not bottom.is_zero() else value
        return value

    def _real_quotient(self, value: Quotient) -> sympy.Expr:
        """A real quotient of complex exponentials, in sines and cosines."""
        # top = x * bottom with x real, so the real (or the imaginary) parts have the same quotient.
        columns = zip(*value.bottom.monoms(), strict=True)
        centre = [
            int(min(powers) + max(powers)) // 2 if kind == "exp" and base.has(sympy.I) else 0
            for (kind, base), powers in zip(self._keys, columns, strict=True)
        ]
        tops, bottoms = (
            self._real_and_imaginary(polynomial, centre) for polynomial in (value.top, value.bottom)
        )
        if bottoms[0] != 0 and bottoms[1] != 0:
            # Either part alone might vanish where the denominator does not.
            return (tops[0] * bottoms[0] + tops[1] * bottoms[1]) / (bottoms[0] ** 2 + bottoms[1] ** 2)
        part = 0 if bottoms[0] != 0 else 1
        return sympy.factor_terms(tops[part]) / sympy.factor_terms(bottoms[part])

    def _real_and_imaginary(self, polynomial: Any, centre: Sequence[Any]) -> tuple[sympy.Expr, sympy.Expr]:
        """The two parts of the polynomial, once divided by the monomial with the exponents `centre`."""
        real, imaginary = [], []
        for monomial, coefficient in polynomial.terms():
            powers = [int(power) - middle for power, middle in zip(monomial, centre, strict=True)]
            modulus, angle = self._monomial(powers)
            modulus *= _rational(coefficient)
            real.append(modulus * sympy.cos(angle))
            imaginary.append(modulus * sympy.sin(angle))
        return sympy.Add(*real), sympy.Add(*imaginary)

    def _monomial(self, powers: Sequence[Any]) -> tuple[sympy.Expr, sympy.Expr]:
        """A real factor r and an angle a such that the monomial is r exp(i a)."""
        factors, exponents, angles = [], [], []
        for (kind, base), power in zip(self._keys, powers, strict=False):
            if not power:
                continue
            exponent = sympy.Rational(int(power), self._steps[kind, base])
            if kind in ("exp", "turn") and base.has(sympy.I):
                angles.append(base / sympy.I * exponent)
            elif kind == "exp":
                exponents.append(base * exponent)
            elif base == -1:
                angles.append(sympy.pi * exponent)
            else:
                factors.append(base**exponent)
        return sympy.Mul(*factors, sympy.exp(sympy.Add(*exponents))), sympy.Add(*angles)

    def _sum(self, polynomial: Any) -> sympy.Expr:
        return sympy.Add(*(_rational(c) * self._monomial(powers)[0] for powers, c in polynomial.terms()))

    def _factors(self, polynomial: Any) -> list[sympy.Expr]:
        """Formulas whose product is the polynomial; a very large one is not factored."""
        content = polynomial.term_content()
        rest = polynomial / content
        if len(rest) > 300 or max(rest.degrees()) > 200:
            return [self._sum(content), self._sum(rest)]
        constant, factors = rest.factor()
        # exp(2) - 1 is also a product of cyclotomic polynomials in exp(1/5), which helps nobody.
        exponential = [key[0] == "exp" for key in self._keys]
        kept, merged = [], self._one
        for factor, count in factors:
            if all(
                is_exp or degree <= 0 for is_exp, degree in zip(exponential, factor.degrees(), strict=False)
            ):
                merged *= factor**count
            else:
                kept.append(self._sum(factor) ** int(count))
        return [_rational(constant), self._sum(content), self._sum(merged), *kept]


def _rational(number: flint.fmpq) -> sympy.Rational:
    return sympy.Rational(int(number.p), int(number.q))


def _undistributed(factors: list[sympy.Expr]) -> sympy.Expr:
    """The product, with a few exponentials joined into one."""
    product = sympy.Mul(*factors)
    return sympy.powsimp(product, combine="exp") if len(product.atoms(sympy.exp)) in range(2, 12) else product

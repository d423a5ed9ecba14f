"""Exact calculus on exponential polynomials: sums of c xⁿ exp(λx), with complex c and λ.

The checker's terms are real, so a complex constant is a pair of them.
"""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from workbench.checker.algebra.terms import (
    ONE,
    ZERO,
    Rejected,
    Term,
    add,
    derivative,
    node,
    number,
    substitute,
)
from workbench.checker.algebra.zeros import is_zero


@dataclass(frozen=True)
class Complex:
    real: Term
    imaginary: Term = ZERO

    def __add__(self, other: "Complex") -> "Complex":
        return Complex(self.real + other.real, self.imaginary + other.imaginary)

    def __sub__(self, other: "Complex") -> "Complex":
        return self + other * -1

    def __mul__(self, other: "Complex | Term | int") -> "Complex":
        if not isinstance(other, Complex):
            return Complex(self.real * other, self.imaginary * other)
        return Complex(
            self.real * other.real - self.imaginary * other.imaginary,
            self.real * other.imaginary + self.imaginary * other.real,
        )

    def reciprocal(self) -> "Complex":
        """Of a number that the caller has proved not to be 0."""
        if self.imaginary is ZERO:
            return Complex(self.real**-1)
        return self.conjugate() * (self.real**2 + self.imaginary**2) ** -1

    def conjugate(self) -> "Complex":
        return Complex(self.real, -self.imaginary)

    def exp(self) -> "Complex":
        modulus = ONE if self.real is ZERO else node("exp", self.real)
        if self.imaginary is ZERO:
            return Complex(modulus)
        return Complex(node("cos", self.imaginary), node("sin", self.imaginary)) * modulus

    def map(self, function: Callable[[Term], Term]) -> "Complex":
        return Complex(function(self.real), function(self.imaginary))


NOUGHT, UNIT = Complex(ZERO), Complex(ONE)
# The coefficient of xⁿ exp(λx), by λ and n.
Coefficients = dict[tuple[Complex, int], Complex]
Monomial = tuple[Complex, int, Complex]


def total(numbers: Iterable[Complex]) -> Complex:
    listed = list(numbers)
    return Complex(add(*(z.real for z in listed)), add(*(z.imaginary for z in listed)))


@functools.lru_cache(maxsize=10_000)
def _are_equal(first: Complex, second: Complex) -> bool:
    return is_zero(first.real - second.real) and is_zero(first.imaginary - second.imaginary)


class Exponentials:
    """A function of x, from its monomials (λ, n, c). Rates that are proved equal are written alike."""

    def __init__(self, monomials: Iterable[Monomial]) -> None:
        gathered: dict[Complex, dict[int, list[Complex]]] = {}
        for rate, power, coefficient in monomials:
            if rate not in gathered:
                rate = next((known for known in gathered if _are_equal(known, rate)), rate)
            gathered.setdefault(rate, {}).setdefault(power, []).append(coefficient)
        sums = (
            (rate, n, total(parts)) for rate, by_power in gathered.items() for n, parts in by_power.items()
        )
        self.monomials = [monomial for monomial in sums if monomial[2] != NOUGHT]

    @classmethod
    def of(cls, term: Term, x: Term) -> "Exponentials":
        """Of a formula without branches. Rejected if it is of another kind."""
        if x.value not in term.symbols:
            return cls([(NOUGHT, 0, Complex(term))])
        if term is x:
            return cls([(NOUGHT, 1, UNIT)])
        if term.op == "add":
            return cls(monomial for part in term.args for monomial in cls.of(part, x).monomials)
        if term.op == "mul":
            return functools.reduce(cls.__mul__, (cls.of(part, x) for part in term.args))
        if term.op == "pow" and (term.args[1].whole or 0) > 0:
            return functools.reduce(cls.__mul__, [cls.of(term.args[0], x)] * int(term.args[1].value))
        if term.op == "pow" and term.args[0].op == "exp":
            return cls.of(node("exp", term.args[0].args[0] * term.args[1]), x)
        if term.op == "pow" and term.args[0].op == "number" and term.args[0].value > 0:
            return cls.of(node("exp", node("log", term.args[0]) * term.args[1]), x)
        if term.op in ("exp", "cos", "sin") and x.value not in (slope := derivative(term.args[0], x)).symbols:
            start = substitute(term.args[0], (x, ZERO))
            if term.op == "exp":
                return cls([(Complex(slope), 0, Complex(start).exp())])
            half = Complex(ONE / 2) if term.op == "cos" else Complex(ZERO, -ONE / 2)
            rate, coefficient = Complex(ZERO, slope), Complex(ZERO, start).exp() * half
            return cls([(rate, 0, coefficient), (rate.conjugate(), 0, coefficient.conjugate())])
        raise Rejected("the delay equation is solved only for sums of polynomials times exponentials")

    def __add__(self, other: "Exponentials") -> "Exponentials":
        return Exponentials([*self.monomials, *other.monomials])

    def __mul__(self, other: "Exponentials") -> "Exponentials":
        return Exponentials(
            (rate + own, n + m, c * d) for rate, n, c in self.monomials for own, m, d in other.monomials
        )

    def scaled(self, factor: Complex | Term | int) -> "Exponentials":
        return Exponentials((rate, n, c * factor) for rate, n, c in self.monomials)

    def map(self, shorter: Callable[[Term], Term]) -> "Exponentials":
        """With each coefficient written in another way."""
        return Exponentials((rate, n, c.map(shorter)) for rate, n, c in self.monomials)

    def derivative(self, order: int = 1) -> "Exponentials":
        if not order:
            return self
        of_powers = [(rate, n - 1, c * n) for rate, n, c in self.monomials if n]
        of_exponentials = [(rate, n, c * rate) for rate, n, c in self.monomials]
        return Exponentials(of_powers + of_exponentials).derivative(order - 1)

    def shifted(self, shift: Term) -> "Exponentials":
        """x ↦ f(x + shift)."""
        return Exponentials(
            (rate, k, c * (rate * shift).exp() * (shift ** (n - k) * math.comb(n, k)))
            for rate, n, c in self.monomials
            for k in range(n + 1)
        )

    def reflected(self) -> "Exponentials":
        """x ↦ f(-x)."""
        return Exponentials((rate * -1, n, c * (-1) ** n) for rate, n, c in self.monomials)

    def at_zero(self) -> Complex:
        return total(c for _, n, c in self.monomials if not n)

    def convolved(self, pole: Complex, inverse: Callable[[Complex], Complex]) -> "Exponentials":
        """The solution y of y' = pole·y + f with y(0) = 0. `inverse` gives 1/z, having proved that z is not 0."""
        found: list[Monomial] = []
        for rate, n, c in self.monomials:
            if _are_equal(rate, pole):
                found.append((rate, n + 1, c * (ONE / (n + 1))))
                continue
            # Integration by parts lowers the power one step at a time.
            reciprocal = inverse(rate - pole)
            for k in range(n, -1, -1):
                c = c * reciprocal * (1 if k == n else -k - 1)
                found.append((rate, k, c))
            found.append((pole, 0, c * -1))
        return Exponentials(found)

    def real_formula(self, x: Term, shorter: Callable[[Term], Term]) -> Term:
        """The real part. The terms of two conjugate rates are joined."""
        joined: Coefficients = {}
        for rate, n, c in self.monomials:
            mirror = next((own for own, _ in joined if _are_equal(own, rate.conjugate())), None)
            if mirror is not None and rate.imaginary is not ZERO:
                rate, c = mirror, c.conjugate()
            joined[rate, n] = joined.get((rate, n), NOUGHT) + c
        return add(
            *((c.map(shorter) * (rate * x).exp()).real * x ** number(n) for (rate, n), c in joined.items())
        )

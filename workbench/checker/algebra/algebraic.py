"""Whether a sum of products of radicals, roots of polynomials and roots of unity is exactly zero.

With whole coefficients such a sum is an algebraic integer. If it is not 0, the product of its conjugates is a
non-zero whole number; so, with at most D conjugates of modulus at most B, its modulus is at least B^(1 - D).
"""

import math
from typing import Any

import flint
from gmpy2 import mpq

from workbench.arithmetic.precision import working_precision
from workbench.checker.algebra.terms import PI, Term, cached, require

IMAGINARY: tuple[str, Any] = ("base", frozenset([(frozenset(), mpq(-1))]))
TURN = ("exp", frozenset([(IMAGINARY, mpq(1, 2)), (PI, mpq(1))]))
_MOST_BITS = 2_000_000


@cached
def is_algebraic(atom: Any, exponent: Any) -> bool:
    """Whether the power is plainly an algebraic integer. The sum inside a base has whole coefficients."""
    if isinstance(atom, Term):
        return atom.op == "root" and exponent > 0 and exponent.denominator == 1
    inside = atom[0] == "base" and all(
        is_algebraic(*factor) for monomial, _ in atom[1] for factor in monomial
    )
    return bool(exponent > 0 and (atom == TURN or inside))


def real_root(root: Term) -> flint.arb:
    index, coefficients = root.value
    roots: Any = flint.fmpz_poly(list(coefficients)).complex_roots()
    real = [x.real for x, _ in roots if x.imag.is_zero()]
    require(index < len(real), "a polynomial has too few real roots")
    return sorted(real)[index]


def vanishes(total: dict[Any, Any]) -> bool:
    scale = math.lcm(*(multiple.denominator for multiple in total.values()))
    terms = [(monomial, multiple * scale) for monomial, multiple in total.items()]
    degrees: dict[Any, int] = {}
    with working_precision(128):
        height = math.ceil(float(_conjugate_bound(terms, degrees).log().upper()) / math.log(2)) + 1
        bits = math.prod(degrees.values()) * height
        if bits > _MOST_BITS or abs(_value(terms)) > 0:
            return False
    with working_precision(bits + height + 256):
        return bool(abs(_value(terms)) < flint.arb(2) ** -bits)


def _rational(value: Any) -> flint.arb:
    return flint.arb(flint.fmpq(int(value.numerator), int(value.denominator)))


def _value(terms: Any) -> Any:
    factors = {
        factor: _factor(*factor) for factor in {factor for monomial, _ in terms for factor in monomial}
    }
    products = (
        math.prod(map(factors.__getitem__, monomial), start=_rational(multiple))
        for monomial, multiple in terms
    )
    return sum(products, flint.acb(0))


def _factor(atom: Any, exponent: Any) -> Any:
    if isinstance(atom, Term):
        return real_root(atom) ** int(exponent)
    if atom in (TURN, IMAGINARY):
        return flint.acb(_rational(exponent)).exp_pi_i()
    return _value(atom[1]).real.root(int(exponent.denominator)) ** int(exponent.numerator)


def _conjugate_bound(terms: Any, degrees: dict[Any, int]) -> flint.arb:
    """An upper bound, at least 1, on the modulus of every conjugate; `degrees` gathers each atom's degree."""
    total = flint.arb(1)
    for monomial, multiple in terms:
        product = abs(_rational(multiple))
        for atom, exponent in monomial:
            if isinstance(atom, Term):
                degree, bound = len(atom.value[1]) - 1, flint.arb(1 + max(map(abs, atom.value[1])))
            else:
                degree = int(exponent.denominator)
                bound = flint.arb(1) if atom in (TURN, IMAGINARY) else _conjugate_bound(atom[1], degrees)
            degrees[atom] = math.lcm(degrees.get(atom, 1), degree)
            product *= bound ** _rational(exponent)
        total += product
    return total

"""The roots of a real polynomial, written without complex numbers."""

from collections import Counter
from typing import NamedTuple

import sympy

from workbench.continuum.obstacles import Obstructed
from workbench.continuum.piecewise.cells import Sample
from workbench.formulas.algebra import factored, tidy


class Root(NamedTuple):
    """real + i imaginary, standing also for its conjugate."""

    real: sympy.Expr
    imaginary: sympy.Expr = sympy.S.Zero


def roots(polynomial: sympy.Expr, x: sympy.Symbol, sample: Sample) -> Counter[Root]:
    """With multiplicities. The signs under square roots are those at the sample."""
    found: Counter[Root] = Counter()
    for factor in sympy.Mul.make_args(factored(polynomial)):
        base, count = factor.as_base_exp()
        if base.has(x):
            found.update(dict.fromkeys(_irreducible(_monic(base, x), sample), int(count)))
    return found


def _monic(polynomial: sympy.Expr, x: sympy.Symbol) -> list[sympy.Expr]:
    """The coefficients divided by the leading one, from the highest power down."""
    coefficients = sympy.Poly(polynomial, x).all_coeffs()
    return [tidy(c / coefficients[0]) for c in coefficients]


def _irreducible(coefficients: list[sympy.Expr], sample: Sample) -> list[Root]:
    """Of a polynomial that is linear, is even about its centre, or has rational coefficients and real roots."""
    degree, x = len(coefficients) - 1, sympy.Dummy("x", real=True)
    centre = -coefficients[1] / degree
    if degree == 1:
        return [Root(centre)]
    centred = _monic(sympy.Add(*(c * (x + centre) ** (degree - k) for k, c in enumerate(coefficients))), x)
    if degree % 2 == 0 and all(c == 0 for c in centred[1::2]):
        halves = [
            half for square in _irreducible(centred[::2], sample) for half in _square_roots(square, sample)
        ]
        return [Root(tidy(centre + half.real), half.imaginary) for half in halves]
    if all(c.is_Rational for c in coefficients):
        scale = sympy.ilcm(*(c.q for c in coefficients))
        real = sympy.Poly([c * scale**k for k, c in enumerate(coefficients)], x).real_roots(radicals=False)
        if len(real) == degree:
            return [Root(root / scale) for root in real]
    raise Obstructed(f"the density needs the roots of a polynomial of degree {degree}")


def _square_roots(square: Root, sample: Sample) -> list[Root]:
    """The square roots of a complex number, up to conjugation."""
    if square.imaginary == 0 and sample(square.real) < 0:
        return [Root(sympy.S.Zero, _root(-square.real, sample))]
    modulus = _root(square.real**2 + square.imaginary**2, sample) if square.imaginary != 0 else square.real
    real, imaginary = (_root((modulus + sense * square.real) / 2, sample) for sense in (1, -1))
    return [Root(real, imaginary), Root(-real, imaginary)]


def _root(square: sympy.Expr, sample: Sample) -> sympy.Expr:
    """The square root, with no square and no denominator left under the radical."""
    powers = [x.as_base_exp() for x in sympy.Mul.make_args(factored(square))]
    powers = [(base, e) if e.is_Integer else (base**e, sympy.S.One) for base, e in powers]
    outside = sympy.Mul(*(base ** (e // 2) for base, e in powers))
    root = outside * sympy.sqrt(sympy.Mul(*(base ** (e % 2) for base, e in powers)))
    return -root if sample(root) < 0 else root

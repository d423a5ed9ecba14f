"""An even, continuous, integrable φ gives a covariance φ(f(s) - f(t)) if its Fourier transform is not negative.

This is Bochner's theorem. Here φ is a sum of terms c hⁿ exp(-a h) cos(b h) and c hⁿ exp(-a h²) cos(b h), or the
same with sines, whose transforms are elementary. Every rational spectrum is of this kind.
"""

import itertools
import math

from workbench.checker.algebra.scope import whole
from workbench.checker.algebra.signs import NOT_NEGATIVE, POSITIVE, Region, Segment, is_regular, signs
from workbench.checker.algebra.terms import (
    HALF,
    PI,
    ZERO,
    Term,
    add,
    derivative,
    node,
    require,
    substitute,
    symbol,
)
from workbench.checker.rules.covariance.identities import are_same
from workbench.checker.rules.covariance.square import Square, Step

MAX_DEGREE = 24
FREQUENCY = symbol("_w")


def bochner(step: Step, square: Square) -> Term:
    """The `density` is the transform in a spelling that shows its sign, between the `frequencies` and past them."""
    density = square.scope.formula(step["density"], FREQUENCY.value)
    everywhere = (*square.scope.region, (FREQUENCY, Segment(ZERO, None, has_low=True)))
    require(is_regular(density, everywhere), "the spectral density is not proved continuous")
    require(are_same(density, spectral_density(step, square), everywhere), "the spectral density is wrong")
    ends = [ZERO, *map(square.constant, step["frequencies"])]
    for low, high in itertools.pairwise(ends):
        square.require_constant(high - low, POSITIVE)
    for low, high in itertools.zip_longest(ends, ends[1:]):
        band = (*square.scope.region, (FREQUENCY, Segment(low, high)))
        require(_signs_by_factor(density, band) <= NOT_NEGATIVE, "the spectral density may be negative")
    at_s, at_t = square.function(step["clock"])
    return add(*(_Wave(term, square).at(at_t - at_s) for term in step["terms"]))


def _signs_by_factor(term: Term, band: Region) -> set[int]:
    """A polynomial's sign on a half-line may show only through as many derivatives as its degree."""
    if term.op == "mul":
        return {
            math.prod(choice) for choice in itertools.product(*(_signs_by_factor(x, band) for x in term.args))
        }
    if term.op == "pow" and term.args[1].whole is not None and term.args[1].value % 2:
        return _signs_by_factor(term.args[0], band)
    return set(signs(term, band, _degree(term) + 3))


def _degree(term: Term) -> int:
    """In the frequency, leaving out what is no polynomial."""
    if term.op in ("add", "mul"):
        degrees = [_degree(argument) for argument in term.args]
        return max(degrees) if term.op == "add" else sum(degrees)
    if term.op == "pow":
        return _degree(term.args[0]) * max(term.args[1].whole or 0, 0)
    return int(term is FREQUENCY)


def spectral_density(step: Step, square: Square) -> Term:
    """The integral of φ(h) cos(ωh) over h > 0."""
    return add(*(_Wave(term, square).transform() for term in step["terms"]))


class _Wave:
    """One term c hⁿ exp(-a hᵖ) cos(b h), or with a sine, where p is 1 or 2."""

    def __init__(self, term: Step, square: Square) -> None:
        self.weight, self.frequency = square.constant(term["weight"]), square.constant(term["frequency"])
        self.rate = square.constant(term["rate"], POSITIVE)
        self.degree = whole(term["degree"], range(MAX_DEGREE + 1))
        self.is_gaussian = whole(term["decay"], range(1, 3)) == 2
        self.is_sine = {"cos": False, "sin": True}[term["wave"]]
        require(not self.is_gaussian or self.degree % 2 == self.is_sine, "a Gaussian term must be even")

    def at(self, difference: Term) -> Term:
        h = difference if self.is_gaussian else abs(difference)
        decay = node("exp", -self.rate * (h**2 if self.is_gaussian else h))
        return (
            self.weight * h**self.degree * decay * node("sin" if self.is_sine else "cos", self.frequency * h)
        )

    def transform(self) -> Term:
        """By 2 cos(bh) cos(ωh) = cos((b + ω)h) + cos((b - ω)h), and the same with sines."""
        unshifted = self._gaussian_integral() if self.is_gaussian else self._exponential_integral()
        shifted = (
            substitute(unshifted, (FREQUENCY, self.frequency + FREQUENCY * sense)) for sense in (1, -1)
        )
        return self.weight * add(*shifted) / 2

    def _exponential_integral(self) -> Term:
        """The real or imaginary part of ∫ hⁿ exp(-ah + iωh) dh = n! (a + iω)ⁿ⁺¹/(a² + ω²)ⁿ⁺¹."""
        a, count = self.rate, self.degree + 1
        powers = range(self.is_sine, count + 1, 2)
        part = add(
            *(a ** (count - k) * FREQUENCY**k * math.comb(count, k) * (-1) ** (k // 2) for k in powers)
        )
        return part * math.factorial(self.degree) / (a**2 + FREQUENCY**2) ** count

    def _gaussian_integral(self) -> Term:
        """∫ exp(-ah²) cos(ωh) dh = √(π/a) exp(-ω²/4a)/2, differentiated n times in ω."""
        plain = PI**HALF * self.rate**-HALF * node("exp", -(FREQUENCY**2) / (self.rate * 4)) / 2
        return derivative(plain, FREQUENCY, self.degree) * (-1) ** ((self.degree + 1) // 2)

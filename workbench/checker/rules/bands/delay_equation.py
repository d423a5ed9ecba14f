"""The canonical completion of a stationary kernel from a band, by its delay equation (after Krein 1940).

Theorem. Let f(|s - t|) be a covariance on [0, δ] whose process has exactly m - 1 derivatives. Let the functional
A X = Σ a_j X^(j)(δ) + Σ b_j X^(j)(0) + ∫ ρ(v) X(v) dv, with j < m, give A f(|· - t|) = f^(m)(δ - t) for t in (0, δ).
Then K⋆(s, t) = F(|s - t|), where F continues f past δ with m - 1 continuous derivatives, and F^(m)(δ + x) = A F(x + ·).

Proof. Continue the process by dX^(m-1)(s) = A X(s - δ + ·) ds + σ dB(s), with σ² = 2 (-1)^m f^(2m-1)(0) and a new
Brownian motion B. Within the band its covariance obeys linear equations with one solution, and f is one. The future
depends on the last window alone, so the band is a graph. The covariance with X(0) gives the equation for F.

Solution, for f and ρ sums of polynomials times exponentials. Write F(h) = f(h) + Σ G_k(h - kδ), with G_k = 0 before 0.
Let r(u) = ρ(δ - u), let q be the monic polynomial with q(d/du) r = 0, and write ^ for Laplace's transform. With
P = q·(z^m - Σ a_j z^j - r^) and Q = q·(Σ b_j z^j - r(δ + ·)^), which are polynomials, the equation says that
G_1^ = (q/P) e^ for the defect e(x) = A f(x + ·) - f^(m)(δ + x), and that G_(k+1)^ = (Q/P) G_k^.

Lemma. Let λ be a rate of f, but not of r or of f(-·). Then P vanishes at λ as often as f's least annihilator does.
For in the identity that defines A, written in y = δ - t, the terms of rate λ say that (P/q)(d/dy) annihilates f's.
"""

import functools
import itertools
import math
from typing import Any

from workbench.checker.algebra.pieces import S, T, at, branch, compare, require_equal
from workbench.checker.algebra.scope import Scope
from workbench.checker.algebra.signs import Segment, is_regular, point, signs
from workbench.checker.algebra.terms import ONE, ZERO, Term, add, derivative, node, require, substitute
from workbench.checker.algebra.zeros import is_zero
from workbench.checker.rules import representer
from workbench.checker.rules.bands.characteristic import Characteristic
from workbench.checker.rules.bands.exponentials import NOUGHT, UNIT, Complex, Exponentials
from workbench.checker.rules.bands.windows import Windows
from workbench.checker.rules.closed_forms.advice import Adviser, Shortener, spelled_size
from workbench.checker.rules.prediction import grid_of
from workbench.checker.rules.representer import Functional, V

_HIGHEST_ORDER = 9
# In nodes. Verifying a shorter form of a longer number with nested roots can take minutes.
_LONGEST_SIMPLIFIED = 100
Polynomial = list[Term]  # From the constant term up.


class DelayEquation:
    """The equation of a kernel on a band. The proof predicts X(s), for s just past δ, from [0, δ] as if f went on.

    Its weights, differentiated m times at s = δ, are the functional A.
    """

    def __init__(self, band: Windows, proof: dict[str, Any], adviser: Adviser) -> None:
        self._band, self._parameters, self._width = band, band.scope.region, band.width
        self._shortener = Shortener(adviser, self._parameters)
        lag_function = self._lag_function()
        self._f = Exponentials.of(lag_function, S).map(self._short)
        self._order = self._order_of(lag_function)
        self._read_functional(proof, Scope(substitute(lag_function, (S, abs(S - T))), self._parameters))
        r = self._density.shifted(self._width).reflected()
        self._q = _annihilator(r)
        highest = [*(-a for a in self._at_the_front), ONE]
        p, self._delayed = (
            [self._short(c) for c in _times_q_less_transform(self._q, atoms, function)]
            for atoms, function in ((highest, r), (self._at_the_back, self._density.reflected()))
        )
        inherited = self._inherited_terms(r)
        self.characteristic = Characteristic(self._quotient(p, _annihilator(inherited)), self._parameters)
        self._roots = [*_rates_with_multiplicity(inherited), *self.characteristic.roots]
        self._inverse = functools.cache(self._reciprocal)

    def steps(self, count: int) -> list[Term]:
        """For k from 1 to `count`, K⋆(s, t) where kδ ≤ s - t ≤ (k + 1)δ."""
        formulas, whole = [], self._f
        correction = self._filtered(self._defect(), self._q)
        for k in range(1, count + 1):
            if k > 1:
                correction = self._filtered(correction, self._delayed)
            whole = (whole.shifted(self._width) + correction).map(self._short)
            formulas.append(whole.real_formula(S - T - self._width * k, self._short))
        return formulas

    def _lag_function(self) -> Term:
        """f(s), verified to give the kernel on the whole band, its edges and the diagonal included."""
        start, kernel = self._band.times.low, self._band.scope.kernel
        self._band.require_stationary([])
        of_lag = at(kernel, start + S, start)
        f = branch(of_lag, (*self._parameters, (S, Segment(ZERO, self._width))))
        ends = [(*self._parameters, (S, point(lag))) for lag in (ZERO, self._width)]
        require_equal(of_lag, f, ends, "the kernel jumps")
        return f

    def _order_of(self, f: Term) -> int:
        """The least m for which f^(2m-1)(0) is not 0."""
        odd = (substitute(derivative(f, S, 2 * m - 1), (S, ZERO)) for m in range(1, _HIGHEST_ORDER + 1))
        order, jump = next(((m, x) for m, x in enumerate(odd, 1) if not is_zero(x)), (0, ZERO))
        require(
            signs(jump, self._parameters) == {(-1) ** order}, "the process is not proved to have innovations"
        )
        return order

    def _read_functional(self, proof: dict[str, Any], continued: Scope) -> None:
        """Verify the prediction, and find a_j, b_j and ρ from it."""
        window, (step,) = Segment(ZERO, self._width, True, True), proof["steps"]
        beyond = Segment(self._width, self._width * 2)
        grid = grid_of(proof, [window], continued, beyond)
        representer.require_step(step, beyond, [window], [], continued, grid)
        functional = Functional(step, [window], continued, grid, (*self._parameters, (S, beyond)))
        self._at_the_back, self._at_the_front = [ZERO] * self._order, [ZERO] * self._order
        for place, order, _, weight in functional.atoms:
            is_at_an_end = place in (ZERO, self._width) or is_zero(place - self._width)
            require(is_at_an_end and order < self._order, "the prediction reads a time inside the window")
            weights = self._at_the_back if place is ZERO else self._at_the_front
            weights[order] += self._rate_of_change(weight)
        for support, *_ in functional.densities:
            ends = zip(support[:2], window[:2], strict=True)
            require(
                not any(compare(x, y, self._parameters) for x, y in ends), "a density is not on the window"
            )
        density = add(*(x.function * self._rate_of_change(x.weight) for x in functional.densities))
        self._density = Exponentials.of(density, V).map(self._short)

    def _rate_of_change(self, weight: Term) -> Term:
        require(is_regular(weight, (*self._parameters, (S, point(self._width))), S), "a weight is not smooth")
        return self._short(substitute(derivative(weight, S, self._order), (S, self._width)))

    def _inherited_terms(self, r: Exponentials) -> Exponentials:
        """The terms of f to which the lemma is proved to apply."""

        def is_nonzero(z: Complex) -> bool:
            return any(0 not in signs(part, self._parameters) for part in (z.real, z.imaginary))

        others = [rate for rate, _, _ in (*r.monomials, *self._f.reflected().monomials)]
        return Exponentials(
            (rate, n, c)
            for rate, n, c in self._f.monomials
            if is_nonzero(c) and all(is_nonzero(rate - other) for other in others)
        )

    def _quotient(self, dividend: Polynomial, divisor: Polynomial) -> Polynomial:
        """By a monic polynomial that is known to divide it."""
        remainder, quotient = list(dividend), list[Term]()
        while len(remainder) >= len(divisor):
            quotient.insert(0, leading := self._short(remainder.pop()))
            for place, coefficient in enumerate(divisor[:-1], len(remainder) - len(divisor) + 1):
                remainder[place] -= leading * coefficient
        return quotient

    def _defect(self) -> Exponentials:
        """e(x) = A f(x + ·) - f^(m)(δ + x)."""
        f, width = self._f, self._width
        defect = f.derivative(self._order).shifted(width).scaled(-1)
        for j, (a, b) in enumerate(zip(self._at_the_front, self._at_the_back, strict=True)):
            defect += f.derivative(j).shifted(width).scaled(a) + f.derivative(j).scaled(b)
        # The binomial theorem parts (x + v)ⁿ exp(λ(x + v)) into functions of x and of v.
        for rate, n, c in f.monomials:
            for k in range(n + 1):
                integrand = self._density * Exponentials([(rate, k, UNIT)])
                moment = integrand.convolved(NOUGHT, self._inverse).shifted(width).at_zero()
                defect += Exponentials([(rate, n - k, c * moment * math.comb(n, k))])
        return defect.map(self._short)

    def _filtered(self, function: Exponentials, numerator: Polynomial) -> Exponentials:
        """The function whose transform is the given one's times numerator/P.

        Dividing by P first makes enough derivatives vanish at 0 that multiplying by z is differentiating.
        """
        for root in self._roots:
            function = function.convolved(root, self._inverse).map(self._short)
        result = Exponentials([])
        for coefficient in reversed(numerator):
            result = (result.derivative() + function.scaled(coefficient)).map(self._short)
        return result

    def _reciprocal(self, z: Complex) -> Complex:
        is_nonzero = any(map(self.characteristic.is_nonzero, (z.real, z.imaginary)))
        require(is_nonzero, "two rates of the solution are not told apart")
        return z.reciprocal().map(self._short)

    def _short(self, constant: Term) -> Term:
        """The constant in a shorter form; or under a name, if it is a long number or holds an unspelled root."""
        is_long_number = not constant.symbols and spelled_size(constant) > _LONGEST_SIMPLIFIED
        if constant.symbols <= self._band.scope.names and not is_long_number:
            return self._shortener.constant(constant)
        return constant if constant.op in ("symbol", "named") else node("named", constant)


def _rates_with_multiplicity(function: Exponentials) -> list[Complex]:
    """Each rate, once more often than the highest power that it has."""
    multiplicities: dict[Complex, int] = {}
    for rate, n, _ in function.monomials:
        multiplicities[rate] = max(multiplicities.get(rate, 0), n + 1)
    return [rate for rate, multiplicity in multiplicities.items() for _ in range(multiplicity)]


def _annihilator(function: Exponentials) -> Polynomial:
    """The monic q of least degree with q(d/dx) f = 0, for a real function."""
    q = [UNIT]
    for rate in _rates_with_multiplicity(function):
        q = [lower - own * rate for lower, own in itertools.pairwise([NOUGHT, *q, NOUGHT])]
    require(all(is_zero(c.imaginary) for c in q), "the rates are not proved to be in conjugate pairs")
    return [c.real for c in q]


def _times_q_less_transform(q: Polynomial, polynomial: Polynomial, function: Exponentials) -> Polynomial:
    """q·(polynomial - g^), for a function g that q annihilates: q g^ = Σ z^i q_k g^(k-1-i)(0) over i < k."""
    result = [ZERO] * (len(q) + len(polynomial) - 1)
    for k, q_k in enumerate(q):
        for j, coefficient in enumerate(polynomial):
            result[k + j] += q_k * coefficient
        for i in range(k):
            result[i] -= q_k * function.derivative(k - 1 - i).at_zero().real
    return result

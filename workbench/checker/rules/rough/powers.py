"""The matrix of a sum of powers c |x - y|^β in the modes of an interval, and bounds on its infinite remainder.

Entries. Let a = e_m, b = e_n, and let u = a - m and v = b - n be the offsets of the two modes. The entry is 0 if
m + n is odd. Otherwise, with k = (m + n)/2 and q = (n - m)/2, the integral of Weber and Schafheitlin (DLMF
10.22.57), continued analytically in β, makes it

    (-1)ⁿ √(4ab) 2^(-u-v) Γ((β + 1)/2) Γ(u + v + β + 1) / √π
        × (β/2)(β/2 - 1)...(β/2 - k + 1) / Γ(u + v + β/2 + 1 + k)
        / (Γ(u + β/2 + 1 - q) Γ(v + β/2 + 1 + q)).

For even β the term c |x - y|^β log |x - y| is the derivative of this in β. On modes beyond β/2 either term is its
strength times the form with the spectrum ω^(-1-β). The strength is -(2/π) c Γ(β + 1) sin(πβ/2), or its derivative.

Theorem (high modes). Let d = β - α > 0 and j = ⌈d/2⌉. On the modes from N on, the form with the spectrum ω^(-1-β)
lies between 0 and (e_N - j)^(-d). Proof: J_e(ω)/ω = (J_(e-1)(ω) + J_(e+1)(ω))/2e, so dividing a transform by ω
divides its norm by at least e_N - 1 and lowers N by one. Do that j times, and apply Hölder's inequality.

Theorem (far entries). Let m < N, n ≥ 2N and β + 2p ≤ N. The entries (m, n), (m, n + 2), ... have squares that add
up to at most 1 + e_n/4 times the first. Proof: by the formula, from one to the next the size changes by a factor of
at most √((b + 2)/b) (b² - a²)/((b + 2)² - a²). So it falls at least as fast as b^(-3/2).
"""

import functools
import itertools
import math
from typing import Any

from flint import arb, arb_mat, arb_series

from workbench.checker.algebra.balls import enclose
from workbench.checker.algebra.signs import Segment
from workbench.checker.algebra.terms import Term, require
from workbench.checker.rules.rough.modes import Modes, derivatives_for
from workbench.checker.rules.rough.series import MARGIN, Expansion, Power, Series

# The series is in η = |x - y| / STRETCH, so that the disc around η of radius MARGIN times η lies in its sector.
STRETCH = 2 + arb(2 * MARGIN)


class _Term:
    """One term of the series that is not a polynomial. If it is logarithmic, β is a dual number β + ε."""

    def __init__(self, power: Power, coefficient: arb) -> None:
        require(_is_even(power) or not power.logarithmic, "a logarithm multiplies a power that is not even")
        self.logarithmic, self.exponent = power.logarithmic, enclose(power.exponent, {}, {})
        self.beta: Any = arb_series([self.exponent, 1], prec=2) if power.logarithmic else self.exponent
        self.coefficient = coefficient * (-self.beta * STRETCH.log()).exp()
        strength: Any = -2 / arb.pi() * self.coefficient * (self.beta + 1).gamma() * (self.beta / 2).sin_pi()
        self.strength: arb = strength[1] if power.logarithmic else strength

    def factors(self, u: arb, v: arb, count: int) -> list[tuple[list[arb], list[arb]]]:
        """Sequences in k and in q whose products add up to the entries, but for the factor (-1)ⁿ √(4ab)."""
        half = self.beta / 2
        front = self.coefficient * (half + 0.5).gamma() * (self.beta + (u + v + 1)).gamma()
        front *= 2 ** (-u - v) / arb.pi().sqrt()
        falling = itertools.accumulate(range(count - 1), lambda x, k: x * (half - k), initial=front)
        by_sum = _reciprocal_gammas(half + (u + v + count), count)[::-1]
        falling_gammas = _reciprocal_gammas(half + (u + 1), count)
        rising_gammas = _reciprocal_gammas(half + (v + count), count)[::-1]
        in_k = [x * y for x, y in zip(falling, by_sum, strict=True)]
        in_q = [x * y for x, y in zip(falling_gammas, rising_gammas, strict=True)]
        if not self.logarithmic:
            return [(in_k, in_q)]
        return [([x[order] for x in in_k], [x[1 - order] for x in in_q]) for order in (0, 1)]


def _reciprocal_gammas(top: Any, count: int) -> list[Any]:
    """1/Γ at top, top - 1, ...; going down needs no division."""
    return list(itertools.accumulate(range(1, count), lambda x, k: x * (top - k), initial=top.rgamma()))


def _is_even(power: Power) -> bool:
    return power.exponent.whole is not None and power.exponent.whole >= 0 and power.exponent.whole % 2 == 0


class PowerSum:
    """A function of |x - y| on an interval scaled to [-1, 1]: an even `polynomial`, other `terms`, and a rest.

    The first term has the least `exponent`, α, and a positive `strength`. The rest's derivatives up to order 2p are
    at most `rest_bound`, where p is `derivatives`.
    """

    def __init__(self, function: Term, interval: Segment, cut: int) -> None:
        half_length = enclose(interval.high - interval.low, {}, {}) / 2
        series = Expansion(half_length * STRETCH, cut).of(function)
        self.polynomial: dict[int, arb] = {}
        self.terms: list[_Term] = []
        for power, coefficient in series.terms.items():
            if _is_even(power) and not power.logarithmic:
                degree = int(power.exponent.value)
                self.polynomial[degree] = coefficient / STRETCH**degree
            else:
                self.terms.append(_Term(power, coefficient))
        require(self.terms, "the kernel is not rough on a given interval")
        self.terms.sort(key=lambda term: term.exponent.mid())
        self.exponent, self.strength = self.terms[0].exponent, self.terms[0].strength
        require(
            self.exponent > 0 and self.strength > 0,
            "the leading power at the diagonal is not proved to be that of a covariance",
        )
        require(all(x.exponent > self.exponent for x in self.terms[1:]), "two exponents are not told apart")
        exponents = [*map(arb, self.polynomial), *(term.exponent for term in self.terms)]
        self.highest_exponent = functools.reduce(arb.max, exponents, self.exponent)
        self.derivatives = derivatives_for(self.exponent)
        self.rest_bound = _rest_bound(series, 2 * self.derivatives)

    def high_mode_range(self, start: int) -> tuple[arb, arb]:
        """How far below and above the leading power, as multiples of it, the sum is on the modes from `start` on."""
        below = above = arb(0)
        for term in self.terms[1:]:
            excess = term.exponent - self.exponent
            lowest_index = start - self.exponent / 2 - (excess / 2).upper().ceil()
            share = term.strength / self.strength / lowest_index**excess
            below, above = below + (-share).max(0), above + share.max(0)
        return below, above


def _rest_bound(series: Series, order: int) -> arb:
    """Cauchy's estimate on the disc of radius MARGIN times η, where |log η| ≤ 1/|η|."""
    require(series.order > order + 1, "the series at the diagonal is cut too early")
    return series.rest * math.factorial(order) / arb(2 * MARGIN) ** order


class RoughPart:
    """A sum of powers in `count` modes of its leading power, of which the first `trial` are called low.

    Here the modes are divided by the root of the leading strength, and so is their `constant`.
    """

    def __init__(self, powers: PowerSum, trial: int, count: int) -> None:
        require(
            count >= 2 * trial and powers.highest_exponent + 2 * powers.derivatives < trial,
            "there are too few modes for the powers at the diagonal",
        )
        self.powers, self.modes, self.trial = powers, Modes(powers.exponent, count), trial
        self._scale = powers.strength.rsqrt()
        self.constant = self.modes.constant * self._scale
        low, high = self.modes.offset(0), self.modes.offset(count)
        self._roots = [(2 * self.modes.index(n)).sqrt() * self._scale for n in range(count + 2)]
        # By the number of the two modes that have a raised index.
        self._factors = [
            [pair for term in powers.terms for pair in term.factors(u, v, length)]
            for u, v, length in (
                (high, high, count + 1),
                (low, high, count),
                (low, low, self.modes.derivatives),
            )
        ]

    def _raised(self, m: int, n: int) -> int:
        return (m < self.modes.derivatives) + (n < self.modes.derivatives)

    def of_chebyshev(self, degree: int) -> arb_mat:
        return self.modes.of_chebyshev(degree) * self._scale

    def matrix(self) -> arb_mat:
        """ℓ_m ℓ_n of the terms that the series kept."""
        count = self.modes.count
        tables = [
            arb_mat([in_k for in_k, _ in pairs]).transpose() * arb_mat([in_q[:count] for _, in_q in pairs])
            for pairs in self._factors
        ]
        matrix = arb_mat(count, count)
        for m in range(count):
            signed_root = self._roots[m] * (-1) ** m
            for n in range(m, count, 2):
                entry = tables[self._raised(m, n)][(m + n) // 2, (n - m) // 2]
                matrix[m, n] = matrix[n, m] = entry * signed_root * self._roots[n]
        return matrix + self._polynomial_matrix()

    def _polynomial_matrix(self) -> arb_mat:
        size = max(self.powers.polynomial, default=0) + 1
        coefficients = arb_mat(size, size)
        for degree, coefficient in self.powers.polynomial.items():
            for k in range(degree + 1):
                coefficients[k, degree - k] = coefficient * ((-1) ** k * math.comb(degree, k))
        moments = self.modes.of_monomials(size) * self._scale
        return moments * coefficients * moments.transpose()

    def far_norms(self) -> list[arb]:
        """For each low mode, a bound on the norm of its entries with the modes beyond the matrix."""
        count, norms = self.modes.count, []
        for m in range(self.trial):
            n = count + (count + m) % 2
            pairs = self._factors[self._raised(m, n)]
            first = sum((abs(in_k[(m + n) // 2] * in_q[(n - m) // 2]) for in_k, in_q in pairs), arb(0))
            norms.append(first * self._roots[m] * self._roots[n] * (1 + self.modes.index(n) / 4).sqrt())
        return norms

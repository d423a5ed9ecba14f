"""The modes of an interval: linear functionals in which the power |x - y|^α is diagonal.

On [-1, 1] let Z_e have a density proportional to (1 - z²)^(e - 1/2). Let p ≥ (1 + α)/2 be whole. Mode n is

    ℓ_n(f) = κ_n E f⁽ⁿ⁾(Z_e),   κ_n = √(2e) / (2^e Γ(e + 1)),   e = e_n = n - α/2,

but for the first p modes, whose index e_n is raised by p to keep it positive. By Rodrigues's formula ℓ_n takes a
Gegenbauer coefficient, and by Poisson's integral its Fourier transform is √(2e) (iω)ⁿ J_e(ω) / ω^e. From n = p on
these are orthonormal under |ω|^(-1-α) dω on ω > 0 (DLMF 10.22.57), which is the spectrum of |x - y|^α. Together
the modes span the distributions on [-1, 1] that have finite energy under that spectrum.

Theorem. Σ ℓ_n(f)² ≤ C² max_{k ≤ p} sup |f⁽ᵏ⁾|², where C² = κ_0² + ... + κ_p².

Proof. Each of the first p modes is at most κ_n sup |f⁽ⁿ⁾|. Mode p + j is a multiple of the j-th coefficient of
f⁽ᵖ⁾ in the orthonormal polynomials of Z_a, a = e_p. The square of that multiple is κ_p² for j = 0, and each step
multiplies it by j/(j + 2a - 1) ≤ 1. Bessel's inequality ends the proof. In two variables the same argument bounds
the Hilbert-Schmidt norm of the matrix ℓ_m ℓ_n f by C² times the largest ∂_x^i ∂_y^j f with i, j ≤ p.
"""

import math

from flint import arb, arb_mat


def derivatives_for(exponent: arb) -> int:
    """A whole number p ≥ (1 + α)/2."""
    return int(((1 + exponent) / 2).upper().fmpq().ceil())


class Modes:
    """The first `count` modes for the exponent α. `derivatives` is p, and `constant` is C."""

    def __init__(self, exponent: arb, count: int) -> None:
        self.exponent, self.count = exponent, count
        self.derivatives = derivatives_for(exponent)
        self.constant = sum((self._scale(n) ** 2 for n in range(self.derivatives + 1)), arb(0)).sqrt()

    def offset(self, n: int) -> arb:
        """e_n - n."""
        return -self.exponent / 2 + (self.derivatives if n < self.derivatives else 0)

    def index(self, n: int) -> arb:
        """e_n."""
        return n + self.offset(n)

    def _scale(self, n: int) -> arb:
        index = self.index(n)
        return (2 * index).sqrt() * (index + 1).rgamma() / 2**index

    def of_chebyshev(self, degree: int) -> arb_mat:
        """The matrix of ℓ_n(T_k) for k < `degree`.

        For k = n + 2j > 0 it is κ_n 2^(n-1) k (n + j - 1)! (n - e)_j / (j! (e + 1)_j), by DLMF 18.9.21 and 18.18.16.
        """
        matrix = arb_mat(self.count, degree)
        for n in range(min(self.count, degree)):
            entry, index = self._scale(n) * math.factorial(n) * 2 ** max(n - 1, 0), self.index(n)
            for j, k in enumerate(range(n, degree, 2)):
                matrix[n, k] = entry
                entry *= (n + j - index) / (index + (j + 1))
                if k:
                    entry = entry * ((k + 2) * (n + j)) / (k * (j + 1))
        return matrix

    def of_monomials(self, degree: int) -> arb_mat:
        """The matrix of ℓ_n(z^k) for k < `degree`."""
        matrix = arb_mat(self.count, degree)
        for n in range(min(self.count, degree)):
            entry, twice_index = self._scale(n) * math.factorial(n), 2 * self.index(n)
            for k in range(n, degree, 2):
                matrix[n, k] = entry
                entry *= (k + 1) * (k + 2) / ((k - n + 2) * (twice_index + (k - n + 2)))
        return matrix
